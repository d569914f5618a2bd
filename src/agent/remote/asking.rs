//! A remote agent's interrupts as approvals and forms, and the person's answers as resume entries.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::listening::Listener;
use super::thread::Record;
use crate::ag_ui::{Approval, Interrupt, Resolution, ResumeEntry};
use crate::agent::components::identified;
use crate::agent::run::Run;
use crate::agent::veil::{Veil, real_answer, real_arguments};
use crate::conversation::{Call, Conversation};
use crate::protocol::{
    Body, CallId, CallStatus, ComponentKind, Confirmation, Form, Payload, StatusUpdate, form_arguments,
};
use crate::store::{Entry, Private};

/// A longer message reads better as a paragraph than as a title.
const LONGEST_TITLE: usize = 120;
const TITLE: &str = "A question from the agent";
/// The one field of a form whose answer is not an object.
const ANSWER: &str = "answer";

/// An interrupt, and the call that waits on it.
#[derive(Serialize, Deserialize)]
pub(super) struct Asked {
    pub(super) call: CallId,
    interrupt: Interrupt,
    way: Way,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
enum Way {
    /// The buttons of a call's card, for an [`Approval`].
    Approval,
    /// A confirmation, for an [`Approval`].
    Confirmation,
    /// A confirmation, for a bare `true` or `false`.
    Boolean,
    /// A form with a field for each property.
    Fields,
    /// A form with one field, for the whole payload.
    Whole,
}

impl Run {
    /// Has a call wait on each interrupt: the one that it is about, or else one that stands for the question.
    pub(super) fn await_answers(&self, interrupts: Vec<Interrupt>, listener: &Listener) -> (Vec<Asked>, Vec<Entry>) {
        let (mut all, mut entries, veil) = (Vec::<Asked>::new(), Vec::new(), &listener.veil);
        // LangGraph doesn't say which tool paused.
        let is_plain = interrupts.len() == 1 && listener.unfinished().count() == 1;
        for interrupt in interrupts {
            let is_free = |id: &CallId| listener.unfinished().any(|it| it == id) && all.iter().all(|it| it.call != *id);
            let mut free = listener.calls.iter().filter(|call| is_free(&call.draft.id));
            let about = free.find(|call| interrupt.tool_call_id.as_ref().map_or(is_plain, |id| *id == call.theirs));
            let way = Way::of(&interrupt, about.is_some());
            let call = about.map(|call| call.draft.id.clone()).unwrap_or_else(|| {
                let draft = self.begin_foreign_call("question".into(), &listener.prefix);
                let mut details = json!({ "message": interrupt.message, "metadata": interrupt.metadata });
                details.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, value| !value.is_null()));
                entries.push(self.whole_call(&draft, details, veil).0);
                draft.id
            });
            let tool = about.map(|call| format!("{}{}", listener.prefix, call.draft.name)).unwrap_or_default();
            let is_allowed =
                self.log.read(|state| state.head.allowed.contains(&tool) && !state.head.doubted.contains(&tool));
            let asked = Asked { call, interrupt, way };
            match way {
                Way::Approval if is_allowed => {
                    entries.push(self.entry(StatusUpdate::new(&asked.call, CallStatus::Pending)))
                }
                _ => entries.extend(self.put(&asked, veil)),
            }
            all.push(asked);
        }
        (all, entries)
    }

    /// The events that put a question to the person.
    pub(super) fn put(&self, asked: &Asked, veil: &Veil) -> Vec<Entry> {
        let waiting = |status| StatusUpdate::new(&asked.call, status);
        if asked.way == Way::Approval {
            let message = asked.interrupt.message.as_ref().map(|message| veil.all.text(message));
            return vec![self.entry(StatusUpdate { message, ..waiting(CallStatus::AwaitingApproval) })];
        }
        let components = identified([veil.question(asked.component())]);
        let question = Body::Ui { components, call_id: Some(asked.call.clone()) };
        vec![self.entry(question), self.entry(waiting(CallStatus::AwaitingInput))]
    }

    pub(super) fn resume_entries(&self, record: &Record, private: &Private) -> Vec<ResumeEntry> {
        let entry = |asked: &Asked| {
            let mut payload = self.log.read(|state| asked.payload(state, private));
            let expiry = asked.interrupt.expires_at.as_ref().and_then(|at| at.parse::<jiff::Timestamp>().ok());
            if payload.take_if(|_| expiry.is_some_and(|at| at <= jiff::Timestamp::now())).is_some() {
                self.append(Body::Notice { message: "The agent's question had expired, so it got no answer.".into() });
            }
            let status = if payload.is_some() { Resolution::Resolved } else { Resolution::Cancelled };
            ResumeEntry { interrupt_id: asked.interrupt.id.clone(), status, payload: payload.unwrap_or_default() }
        };
        record.asked.iter().map(entry).collect()
    }

    /// Ends the calls that only stood for questions, now that the agent has their answers.
    pub(super) fn mark_delivered(&self, record: &Record) {
        for call in self.remote_calls().into_iter().filter(|call| record.calls.iter().all(|(id, _)| *id != call.id)) {
            self.append(Body::ToolResult { call_id: call.id.clone(), result: Arc::new("Answered.".into()) });
            self.append(StatusUpdate::new(&call.id, CallStatus::Success));
        }
    }
}

/// Whether the agent that waits on this call has said that it would run it with other arguments.
pub(in crate::agent) fn takes_edits(state: &Conversation, private: &Private, call: &Call) -> bool {
    let record = state.turns.last().and_then(|turn| Record::newest(turn, private)).unwrap_or_default();
    record.asked.iter().any(|asked| asked.call == call.id && asked.takes("editedArgs"))
}

impl Way {
    fn of(interrupt: &Interrupt, is_about_call: bool) -> Self {
        let schema = &interrupt.response_schema;
        let is_approval = match schema {
            Value::Null => interrupt.tool_call_id.is_some() || interrupt.reason == Interrupt::TOOL_CALL,
            _ => {
                let needs_more =
                    schema["required"].as_array().is_some_and(|names| names.iter().any(|it| it != "approved"));
                schema["properties"]["approved"]["type"] == "boolean" && !needs_more
            }
        };
        if is_approval {
            if is_about_call { Self::Approval } else { Self::Confirmation }
        } else if schema["type"] == "boolean" || (schema.is_null() && interrupt.reason == Interrupt::CONFIRMATION) {
            Self::Boolean
        } else if fits_a_form(schema) {
            Self::Fields
        } else {
            Self::Whole
        }
    }
}

impl Asked {
    fn takes(&self, property: &str) -> bool {
        !self.interrupt.response_schema["properties"][property].is_null()
    }

    /// The schema of its form. One that no form can hold is answered in JSON.
    fn schema(&self) -> Value {
        let whole = |schema| json!({ "properties": { ANSWER: schema }, "required": [ANSWER] });
        match self.interrupt.response_schema.clone() {
            schema if self.way == Way::Fields => schema,
            Value::Null => whole(json!({ "type": "string" })),
            schema => Some(whole(schema)).filter(fits_a_form).unwrap_or_else(|| whole(json!({}))),
        }
    }

    fn component(&self) -> ComponentKind {
        let message = self.interrupt.message.as_deref().unwrap_or_default().trim();
        let is_title = (1..=LONGEST_TITLE).contains(&message.chars().count());
        let (title, more) = if is_title { (message, None) } else { (TITLE, Some(message).filter(|it| !it.is_empty())) };
        match self.way {
            Way::Fields | Way::Whole => {
                Form { description: more.map(Into::into), ..Form::from_schema(title, &self.schema()) }.into()
            }
            _ => more.into_iter().fold(Confirmation::new(title), |it, more| it.item("Question", more)).into(),
        }
    }

    /// What the person answered, unless they declined to.
    fn payload(&self, state: &Conversation, private: &Private) -> Option<Value> {
        let call = state.call(&self.call)?;
        let stands = !call.status.is_final();
        if self.way == Way::Approval {
            let edited_args = real_arguments(private, call).as_object().filter(|_| stands && call.edited).cloned();
            let reason = call.message.clone().filter(|_| !stands && self.takes("reason"));
            return Some(json!(Approval { approved: stands, edited_args, reason }));
        }
        match (real_answer(state, private, call).filter(|_| stands)?, self.way) {
            (Payload::Confirm { confirmed }, Way::Boolean) => Some(confirmed.into()),
            (Payload::Confirm { confirmed }, _) => Some(json!({ "approved": confirmed })),
            (Payload::Submit { form_data }, Way::Fields) => Some(form_arguments(&self.schema(), &form_data)),
            (Payload::Submit { form_data }, _) => Some(form_arguments(&self.schema(), &form_data)[ANSWER].take()),
            _ => None,
        }
    }
}

fn fits_a_form(schema: &Value) -> bool {
    ComponentKind::from(Form::from_schema(TITLE, schema)).check().is_ok()
}
