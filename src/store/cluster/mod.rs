//! What lets several servers share one PostgreSQL database. `docs/architecture.md` explains how the parts fit.

mod following;
mod holds;
mod lease;
mod limits;
mod mail;
mod notices;
pub(super) mod room;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::{Notify, watch};

use super::{Key, Location, Store};
pub(crate) use limits::SharedSlot;
pub(crate) use mail::Letter;
pub(super) use notices::Notice;

/// How often a node renews its lease, and looks for whatever a lost notice would have told it.
pub(crate) const BEAT: Duration = Duration::from_secs(1);

/// This server, as one of several.
#[derive(Default)]
pub(super) struct Node {
    lease: watch::Sender<lease::Lease>,
    /// Conversations that may have been claimed, by a claim that then failed.
    unsettled: Mutex<HashSet<Key>>,
    /// Slots that are free, and still have a row.
    released: Mutex<Vec<i64>>,
    stale: following::Stale,
    /// Who waits for the reply to each letter.
    senders: Mutex<HashMap<i64, Arc<Notify>>>,
    mail: Notify,
    models: Notify,
}

impl Node {
    /// Follows the other nodes until the store closes.
    pub(super) fn start(self: &Arc<Self>, store: &Store, location: &Location) {
        let (node, weak, location) = (self.clone(), Arc::downgrade(&store.0), location.clone());
        let work = async move {
            tokio::join!(node.listen(&location), node.follow(weak.clone()), room::keep_giving_back(weak))
        };
        tokio::spawn(store.0.queue.closing.clone().run_until_cancelled_owned(work));
    }
}

impl Store {
    /// Whether other servers may be using the database.
    pub(crate) fn is_shared(&self) -> bool {
        self.0.node.is_some()
    }

    /// Waits for a beat, or for a change to the models.
    pub(crate) async fn next_beat(&self) {
        if let Some(node) = &self.0.node {
            within_a_beat(node.models.notified()).await;
        }
    }

    pub(crate) fn is_closed(&self) -> bool {
        self.0.queue.closing.is_cancelled()
    }
}

async fn within_a_beat(notice: impl Future<Output = ()>) {
    let _ = tokio::time::timeout(BEAT, notice).await;
}

fn random_id() -> i64 {
    uuid::Uuid::new_v4().as_u64_pair().1 as i64
}
