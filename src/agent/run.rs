//! The run loop: model, tools, model, until there is an answer or a wait.

use std::collections::BTreeMap;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use futures::FutureExt;
use tokio::sync::Notify;
use tokio_util::sync::CancellationToken;

use super::closing::Cause;
use super::execution::ended_calls;
use super::limits::Slot;
use super::models::Makeshift;
use super::reply::Failure;
use super::{Agent, components};
use crate::conversation::{Call, Conversation, Part, Turn};
use crate::protocol::{Accepted, Body, CallStatus, Resumable, RunId, RunStatus};
use crate::store::{Entry, Log, Write};

/// How often one call may fail in a turn before the run ends.
const SAME_FAILURES: usize = 3;

/// How commands reach a conversation's live run.
#[derive(Default)]
pub(super) struct Controls {
    pub(super) stop: CancellationToken,
    /// A command changed a call, so the run should look at the log again.
    pub(super) steered: Notify,
    pub(super) ended: CancellationToken,
    /// The outcomes of the Stops that have come, by request id. They commit with the run's end.
    pub(super) stops: parking_lot::Mutex<BTreeMap<String, Accepted>>,
    pub(super) makeshift: parking_lot::Mutex<Makeshift>,
}

/// A live run. All that it knows beyond these it reads from the log, so any run can take over from any other.
#[derive(Clone)]
pub(super) struct Run {
    pub(super) agent: Agent,
    pub(super) log: Arc<Log>,
    pub(super) id: RunId,
    pub(super) controls: Arc<Controls>,
}

/// A run's place among the live ones. It goes with the run's task, even when another node's takeover ends that.
struct Place {
    run: Run,
    _slot: Slot,
}

/// Why a run's work is over.
pub(super) enum End {
    Answered,
    /// A call needs the person.
    Waiting,
    /// At the limit of steps.
    Paused,
    Failed(Failure),
    Stopped,
}

impl Agent {
    /// Drives a run whose start is in the log, then the runs of the messages queued behind it.
    pub(super) fn start_run(&self, log: Arc<Log>, id: RunId, slot: Slot) {
        let mut run = Run { agent: self.clone(), log: log.clone(), id, controls: Arc::default() };
        self.0.live.lock().insert(run.log.key.clone(), run.controls.clone());
        self.0.monitor.run_started(&run.log.key, &run.id);
        let mut place = Some(Place { run: run.clone(), _slot: slot });
        log.spawn(async move {
            while place.is_some() {
                let work = AssertUnwindSafe(Box::pin(run.work())).catch_unwind();
                let end = run.controls.stop.run_until_cancelled(work).await.unwrap_or(Ok(Ok(End::Stopped)));
                let crashed = |_| Err(Failure("The run crashed. The server's log says why.".into(), Resumable::Retry));
                Box::pin(run.finish(end.unwrap_or_else(crashed).unwrap_or_else(End::Failed), &mut place)).await;
            }
            run.controls.ended.cancel();
            if run.agent.0.auto_titles {
                Box::pin(run.entitle()).await;
            }
        });
    }
}

impl Run {
    pub(super) fn entry(&self, body: impl Into<Body>) -> Entry {
        Entry::new(&self.id, body)
    }

    /// Adds an event to the next group commit.
    pub(super) fn append(&self, body: impl Into<Body>) {
        self.log.append(self.entry(body));
    }

    /// Commits events, and with them all that was appended before.
    pub(super) async fn store(&self, entries: Vec<Entry>) {
        self.log.store(entries, Vec::new()).await;
    }

    async fn work(&self) -> Result<End, Failure> {
        let (max_steps, mut steps) = (self.agent.0.max_steps, 0);
        *self.controls.makeshift.lock() = Makeshift::default();
        loop {
            if !Box::pin(self.run_calls()).await {
                return Ok(End::Waiting);
            }
            if let Some(entered) = self.log.read(|state| self.agent.flow_called(state)) {
                self.store(vec![self.entry(entered)]).await;
            }
            if self.log.read(|state| state.flow_at_work().is_some()) {
                return Box::pin(self.run_flow()).await;
            }
            if self.log.read(|state| state.turns.last().is_none_or(is_answered)) {
                return Ok(End::Answered);
            }
            if let Some(name) = self.log.read(|state| going_in_circles(state).filter(|_| steps > 0)) {
                let message = format!("Stopped, because the same call to {name} failed {SAME_FAILURES} times.");
                return Err(Failure(message, Resumable::Retry));
            }
            if steps == max_steps {
                let message = format!("Paused with no answer yet, at the limit of {max_steps} steps a run.");
                self.append(Body::Notice { message });
                return Ok(End::Paused);
            }
            steps += 1;
            if let Some(end) = self.step().await? {
                return Ok(end);
            }
        }
    }

    /// Starts the newest turn's calls as they become ready, until none is running. Gives whether all are over.
    pub(super) async fn run_calls(&self) -> bool {
        loop {
            {
                let _deciding = self.log.deciding.lock().await;
                // After Stop this future is dropped at its next wait, between storing a start and making it.
                if self.controls.stop.is_cancelled() {
                    return false;
                }
                self.agent.start_calls(&self.log, |call| !call.background).await;
                let any = |wanted: fn(&Call) -> bool| self.log.read(|state| state.latest_calls().any(wanted));
                if !any(|call| call.status == CallStatus::Running) {
                    return !any(|call| call.status.is_waiting());
                }
            }
            self.controls.steered.notified().await;
        }
    }

    /// Ends this run, and becomes the next one or gives up its place.
    async fn finish(&mut self, end: End, place: &mut Option<Place>) {
        let log = self.log.clone();
        let _deciding = log.deciding.lock().await;
        let end = if self.controls.stop.is_cancelled() { End::Stopped } else { end };
        let (status, resumable, mut entries) = match &end {
            // An approval came in as the run was about to wait for it.
            End::Waiting if log.read(|state| state.latest_calls().any(Call::is_ready) || !state.is_waiting()) => return,
            End::Answered if !log.read(Conversation::asks) => (RunStatus::Completed, None, Vec::new()),
            End::Answered | End::Waiting => (RunStatus::Waiting, None, Vec::new()),
            End::Paused => (RunStatus::Waiting, Some(Resumable::GoOn), Vec::new()),
            End::Stopped => {
                let entries = self.closing(Cause::Stop).await;
                // The button that led into a flow's step is spent, so Retry is the only way back to it.
                (RunStatus::Cancelled, log.read(|state| state.flow_at_work().map(|_| Resumable::Retry)), entries)
            }
            End::Failed(Failure(message, resumable)) => {
                (RunStatus::Failed, Some(*resumable), self.closing(Cause::Broken(message, None)).await)
            }
        };
        self.agent.let_go(&log, &ended_calls(&entries));
        let next = |state: &Conversation| match state.head.queue.iter().find(|queued| !queued.held) {
            // A queued message was written before the call asked, so it is no reply to that and must not close it.
            _ if matches!(end, End::Stopped | End::Waiting) => None,
            Some(queued) => Some(self.agent.answer_queued(state, queued)),
            None => self.agent.report_outcome(state),
        };
        if log.read(next).is_some() {
            // The next run is planned from the log, so all of this one must be there, its last step's end included.
            self.store(std::mem::take(&mut entries)).await;
        }
        let (next, stops) = (log.read(next), std::mem::take(&mut *self.controls.stops.lock()));
        let mut writes = stops.into_iter().map(|(id, accepted)| Write::Request { id, accepted }).collect();
        if let End::Failed(Failure(message, _)) = end {
            entries.push(self.entry(Body::Error { message }));
        }
        entries.push(self.entry(Body::Done { status, resumable }));
        self.agent.0.monitor.run_ended(&log.key, &self.id, status);
        if let Some(plan) = next {
            // In one commit with `done`, so that a crash can't strand the queue between two runs.
            self.agent.let_go(&log, &ended_calls(&plan.entries));
            entries.extend(plan.entries);
            (self.id, writes) = (plan.run_id, plan.writes);
            self.agent.0.monitor.run_started(&log.key, &self.id);
        } else {
            // Freed first, so that a client who sees `done` can start another run at once.
            *place = None;
        }
        log.store(entries, writes).await;
    }

    /// The events that close what is open, once all that this run appended is in the state.
    pub(super) async fn closing(&self, cause: Cause<'_>) -> Vec<Entry> {
        self.store(Vec::new()).await;
        self.log.read(|state| self.agent.closing(state, &self.id, cause))
    }
}

impl Drop for Place {
    fn drop(&mut self) {
        let Run { agent, log, controls, .. } = &self.run;
        let mut live = agent.0.live.lock();
        if live.get(&log.key).is_some_and(|current| Arc::ptr_eq(current, controls)) {
            live.remove(&log.key);
        }
    }
}

/// Whether a flow has replied, or the model has ended its turn with text or components.
fn is_answered(turn: &Turn) -> bool {
    let mut calls = turn.last_step().iter().filter_map(Part::call).peekable();
    let shows = calls.peek().is_some() && calls.all(|call| call.is_ui() && call.status == CallStatus::Success);
    let is_said = matches!(turn.last_step().first(), Some(Part::Step(step)) if step.answered && !step.set_aside);
    turn.flow.is_some() || is_said || shows || components::failures(turn) > components::TRIES
}

/// The tool that the newest step called in vain, just as earlier steps did.
fn going_in_circles(state: &Conversation) -> Option<String> {
    let turn = state.turns.last()?;
    let in_vain = |call: &&Call| matches!(call.status, CallStatus::Error | CallStatus::Timeout) && call.has_failed();
    let steps_with = |call: &Call| {
        let is_same = |other: &Call| (&other.name, &other.arguments) == (&call.name, &call.arguments);
        turn.steps().filter(|step| step.iter().filter_map(Part::call).filter(in_vain).any(is_same)).count()
    };
    let mut failed = turn.last_step().iter().filter_map(Part::call).filter(in_vain).filter(|call| !call.is_ui());
    failed.find(|call| steps_with(call) >= SAME_FAILURES).map(|call| call.name.clone())
}
