//! The tools and the context that an application lends to one run.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::admission::Draft;
use super::history::READ_TOOL;
use super::plan::Plan;
use super::run::Run;
use super::veil::Veil;
use crate::model::{Message, OfferedTool, UI_TOOL};
use crate::protocol::{Body, CallStatus, Problem, RunId, StatusUpdate};
use crate::store::Entry;
use crate::tools::acceptable_name;

/// As many as OpenAI takes.
const MOST_TOOLS: usize = 128;

/// The private part of [`Body::ClientJoined`].
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Loan {
    pub(super) tools: Vec<OfferedTool>,
    pub(super) context: String,
    /// Its ids for the messages that the run answers.
    pub(super) said: Vec<String>,
    /// Whether those opened the turn that the event is in, as against waiting in the queue.
    pub(super) opened: bool,
}

impl Plan {
    pub(super) fn joined_by(self, loan: &Loan, then: Option<RunId>) -> Self {
        let private = json!({ "client": loan, "run": self.run_id });
        let tools = loan.tools.iter().map(|tool| tool.name.clone()).collect();
        self.with_private(Body::ClientJoined { tools, then }, Some(private))
    }
}

impl Run {
    /// What this run was lent, which is nothing unless an application started or steered it.
    pub(super) fn loan(&self) -> Loan {
        let private = self.log.private();
        let part = private.values().rfind(|part| part["run"] == self.id.as_str() && part.get("client").is_some());
        part.and_then(|part| Loan::deserialize(&part["client"]).ok()).unwrap_or_default()
    }

    /// The events of a whole call to one of the application's tools.
    pub(super) fn hand_over(&self, draft: &Draft, arguments: Value, veil: &Veil) -> [Entry; 2] {
        let (status, message) = match arguments.is_object() {
            true => (CallStatus::AwaitingInput, "The application that offered this tool is to run it."),
            false => (CallStatus::Error, "The arguments are not a valid JSON object."),
        };
        [self.whole_call(draft, arguments, veil).0, self.entry(StatusUpdate::new(&draft.id, status).saying(message))]
    }
}

impl Loan {
    pub(super) fn offers(&self, name: &str) -> bool {
        self.tools.iter().any(|tool| tool.name == name)
    }

    /// Puts the context ahead of the newest message. In the system prompt it would spoil the provider's cache of
    /// all that follows, and be stored for longer than its conversation.
    pub(super) fn inform(&self, messages: &mut [Message]) {
        let newest = messages.iter_mut().rfind(|message| matches!(message, Message::User { .. }));
        if let Some(Message::User { text, .. }) = newest.filter(|_| !self.context.is_empty()) {
            let context = &self.context;
            *text = format!("[Not from the person] From the application:\n{context}\n[End of it]\n\n{text}");
        }
    }
}

pub(super) fn check_tools(tools: &[OfferedTool]) -> Result<(), Problem> {
    if tools.len() > MOST_TOOLS {
        return Err(Problem::too_large(format!("A run takes at most {MOST_TOOLS} tools.")));
    }
    let mut taken = HashSet::from([UI_TOOL, READ_TOOL]);
    for OfferedTool { name, parameters, .. } in tools {
        let fault = if acceptable_name(name) != *name {
            "needs a name of 1 to 64 letters, digits, `_` or `-` that starts with a letter or `_`"
        } else if !taken.insert(name) {
            "has a name that is taken"
        } else if !parameters.is_object() {
            "needs a JSON Schema as its `parameters`"
        } else {
            continue;
        };
        return Err(Problem::invalid("tools", format!("The tool “{name:.80}” {fault}.")));
    }
    Ok(())
}
