//! Takes up what the last server left unfinished, and lets this one stop with as little unfinished as it can.

use std::sync::Arc;
use std::time::Duration;

use futures::future::try_join_all;

use super::Agent;
use super::closing::Cause;
use super::remote::is_in_doubt;
use crate::conversation::{Call, Conversation};
use crate::protocol::{Body, Resumable, RunStatus};
use crate::store::{Entry, Log, StoreError};

/// How often a run or a call is taken up again. One that outlasts this may be what stops the server.
pub(super) const RECOVERIES: u8 = 3;
const NOT_REPEATED: &str =
    "The server stopped while the agent was at work. Its tools may have run, so it wasn't asked again.";

impl Agent {
    /// Waits, for at most `limit`, until no call is in flight that could not be repeated after a restart.
    pub async fn drain(&self, limit: Duration) {
        let _ = tokio::time::timeout(limit, self.0.running.only_repeatable()).await;
    }

    pub(super) async fn recover(&self) -> Result<(), StoreError> {
        let take_up = async |key| {
            let log = self.0.store.log(&key).await?;
            let _deciding = log.deciding.lock().await;
            self.take_up(&log).await
        };
        try_join_all(self.0.store.database().at_work().await?.into_iter().map(take_up)).await.map(drop)
    }

    /// The caller holds the log's `deciding` lock.
    pub(super) async fn take_up(&self, log: &Arc<Log>) -> Result<(), StoreError> {
        let in_doubt = log.read(|state| state.head.run.clone()).is_some_and(|id| is_in_doubt(&log.private(), &id));
        let may_go_on =
            |state: &Conversation| state.head.recoveries < RECOVERIES && !in_doubt && !state.head.filing.is_deleted();
        let run = match log.read(|state| state.head.run.clone().filter(|_| may_go_on(state))) {
            Some(run_id) => self.0.limits.live_runs.take(&log.key.owner).await.ok().map(|slot| (run_id, slot)),
            None => None,
        };
        let given_up = log.read(|state| state.head.run.clone()).filter(|_| run.is_none());
        log.commit(log.read(|state| self.recovery(state, run.is_some(), in_doubt)), Vec::new()).await?;
        given_up.inspect(|run_id| self.0.monitor.run_ended(&log.key, run_id, RunStatus::Interrupted));
        self.start_calls(log, |call| call.background).await;
        match run {
            Some((run_id, slot)) => self.start_run(log.clone(), run_id, slot),
            None => self.call_ended(log),
        }
        Ok(())
    }

    fn recovery(&self, state: &Conversation, goes_on: bool, in_doubt: bool) -> Vec<Entry> {
        let in_flight = |call: &Call| Some(Entry::new(state.head.run_of(&call.id)?, self.after_restart(call)?));
        let mut entries: Vec<_> = state.background_calls().filter_map(in_flight).collect();
        if let Some(run_id) = &state.head.run {
            entries.extend(self.closing(state, run_id, if goes_on { Cause::Restart } else { Cause::GivenUp }));
            entries.extend(in_doubt.then(|| Entry::new(run_id, Body::Error { message: NOT_REPEATED.into() })));
            let given_up = Body::Done { status: RunStatus::Interrupted, resumable: Some(Resumable::Retry) };
            entries.push(Entry::new(run_id, if goes_on { Body::RunRecovered } else { given_up }));
        }
        entries
    }
}
