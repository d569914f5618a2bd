//! What a client can ask of a conversation.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Action, CallId, FileReference, Filing, Problem, RunId, Seq};

/// The longest message, in characters.
pub const MAX_MESSAGE_CHARS: usize = 200_000;

/// An intent. The server checks it against the log before anything happens.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
#[serde(tag = "type", rename_all = "snake_case", rename_all_fields = "camelCase")]
#[allow(missing_docs)]
#[non_exhaustive]
pub enum Command {
    /// Starts a run, or queues the message behind the live one.
    Send {
        message: String,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        attachments: Vec<FileReference>,
    },
    /// Changes a queued message.
    EditQueued { run_id: RunId, message: String },
    /// Withdraws a queued message.
    RemoveQueued { run_id: RunId },
    /// Sends a queued message that Stop held back.
    SendQueued { run_id: RunId },
    /// Ends the live run, keeping what it wrote.
    Stop,
    /// Retries a failed run, or goes on past a limit.
    Resume,
    /// Starts a branch in which this message stands in the place of a turn's.
    Edit { turn: Seq, message: String },
    /// Starts a branch in which a turn is answered anew.
    Regenerate { turn: Seq },
    /// Moves to the newest branch that goes through a turn, unless the current one does.
    ShowBranch { turn: Seq },
    /// Renames, pins, archives or deletes the conversation, or undoes that.
    File { change: Filing },
    /// Erases a deleted conversation now, instead of a minute after its deletion.
    Erase,
    /// Answers a request for approval.
    Decide { call_id: CallId, decision: Decision },
    /// Answers a component.
    Act { action: Action },
    /// Ends one call, and lets the run go on.
    CancelCall { call_id: CallId },
    /// Runs a failed call of the newest turn again. The model goes on from the new result.
    RetryCall { call_id: CallId },
    /// Lets the conversation go on while a call runs.
    BackgroundCall { call_id: CallId },
    /// Switches a tool, by its id, on or off for this conversation.
    SwitchTool { tool: String, on: bool },
    /// Chooses a model, by its id, for this conversation's next request and those after it.
    ChooseModel { model: String },
    /// Offers to run a browser tool's call in this tab. Only the first offer is taken.
    ClaimCall { call_id: CallId, tab: String },
    /// Gives the outcome of a claimed call: a result, or else an error.
    FinishCall { call_id: CallId, tab: String, result: Option<Value>, error: Option<String> },
    /// Does what an AG-UI client asks for. `POST /ag-ui` makes it.
    #[cfg(feature = "ssr")]
    #[doc(hidden)]
    #[schemars(skip)]
    ServeClient { request: Box<super::ClientRequest> },
}

impl Command {
    /// Sends a message with no attachments.
    pub fn send(message: impl Into<String>) -> Self {
        Self::Send { message: message.into(), attachments: Vec::new() }
    }
}

/// An answer to a request for approval.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Decision {
    /// Run the call.
    Approve {
        /// Other arguments to run it with.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        arguments: Option<Value>,
        /// Don't ask about this tool again in this conversation.
        #[serde(default)]
        always: bool,
    },
    /// Don't run it.
    Deny {
        /// Why not, for the model.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        reason: Option<String>,
    },
}

/// Where to read what a command led to.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Accepted {
    /// The run that the command started, queued or steered, if any.
    pub run_id: Option<RunId>,
    /// Its events come after this position.
    pub after: Seq,
}

/// A message as it is stored: trimmed, with `\n` for each line break and no other control characters but tabs.
pub fn clean_message(message: &str) -> Result<String, Problem> {
    let mut text = message.replace("\r\n", "\n").replace('\r', "\n");
    text.retain(|c| !c.is_control() || c == '\n' || c == '\t');
    match text.trim().chars().count() {
        0 => Err(Problem::invalid("message", "The message is blank. Type something to send.")),
        length if length > MAX_MESSAGE_CHARS => Err(Problem::too_large(format!(
            "The message has {length} characters, and the limit is {MAX_MESSAGE_CHARS}. Send it in parts."
        ))),
        _ => Ok(text.trim().to_owned()),
    }
}
