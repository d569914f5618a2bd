//! What a command comes to, and how a turn opens.

use serde_json::Value;

use super::Agent;
use super::closing::Cause;
use crate::conversation::Conversation;
use crate::protocol::{Attachment, Body, Problem, RunId};
use crate::store::{Entry, Write};

/// Events and writes that commit together.
pub(super) struct Plan {
    pub(super) run_id: RunId,
    pub(super) entries: Vec<Entry>,
    pub(super) writes: Vec<Write>,
    pub(super) effect: Option<Effect>,
}

/// What a command does that no commit can.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Effect {
    Stop,
    /// Stops the run and the background calls, and has the conversation erased in time.
    Delete,
    Erase,
}

pub(super) type Planned = Result<Plan, Problem>;

impl Plan {
    pub(super) fn new(run_id: RunId) -> Self {
        Self { run_id, entries: Vec::new(), writes: Vec::new(), effect: None }
    }

    /// Goes to the live run if there is one, and starts none.
    pub(super) fn aside(state: &Conversation) -> Self {
        Self::new(state.head.run.clone().unwrap_or_else(RunId::random))
    }

    /// Goes to the live run, or starts one that carries on the newest turn.
    pub(super) fn steering(state: &Conversation) -> Self {
        let plan = Self::aside(state);
        if state.head.run.is_some() { plan } else { plan.with(Body::RunResumed) }
    }

    pub(super) fn with(self, body: impl Into<Body>) -> Self {
        self.with_private(body, None)
    }

    pub(super) fn with_private(mut self, body: impl Into<Body>, private: Option<Value>) -> Self {
        self.entries.push(Entry::new(&self.run_id, body).with_private(private));
        self
    }

    pub(super) fn has(&self, wanted: impl Fn(&Body) -> bool) -> bool {
        self.entries.iter().any(|entry| wanted(&entry.body))
    }
}

impl Agent {
    /// Starts a run, closing whatever the last one left waiting. The event that opens its turn comes next.
    pub(super) fn begin_run(&self, state: &Conversation, run_id: RunId, title: &str) -> Plan {
        let mut plan = Plan::new(run_id).with(Body::RunStarted);
        plan.entries.extend(self.closing(state, &plan.run_id, Cause::NewMessage));
        let title = title.lines().next().unwrap_or_default().chars().take(100).collect();
        plan.writes.push(Write::Listing { title });
        plan
    }

    pub(super) fn answer_message(
        &self,
        state: &Conversation,
        run_id: RunId,
        content: String,
        attachments: Vec<Attachment>,
    ) -> Plan {
        let flow = self.flow_for(&content, &state.head);
        let title = attachments.first().filter(|_| content.is_empty()).map_or(&content, |first| &first.name);
        let plan = self.begin_run(state, run_id, title).with(Body::UserMessage {
            content,
            attachments,
            parent: state.newest(),
        });
        flow.into_iter().fold(plan, Plan::with)
    }

    /// Tells the model of a background call's end, unless a new turn would bury something that waits on the person.
    pub(super) fn report_outcome(&self, state: &Conversation) -> Option<Plan> {
        let is_busy = state.is_waiting() || state.flow_at_work().is_some() || state.head.filing.is_deleted();
        let call_id = state.head.background.iter().find(|call| call.ended && !is_busy)?.call_id.clone();
        Some(self.begin_run(state, RunId::random(), "").with(Body::CallReported { call_id, parent: state.newest() }))
    }
}
