//! Runs calls, each in a task of its own, so that one can be cancelled or outlive its run.

use std::sync::Arc;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::Agent;
use super::admission::usable;
use super::components::identified;
use super::running::Handle;
use super::veil::{Veil, real_answer, real_arguments};
use crate::conversation::{Call, Conversation};
use crate::protocol::{Body, CallId, CallStatus, RunId, StatusUpdate};
use crate::store::{Entry, Key, Log, Private, Write};
use crate::tools::{Answer, Outcome, Question, Report, Stored, ToolContext, ToolSpec};

struct Execution {
    agent: Agent,
    log: Arc<Log>,
    run_id: RunId,
    call: Call,
    handle: Arc<Handle>,
}

impl Agent {
    /// Starts the ready calls that `wanted` picks. The caller holds the log's `deciding` lock.
    pub(super) async fn start_calls(&self, log: &Arc<Log>, wanted: fn(&Call) -> bool) {
        let (mut entries, mut executions) = (Vec::new(), Vec::new());
        log.read(|state| {
            for call in
                state.latest_calls().chain(state.background_calls()).filter(|call| call.is_ready() && wanted(call))
            {
                let Some(run_id) = state.head.run_of(&call.id).or(state.head.run.as_ref()).cloned() else { continue };
                entries.push(Entry::new(&run_id, StatusUpdate::new(&call.id, CallStatus::Running)));
                let starts_there = self.0.tools.by_id(&call.tool).is_some_and(|tool| tool.spec().background);
                if starts_there && !call.background && state.flow_at_work().is_none() {
                    entries.push(Entry::new(&run_id, Body::CallBackgrounded { call_id: call.id.clone() }));
                }
                let handle = self.0.running.add(log, &call.id, self.is_safe_to_repeat(call));
                executions.push(Execution {
                    agent: self.clone(),
                    log: log.clone(),
                    run_id,
                    call: call.clone(),
                    handle,
                });
            }
        });
        if !entries.is_empty() {
            // Stored first: after a crash, a call that the log doesn't show as running has certainly not run.
            log.store(entries, Vec::new()).await;
            executions.into_iter().for_each(|execution| log.spawn(execution.run()));
        }
    }

    /// Stops the work of calls that were closed from outside, and tells those that asked that no answer will come.
    pub(super) fn let_go(&self, log: &Log, calls: &[CallId]) {
        for id in calls {
            self.0.running.abandon(&log.key, id);
            let asked = |call: &Call| Some((self.0.tools.by_id(&call.tool)?, call.marks.question?));
            if let Some((tool, question)) = log.read(|state| asked(state.call(id)?)) {
                let state = question_state(&log.private(), question);
                tokio::spawn(async move { tool.withdraw(state).await });
            }
        }
    }

    /// Has the live run look at the log again.
    pub(super) fn wake(&self, key: &Key) {
        self.0.live.lock().get(key).inspect(|controls| controls.steered.notify_one());
    }

    /// Passes a call's end to the live run, or to a new one if it was in the background.
    pub(super) fn call_ended(&self, log: &Arc<Log>) {
        self.wake(&log.key);
        let (agent, log) = (self.clone(), log.clone());
        let plan =
            move |agent: &Self, state: &Conversation| agent.report_outcome(state).filter(|_| state.head.run.is_none());
        if log.read(|state| plan(self, state)).is_some() {
            log.clone().spawn(async move {
                let slot = agent.0.limits.live_runs.wait_for(&log.key.owner).await;
                let _deciding = log.deciding.lock().await;
                if let Some((plan, slot)) = log.read(|state| plan(&agent, state)).zip(slot) {
                    log.store(plan.entries, plan.writes).await;
                    agent.start_run(log.clone(), plan.run_id, slot);
                }
            });
        }
    }
}

impl Execution {
    async fn run(self) {
        let Self { agent, log, call, handle, .. } = &self;
        let (private, started) = (log.private(), Instant::now());
        let veil = Arc::new(Veil::new(&agent.0.masking, &private));
        let entries = handle.cancel.run_until_cancelled(self.outcome(&private, &veil)).await.unwrap_or_else(|| {
            let cancelled = StatusUpdate::new(&call.id, CallStatus::Cancelled);
            vec![self.entry(cut_short(cancelled, "Cancelled by the person.", agent.is_safe_to_repeat(call)))]
        });
        self.report(&entries, started.elapsed());
        let _deciding = log.deciding.lock().await;
        if self.is_current() {
            handle.cancel.cancel();
            log.store(entries, Vec::new()).await;
            agent.0.running.abandon(&log.key, &call.id);
            agent.call_ended(log);
        }
    }

    /// Whether nothing has closed its call from outside.
    fn is_current(&self) -> bool {
        self.agent.0.running.get(&self.log.key, &self.call.id).is_some_and(|it| Arc::ptr_eq(&it, &self.handle))
    }

    fn report(&self, entries: &[Entry], took: Duration) {
        let Self { agent, log, run_id, call, .. } = self;
        let Some(Entry { body: Body::ToolStatus(end), .. }) = entries.last() else { return };
        let tool = agent.0.tools.by_id(&call.tool);
        let tool = tool.as_ref().map_or("unknown", |tool| &tool.id);
        agent.0.monitor.call_ended(&log.key, run_id, &call.id, tool, (end.status, took));
    }

    fn entry(&self, body: impl Into<Body>) -> Entry {
        Entry::new(&self.run_id, body)
    }

    async fn outcome(&self, private: &Private, veil: &Arc<Veil>) -> Vec<Entry> {
        let Call { id, name, tool, .. } = &self.call;
        let arguments = real_arguments(private, &self.call).clone();
        let ended = |status| StatusUpdate::new(id, status);
        let failed = |message: &str| ended(CallStatus::Error).saying(veil.all.text(message));
        // Checked again, since the tools may have changed while it waited for approval.
        let tool = self.agent.0.tools.started(tool).await;
        let tool = match self.log.read(|state| usable(tool, name, &arguments, &state.head)) {
            Ok(tool) => tool,
            Err(fault) => return vec![self.entry(failed(&fault))],
        };
        let ToolSpec { safe_to_repeat, timeout, .. } = *tool.spec();
        let context = self.context(veil.clone()).with_answer(self.answer(private));
        // A node that was paused since the start was stored may no longer be the one to make it.
        self.log.while_ours().await;
        let status = match tool.run(arguments, context).await {
            Outcome::Success { result, stored } => {
                let (result, private) = veil.value(result);
                let result = self.entry(Body::ToolResult { call_id: id.clone(), result }).with_private(private);
                let message = stored.map(|stored| veil.all.text(&age_note(stored)));
                return vec![result, self.entry(StatusUpdate { message, ..ended(CallStatus::Success) })];
            }
            Outcome::Asks(question) => match self.question(*question, veil) {
                Ok(question) => return vec![question, self.entry(ended(CallStatus::AwaitingInput))],
                Err(fault) => failed(&format!("The tool asked a question that can't be shown: {fault}.")),
            },
            Outcome::Failed(message) => failed(&message),
            Outcome::Broken(message) => cut_short(ended(CallStatus::Error), &veil.all.text(&message), safe_to_repeat),
            Outcome::TimedOut => {
                cut_short(ended(CallStatus::Timeout), &format!("No result within {timeout:?}."), safe_to_repeat)
            }
        };
        vec![self.entry(status)]
    }

    fn question(&self, Question { component, state }: Question, veil: &Veil) -> Result<Entry, String> {
        let component = veil.question(component);
        component.kind.check().map_err(|faults| faults.join("; "))?;
        if !component.kind.is_interactive() {
            return Err("it takes no answer".into());
        }
        let ui = Body::Ui { components: identified([component]), call_id: Some(self.call.id.clone()) };
        Ok(self.entry(ui).with_private(Some(json!({ "state": state }))))
    }

    fn answer(&self, private: &Private) -> Option<Answer> {
        let question = self.call.marks.question?;
        let payload = self.log.read(|state| real_answer(state, private, &self.call))?;
        Some(Answer { payload, state: question_state(private, question) })
    }

    fn context(&self, veil: Arc<Veil>) -> ToolContext {
        let (log, run_id, call_id) = (self.log.clone(), self.run_id.clone(), self.call.id.clone());
        let over = self.handle.cancel.clone();
        let mut context = ToolContext::new(over.clone(), move |report| {
            let call_id = call_id.clone();
            let body = match report {
                _ if over.is_cancelled() => return,
                Report::File(file) => return log.write(Write::File(file)),
                Report::Preview { progress, url } => Body::ImageProgress { call_id, progress, preview: url },
                Report::Partial(item) => Body::ToolPartial { call_id, item: veil.value(Arc::new(item)).0 },
                Report::Status { progress, message } => {
                    let running = StatusUpdate::new(&call_id, CallStatus::Running).saying(veil.all.text(&message));
                    StatusUpdate { progress, ..running }.into()
                }
            };
            log.append(Entry::new(&run_id, body));
        });
        context.errand = self.handle.errand.clone();
        context.for_user(self.log.key.owner.as_str())
    }
}

/// Its task may end early, when another node takes the conversation over.
impl Drop for Execution {
    fn drop(&mut self) {
        if self.is_current() {
            self.agent.0.running.abandon(&self.log.key, &self.call.id);
        }
    }
}

fn question_state(private: &Private, question: u64) -> Value {
    private.get(&question).map(|part| part["state"].clone()).unwrap_or_default()
}

/// Tells the person and the model that a result is an earlier call's.
fn age_note(Stored { age, failure }: Stored) -> String {
    let age = match age.as_secs() {
        seconds @ ..120 => format!("{seconds} s"),
        seconds => format!("{} min", seconds / 60),
    };
    match failure {
        Some(failure) => format!("The tool is down, so this is its last good result, from {age} ago. {failure}"),
        None => format!("Cached result from {age} ago."),
    }
}

/// The calls that these events end.
pub(super) fn ended_calls(entries: &[Entry]) -> Vec<CallId> {
    let ended = |entry: &Entry| match &entry.body {
        Body::ToolStatus(update) if update.status.is_final() => Some(update.call_id.clone()),
        _ => None,
    };
    entries.iter().filter_map(ended).collect()
}

/// The end of a call that had begun. Unless it is safe to repeat, nobody may take it as not done.
pub(super) fn cut_short(update: StatusUpdate, why: &str, safe_to_repeat: bool) -> StatusUpdate {
    if safe_to_repeat {
        return update.saying(why);
    }
    StatusUpdate { outcome_unknown: true, ..update.saying(format!("{why} Outcome unknown: it may have taken effect.")) }
}
