//! One turn: what the person said, and all that the agent did about it.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Call;
use crate::protocol::{
    Action, Attachment, CallId, Component, ComponentState, FitChange, FlowEntry, FlowPosition, Resumable, Retry,
    RunStatus, Seq, StageStatus,
};

/// A message and its answer. An approval or a retry adds another run to the same turn.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct Turn {
    /// The position of the event that opened it.
    pub id: Seq,
    /// The turn that it follows.
    pub parent: Option<Seq>,
    /// What opened it.
    pub input: Input,
    /// The files that came with its message.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub attachments: Vec<Attachment>,
    /// What happened, in order. Parts are only ever added, so an index names one for good.
    pub parts: Vec<Part>,
    /// The flow that answers it, in the model's place.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub flow: Option<FlowWork>,
    /// What an AG-UI agent's shared state became, if this turn changed it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub state: Option<Arc<serde_json::Value>>,
    /// How its last run ended, once it has.
    pub ending: Option<Ending>,
}

/// What opens a turn.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Input {
    /// A typed message.
    Message(String),
    /// The answer to a component.
    Action {
        /// The answer, and what it is to.
        action: Action,
        /// The answer in a few words.
        summary: String,
    },
    /// The end of a background call.
    Outcome {
        /// The call.
        call_id: CallId,
        /// Its tool's title.
        title: String,
    },
}

/// How a run ended.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct Ending {
    /// Its status.
    pub status: RunStatus,
    /// Why it failed.
    pub error: Option<String>,
    /// How it can be taken up again.
    pub resumable: Option<Resumable>,
}

/// One thing that happened in a turn.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Part {
    /// A model request. The parts up to the next one are its reply.
    Step(Step),
    /// The model's reasoning.
    Reasoning(Prose),
    /// Text of the answer.
    Text(Prose),
    /// A tool call.
    Call(Box<Call>),
    /// A line from Glassbox itself.
    Notice(Notice),
    /// A component.
    Component(Shown),
    /// A stage of a pipeline. Its model requests follow it.
    Stage(Stage),
    /// From here on, the model got less than the whole history.
    Fitted(Fitted),
}

/// A model request.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema), schemars(rename = "ModelStep"))]
#[serde(default)]
pub struct Step {
    /// The event that ended it, whether its reply was whole or not.
    pub end: Option<Seq>,
    /// Its reply was the turn's answer.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub answered: bool,
    /// It followed a call that was then retried, so the model no longer sees it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub set_aside: bool,
}

/// Streamed text.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Prose {
    /// The text so far.
    pub text: String,
    /// More may come.
    pub open: bool,
    /// It belongs to a reply that broke off or was set aside, and the model doesn't see it.
    pub abandoned: bool,
    /// When its first piece came.
    pub started_at: i64,
    /// When its last piece came.
    pub ended_at: i64,
}

/// A line from Glassbox itself.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct Notice {
    /// What it says.
    pub message: String,
    /// The retry that it announces.
    pub retry: Option<Retry>,
}

/// A change in how the history is fitted to the model's window.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct Fitted {
    /// What changed.
    pub change: FitChange,
    /// What stands for the older turns from then on.
    pub summary: String,
}

/// A component, and what became of it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct Shown {
    /// The component.
    pub component: Arc<Component>,
    /// Whether it can be answered.
    pub state: ComponentState,
    /// Who gets its answer.
    pub origin: Origin,
}

/// Who showed a component, and gets its answer.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    /// The model.
    Model,
    /// The flow with this name.
    Flow(String),
    /// A call, which waits for the answer.
    Call(CallId),
}

/// A stage of a pipeline.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct Stage {
    /// Its name.
    pub name: String,
    /// Its number, from 1.
    pub step: u32,
    /// How many stages there are.
    pub total_steps: u32,
    /// Where it stands.
    pub status: StageStatus,
    /// The event that last said so.
    pub seq: Seq,
}

/// A flow's part in a turn.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct FlowWork {
    /// The flow's name.
    pub name: String,
    /// How it was entered.
    pub entry: FlowEntry,
    /// The index of its first part.
    pub from: usize,
    /// Whether it has taken its step.
    pub done: bool,
    /// Where that left it.
    pub position: Option<Arc<FlowPosition>>,
}

impl Input {
    /// What the person said or did, in words.
    pub fn text(&self) -> &str {
        match self {
            Self::Message(text) | Self::Action { summary: text, .. } | Self::Outcome { title: text, .. } => text,
        }
    }
}

impl Turn {
    /// Its input and its answer, without calls, components or reasoning.
    pub fn text(&self) -> String {
        let answer = self.parts.iter().filter_map(|part| match part {
            Part::Text(prose) if !prose.abandoned => Some(prose.text.as_str()),
            _ => None,
        });
        [self.input.text()].into_iter().chain(answer).collect::<Vec<_>>().join("\n\n")
    }

    /// Its calls, in order.
    pub fn calls(&self) -> impl DoubleEndedIterator<Item = &Call> {
        self.parts.iter().filter_map(Part::call)
    }

    /// Its components, in order.
    pub fn components(&self) -> impl DoubleEndedIterator<Item = &Shown> {
        self.parts.iter().filter_map(|part| match part {
            Part::Component(shown) => Some(shown),
            _ => None,
        })
    }

    /// Its parts, a step at a time.
    pub fn steps(&self) -> impl Iterator<Item = &[Part]> {
        self.parts.chunk_by(|_, next| !matches!(next, Part::Step(_)))
    }

    /// The index of the step that follows a call's own, or the number of parts if none does.
    pub fn step_after(&self, call: &CallId) -> usize {
        let mut parts =
            self.parts.iter().enumerate().skip_while(|(_, part)| part.call().is_none_or(|it| it.id != *call));
        parts.find(|(_, part)| matches!(part, Part::Step(_))).map_or(self.parts.len(), |(index, _)| index)
    }

    /// Its newest [`Part::Step`] and all that follows, or every part if it has no step.
    pub fn last_step(&self) -> &[Part] {
        &self.parts[self.parts.iter().rposition(|part| matches!(part, Part::Step(_))).unwrap_or(0)..]
    }
}

impl Part {
    /// The call, if it is one.
    pub fn call(&self) -> Option<&Call> {
        match self {
            Self::Call(call) => Some(call),
            _ => None,
        }
    }
}
