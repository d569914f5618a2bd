//! The one task that writes: it commits all conversations' events in groups, and only then shows them.

use std::collections::HashMap;
use std::io::Write as _;
use std::mem::take;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use serde_json::Value;
use serde_json::value::RawValue;
use tokio::sync::{Notify, watch};
use tokio::time::{Instant, sleep, sleep_until};
use tokio_util::sync::CancellationToken;

use super::log::Group;
use super::pack::{Pack, Packer};
use super::sql::{Pool, sql};
use super::{Key, Log, Logged, Store, StoreError, Write};
use crate::protocol::{Body, Event, Problem};

/// Each tick costs every watching page a frame, which is most of its work. Twenty a second still read as a flow.
const TICK: Duration = Duration::from_millis(50);
const AFTER_FAILURE: Duration = Duration::from_millis(250);
/// A live run's tail is packed at this size or age, which bounds memory and the journal.
const PACK_AT: (usize, Duration) = (256 << 10, Duration::from_secs(60));
/// Packing is spread over ticks, so that it never holds up the streams for long.
const PACKS_A_TICK: usize = 32;

/// The logs that have something to commit.
#[derive(Default)]
pub(super) struct Queue {
    pub(super) urgent: Mutex<Vec<Arc<Log>>>,
    pub(super) next_tick: Mutex<Vec<Arc<Log>>>,
    wake: Notify,
    /// Why the last commit failed, until one works.
    pub(super) trouble: watch::Sender<Option<Problem>>,
    pub(super) closing: CancellationToken,
    pub(super) closed: CancellationToken,
}

impl Queue {
    pub(super) fn now(&self, log: Arc<Log>) {
        self.urgent.lock().push(log);
        self.wake.notify_one();
    }

    pub(super) fn soon(&self, log: Arc<Log>) {
        let mut logs = self.next_tick.lock();
        logs.push(log);
        if logs.len() == 1 {
            self.wake.notify_one();
        }
    }

    pub(super) async fn close(&self) {
        self.closing.cancel();
        self.closed.cancelled().await;
    }
}

struct Writer {
    queue: Arc<Queue>,
    pool: Pool,
    packer: Packer,
    journal_id: i64,
    unpacked: HashMap<Key, Unpacked>,
}

/// A log with events in the journal, from row `journal_id` on.
struct Unpacked {
    log: Arc<Log>,
    journal_id: i64,
    since: Instant,
}

/// One log's share of a commit.
struct Share {
    log: Arc<Log>,
    groups: Vec<Group>,
    events: Vec<(Event, Logged, Option<Arc<Value>>)>,
}

/// Reads back the journal, packs it, and leaves the writer running.
pub(super) async fn start(store: &Store, pool: Pool) -> Result<(), StoreError> {
    let queue = store.0.queue.clone();
    let mut writer = Writer { queue, pool, packer: Packer::new()?, journal_id: 1, unpacked: HashMap::new() };
    for (id, entries) in store.database().journal().await? {
        writer.journal_id = id;
        for entry in serde_json::Deserializer::from_slice(&entries).into_iter() {
            let (owner, id, json, private): (_, _, &RawValue, _) = entry?;
            let (log, event) = (store.log(&Key { owner, id }).await?, serde_json::from_str::<Event>(json.get())?);
            if log.read(|state| state.seq < event.seq) {
                if let Body::Branched { tip, .. } = event.body {
                    log.prepare_branch(tip).await?;
                }
                log.committed.lock().absorb(&event, Logged::new(&event, json.get()), private);
                writer.await_packing(&log);
            }
        }
        writer.journal_id += 1;
    }
    writer.commit(Vec::new(), writer.unpacked.values().map(|unpacked| unpacked.log.clone()).collect()).await?;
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
            let closing = tokio::select! {
                biased;
                () = queue.closing.cancelled() => true,
                () = queue.wake.notified() => false,
                () = sleep_until(tick_at), if ticking => false,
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
            let outcome = self.commit(logs, ripe).await;
            if closing {
                return self.pool.close().await;
            }
            let trouble = outcome.err().map(|error| Problem::new(503, format!("Nothing new can be shown: {error}.")));
            let is_news = queue.trouble.send_if_modified(|last| std::mem::replace(last, trouble.clone()) != trouble);
            if let Some(trouble) = trouble {
                if is_news {
                    tracing::error!("{trouble}");
                }
                sleep(AFTER_FAILURE).await;
            }
        }
    }

    fn ripe(&self) -> Vec<Arc<Log>> {
        let now = Instant::now();
        let is_ripe = |Unpacked { log, since, .. }: &&Unpacked| {
            let log = log.committed.lock();
            log.state.head.run.is_none() || log.tail_bytes > PACK_AT.0 || now - *since > PACK_AT.1
        };
        self.unpacked.values().filter(is_ripe).take(PACKS_A_TICK).map(|unpacked| unpacked.log.clone()).collect()
    }

    /// Commits what is pending in `logs` and packs `ripe`, in one transaction.
    async fn commit(&mut self, logs: Vec<Arc<Log>>, mut ripe: Vec<Arc<Log>>) -> Result<(), StoreError> {
        let mut seen = std::collections::HashSet::new();
        let share = |log: Arc<Log>| {
            let groups = take(&mut log.pending.lock().groups);
            (!groups.is_empty()).then_some(Share { log, groups, events: Vec::new() })
        };
        let mut shares: Vec<_> =
            logs.into_iter().filter(|log| seen.insert(Arc::as_ptr(log).addr())).filter_map(share).collect();
        if shares.iter().any(Share::erases) {
            // A row of the journal mixes conversations, so it goes only once all of them are packed.
            ripe = self.unpacked.values().map(|unpacked| unpacked.log.clone()).collect();
        }
        if shares.is_empty() && ripe.is_empty() {
            return Ok(());
        }
        let write = self.write(&mut shares, &ripe);
        #[cfg(test)]
        let write = super::disk::commit(write);
        match write.await {
            Ok(packs) => {
                for (log, pack) in ripe.iter().zip(&packs) {
                    log.committed.lock().release(pack);
                    self.unpacked.remove(&log.key);
                    log.grew.notify_waiters();
                }
                shares.into_iter().for_each(|share| self.show(share));
                self.journal_id += 1;
                Ok(())
            }
            Err(error) => {
                shares.into_iter().for_each(|share| share.put_back(&error));
                Err(error)
            }
        }
    }

    async fn write(&mut self, shares: &mut [Share], ripe: &[Arc<Log>]) -> Result<Vec<Pack>, StoreError> {
        let mut journal = Vec::new();
        shares.iter_mut().try_for_each(|share| share.number(&mut journal))?;
        let packs = ripe.iter().map(|log| self.packer.pack(&log.committed.lock())).collect::<Result<Vec<_>, _>>()?;
        let mut rows = Vec::new();
        for share in &*shares {
            rows.extend(share.groups.iter().flat_map(|group| &group.writes).map(|write| (&share.log.key, write)));
        }

        let extend = sql("INSERT INTO journal (id, entries) VALUES ($1, $2)").bind(self.journal_id).bind(&journal);
        if rows.is_empty() && packs.is_empty() {
            if !journal.is_empty() {
                extend.run(&self.pool).await?;
            }
            return Ok(packs);
        }
        let mut transaction = self.pool.begin().await?;
        if !journal.is_empty() {
            extend.run(&mut transaction).await?;
        }
        for (log, pack) in ripe.iter().zip(&packs) {
            pack.apply(&log.key, &mut transaction).await?;
        }
        for (key, write) in rows {
            write.apply(key, &mut transaction).await?;
        }
        let erases = shares.iter().any(Share::erases);
        if erases || !packs.is_empty() {
            let packed: std::collections::HashSet<_> = ripe.iter().map(|log| &log.key).collect();
            let left = self.unpacked.iter().filter(|(key, _)| !packed.contains(key));
            let keep_from = left.map(|(_, unpacked)| unpacked.journal_id).min().unwrap_or(self.journal_id);
            sql("DELETE FROM journal WHERE id < $1").bind(keep_from).run(&mut transaction).await?;
        }
        transaction.commit().await?;
        if erases && let Err(error) = sql("PRAGMA wal_checkpoint(TRUNCATE)").run(&self.pool).await {
            tracing::warn!("erased data stays in the write-ahead log until it is written over: {error}");
        }
        Ok(packs)
    }

    fn show(&mut self, Share { log, groups, events }: Share) {
        if !events.is_empty() {
            let mut committed = log.committed.lock();
            if committed.tail.is_empty() {
                self.await_packing(&log);
            }
            events.into_iter().for_each(|(event, logged, private)| committed.absorb(&event, logged, private));
            drop(committed);
            log.grew.notify_waiters();
        }
        for waiter in groups.into_iter().filter_map(|group| group.waiter) {
            let _ = waiter.send(Ok(()));
        }
    }

    fn await_packing(&mut self, log: &Arc<Log>) {
        let unpacked = || Unpacked { log: log.clone(), journal_id: self.journal_id, since: Instant::now() };
        self.unpacked.entry(log.key.clone()).or_insert_with(unpacked);
    }
}

impl Share {
    fn erases(&self) -> bool {
        self.groups.iter().flat_map(|group| &group.writes).any(|write| matches!(write, Write::Erase))
    }

    /// Gives the entries their positions, and adds them to the journal's row.
    fn number(&mut self, journal: &mut Vec<u8>) -> Result<(), StoreError> {
        let Key { owner, id } = &self.log.key;
        let first = self.log.read(|state| state.seq) + 1;
        for (seq, entry) in (first..).zip(self.groups.iter().flat_map(|group| &group.entries)) {
            let event = Event { seq, at: entry.at, run_id: entry.run_id.clone(), body: entry.body.clone() };
            let json = serde_json::value::to_raw_value(&event)?;
            serde_json::to_writer(&mut *journal, &(owner, id, &json, &entry.private))?;
            writeln!(journal)?;
            let logged = Logged::new(&event, json.get());
            self.events.push((event, logged, entry.private.clone()));
        }
        Ok(())
    }

    /// After a failed commit: refuses the commands, and keeps a run's events for the next try.
    fn put_back(mut self, error: &StoreError) {
        for waiter in self.groups.extract_if(.., |group| group.refusable).filter_map(|group| group.waiter) {
            let _ = waiter.send(Err(error.clone()));
        }
        self.log.pending.lock().groups.splice(..0, self.groups);
        self.log.hurry();
    }
}
