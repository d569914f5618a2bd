//! Reads a log from a position, then follows it.

use std::sync::Arc;

use super::{Log, Logged, StoreError};
use crate::protocol::Seq;

/// Only a position, so that a slow reader holds up nobody and nothing piles up for it.
pub(crate) struct Subscription {
    log: Arc<Log>,
    after: Seq,
}

impl Subscription {
    pub(crate) fn new(log: Arc<Log>, after: Seq) -> Self {
        Self { log, after }
    }

    pub(crate) fn move_to(&mut self, after: Seq) {
        self.after = after;
    }

    /// How many committed events are still to read. It is negative at a position that the log hasn't reached.
    pub(crate) fn backlog(&self) -> i128 {
        self.log.read(|state| i128::from(state.seq) - i128::from(self.after))
    }

    /// The next committed events, at least one. Dropping the future loses none.
    pub(crate) async fn next(&mut self) -> Result<Vec<Logged>, StoreError> {
        loop {
            if self.log.store.is_shared() && self.log.lost.is_cancelled() {
                self.log = Box::pin(self.log.store.log(&self.log.key)).await?;
            }
            let grew = self.log.grew.notified();
            let from_tail = {
                let committed = self.log.committed.lock();
                let skip = self.after.checked_sub(committed.packed());
                skip.map(|skip| committed.tail.get(skip as usize..).unwrap_or_default().to_vec())
            };
            let events = match from_tail {
                Some(events) => events,
                // Boxed, since a stream spends its life in the other branch and there are many streams.
                None => Box::pin(self.log.store.database().events(&self.log.key, self.after)).await?,
            };
            if let Some(last) = events.last() {
                self.after = last.seq;
                return Ok(events);
            }
            grew.await;
        }
    }
}
