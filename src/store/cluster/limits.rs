//! Counts what all nodes have let a subject do. On a server that is alone, everything here passes.

use std::sync::Arc;
use std::time::Duration;

use super::{Node, random_id};
use crate::store::queue::Queue;
use crate::store::sql::{Transaction, sql};
use crate::store::{Store, StoreError};

type Result<T> = std::result::Result<T, StoreError>;

/// One of a subject's places. It is freed when dropped, or with its node's lease.
pub(crate) struct SharedSlot(Option<(i64, Arc<Node>, Arc<Queue>)>);

impl Store {
    /// A slot, unless all nodes together have `size` of them for the subject.
    pub(crate) async fn take_slot(&self, subject: impl FnOnce() -> String, size: u32) -> Result<Option<SharedSlot>> {
        let Some(node) = self.0.node.clone() else { return Ok(Some(SharedSlot(None))) };
        let (store, subject, id) = (self.clone(), subject(), random_id());
        // In a task of its own, or a caller who hangs up could free the slot before its row is there.
        let taking = tokio::spawn(async move {
            let take = sql("SELECT take_slot($1, $2, $3, $4, $5::bigint[])").bind(id).bind(node.id()).bind(subject);
            let take = take.bind(size).bind(list(&node.released.lock()));
            let slot = SharedSlot(Some((id, node, store.0.queue.clone())));
            Ok(take.one::<(Option<i64>,)>(store.database()).await?.0.map(|_| slot))
        });
        taking.await.map_err(std::io::Error::other)?
    }

    /// Counts one use, unless the subject has had its share of the minute: then it gives the most that is left to wait.
    pub(crate) async fn count_use(&self, subject: &str, per_minute: u32) -> Result<Option<Duration>> {
        if !self.is_shared() {
            return Ok(None);
        }
        let step = Duration::from_secs(60) / per_minute;
        let text = "INSERT INTO rates VALUES ($1, now() + $2 * interval '1 us')
                    ON CONFLICT (subject) DO UPDATE SET full_at = greatest(rates.full_at, now()) + $2 * interval '1 us'
                    WHERE rates.full_at + $2 * interval '1 us' <= clock_timestamp() + interval '1 min'";
        let counted = sql(text).bind(subject).bind(step.as_micros() as i64).run(self.database()).await?;
        Ok((counted == 0).then_some(step))
    }
}

impl Node {
    pub(in crate::store) fn has_free_slots(&self) -> bool {
        !self.released.lock().is_empty()
    }

    /// Removes the rows of the free slots, and gives how many to [`forget`](Self::forget_slots) once that is stored.
    pub(in crate::store) async fn remove_slots(&self, open: &mut Transaction) -> Result<usize> {
        let released = self.released.lock().clone();
        if !released.is_empty() {
            sql("DELETE FROM slots WHERE id = ANY ($1::bigint[])").bind(list(&released)).run(open).await?;
        }
        Ok(released.len())
    }

    pub(in crate::store) fn forget_slots(&self, count: usize) {
        self.released.lock().drain(..count);
    }
}

impl Drop for SharedSlot {
    fn drop(&mut self) {
        if let Some((id, node, queue)) = &self.0 {
            node.released.lock().push(*id);
            queue.wake.notify_one();
        }
    }
}

fn list(ids: &[i64]) -> String {
    format!("{{{}}}", ids.iter().map(i64::to_string).collect::<Vec<_>>().join(","))
}
