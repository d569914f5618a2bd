//! Carries a command to the node that holds its conversation, and the reply back. Nodes never connect to each other.

use std::sync::Arc;

use tokio::sync::Notify;

use super::{Node, Notice, random_id, within_a_beat};
use crate::store::sql::sql;
use crate::store::{Key, Owner, Store, StoreError};

type Result<T> = std::result::Result<T, StoreError>;

/// A letter that this node has sent. Dropping it withdraws it.
pub(crate) struct Sent {
    store: Store,
    id: i64,
    answered: Arc<Notify>,
}

/// A letter for this node.
pub(crate) struct Letter {
    id: i64,
    pub(crate) key: Key,
    pub(crate) text: String,
}

impl Store {
    pub(crate) async fn send(&self, key: &Key, text: String) -> Result<Sent> {
        let (node, sent) = (self.node()?, Sent { store: self.clone(), id: random_id(), answered: Arc::default() });
        node.senders.lock().insert(sent.id, sent.answered.clone());
        let insert = key.sql("INSERT INTO mail (owner, conversation, id, sender, letter) VALUES ($1, $2, $3, $4, $5)");
        insert.bind(sent.id).bind(node.id()).bind(text).run(self.database()).await?;
        let _ = node.notify(&Notice::Letter).run(self.database()).await;
        Ok(sent)
    }

    /// The new letters for the conversations that this node holds, after a wait of at most a beat.
    pub(crate) async fn letters(&self) -> Result<Vec<Letter>> {
        let node = self.node()?;
        within_a_beat(node.mail.notified()).await;
        let text = "UPDATE mail m SET taken_by = $1 WHERE reply IS NULL AND taken_by IS DISTINCT FROM $1
                    AND (SELECT node FROM holds WHERE owner = m.owner AND conversation = m.conversation) = $1
                    RETURNING id, owner, conversation, letter";
        let letter = |(id, owner, conversation, text): (i64, String, String, String)| {
            Ok(Letter { id, key: Key { owner: Owner(owner.into()), id: conversation.try_into()? }, text })
        };
        sql(text).bind(node.id()).all(self.database()).await?.into_iter().map(letter).collect()
    }

    pub(crate) async fn answer(&self, letter: &Letter, reply: String) -> Result<()> {
        let update = sql("UPDATE mail SET reply = $2, letter = '' WHERE id = $1");
        update.bind(letter.id).bind(reply).run(self.database()).await?;
        self.node()?.notify(&Notice::Reply(letter.id)).run(self.database()).await.map(drop)
    }

    fn node(&self) -> Result<&Node> {
        self.0.node.as_deref().ok_or_else(|| StoreError::Failed("it has no other nodes".into()))
    }
}

impl Sent {
    /// The reply, if it comes within a beat.
    pub(crate) async fn reply(&self) -> Option<String> {
        within_a_beat(self.answered.notified()).await;
        let reply = sql("SELECT reply FROM mail WHERE id = $1").bind(self.id).one::<(_,)>(self.store.database());
        reply.await.ok()?.0
    }
}

impl Drop for Sent {
    fn drop(&mut self) {
        let (store, id) = (self.store.clone(), self.id);
        let _ = store.node().map(|node| node.senders.lock().remove(&id));
        tokio::spawn(async move { sql("DELETE FROM mail WHERE id = $1").bind(id).run(store.database()).await });
    }
}
