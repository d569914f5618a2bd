//! What each user may use. A server counts for itself first, so a flood is refused without troubling the database.

use std::collections::HashMap;
use std::num::{NonZeroU32, NonZeroU64};
use std::sync::Arc;

use governor::clock::Clock;
use governor::{DefaultKeyedRateLimiter, Quota, RateLimiter};
use parking_lot::Mutex;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::Agent;
use crate::protocol::{MAX_UPLOAD, Problem};
use crate::store::{BEAT, Owner, SharedSlot, Store};

/// Searches, uploads and the like that one user has under way on a server. The rest of theirs wait.
const HEAVY_AT_ONCE: u32 = 2;
/// Past this many subjects, those with their whole allowance are forgotten.
const MANY_SUBJECTS: usize = 10_000;

/// Limits for each user: the `[limits]` table.
#[derive(Debug, Clone, Copy, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    /// Runs started or queued in a minute. 60 by default.
    pub runs_per_minute: NonZeroU32,
    /// Runs under way at once. 16 by default.
    pub live_runs: NonZeroU32,
    /// Event streams open at once. Ten times `live_runs` by default.
    pub open_streams: Option<NonZeroU32>,
    /// The size of an attached file in megabytes, to keep it under the built-in limits.
    pub upload_mb: Option<NonZeroU32>,
    /// Tokens sent to models and written by them in a day. No limit by default.
    pub tokens_per_day: Option<NonZeroU64>,
}

impl Default for Limits {
    fn default() -> Self {
        let count = |count| NonZeroU32::new(count).unwrap_or(NonZeroU32::MIN);
        Self {
            runs_per_minute: count(60),
            live_runs: count(16),
            open_streams: None,
            upload_mb: None,
            tokens_per_day: None,
        }
    }
}

pub(super) struct Limiter {
    runs_per_minute: NonZeroU32,
    rates: Mutex<HashMap<NonZeroU32, DefaultKeyedRateLimiter<String>>>,
    pub(super) live_runs: Slots,
    pub(super) open_streams: Slots,
    heavy: Slots,
    pub(super) upload_bytes: usize,
    pub(super) tokens_per_day: Option<NonZeroU64>,
}

/// So many of something at once for each owner.
pub(super) struct Slots {
    size: u32,
    name: &'static str,
    mend: &'static str,
    store: Store,
    owners: Mutex<HashMap<Owner, Arc<Semaphore>>>,
}

/// One of them, until it is dropped.
pub(super) struct Slot {
    _here: OwnedSemaphorePermit,
    _everywhere: SharedSlot,
}

impl Limiter {
    pub(super) fn new(limits: Limits, store: &Store) -> Self {
        let Limits { runs_per_minute, live_runs, open_streams, upload_mb, tokens_per_day } = limits;
        let slots = |size, name, mend| Slots { size, name, mend, store: store.clone(), owners: Mutex::default() };
        let streams = open_streams.map_or(live_runs.get().saturating_mul(10), NonZeroU32::get);
        Self {
            runs_per_minute,
            rates: Mutex::default(),
            live_runs: slots(live_runs.get(), "runs under way", "Wait for one to end, or stop one"),
            open_streams: slots(streams, "streams open", "Close a tab or a connection"),
            heavy: slots(HEAVY_AT_ONCE, "", ""),
            upload_bytes: upload_mb.map_or(MAX_UPLOAD, |limit| (limit.get() as usize).min(MAX_UPLOAD >> 20) << 20),
            tokens_per_day,
        }
    }

    /// Waits for the owner's turn at work that keeps a core or a database connection busy.
    pub(super) async fn heavy_work(&self, owner: &Owner) -> Option<OwnedSemaphorePermit> {
        self.heavy.of(owner).acquire_owned().await.ok()
    }
}

impl Agent {
    pub(super) async fn count_run(&self, owner: &Owner) -> Result<(), Problem> {
        let limit = self.0.limits.runs_per_minute;
        let Some(wait) = self.count(format!("runs {}", owner.as_str()), limit).await? else { return Ok(()) };
        Err(Problem::too_many(format!("The limit is {limit} runs a minute. Try again in {wait} s."), wait))
    }

    /// Counts one of a stranger's attempts against a subject, such as their address.
    pub(crate) async fn count_attempt(&self, subject: &str, per_minute: NonZeroU32) -> Result<(), Problem> {
        let Some(wait) = self.count(format!("attempts {subject}"), per_minute).await? else { return Ok(()) };
        Err(Problem::too_many(format!("Too many attempts came from your address. Try again in {wait} s."), wait))
    }

    /// Counts one use, or gives the seconds to wait for one.
    async fn count(&self, subject: String, per_minute: NonZeroU32) -> Result<Option<u64>, Problem> {
        let wait = {
            let mut rates = self.0.limits.rates.lock();
            let rate = rates.entry(per_minute).or_insert_with(|| RateLimiter::keyed(Quota::per_minute(per_minute)));
            if rate.len() % MANY_SUBJECTS == MANY_SUBJECTS - 1 {
                rate.retain_recent();
            }
            rate.check_key(&subject).err().map(|later| later.wait_time_from(rate.clock().now()))
        };
        let wait = if wait.is_some() { wait } else { self.0.store.count_use(&subject, per_minute.get()).await? };
        Ok(wait.map(|wait| wait.as_secs() + 1))
    }
}

impl Slots {
    pub(super) async fn take(&self, owner: &Owner) -> Result<Slot, Problem> {
        let refusal = || Problem::too_many(format!("You have {} {}. {}.", self.size, self.name, self.mend), 1);
        let _here = self.of(owner).try_acquire_owned().map_err(|_| refusal())?;
        let _everywhere = self.store.take_slot(|| self.subject(owner), self.size).await?.ok_or_else(refusal)?;
        Ok(Slot { _here, _everywhere })
    }

    pub(super) async fn wait_for(&self, owner: &Owner) -> Option<Slot> {
        let _here = self.of(owner).acquire_owned().await.ok()?;
        while !self.store.is_closed() {
            if let Ok(Some(_everywhere)) = self.store.take_slot(|| self.subject(owner), self.size).await {
                return Some(Slot { _here, _everywhere });
            }
            tokio::time::sleep(BEAT).await;
        }
        None
    }

    fn subject(&self, owner: &Owner) -> String {
        format!("{} {}", self.name, owner.as_str())
    }

    fn of(&self, owner: &Owner) -> Arc<Semaphore> {
        self.owners.lock().entry(owner.clone()).or_insert_with(|| Semaphore::new(self.size as usize).into()).clone()
    }
}

#[cfg(test)]
mod tests {
    use futures::future::{BoxFuture, join_all};
    use futures::{FutureExt, StreamExt, stream};
    use serde_json::{from_value, json};

    use super::*;
    use crate::protocol::ConversationId;
    use crate::store::Key;

    /// A search, an upload, an export and an import. The last two are refused, once they have had their turn.
    fn heavy_work<'a>(agent: &'a Agent, key: &'a Key) -> [BoxFuture<'a, ()>; 4] {
        let export = from_value(json!({ "format": "other", "title": "", "tip": 0, "turns": [] })).unwrap();
        [
            agent.search(&key.owner, "word").map(drop).boxed(),
            agent.upload(key, "a.txt", "word".into()).map(drop).boxed(),
            agent.export(key).map(drop).boxed(),
            agent.import(&key.owner, export).map(drop).boxed(),
        ]
    }

    #[tokio::test]
    async fn heavy_work_waits_behind_two_of_its_own_users_and_nobody_elses() {
        let folder = tempfile::TempDir::new().unwrap();
        let agent = Agent::builder().open(folder.path().join("glassbox.db")).await.unwrap();
        let [busy, other] =
            ["busy", "other"].map(|name| Key { owner: from_value(json!(name)).unwrap(), id: ConversationId::random() });
        let take_turn = || agent.0.limits.heavy_work(&busy.owner);
        let (_first, second) = (take_turn().await, take_turn().await);

        let mut waiting = stream::FuturesUnordered::from_iter(heavy_work(&agent, &busy));
        tokio::select! {
            biased;
            _ = waiting.next() => panic!("a third went ahead"),
            _ = async { for _ in 0..2 { join_all(heavy_work(&agent, &other)).await; } } => {}
        }
        drop(second);
        assert_eq!(waiting.count().await, 4);
    }
}
