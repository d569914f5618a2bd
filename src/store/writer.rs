//! The one task that writes: it commits all conversations' events in groups, and only then shows them.

use std::collections::{HashMap, HashSet};
use std::mem::take;
use std::sync::Arc;
use std::time::Duration;

use tokio::time::{Instant, sleep, sleep_until};

use super::cluster::Node;
use super::commit::{Commit, Culprit, Failure};
use super::pack::{Pack, Packer};
use super::queue::Queue;
use super::share::Share;
use super::sql::Pool;
use super::{Key, Log, Store, StoreError, journal};

/// Each tick costs every watching page a frame, which is most of its work. Twenty a second still read as a flow.
const TICK: Duration = Duration::from_millis(50);
const AFTER_FAILURE: Duration = Duration::from_millis(250);
/// A live run's tail is packed at this size or age, which bounds memory and the journal.
const PACK_AT: (usize, Duration) = (256 << 10, Duration::from_secs(60));
/// Packing is spread over ticks, so that it never holds up the streams for long.
const PACKS_A_TICK: usize = 32;

struct Writer {
    queue: Arc<Queue>,
    pool: Pool,
    node: Option<Arc<Node>>,
    packer: Packer,
    journal_id: i64,
    unpacked: HashMap<Key, Unpacked>,
}

/// A log with events in the journal, from row `journal_id` on.
struct Unpacked {
    log: Arc<Log>,
    journal_id: i64,
    since: Instant,
    /// The database refused its pack, so the next try waits until it is old again.
    refused: bool,
}

/// Packs what the last server left in the journal, or joins the other nodes, and leaves the writer running.
pub(super) async fn start(store: &Store, pool: Pool) -> Result<(), StoreError> {
    let (queue, node) = (store.0.queue.clone(), store.0.node.clone());
    let mut writer = Writer { queue, pool, node, packer: Packer::new()?, journal_id: 1, unpacked: HashMap::new() };
    for (id, row) in if store.is_shared() { Vec::new() } else { store.database().journal().await? } {
        writer.journal_id = id;
        for line in journal::read(&journal::expand(row)?) {
            let line = line?;
            let log = store.log(&line.key).await?;
            if line.replay(&log.committed, store.database()).await? {
                writer.await_packing(&log);
            }
        }
        writer.journal_id += 1;
    }
    writer.commit(Vec::new(), writer.all_unpacked(), store.is_shared()).await?;
    while writer.unpacked.values().any(|unpacked| !unpacked.refused) {
        writer.commit(Vec::new(), writer.all_unpacked(), false).await?;
    }
    tokio::spawn(writer.run());
    Ok(())
}

impl Writer {
    async fn run(mut self) {
        let queue = self.queue.clone();
        let _closed = queue.closed.clone().drop_guard();
        let (mut tick_at, mut to_pack) = (Instant::now(), false);
        loop {
            let ticking = to_pack || !queue.next_tick.lock().is_empty();
            let due = self.due(tick_at);
            let closing = tokio::select! {
                biased;
                () = queue.closing.cancelled() => true,
                () = queue.wake.notified() => false,
                () = sleep_until(tick_at), if ticking => false,
                () = sleep_until(due.unwrap_or(tick_at)), if due.is_some() => false,
            };
            let (mut logs, mut ripe) = (take(&mut *queue.urgent.lock()), Vec::new());
            if closing || Instant::now() >= tick_at {
                tick_at = Instant::now() + TICK;
                let scheduled = take(&mut *queue.next_tick.lock());
                scheduled.iter().for_each(|log| log.pending.lock().scheduled = false);
                logs.extend(scheduled);
                ripe = self.ripe();
                to_pack = !ripe.is_empty();
            }
            to_pack |= !logs.is_empty();
            let outcome = self.commit(logs, ripe, due.is_some_and(|due| due <= Instant::now())).await;
            if closing {
                if let Some(node) = &self.node {
                    node.leave(&self.pool).await;
                }
                return self.pool.close().await;
            }
            queue.report(outcome.as_ref().err());
            if outcome.is_err() {
                self.unpacked.retain(|_, unpacked| !unpacked.log.lost.is_cancelled());
                sleep(AFTER_FAILURE).await;
            }
        }
    }

    /// When a node commits even with no events, to renew its lease or to free slots.
    fn due(&self, tick_at: Instant) -> Option<Instant> {
        self.node.as_ref().map(|node| if node.has_free_slots() { tick_at } else { node.renewal_due() })
    }

    fn ripe(&self) -> Vec<Arc<Log>> {
        let now = Instant::now();
        let is_ripe = |Unpacked { log, since, refused, .. }: &&Unpacked| {
            let log = log.committed.lock();
            !refused && (log.state.head.run.is_none() || log.tail_bytes > PACK_AT.0) || now - *since > PACK_AT.1
        };
        self.unpacked.values().filter(is_ripe).take(PACKS_A_TICK).map(|unpacked| unpacked.log.clone()).collect()
    }

    fn all_unpacked(&self) -> Vec<Arc<Log>> {
        self.unpacked.values().map(|unpacked| unpacked.log.clone()).collect()
    }

    /// Commits what is pending in `logs` and packs `ripe`, in one transaction, leaving out what the database refuses.
    async fn commit(&mut self, logs: Vec<Arc<Log>>, mut ripe: Vec<Arc<Log>>, is_due: bool) -> Result<(), StoreError> {
        let mut seen = HashSet::new();
        let mut shares: Vec<_> =
            logs.into_iter().filter(|log| seen.insert(Arc::as_ptr(log).addr())).filter_map(Share::take).collect();
        if shares.iter().any(Share::erases) {
            // A row of the journal mixes conversations, so it goes only once all of them are packed.
            ripe = self.all_unpacked();
        }
        if shares.is_empty() && ripe.is_empty() && !is_due {
            return Ok(());
        }
        let began = Instant::now();
        let packs = loop {
            let write = self.write(&mut shares, &ripe);
            #[cfg(test)]
            let write = super::disk::commit(write);
            match write.await {
                Ok(packs) => break packs,
                Err(Failure(error, Some(Culprit::Pack(at)))) => self.put_off_packing(&ripe.remove(at), &error),
                Err(Failure(error, Some(Culprit::Write { share, group, write }))) => {
                    shares[share].give_up(group, write, error);
                }
                Err(Failure(error, None)) => {
                    shares.into_iter().for_each(|share| share.put_back(&error));
                    return Err(error);
                }
            }
        };
        self.queue.commit_seconds.get().inspect(|seconds| seconds.observe(began.elapsed().as_secs_f64()));
        for (log, pack) in ripe.iter().zip(&packs) {
            log.committed.lock().release(pack);
            if pack.tail.is_some() {
                self.unpacked.remove(&log.key);
                log.grew.notify_waiters();
            }
        }
        shares.into_iter().for_each(|share| self.show(share));
        self.journal_id += 1;
        Ok(())
    }

    async fn write(&mut self, shares: &mut [Share], ripe: &[Arc<Log>]) -> Result<Vec<Pack>, Failure> {
        shares.iter_mut().try_for_each(Share::number)?;
        let hurry = shares.iter().any(Share::erases);
        let packs = ripe.iter().map(|log| self.packer.pack(&log.committed.lock(), hurry));
        let packs = packs.collect::<Result<Vec<_>, _>>()?;
        let commit = Commit { number: self.journal_id, shares, ripe, packs: &packs };
        if let Some(node) = &self.node {
            self.write_as(node, commit).await?;
        } else {
            let row = journal::in_one_row(shares, &mut self.packer)?;
            commit.alone(&self.pool, row, || self.oldest_needed(ripe, &packs)).await?;
        }
        Ok(packs)
    }

    /// The first row of the journal that will still hold unpacked events.
    fn oldest_needed(&self, ripe: &[Arc<Log>], packs: &[Pack]) -> i64 {
        let packed = ripe.iter().zip(packs).filter(|(_, pack)| pack.tail.is_some());
        let packed: HashSet<_> = packed.map(|(log, _)| &log.key).collect();
        let left = self.unpacked.iter().filter(|(key, _)| !packed.contains(key));
        left.map(|(_, unpacked)| unpacked.journal_id).min().unwrap_or(self.journal_id)
    }

    async fn write_as(&self, node: &Node, commit: Commit<'_>) -> Result<(), Failure> {
        let began = Instant::now();
        let mut open = commit.among_nodes(&self.pool, node).await?;
        let freed = node.remove_slots(&mut open).await?;
        if let Err(error) = open.commit().await {
            // It may be stored all the same. Until that is known, it can be neither shown nor tried again.
            self.queue.report(Some(&error));
            loop {
                match node.has_stored(self.journal_id, &self.pool).await {
                    Ok(true) => break,
                    Err(_) if !self.queue.closing.is_cancelled() => sleep(AFTER_FAILURE).await,
                    _ => return Err(error.into()),
                }
            }
        }
        node.forget_slots(freed);
        node.renewed(began);
        Ok(())
    }

    fn show(&mut self, Share { log, groups, events }: Share) {
        let (mut committed, grows) = (log.committed.lock(), !events.is_empty());
        events.into_iter().for_each(|(event, logged, private)| committed.absorb(&event, logged, private));
        if !committed.tail.is_empty() && log.is_held() && !self.unpacked.contains_key(&log.key) {
            self.await_packing(&log);
        }
        drop(committed);
        if grows {
            log.grew.notify_waiters();
        }
        for waiter in groups.into_iter().filter_map(|group| group.waiter) {
            let _ = waiter.send(Ok(()));
        }
    }

    fn put_off_packing(&mut self, Log { key, .. }: &Log, error: &StoreError) {
        tracing::error!(user = key.owner.as_str(), conversation = key.id.as_str(), "it stays in the journal: {error}");
        if let Some(unpacked) = self.unpacked.get_mut(key) {
            (unpacked.refused, unpacked.since) = (true, Instant::now());
        }
    }

    fn await_packing(&mut self, log: &Arc<Log>) {
        let unpacked =
            || Unpacked { log: log.clone(), journal_id: self.journal_id, since: Instant::now(), refused: false };
        self.unpacked.entry(log.key.clone()).or_insert_with(unpacked);
    }
}
