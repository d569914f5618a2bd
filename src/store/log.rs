//! One conversation's log while it is in use: its committed state, and what waits to be committed.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use parking_lot::Mutex;
use tokio::sync::{Notify, OnceCell, oneshot};
use tokio_util::sync::CancellationToken;

use super::committed::Committed;
use super::{Entry, Key, Private, Store, StoreError, Write};
use crate::conversation::Conversation;

const UNINDEXED_AT_ONCE: usize = 8;

pub(crate) struct Log {
    pub(crate) key: Key,
    /// Held from reading the state to committing what was decided from it.
    pub(crate) deciding: tokio::sync::Mutex<()>,
    pub(super) store: Store,
    pub(super) committed: Mutex<Committed>,
    pub(super) pending: Mutex<Pending>,
    pub(super) grew: Notify,
    /// Fires when this node has lost its lease. Nothing more is written to or read into this copy of the log.
    pub(crate) lost: CancellationToken,
    pub(super) held: AtomicBool,
    /// Held while what another node committed is read in.
    pub(super) following: tokio::sync::Mutex<()>,
    loaded: OnceCell<()>,
}

#[derive(Default)]
pub(super) struct Pending {
    pub(super) groups: Vec<Group>,
    /// The writer will come by at its next tick.
    pub(super) scheduled: bool,
}

/// Entries and writes that commit together.
#[derive(Default)]
pub(super) struct Group {
    pub(super) entries: Vec<Entry>,
    pub(super) writes: Vec<Write>,
    pub(super) waiter: Option<oneshot::Sender<Result<(), StoreError>>>,
    pub(super) effort: Effort,
}

/// How hard the writer tries to store a group.
#[derive(Default, PartialEq)]
pub(super) enum Effort {
    /// Until its entries are stored, without any write that the database refuses.
    #[default]
    Always,
    /// Until all of it is stored, or the database refuses one of its writes.
    UnlessRefused,
    Once,
}

impl Log {
    pub(super) fn new(key: Key, store: Store) -> Self {
        let (deciding, committed, pending, grew, following, loaded) = Default::default();
        let (lost, held) = store.0.node.as_ref().map_or((CancellationToken::new(), true), |node| (node.lost(), false));
        Self { key, deciding, store, committed, pending, grew, lost, held: held.into(), following, loaded }
    }

    pub(super) async fn load(self: &Arc<Self>) -> Result<(), StoreError> {
        if self.store.is_shared() {
            return if self.is_held() { Ok(()) } else { Box::pin(self.catch_up()).await };
        }
        let load = || async {
            *self.committed.lock() = self.store.database().projection(&self.key).await?;
            Ok(())
        };
        self.loaded.get_or_try_init(load).await.copied()
    }

    /// Reads the committed state, which holds at least the newest page of turns.
    pub(crate) fn read<T>(&self, read: impl FnOnce(&Conversation) -> T) -> T {
        read(&self.committed.lock().state)
    }

    /// Whether something is under way, or still to be packed.
    pub(crate) fn is_unfinished(&self) -> bool {
        let committed = self.committed.lock();
        committed.is_at_work() || !committed.tail.is_empty()
    }

    /// Works on the conversation in a task that ends if another node takes it over.
    pub(crate) fn spawn(&self, work: impl Future<Output = ()> + Send + 'static) {
        // Boxed, since an `async fn` has room for its argument twice.
        tokio::spawn(self.lost.clone().run_until_cancelled_owned(Box::pin(work)));
    }

    /// The private parts of the events of the turns that are held.
    pub(crate) fn private(&self) -> Private {
        self.committed.lock().held_private()
    }

    /// Waits until the committed state is as wanted.
    pub(crate) async fn until(&self, wanted: impl Fn(&Conversation) -> bool) {
        self.until_committed(|committed| wanted(&committed.state)).await;
    }

    /// Waits until all its events are packed, which follows within a tick when no run is live.
    pub(crate) async fn packed(&self) {
        self.until_committed(|committed| committed.tail.is_empty()).await;
    }

    async fn until_committed(&self, wanted: impl Fn(&Committed) -> bool) {
        loop {
            let grew = self.grew.notified();
            if wanted(&self.committed.lock()) {
                return;
            }
            grew.await;
        }
    }

    /// Removes all of the conversation from the database's files. The caller holds `deciding`.
    pub(crate) async fn erase(self: &Arc<Self>) -> Result<(), StoreError> {
        // What is pending must reach the journal first, or it would outlast the rest.
        self.commit(Vec::new(), Vec::new()).await?;
        if !self.store.is_shared() {
            // SQLite takes milliseconds to clear one turn out of the index, so other commits go in between.
            for turns in self.store.database().indexed(&self.key).await?.chunks(UNINDEXED_AT_ONCE) {
                self.commit(Vec::new(), vec![Write::Unindex(turns.to_vec())]).await?;
            }
        }
        self.commit(Vec::new(), vec![Write::Erase]).await?;
        *self.committed.lock() = Committed::default();
        Ok(())
    }

    /// Adds an event to the next group commit.
    pub(crate) fn append(self: &Arc<Self>, entry: Entry) {
        self.stage(|group| entry.join(&mut group.entries));
    }

    /// Adds a write to the next group commit.
    pub(crate) fn write(self: &Arc<Self>, write: Write) {
        self.stage(|group| group.writes.push(write));
    }

    /// Has what was appended committed now, without waiting for it.
    pub(crate) fn hurry(self: &Arc<Self>) {
        self.store.0.queue.now(self.clone());
    }

    /// Commits these together, after all that was appended, however many tries that takes.
    pub(crate) async fn store(self: &Arc<Self>, entries: Vec<Entry>, writes: Vec<Write>) {
        let _ = self.insist(Group { entries, writes, ..Group::default() }).await;
    }

    /// The same, but if the database refuses one of the writes, none of it is stored.
    pub(crate) async fn try_store(self: &Arc<Self>, entries: Vec<Entry>, writes: Vec<Write>) -> Result<(), StoreError> {
        self.insist(Group { entries, writes, effort: Effort::UnlessRefused, waiter: None }).await
    }

    async fn insist(self: &Arc<Self>, group: Group) -> Result<(), StoreError> {
        match self.submit(group).await {
            // The store has closed or the lease is lost, and the caller must not act on what was never stored.
            Err(error) if !error.is_refusal() => std::future::pending().await,
            outcome => outcome,
        }
    }

    /// Commits these together, or not at all.
    pub(crate) async fn commit(self: &Arc<Self>, entries: Vec<Entry>, writes: Vec<Write>) -> Result<(), StoreError> {
        self.submit(Group { entries, writes, effort: Effort::Once, waiter: None }).await
    }

    async fn submit(self: &Arc<Self>, group: Group) -> Result<(), StoreError> {
        let (waiter, outcome) = oneshot::channel();
        self.pending.lock().groups.push(Group { waiter: Some(waiter), ..group });
        self.hurry();
        let outcome = self.store.0.queue.closed.run_until_cancelled(outcome).await;
        outcome.and_then(Result::ok).unwrap_or_else(|| Err(StoreError::Failed("the server is stopping".into())))
    }

    fn stage(self: &Arc<Self>, add: impl FnOnce(&mut Group)) {
        let mut pending = self.pending.lock();
        let mut group = pending.groups.pop_if(|group| group.waiter.is_none()).unwrap_or_default();
        add(&mut group);
        pending.groups.push(group);
        if !std::mem::replace(&mut pending.scheduled, true) {
            self.store.0.queue.soon(self.clone());
        }
    }
}

impl Drop for Log {
    fn drop(&mut self) {
        self.store.forget(&self.key);
    }
}
