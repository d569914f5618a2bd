//! Reads turns along the branches of a conversation.

use parking_lot::Mutex;

use super::committed::Committed;
use super::pack::decode;
use super::queries::signed;
use super::{Database, Key, Log, Private, StoreError};
use crate::conversation::{Turn, WINDOW};
use crate::protocol::Seq;

type Result<T> = std::result::Result<T, StoreError>;

impl Database {
    /// The ids of `tip` and the turns that lead to it, newest first: at most `limit`, and none before `floor`.
    pub(crate) async fn path(&self, key: &Key, tip: Option<Seq>, floor: Seq, limit: usize) -> Result<Vec<Seq>> {
        let Some(tip) = tip.filter(|tip| *tip >= floor && limit > 0) else { return Ok(Vec::new()) };
        // One row, since each costs far more than its bytes.
        let text = "WITH RECURSIVE path (id, depth) AS (
                        SELECT $3, 1 UNION ALL
                        SELECT (SELECT parent FROM turns WHERE owner = $1 AND conversation = $2 AND id = path.id), depth + 1
                        FROM path WHERE id > $4 AND depth < $5
                    ) SELECT '[' || string_agg(CAST(id AS TEXT), ',' ORDER BY depth) || ']' FROM path WHERE id >= $4";
        let (ids,): (String,) =
            key.sql(text).bind(signed(tip)).bind(signed(floor)).bind(signed(limit)).one(self).await?;
        Ok(serde_json::from_str(&ids)?)
    }

    /// The first `limit` ids of the same, oldest first. It takes a step for each jump, not for each turn.
    async fn path_from(&self, key: &Key, mut tip: Option<Seq>, floor: Seq, limit: usize) -> Result<Vec<Seq>> {
        let jumps = key.sql(
            "SELECT id, parent FROM turns WHERE owner = $1 AND conversation = $2 AND jumps = 1 AND id >= $3
             ORDER BY id DESC",
        );
        let (mut ranges, mut ids) = (Vec::new(), Vec::new());
        for (first, parent) in jumps.bind(signed(floor)).all::<(i64, Option<i64>)>(self).await? {
            if let Some(last) = tip.filter(|tip| signed(*tip) >= first) {
                ranges.push((first as Seq, last));
                tip = parent.map(|parent| parent as Seq);
            }
        }
        ranges.extend(tip.map(|last| (floor, last)));
        while let Some((first, last)) = ranges.pop().filter(|_| ids.len() < limit) {
            let text = "SELECT id FROM turns WHERE owner = $1 AND conversation = $2 AND id BETWEEN $3 AND $4
                        ORDER BY id LIMIT $5";
            let range = key.sql(text).bind(signed(first)).bind(signed(last)).bind(signed(limit - ids.len()));
            ids.extend(range.all::<(i64,)>(self).await?.into_iter().map(|(id,)| id as Seq));
        }
        Ok(ids)
    }

    /// The newest turn that `turn` leads to.
    pub(crate) async fn newest_after(&self, key: &Key, turn: Seq) -> Result<Seq> {
        let query = key.sql(
            "WITH RECURSIVE later (id) AS (
                 SELECT $3 UNION ALL SELECT turns.id FROM later CROSS JOIN turns INDEXED BY turns_by_parent
                 WHERE owner = $1 AND conversation = $2 AND parent = later.id
             ) SELECT max(id) FROM later",
        );
        let query = query.on_postgres(
            "WITH RECURSIVE later (id) AS (
                 SELECT $3 UNION ALL
                 SELECT unnest(ARRAY(SELECT id FROM turns WHERE owner = $1 AND conversation = $2 AND parent = later.id))
                 FROM later
             ) SELECT max(id) FROM later",
        );
        Ok(query.bind(signed(turn)).one::<(i64,)>(self).await?.0 as Seq)
    }

    /// The stored turns with these ids, or else all of them, oldest first.
    pub(crate) async fn turns(&self, key: &Key, ids: Option<&[Seq]>) -> Result<Vec<(Turn, Private)>> {
        let query = match ids {
            Some([]) => return Ok(Vec::new()),
            Some(ids) => key
                .sql(
                    "SELECT turn, private FROM turns WHERE owner = $1 AND conversation = $2
                     AND id IN (SELECT value FROM json_each($3)) ORDER BY id",
                )
                .on_postgres(
                    // One look-up for each. The planner takes every conversation for a short one, and would scan it.
                    "SELECT turn, private FROM unnest(CAST(translate($3, '[]', '{}') AS BIGINT[])) wanted, LATERAL (
                         SELECT turn, private FROM turns WHERE owner = $1 AND conversation = $2 AND id = wanted OFFSET 0
                     ) found ORDER BY wanted",
                )
                .bind(serde_json::to_string(ids)?),
            None => key.sql("SELECT turn, private FROM turns WHERE owner = $1 AND conversation = $2 ORDER BY id"),
        };
        let rows: Vec<(Vec<u8>, Option<Vec<u8>>)> = query.all(self).await?;
        let read = |(turn, private): &(Vec<u8>, Option<Vec<u8>>)| {
            Ok((decode(turn)?, private.as_deref().map(decode).transpose()?.unwrap_or_default()))
        };
        rows.iter().map(read).collect()
    }

    /// The turns of [`path`](Self::path), oldest first.
    pub(super) async fn branch(
        &self,
        key: &Key,
        tip: Option<Seq>,
        floor: Seq,
        limit: usize,
    ) -> Result<Vec<(Turn, Private)>> {
        self.turns(key, Some(&self.path(key, tip, floor, limit).await?)).await
    }

    pub(super) async fn lend_branch(&self, key: &Key, tip: Option<Seq>, to: &Mutex<Committed>) -> Result<()> {
        let page = self.branch(key, tip, 0, WINDOW).await?;
        let mut committed = to.lock();
        for (turn, private) in page {
            if committed.state.held().all(|held| held.id != turn.id) {
                committed.private.insert(turn.id, private);
                committed.state.aside.insert(turn.id, turn);
            }
        }
        Ok(())
    }
}

/// Turns that haven't been packed yet are in memory, and newer there than on disk.
impl Log {
    /// The ids of the current branch's turns from `floor` on, newest first.
    pub(crate) async fn path(&self, floor: Seq) -> Result<Vec<Seq>> {
        let (held, before) = self.held_path(floor);
        let stored = self.store.database().path(&self.key, before, floor, usize::MAX).await?;
        Ok(held.into_iter().rev().chain(stored).collect())
    }

    /// The first `limit` of those, oldest first.
    pub(crate) async fn path_from(&self, floor: Seq, limit: usize) -> Result<Vec<Seq>> {
        let (held, before) = self.held_path(floor);
        let stored = self.store.database().path_from(&self.key, before, floor, limit).await?;
        Ok(stored.into_iter().chain(held).take(limit).collect())
    }

    /// Those that are in memory, and the stored turn that comes before them.
    fn held_path(&self, floor: Seq) -> (Vec<Seq>, Option<Seq>) {
        self.read(|state| {
            let held = state.turns.iter().map(|turn| turn.id).filter(|id| *id >= floor);
            (held.collect(), state.turns.first().and_then(|turn| turn.parent))
        })
    }

    /// The page of turns that ends with `last`.
    pub(crate) async fn page(&self, last: Seq) -> Result<Vec<Turn>> {
        let held: Vec<_> = self.read(|state| {
            let end = state.turns.iter().position(|turn| turn.id == last).map_or(0, |index| index + 1);
            state.turns[end.saturating_sub(WINDOW)..end].to_vec()
        });
        let tip = held.first().map_or(Some(last), |turn| turn.parent);
        let stored = self.store.database().branch(&self.key, tip, 0, WINDOW - held.len()).await?;
        Ok(stored.into_iter().map(|(turn, _)| turn).chain(held).collect())
    }

    /// Every turn of the current branch, with the private parts of its events.
    pub(crate) async fn whole(&self) -> Result<(Vec<Turn>, Private)> {
        self.since(0).await
    }

    /// The same from the turn `floor` on, or from the oldest that is held if that is earlier.
    pub(crate) async fn since(&self, floor: Seq) -> Result<(Vec<Turn>, Private)> {
        let (newest, mut private) = {
            let committed = self.committed.lock();
            (committed.state.turns.clone(), committed.held_private())
        };
        let (mut turns, before) = (Vec::new(), newest.first().and_then(|turn| turn.parent));
        for (turn, parts) in self.store.database().branch(&self.key, before, floor, usize::MAX).await? {
            turns.push(turn);
            private.extend(parts);
        }
        turns.extend(newest);
        Ok((turns, private))
    }

    /// Every turn of every branch, oldest first.
    pub(crate) async fn tree(&self) -> Result<Vec<Turn>> {
        let held: Vec<_> = self.read(|state| state.held().cloned().collect());
        let stored = self.store.database().turns(&self.key, None).await?.into_iter().map(|(turn, _)| turn);
        let by_id: std::collections::BTreeMap<_, _> = stored.chain(held).map(|turn| (turn.id, turn)).collect();
        Ok(by_id.into_values().collect())
    }

    /// Brings the page that ends at `tip` into memory, for the fold to branch to. It stays until the next pack.
    pub(crate) async fn prepare_branch(&self, tip: Option<Seq>) -> Result<()> {
        self.store.database().lend_branch(&self.key, tip, &self.committed).await
    }
}
