//! A conversation as a whole.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Call, FlowWork, Head, Part, Shown, Stage, Turn};
use crate::protocol::{CallId, CallStatus, ComponentKind, ComponentState, ConversationId, Seq, StageStatus};

/// How many turns make a page. Components close as they leave the newest page, so the fold needs no older turn,
/// short of one with a call in the background.
pub const WINDOW: usize = 10;

/// The state after some prefix of a log.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct Conversation {
    /// The last event folded in.
    pub seq: Seq,
    /// What belongs to no one turn.
    pub head: Head,
    /// The current branch's newest turns, oldest first. There are more before them if the first has a parent.
    pub turns: Vec<Turn>,
    /// Other turns that a move between branches can draw on. Without those that it needs, `turns` comes out short.
    #[serde(skip)]
    pub aside: BTreeMap<Seq, Turn>,
}

/// What the live run is doing.
#[derive(Debug, Clone, PartialEq)]
pub enum Activity {
    /// Waiting for the model, or reasoning.
    Thinking,
    /// Calling the tool with this title.
    Calling(String),
    /// Writing the answer.
    Writing,
    /// Working through a pipeline.
    Stage {
        /// The stage's name.
        name: String,
        /// Its number, from 1.
        step: u32,
        /// How many stages there are.
        total_steps: u32,
    },
}

impl Conversation {
    /// What the live run is doing, if there is one.
    pub fn activity(&self) -> Option<Activity> {
        self.head.run.as_ref()?;
        let at_work = |part: &Part| match part {
            Part::Text(text) if text.open => Some(Activity::Writing),
            Part::Call(call) if call.is_ui() => (!call.status.is_final()).then_some(Activity::Writing),
            Part::Call(call)
                if matches!(call.status, CallStatus::Pending | CallStatus::Running) && !call.background =>
            {
                Some(Activity::Calling(call.title.clone()))
            }
            _ => None,
        };
        if let Some(&Stage { ref name, step, total_steps, .. }) = self.running_stage() {
            return Some(Activity::Stage { name: name.clone(), step, total_steps });
        }
        Some(self.turns.last()?.last_step().iter().rev().find_map(at_work).unwrap_or(Activity::Thinking))
    }

    /// The newest turn's id.
    pub fn newest(&self) -> Option<Seq> {
        self.turns.last().map(|turn| turn.id)
    }

    /// The flow that has the newest turn, until it has taken its step.
    pub fn flow_at_work(&self) -> Option<&FlowWork> {
        self.turns.last()?.flow.as_ref().filter(|flow| !flow.done)
    }

    /// The stage of a pipeline that is under way.
    pub fn running_stage(&self) -> Option<&Stage> {
        let from = self.flow_at_work()?.from;
        self.turns.last()?.parts[from..].iter().rev().find_map(|part| match part {
            Part::Stage(stage) if stage.status == StageStatus::Running => Some(stage),
            _ => None,
        })
    }

    /// Whether the newest turn has an open question, as against buttons that only offer a way on.
    pub fn asks(&self) -> bool {
        use ComponentKind::{Confirmation, Form, Selection};
        let mut shown = self.turns.last().into_iter().flat_map(Turn::components);
        shown.any(|it| {
            it.state == ComponentState::Open && matches!(it.component.kind, Selection(_) | Form(_) | Confirmation(_))
        })
    }

    /// The calls in the background whose end the model hasn't heard of yet.
    pub fn background_calls(&self) -> impl Iterator<Item = &Call> {
        self.head.background.iter().filter_map(|call| self.call(&call.call_id))
    }

    /// A failed call, if it can be run again now. Whatever followed it is then set aside, so none of that may be open.
    pub fn retriable(&self, id: &CallId) -> Option<&Call> {
        let turn = self.turns.last().filter(|turn| turn.flow.as_ref().is_none_or(|flow| !flow.done))?;
        let call = self.latest_calls().find(|call| call.id == *id).filter(|call| call.has_failed() && !call.is_ui())?;
        // An imported call names no tool.
        let call = Some(call).filter(|call| !call.tool.is_empty() && !call.is_clients() && !call.is_remote())?;
        let later = &turn.parts[turn.step_after(id)..];
        let is_settled = later.iter().filter_map(Part::call).all(|call| call.status.is_final());
        let is_awaited = later.is_empty() && self.latest_calls().any(|call| call.status == CallStatus::Running);
        let is_flows = turn.flow.as_ref().is_none_or(|flow| turn.step_after(id) >= flow.from);
        (is_settled && is_flows && (self.head.run.is_none() || is_awaited)).then_some(call)
    }

    /// The calls of the newest turn that its run waits for.
    pub fn latest_calls(&self) -> impl DoubleEndedIterator<Item = &Call> {
        self.turns.last().into_iter().flat_map(Turn::calls).filter(|call| !call.background)
    }

    /// Whether a call of the newest turn waits on a person.
    pub fn is_waiting(&self) -> bool {
        self.latest_calls().any(|call| call.status.is_waiting())
    }

    /// The call with this id, among the turns held.
    pub fn call(&self, id: &CallId) -> Option<&Call> {
        self.turns.iter().rev().flat_map(|turn| turn.calls().rev()).find(|call| call.id == *id)
    }

    /// The components that can be answered, newest first, each with its turn.
    pub fn open_components(&self) -> impl Iterator<Item = (&Turn, &Shown)> {
        let shown = self.turns.iter().rev().flat_map(|turn| turn.components().rev().map(move |shown| (turn, shown)));
        shown.filter(|(_, shown)| shown.state == ComponentState::Open && shown.component.kind.is_interactive())
    }

    /// The turns that are held, of any branch.
    pub fn held(&self) -> impl Iterator<Item = &Turn> {
        self.turns.iter().chain(self.aside.values())
    }

    /// The turn with this id, among those held of the current branch.
    pub fn turn(&self, id: Seq) -> Option<&Turn> {
        self.turns.iter().rev().find(|turn| turn.id == id)
    }

    /// The turns that a later event can still change.
    pub fn window(&self) -> &[Turn] {
        let pinned = self.head.background.iter().map(|call| call.turn).min().unwrap_or(Seq::MAX);
        let page = self.turns.len().saturating_sub(WINDOW);
        &self.turns[page.min(self.turns.partition_point(|turn| turn.id < pinned))..]
    }
}

/// A conversation in a list.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct Listing {
    /// Its id.
    pub id: ConversationId,
    /// The start of its first message.
    pub title: String,
    /// When its newest turn began.
    pub updated_at: i64,
    /// Whether it stays at the top of the list.
    pub pinned: bool,
}
