//! LISTEN and NOTIFY. A notice only wakes a node: what it tells of is in a table, and is found within a beat anyway.

use serde::{Deserialize, Serialize};

use super::{BEAT, Node};
use crate::store::database::Cause;
use crate::store::sql::{Sql, sql};
use crate::store::{Key, Location};

/// PostgreSQL's limit is 8,000 bytes.
const LONGEST: usize = 7900;

#[derive(Serialize, Deserialize)]
pub(in crate::store) enum Notice {
    /// These conversations have changed, or too many to name.
    Logs(Option<Vec<Key>>),
    Letter,
    Reply(i64),
    Models,
}

impl Node {
    /// The statement that sends a notice once its transaction commits.
    pub(in crate::store) fn notify(&self, notice: &Notice) -> Sql<'static> {
        match serde_json::to_string(&(self.id(), notice)) {
            Ok(text) if text.len() <= LONGEST => sql("SELECT pg_notify('glassbox', $1)").bind(text),
            _ => self.notify(&Notice::Logs(None)),
        }
    }

    pub(super) async fn listen(&self, location: &Location) {
        loop {
            if let Err(error) = self.hear(location).await {
                tracing::debug!("no notices are coming in: {error}");
            }
            tokio::time::sleep(BEAT).await;
        }
    }

    #[cfg(feature = "postgres")]
    async fn hear(&self, location: &Location) -> Result<(), Cause> {
        let mut listener = crate::store::postgres::listener(location).await?;
        listener.listen("glassbox").await?;
        while let Some(notice) = listener.try_recv().await? {
            self.heard(notice.payload());
        }
        Ok(())
    }

    #[cfg(not(feature = "postgres"))]
    async fn hear(&self, _: &Location) -> Result<(), Cause> {
        unreachable!("there is no node without PostgreSQL")
    }

    #[cfg_attr(not(feature = "postgres"), expect(dead_code))]
    fn heard(&self, payload: &str) {
        match serde_json::from_str::<(i64, Notice)>(payload) {
            Ok((from, Notice::Logs(keys))) if from != self.id() => self.stale.mark(keys),
            Ok((_, Notice::Letter)) => self.mail.notify_one(),
            Ok((_, Notice::Reply(id))) => _ = self.senders.lock().get(&id).inspect(|sender| sender.notify_one()),
            Ok((_, Notice::Models)) => self.models.notify_one(),
            _ => {}
        }
    }
}
