//! The log on disk, and its subscribers. `docs/architecture.md` explains the journal, packs and projection.

mod backup;
mod checkup;
mod cluster;
mod columns;
mod commit;
mod committed;
mod compression;
mod credentials;
mod database;
#[cfg(test)]
pub(crate) mod disk;
mod entry;
mod error;
mod journal;
mod location;
mod log;
mod models;
#[cfg(feature = "postgres")]
mod moving;
mod pack;
#[cfg(feature = "postgres")]
mod postgres;
mod queries;
mod queue;
mod records;
mod search;
mod share;
mod sql;
mod sqlite;
mod subscription;
#[cfg(test)]
#[path = "../../tests/api/harness/database.rs"]
#[allow(dead_code, reason = "the API tests use more of it")]
mod test_database;
#[cfg(test)]
mod tests;
mod tree;
mod unsent;
mod users;
mod writer;
mod writes;

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;

use crate::protocol::{ConversationId, Problem};
pub use backup::{BackupError, back_up};
pub(crate) use cluster::{BEAT, Letter, SharedSlot};
pub(crate) use credentials::Credential;
pub use credentials::Token;
pub(crate) use database::Database;
pub(crate) use entry::{Entry, Logged, Private};
pub use error::StoreError;
pub use location::Location;
pub(crate) use log::Log;
pub(crate) use models::{ModelChange, StoredModel};
#[cfg(feature = "postgres")]
pub use moving::{MoveError, Progress, move_to_postgres};
pub(crate) use records::RecordChange;
pub(crate) use subscription::Subscription;
pub use users::{Account, User};
pub(crate) use writes::Write;

/// Whose data it is.
#[derive(Debug, Clone, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub struct Owner(Arc<str>);

/// Names a conversation among everyone's.
#[derive(Debug, Clone, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub struct Key {
    /// Its owner.
    pub owner: Owner,
    /// Its id among that owner's.
    pub id: ConversationId,
}

/// All conversations' logs.
#[derive(Clone)]
pub(crate) struct Store(Arc<Shared>);

struct Shared {
    database: Database,
    /// The logs that someone holds. There is never more than one for a conversation.
    open: Mutex<HashMap<Key, Weak<Log>>>,
    queue: Arc<queue::Queue>,
    node: Option<Arc<cluster::Node>>,
}

impl Owner {
    /// The one person who uses a server without sign-in.
    pub fn local() -> Self {
        Self("local".into())
    }

    /// The owner's id.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl Key {
    /// A statement whose `$1` and `$2` are the owner and the conversation.
    fn sql(&self, text: &'static str) -> sql::Sql<'_> {
        sql::sql(text).bind(self.owner.as_str()).bind(self.id.as_str())
    }
}

impl Store {
    /// Opens or creates the database, and packs what the last server left in the journal.
    pub(crate) async fn open(location: &Location) -> Result<Self, StoreError> {
        let (database, writing) = Database::open(location).await?;
        let node = matches!(location, Location::Postgres(_)).then(Arc::default);
        let store = Self(Arc::new(Shared { database, open: Mutex::default(), queue: Arc::default(), node }));
        #[cfg(test)]
        disk::opened(&store);
        writer::start(&store, writing).await?;
        store.0.node.iter().for_each(|node| node.start(&store, location));
        Ok(store)
    }

    /// A conversation's log, which is empty if it has never been written to.
    pub(crate) async fn log(&self, key: &Key) -> Result<Arc<Log>, StoreError> {
        let (log, lost) = {
            let mut open = self.0.open.lock();
            match open.get(key).and_then(Weak::upgrade) {
                Some(log) if !log.lost.is_cancelled() => (log, None),
                lost => {
                    let log = Arc::new(Log::new(key.clone(), self.clone()));
                    open.insert(key.clone(), Arc::downgrade(&log));
                    (log, lost)
                }
            }
        };
        lost.inspect(|log| log.grew.notify_waiters());
        log.load().await?;
        Ok(log)
    }

    pub(crate) fn database(&self) -> &Database {
        &self.0.database
    }

    pub(crate) fn trouble(&self) -> tokio::sync::watch::Receiver<Option<Problem>> {
        self.0.queue.trouble.subscribe()
    }

    /// Has the length of each commit observed from now on, in seconds.
    pub(crate) fn time_commits(&self, histogram: prometheus_client::metrics::histogram::Histogram) {
        self.0.queue.commit_seconds.get_or_init(|| histogram);
    }

    /// Commits what is pending, writes nothing more, and lets go of the file.
    pub(crate) async fn close(&self) {
        self.0.queue.close().await;
        self.0.database.close().await;
    }

    fn forget(&self, key: &Key) {
        let mut open = self.0.open.lock();
        if open.get(key).is_some_and(|log| log.strong_count() == 0) {
            open.remove(key);
        }
    }
}

impl Drop for Shared {
    fn drop(&mut self) {
        self.queue.closing.cancel();
    }
}

pub(crate) fn now() -> i64 {
    jiff::Timestamp::now().as_millisecond()
}
