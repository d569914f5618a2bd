//! Which node writes a conversation. The first to get a command for it keeps it for as long as its lease lasts.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use crate::store::queries::keys;
use crate::store::sql::sql;
use crate::store::{Key, Log, Store, StoreError};

impl Log {
    /// Whether this server may add events. One that is alone always may.
    pub(crate) fn is_held(&self) -> bool {
        self.held.load(Ordering::Acquire)
    }

    /// Takes the conversation, with all that was committed to it, unless another node has it.
    pub(crate) async fn claim(self: &Arc<Self>) -> Result<bool, StoreError> {
        let Some(node) = &self.store.0.node else { return Ok(true) };
        let id = node.id();
        if self.lost.is_cancelled() {
            return Err(StoreError::Replaced);
        }
        node.unsettled.lock().insert(self.key.clone());
        let text = "INSERT INTO holds VALUES ($1, $2, $3)
                    ON CONFLICT (owner, conversation) DO UPDATE SET node = $3 WHERE coalesce(holds.node, $3) = $3";
        let is_ours = self.key.sql(text).bind(id).run(self.store.database()).await? == 1;
        if is_ours {
            self.catch_up().await?;
            let _following = self.following.lock().await;
            self.held.store(true, Ordering::Release);
        }
        node.unsettled.lock().remove(&self.key);
        Ok(is_ours)
    }
}

impl Store {
    /// Clears up after nodes that are gone, and gives the conversations in which they left something unfinished.
    pub(crate) async fn orphans(&self) -> Result<Vec<Key>, StoreError> {
        let (Some(node), database) = (&self.0.node, self.database()) else { return Ok(Vec::new()) };
        node.reap(database).await?;
        let text = "WITH finished AS (
                        DELETE FROM holds h WHERE node IS NULL
                        AND NOT EXISTS (SELECT FROM journal WHERE owner = h.owner AND conversation = h.conversation)
                        AND NOT EXISTS (SELECT FROM conversations WHERE owner = h.owner AND id = h.conversation AND at_work = 1)
                        RETURNING owner, conversation
                    ), refilled AS (DELETE FROM rates WHERE full_at < now())
                    SELECT owner, conversation FROM holds WHERE node IS NULL EXCEPT SELECT * FROM finished";
        let mut orphans = keys(sql(text).all(database).await?)?;
        orphans.extend(node.unsettled.lock().iter().cloned());
        Ok(orphans)
    }
}
