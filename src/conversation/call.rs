//! A tool call's state.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::protocol::{CallId, CallStatus, Seq, StatusUpdate};

/// The card of the call by which a model shows components. They stand in its place.
pub const UI_CARD: &str = "ui";

/// Begins the id of a tool that an AG-UI client runs.
pub const CLIENT_TOOL: &str = "@client/";
/// Begins the id of a tool that an AG-UI agent runs.
pub const REMOTE_TOOL: &str = "@agent/";

/// A tool call.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Call {
    /// Its id.
    pub id: CallId,
    /// The tool's name.
    pub name: String,
    /// The tool's id, which outlasts changes of name.
    pub tool: String,
    /// The tool's title.
    pub title: String,
    /// The name of the view for its result.
    pub card: Option<String>,
    /// The JSON text of its arguments, until they are whole.
    pub draft: String,
    /// Its arguments, once they are whole. A call without them never runs.
    #[serde(deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    pub arguments: Option<Arc<Value>>,
    /// Where it stands.
    pub status: CallStatus,
    /// From 0 to 100.
    pub progress: Option<u8>,
    /// What it is doing, or why it ended.
    pub message: Option<String>,
    /// It ended with no result, but may have taken effect.
    pub outcome_unknown: bool,
    /// Items that came ahead of the result.
    pub partials: Vec<Arc<Value>>,
    /// Its result.
    #[serde(deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    pub result: Option<Arc<Value>>,
    /// Since when it has been running, if it is.
    pub running_since: Option<i64>,
    /// How long it ran before that. Waiting on a person doesn't count.
    pub ran_ms: i64,
    /// The address of the newest rough version of its image.
    pub preview: Option<String>,
    /// It runs in one of the conversation's tabs.
    pub in_browser: bool,
    /// The conversation went on without waiting for it.
    pub background: bool,
    /// The person changed its arguments.
    pub edited: bool,
    /// It followed a call that was then retried, so the model no longer sees it.
    pub set_aside: bool,
    /// How often it has started again because the server stopped under it.
    pub recoveries: u8,
    /// The events that hold its private parts.
    pub marks: Marks,
}

/// The positions of the events that make up a call.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Marks {
    /// Its arguments.
    pub arguments: Seq,
    /// Its newest question.
    pub question: Option<Seq>,
    /// The answer to that.
    pub answer: Option<Seq>,
    /// Its result.
    pub result: Seq,
}

impl Call {
    /// Whether it is whole and waits only to be started here.
    pub fn is_ready(&self) -> bool {
        self.status == CallStatus::Pending && self.arguments.is_some() && !self.is_remote()
    }

    /// Whether it was whole, and ended with no result.
    pub fn has_failed(&self) -> bool {
        self.status.is_final() && self.status != CallStatus::Success && self.arguments.is_some() && !self.set_aside
    }

    /// Whether an AG-UI agent runs it.
    pub fn is_remote(&self) -> bool {
        self.tool.starts_with(REMOTE_TOOL)
    }

    /// Whether it is to one of an AG-UI client's tools.
    pub fn is_clients(&self) -> bool {
        self.tool.starts_with(CLIENT_TOOL)
    }

    /// Whether it waits for that client's result.
    pub fn awaits_client(&self) -> bool {
        self.is_clients() && self.status == CallStatus::AwaitingInput
    }

    /// Whether it is the model showing components.
    pub fn is_ui(&self) -> bool {
        self.card.as_deref() == Some(UI_CARD)
    }

    pub(super) fn update(&mut self, update: &StatusUpdate, at: i64) {
        let running = update.status == CallStatus::Running;
        if running && self.status.is_final() {
            // A report that crossed with the call's end.
            return;
        }
        if (self.status, update.status) == (CallStatus::Running, CallStatus::Pending) {
            // How long it had run, as against how long the server was down, isn't known.
            (self.partials, self.preview, self.running_since) = Default::default();
            self.recoveries = self.recoveries.saturating_add(1);
        }
        if running {
            self.running_since.get_or_insert(at);
        } else if let Some(since) = self.running_since.take() {
            self.ran_ms += (at - since).max(0);
        }
        // A running call's report may leave out what hasn't changed.
        let unchanged = running && self.status == CallStatus::Running;
        self.progress = update.progress.or(self.progress.filter(|_| unchanged));
        self.message = update.message.clone().or(self.message.take().filter(|_| unchanged));
        (self.status, self.outcome_unknown) = (update.status, update.outcome_unknown);
    }

    pub(super) fn start_over(&mut self) {
        (self.partials, self.preview, self.ran_ms, self.background, self.recoveries) = Default::default();
        self.marks = Marks { arguments: self.marks.arguments, ..Marks::default() };
    }
}

/// Reads `null` as a value, where serde would take it for the lack of one.
fn present<'de, D: serde::Deserializer<'de>>(value: D) -> Result<Option<Arc<Value>>, D::Error> {
    Arc::deserialize(value).map(Some)
}
