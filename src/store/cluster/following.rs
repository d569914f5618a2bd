//! Keeps the logs that another node writes up to date, by reading what it has committed.

use std::collections::HashSet;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio::time::{Instant, timeout_at};

use super::{BEAT, Node};
use crate::protocol::Seq;
use crate::store::committed::Committed;
use crate::store::sql::sql;
use crate::store::{Database, Key, Log, Shared, StoreError, journal};

type Result<T> = std::result::Result<T, StoreError>;

/// The conversations that other nodes have written to since they were last read. `None` stands for all.
#[derive(Default)]
pub(super) struct Stale(Mutex<HashSet<Option<Key>>>, Notify);

/// A conversation at one moment: how far it is packed, and its rows of the journal from a position on.
#[derive(Default, Clone)]
struct News {
    packed: Seq,
    rows: Vec<Vec<u8>>,
}

impl Stale {
    pub(super) fn mark(&self, keys: Option<Vec<Key>>) {
        self.0.lock().extend(keys.map_or(vec![None], |keys| keys.into_iter().map(Some).collect()));
        self.1.notify_one();
    }
}

impl Node {
    pub(super) async fn follow(&self, store: Weak<Shared>) {
        let mut beat = Instant::now() + BEAT;
        loop {
            let _ = timeout_at(beat, self.stale.1.notified()).await;
            let Some(store) = store.upgrade() else { return };
            let stale = std::mem::take(&mut *self.stale.0.lock());
            let logs: Vec<_> = if stale.contains(&None) || Instant::now() >= beat {
                beat = Instant::now() + BEAT;
                store.open.lock().values().filter_map(Weak::upgrade).collect()
            } else {
                let open = store.open.lock();
                stale.iter().filter_map(|key| open.get(key.as_ref()?)?.upgrade()).collect()
            };
            let (lost, mut logs): (Vec<_>, Vec<_>) = logs.into_iter().partition(|log| log.lost.is_cancelled());
            lost.iter().for_each(|log| log.grew.notify_waiters());
            logs.retain(|log| !log.is_held());
            // The writer reports a database that is down, and the next beat tries again.
            if let Err(error) = catch_up(&store.database, &logs).await {
                tracing::debug!("can't follow the other nodes: {error}");
            }
        }
    }
}

async fn catch_up(database: &Database, logs: &[Arc<Log>]) -> Result<()> {
    let positions: Vec<_> = logs.iter().map(|log| (&log.key, log.read(|state| state.seq))).collect();
    let news = database.news(&positions).await?;
    let taken = logs.iter().zip(positions).zip(news).map(|((log, (_, from)), news)| log.take_in(from, news));
    futures::future::join_all(taken).await.into_iter().collect()
}

impl Log {
    pub(in crate::store) async fn catch_up(self: &Arc<Self>) -> Result<()> {
        catch_up(self.store.database(), std::slice::from_ref(self)).await
    }

    async fn take_in(&self, from: Seq, news: News) -> Result<()> {
        let _following = self.following.lock().await;
        if self.is_held() {
            return Ok(());
        }
        let (packed, seq) = {
            let committed = self.committed.lock();
            (committed.packed(), committed.state.seq)
        };
        // The row that ends at `from` is read again, so with none at all the conversation has been erased.
        if news.packed == packed && seq >= from && (from == packed || !news.rows.is_empty()) {
            return self.replay(&news, &self.committed).await;
        }
        let database = self.store.database();
        loop {
            let fresh = database.projection(&self.key).await?;
            let news = database.news(&[(&self.key, fresh.state.seq)]).await?.remove(0);
            // Else it was packed again between the projection's queries.
            if news.packed == fresh.state.seq {
                let fresh = Mutex::new(fresh);
                self.replay(&news, &fresh).await?;
                *self.committed.lock() = fresh.into_inner();
                self.grew.notify_waiters();
                return Ok(());
            }
        }
    }

    async fn replay(&self, news: &News, committed: &Mutex<Committed>) -> Result<()> {
        for row in &news.rows {
            for line in journal::read(row) {
                if line?.replay(committed, self.store.database()).await? {
                    self.grew.notify_waiters();
                }
            }
        }
        Ok(())
    }
}

impl Database {
    async fn news(&self, positions: &[(&Key, Seq)]) -> Result<Vec<News>> {
        let mut news = vec![News::default(); positions.len()];
        if positions.is_empty() {
            return Ok(news);
        }
        // Each subquery is run for one conversation at a time, on its key, whatever the planner believes of the tables.
        let text =
            "SELECT place, (SELECT seq FROM conversations WHERE owner = at->0->>'owner' AND id = at->0->>'id'), entries
                    FROM jsonb_array_elements($1::jsonb) WITH ORDINALITY asked (at, place) LEFT JOIN LATERAL (
                        SELECT last_seq, entries FROM journal WHERE owner = at->0->>'owner'
                        AND conversation = at->0->>'id' AND last_seq >= (at->1)::bigint OFFSET 0
                    ) later ON true ORDER BY place, last_seq";
        let rows = sql(text).bind(serde_json::to_string(positions)?).all::<(i64, Option<i64>, Option<Vec<u8>>)>(self);
        for (place, packed, row) in rows.await? {
            let news = &mut news[place as usize - 1];
            news.packed = packed.unwrap_or(0) as Seq;
            news.rows.extend(row);
        }
        Ok(news)
    }
}
