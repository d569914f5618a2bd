//! The events of a conversation's log.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{
    Attachment, CallId, Component, Decision, Filing, Fit, FitChange, FlowEntry, FlowPosition, Fullness, Payload, RunId,
};
use crate::conversation::Turn;

/// An event's position in its conversation, from 1.
pub type Seq = u64;

/// One fact in a conversation's log. All of it may be shown to the conversation's owner.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct Event {
    /// Its position.
    pub seq: Seq,
    /// When it happened, in milliseconds since 1970.
    pub at: i64,
    /// The run that it belongs to.
    pub run_id: RunId,
    /// What happened.
    #[serde(flatten)]
    pub body: Body,
}

/// What happened.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
#[serde(tag = "type", rename_all = "snake_case")]
#[allow(missing_docs)]
#[non_exhaustive]
pub enum Body {
    /// A message waits for the live run to end. Its events carry the id of the run that will answer it.
    MessageQueued {
        content: String,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        attachments: Vec<Attachment>,
    },
    /// A queued message has new text.
    MessageEdited { content: String },
    /// A message that Stop held back may go when its turn comes.
    MessageReleased,
    /// A queued message is withdrawn, and its run never starts.
    MessageRemoved,
    /// A run begins, for a new turn.
    RunStarted,
    /// A run begins that carries on the newest turn, after an approval or a failure.
    RunResumed,
    /// The server stopped under the run, which now goes on.
    RunRecovered,
    /// The person's message opens a turn, which follows the turn `parent`.
    UserMessage {
        content: String,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        attachments: Vec<Attachment>,
        parent: Option<Seq>,
    },
    /// The person's answer to a component opens a turn. `summary` says it in a few words.
    Action { component_id: String, payload: Payload, summary: String, parent: Option<Seq> },
    /// The end of a background call opens a turn, in which the model hears of it.
    CallReported { call_id: CallId, parent: Option<Seq> },
    /// The thread now ends at the turn `tip`. With `beside`, the next turn is another version of that one.
    /// `doubted` names the tools that ran in the turns left behind, and `fit` holds for the new branch.
    Branched { tip: Option<Seq>, beside: Option<Seq>, doubted: BTreeSet<String>, fit: Fit },
    /// A whole turn from an export, in which nothing is open.
    TurnImported {
        #[cfg_attr(feature = "page", serde(deserialize_with = "by_value"))]
        turn: Box<Turn>,
    },
    /// The conversation is renamed, pinned, archived or deleted.
    Filed { change: Filing },
    /// A request goes to the model. `prompt` and `tools` are the hashes under which those are stored.
    StepStarted {
        model: String,
        prompt: String,
        tools: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        fullness: Option<Fullness>,
        /// The event whose `fit` the history was given by.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        fitted: Option<Seq>,
        /// The hash of a masked copy of the messages, if they aren't the conversation's history.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        messages: Option<String>,
    },
    /// From now on, the model gets the history as `fit` says.
    ContextFitted { change: FitChange, fit: Fit },
    /// More of the model's reasoning.
    Reasoning { content: String },
    /// More of the answer, in Markdown.
    TextDelta { content: String },
    /// The model has named a tool.
    CallStarted {
        call_id: CallId,
        name: String,
        tool: String,
        title: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        card: Option<String>,
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        in_browser: bool,
    },
    /// More JSON text of a call's arguments.
    ArgumentsDelta { call_id: CallId, content: String },
    /// A call is whole. Arguments that aren't JSON come as a string.
    FunctionCall { call_id: CallId, name: String, arguments: Arc<Value> },
    /// The model's reply is over. With `answered`, it is the turn's whole and last.
    StepFinished {
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        answered: bool,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        usage: Option<Usage>,
        /// The hash of a masked copy of its text, if that wasn't shown as it came.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        text: Option<String>,
    },
    /// The reply broke off: what it said stays on show, but the model won't see it again.
    StepAbandoned {
        message: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        retry: Option<Retry>,
    },
    /// The person answered a request for approval.
    CallDecided { call_id: CallId, decision: Decision },
    /// The person answered a call's question.
    CallAnswered { call_id: CallId, component_id: String, payload: Payload },
    /// A failed call starts again, and the steps that followed it are set aside.
    CallRetried { call_id: CallId },
    /// The conversation goes on without waiting for this call.
    CallBackgrounded { call_id: CallId },
    /// A tool is switched on or off for this conversation.
    ToolSwitched { tool: String, on: bool },
    /// The model with this id answers from here on.
    ModelChosen { model: String },
    /// An AG-UI client drives the run, and lends it these tools. With `then`, its message waits for that later run.
    ClientJoined {
        tools: Vec<String>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        then: Option<RunId>,
    },
    /// A call's status or progress changed.
    ToolStatus(StatusUpdate),
    /// One item of a call's result, ahead of the rest.
    ToolPartial { call_id: CallId, item: Arc<Value> },
    /// A call's result.
    ToolResult { call_id: CallId, result: Arc<Value> },
    /// A rough version of the image that a call is making, by its address.
    ImageProgress { call_id: CallId, progress: u8, preview: String },
    /// Components, each whole and valid. With `call_id`, it is that call's question.
    Ui {
        components: Vec<Arc<Component>>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        call_id: Option<CallId>,
    },
    /// The state that an AG-UI agent shares is now this.
    StateChanged { state: Arc<Value> },
    /// A flow takes over the turn.
    FlowEntered { flow: String, entry: FlowEntry },
    /// The flow has taken its step, and stands at `position` unless it has ended. Its reply follows.
    FlowStepped { position: Option<Arc<FlowPosition>> },
    /// A stage of a pipeline, named by `agent`, began or ended.
    Progress { agent: String, step: u32, total_steps: u32, status: StageStatus },
    /// Something that the person should know, which is neither the model's text nor a failure.
    Notice { message: String },
    /// The run failed.
    Error { message: String },
    /// Ends every run.
    Done {
        status: RunStatus,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        resumable: Option<Resumable>,
    },
    /// A type from a later version.
    #[serde(other)]
    #[cfg_attr(feature = "ssr", schemars(skip))]
    Unknown,
}

/// A change in a call's status or progress.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct StatusUpdate {
    /// The call.
    pub call_id: CallId,
    /// Its status from now on.
    pub status: CallStatus,
    /// From 0 to 100.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub progress: Option<u8>,
    /// What it is doing, or why it ended.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    /// It ended with no result, but may have taken effect.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub outcome_unknown: bool,
}

/// Where a call stands.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum CallStatus {
    /// Being written by the model, or about to run.
    #[default]
    Pending,
    /// Waits for Approve or Deny.
    AwaitingApproval,
    /// Waits for the answer to its question.
    AwaitingInput,
    /// Under way.
    Running,
    /// Ended with a result.
    Success,
    /// Ended with an error.
    Error,
    /// Ran out of time.
    Timeout,
    /// Stopped, denied or left unanswered.
    Cancelled,
}

/// How a run ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum RunStatus {
    /// With an answer.
    Completed,
    /// It needs something from the person.
    Waiting,
    /// With an `error` event.
    Failed,
    /// By Stop.
    Cancelled,
    /// The server kept stopping under it.
    Interrupted,
}

/// Where a stage of a pipeline stands.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum StageStatus {
    /// Under way.
    Running,
    /// Done, and never redone.
    Completed,
    /// It failed or was stopped.
    Failed,
}

/// What [`Command::Resume`](super::Command::Resume) would do after a run.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Resumable {
    /// Try the failed step again.
    Retry,
    /// Carry on past a limit of steps or length.
    GoOn,
}

/// The next attempt at a model request.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct Retry {
    /// Which retry it is, from 1.
    pub number: u8,
    /// How many there can be.
    pub of: u8,
    /// The wait before it.
    pub delay_ms: u64,
}

/// Token counts of one model request.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct Usage {
    /// Tokens sent, cached ones included.
    pub input_tokens: u64,
    /// Tokens written, reasoning included.
    pub output_tokens: u64,
    /// Input tokens that the provider read from its cache.
    pub cached_tokens: u64,
}

impl StatusUpdate {
    /// How the message starts when a running call is about to be tried again.
    pub const TRYING_AGAIN: &str = "Trying again (";

    /// A bare change of status.
    pub fn new(call_id: &CallId, status: CallStatus) -> Self {
        Self { call_id: call_id.clone(), status, progress: None, message: None, outcome_unknown: false }
    }

    /// The same, with a line of explanation.
    #[must_use]
    pub fn saying(self, message: impl Into<String>) -> Self {
        Self { message: Some(message.into()), ..self }
    }
}

impl From<StatusUpdate> for Body {
    fn from(update: StatusUpdate) -> Self {
        Self::ToolStatus(update)
    }
}

impl CallStatus {
    /// Whether the call is over.
    pub fn is_final(self) -> bool {
        matches!(self, Self::Success | Self::Error | Self::Timeout | Self::Cancelled)
    }

    /// Whether the call waits on a person.
    pub fn is_waiting(self) -> bool {
        matches!(self, Self::AwaitingApproval | Self::AwaitingInput)
    }
}

/// The page reads a turn from a `Value` everywhere else, and a second reader would add 20 KB to it.
#[cfg(feature = "page")]
fn by_value<'de, D: serde::Deserializer<'de>>(source: D) -> Result<Box<Turn>, D::Error> {
    serde_json::from_value(Value::deserialize(source)?).map_err(serde::de::Error::custom)
}
