//! What one commit holds, and how each kind of database stores it.

use std::sync::Arc;

use serde_json::Value;

use super::cluster::{Node, Notice};
use super::journal::Lines;
use super::log::Group;
use super::pack::Pack;
use super::sql::{Pool, Transaction, sql};
use super::{Key, Log, Logged, StoreError, Write};
use crate::protocol::Event;

type Result<T> = std::result::Result<T, StoreError>;

/// One log's share of a commit.
pub(super) struct Share {
    pub(super) log: Arc<Log>,
    pub(super) groups: Vec<Group>,
    pub(super) events: Vec<(Event, Logged, Option<Arc<Value>>)>,
}

pub(super) struct Commit<'a> {
    /// Counts this server's commits.
    number: i64,
    lines: Lines<'a>,
    packs: Vec<(&'a Key, &'a Pack)>,
    writes: Vec<(&'a Key, &'a Write)>,
    changed: Vec<&'a Key>,
}

impl<'a> Commit<'a> {
    /// Gives the shares' entries their positions.
    pub(super) fn new(number: i64, shares: &'a mut [Share], packs: Vec<(&'a Key, &'a Pack)>) -> Result<Self> {
        let (mut lines, mut writes) = (Lines::default(), Vec::new());
        let mut changed: Vec<_> = packs.iter().map(|(key, _)| *key).collect();
        for Share { log, groups, events } in shares {
            let (key, first) = (&log.key, log.read(|state| state.seq) + 1);
            for (seq, entry) in (first..).zip(groups.iter().flat_map(|group| &group.entries)) {
                let event = Event { seq, at: entry.at, run_id: entry.run_id.clone(), body: entry.body.clone() };
                let json = serde_json::value::to_raw_value(&event)?;
                lines.push(key, seq, &json, entry.private.as_deref())?;
                let logged = Logged::new(&event, json.get());
                events.push((event, logged, entry.private.clone()));
            }
            writes.extend(groups.iter().flat_map(|group| &group.writes).map(|write| (key, write)));
            changed.push(key);
        }
        Ok(Self { number, lines, packs, writes, changed })
    }

    /// Stores it in SQLite. `oldest_needed` is the first row of the journal that will still hold unpacked events.
    pub(super) async fn alone(self, pool: &Pool, oldest_needed: impl FnOnce() -> i64) -> Result<()> {
        let row = self.lines.in_one_row(self.number);
        if self.writes.is_empty() && self.packs.is_empty() {
            return if let Some(row) = row { row.run(pool).await.map(drop) } else { Ok(()) };
        }
        let mut open = pool.begin().await?;
        if let Some(row) = row {
            row.run(&mut open).await?;
        }
        self.apply(&mut open).await?;
        let erases = self.has(|write| matches!(write, Write::Erase));
        if erases || !self.packs.is_empty() {
            sql("DELETE FROM journal WHERE id < $1").bind(oldest_needed()).run(&mut open).await?;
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
        if let Some(rows) = self.lines.by_conversation()? {
            rows.run(&mut open).await?;
        }
        self.apply(&mut open).await?;
        for (key, pack) in &self.packs {
            let trim = key.sql("DELETE FROM journal WHERE owner = $1 AND conversation = $2 AND last_seq <= $3");
            trim.bind(pack.last_seq as i64).run(&mut open).await?;
        }
        if self.has(|write| matches!(write, Write::Model(_))) {
            node.notify(&Notice::Models).run(&mut open).await?;
        }
        if !self.changed.is_empty() {
            node.notify(&Notice::Logs(Some(self.changed.into_iter().cloned().collect()))).run(&mut open).await?;
        }
        Ok(open)
    }

    async fn apply(&self, open: &mut Transaction) -> Result<()> {
        for (key, pack) in &self.packs {
            pack.apply(key, open).await?;
        }
        for (key, write) in &self.writes {
            write.apply(key, open).await?;
        }
        Ok(())
    }

    fn has(&self, wanted: fn(&Write) -> bool) -> bool {
        self.writes.iter().any(|(_, write)| wanted(write))
    }
}

impl Share {
    pub(super) fn erases(&self) -> bool {
        self.groups.iter().flat_map(|group| &group.writes).any(|write| matches!(write, Write::Erase))
    }

    /// After a failed commit: refuses the commands, and keeps a run's events for the next try.
    pub(super) fn put_back(mut self, error: &StoreError) {
        for waiter in self.groups.extract_if(.., |group| group.refusable).filter_map(|group| group.waiter) {
            let _ = waiter.send(Err(error.clone()));
        }
        self.log.pending.lock().groups.splice(..0, self.groups);
        self.log.hurry();
    }
}
