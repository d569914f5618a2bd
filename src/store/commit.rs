//! What one commit holds, and how each kind of database stores it.

use std::sync::Arc;

use super::cluster::{Node, Notice};
use super::pack::Pack;
use super::share::Share;
use super::sql::{Pool, Transaction, sql};
use super::{Log, StoreError, Write, journal};

type Result<T> = std::result::Result<T, Failure>;

pub(super) struct Commit<'a> {
    /// Counts this server's commits.
    pub(super) number: i64,
    pub(super) shares: &'a [Share],
    /// The logs that `packs` are of.
    pub(super) ripe: &'a [Arc<Log>],
    pub(super) packs: &'a [Pack],
}

/// Why a commit wasn't stored, and the part that it could be stored without.
pub(super) struct Failure(pub(super) StoreError, pub(super) Option<Culprit>);

/// A part of a commit, by its place there.
pub(super) enum Culprit {
    Pack(usize),
    Write { share: usize, group: usize, write: usize },
}

impl Commit<'_> {
    /// Stores it in SQLite, with its row of the journal.
    pub(super) async fn alone(
        self,
        pool: &Pool,
        row: Option<Vec<u8>>,
        oldest_needed: impl FnOnce() -> i64,
    ) -> Result<()> {
        let insert = row.as_ref().map(|row| sql("INSERT INTO journal VALUES ($1, $2)").bind(self.number).bind(row));
        if !self.has(|_| true) && self.packs.is_empty() {
            return Ok(if let Some(insert) = insert { insert.run(pool).await.map(drop) } else { Ok(()) }?);
        }
        let mut open = pool.begin().await?;
        if let Some(insert) = insert {
            insert.run(&mut open).await?;
        }
        self.apply(&mut open).await?;
        let erases = self.shares.iter().any(Share::erases);
        if erases || !self.packs.is_empty() {
            let oldest_needed = oldest_needed();
            sql("DELETE FROM journal WHERE id < $1").bind(oldest_needed).run(&mut open).await?;
            if oldest_needed == self.number && row.is_none() {
                // All is quiet, so the file gives back some of the room that the journal or erased rows took.
                sql("PRAGMA incremental_vacuum(1024)").run(&mut open).await?;
            }
        }
        open.commit().await?;
        // The write-ahead log still has the pages of what was erased.
        if erases && let Err(error) = sql("PRAGMA wal_checkpoint(TRUNCATE)").run(pool).await {
            tracing::warn!("erased data stays in the write-ahead log until it is written over: {error}");
        }
        Ok(())
    }

    /// Writes it to PostgreSQL, under the node's lease, and leaves the transaction open.
    pub(super) async fn among_nodes(self, pool: &Pool, node: &Node) -> Result<Transaction> {
        let mut open = pool.begin().await?;
        node.renew(self.number, &mut open).await?;
        if self.has(|write| matches!(write, Write::Erase | Write::Unsent { .. })) {
            // Else a file could be removed as unused while another node is adding a use of it.
            sql("LOCK TABLE file_uses IN SHARE ROW EXCLUSIVE MODE").run(&mut open).await?;
        }
        journal::add_by_conversation(self.shares, &mut open).await?;
        self.apply(&mut open).await?;
        for (log, tail) in self.ripe.iter().zip(self.packs).filter_map(|(log, pack)| Some((log, pack.tail.as_ref()?))) {
            let trim = log.key.sql("DELETE FROM journal WHERE owner = $1 AND conversation = $2 AND last_seq <= $3");
            trim.bind(tail.last_seq as i64).run(&mut open).await?;
        }
        if self.has(|write| matches!(write, Write::Model(_))) {
            node.notify(&Notice::Models).run(&mut open).await?;
        }
        let changed = self.ripe.iter().chain(self.shares.iter().map(|share| &share.log));
        let changed: Vec<_> = changed.map(|log| log.key.clone()).collect();
        if !changed.is_empty() {
            node.notify(&Notice::Logs(Some(changed))).run(&mut open).await?;
        }
        Ok(open)
    }

    async fn apply(&self, open: &mut Transaction) -> Result<()> {
        for (at, (log, pack)) in self.ripe.iter().zip(self.packs).enumerate() {
            pack.apply(&log.key, open).await.map_err(|error| Culprit::Pack(at).blame(error))?;
        }
        for (share, Share { log, groups, .. }) in self.shares.iter().enumerate() {
            for (group, rows) in groups.iter().enumerate() {
                for (write, row) in rows.writes.iter().enumerate() {
                    let culprit = Culprit::Write { share, group, write };
                    row.apply(&log.key, open).await.map_err(|error| culprit.blame(error))?;
                }
            }
        }
        Ok(())
    }

    fn has(&self, wanted: fn(&Write) -> bool) -> bool {
        self.shares.iter().flat_map(Share::writes).any(wanted)
    }
}

impl Culprit {
    fn blame(self, error: StoreError) -> Failure {
        let is_lasting = error.is_refusal();
        Failure(error, is_lasting.then_some(self))
    }
}

impl From<StoreError> for Failure {
    fn from(error: StoreError) -> Self {
        Self(error, None)
    }
}
