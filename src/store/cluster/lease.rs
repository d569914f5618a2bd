//! A node's lease. Each commit renews it first, so a node that has lost it can't write.

use std::time::Duration;

use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use super::{BEAT, Node, random_id};
use crate::store::sql::{Pool, Transaction, sql};
use crate::store::{Database, Log, StoreError};

const LENGTH: Duration = Duration::from_secs(8);
/// After an outage every lease has run out, so each node gives the others this long to come back.
const GRACE: Duration = Duration::from_secs(4);

pub(super) struct Lease {
    id: i64,
    lost: CancellationToken,
    /// The first and the latest renewal of an unbroken series.
    renewed: Option<(Instant, Instant)>,
}

impl Default for Lease {
    fn default() -> Self {
        Self { id: random_id(), lost: CancellationToken::new(), renewed: None }
    }
}

impl Lease {
    fn is_sure(&self) -> bool {
        self.renewed.is_some_and(|(_, latest)| latest.elapsed() < LENGTH - BEAT)
    }
}

impl Node {
    pub(super) fn id(&self) -> i64 {
        self.lease.borrow().id
    }

    /// Fires when the present lease turns out to be lost.
    pub(in crate::store) fn lost(&self) -> CancellationToken {
        self.lease.borrow().lost.child_token()
    }

    pub(in crate::store) fn renewal_due(&self) -> Instant {
        self.lease.borrow().renewed.map_or_else(Instant::now, |(_, latest)| latest + BEAT)
    }

    /// Opens the commit with this number. If the lease has been ended, all that was under way is given up.
    pub(in crate::store) async fn renew(&self, commit: i64, open: &mut Transaction) -> Result<(), StoreError> {
        let text = if self.lease.borrow().renewed.is_some() {
            "UPDATE nodes SET expires_at = clock_timestamp() + $2 * interval '1 s', commits = $3 WHERE id = $1"
        } else {
            "INSERT INTO nodes VALUES ($1, clock_timestamp() + $2 * interval '1 s', $3)"
        };
        if sql(text).bind(self.id()).bind(LENGTH.as_secs() as i64).bind(commit).run(open).await? == 0 {
            self.lease.send_replace(Lease::default()).lost.cancel();
            return Err(StoreError::Replaced);
        }
        Ok(())
    }

    /// Notes that a commit which began at `began` is stored.
    pub(in crate::store) fn renewed(&self, began: Instant) {
        self.lease.send_modify(|lease| {
            let unbroken = lease.renewed.filter(|(_, latest)| began - *latest < 3 * BEAT);
            lease.renewed = Some((unbroken.map_or_else(Instant::now, |(first, _)| first), began));
        });
    }

    /// Whether a commit was stored although its connection failed. The lock waits for one that is still open.
    pub(in crate::store) async fn has_stored(&self, commit: i64, pool: &Pool) -> Result<bool, StoreError> {
        let last = sql("SELECT commits FROM nodes WHERE id = $1 FOR UPDATE").bind(self.id()).optional(pool).await?;
        Ok(last == Some((commit,)))
    }

    /// Lets the others take over at once.
    pub(in crate::store) async fn leave(&self, pool: &Pool) {
        let leave = sql("DELETE FROM nodes WHERE id = $1").bind(self.id()).run(pool);
        super::within_a_beat(async { _ = leave.await }).await;
    }

    /// Ends the leases that have run out.
    pub(super) async fn reap(&self, database: &Database) -> Result<(), StoreError> {
        if self
            .lease
            .borrow()
            .renewed
            .is_some_and(|(first, latest)| latest > first + GRACE && latest.elapsed() < 3 * BEAT)
        {
            let text = "DELETE FROM nodes WHERE id IN
                        (SELECT id FROM nodes WHERE expires_at < clock_timestamp() FOR UPDATE SKIP LOCKED)";
            for _ in 0..sql(text).run(database).await? {
                tracing::warn!("a node has stopped renewing its lease, so its conversations are taken over");
            }
        }
        Ok(())
    }
}

impl Log {
    /// Waits until no other node can have taken this conversation over. If one has, that is for ever.
    pub(crate) async fn while_ours(&self) {
        if let Some(node) = &self.store.0.node {
            let _ = node.lease.subscribe().wait_for(|lease| lease.is_sure() && !self.lost.is_cancelled()).await;
        }
    }
}
