//! Writes AG-UI frames in the order that clients insist on: nothing goes on unless it is open, and nothing stays open.

use bytes::Bytes;
use serde_json::Value;

use crate::ag_ui::{Content, Event, Role};
use crate::protocol::{CallId, Seq};

#[derive(Default)]
pub(super) struct Writer {
    frames: Vec<u8>,
    /// The position of the event being told, from which messages get their ids.
    pub(super) seq: Seq,
    prose: Option<Prose>,
    /// The message that this step's calls belong to.
    reply: Option<String>,
    /// The messages of this step, in case it is abandoned.
    written: Vec<String>,
    steps: Vec<String>,
    /// The calls that began here and have no result yet.
    calls: Vec<Told>,
    /// The calls that the client hears no more of: those with a result, and those that show components.
    pub(super) silent: Vec<CallId>,
}

enum Prose {
    Text(String),
    Reasoning(String),
}

struct Told {
    id: CallId,
    is_open: bool,
    /// Unknown until its first piece. Text that isn't an object's is held back, since the whole call may differ.
    is_streamed: Option<bool>,
}

impl Writer {
    /// What is ready to send.
    pub(super) fn frames(&mut self) -> Option<Bytes> {
        (!self.frames.is_empty()).then(|| std::mem::take(&mut self.frames).into())
    }

    pub(super) fn say(&mut self, delta: String) {
        let message_id = match &self.prose {
            Some(Prose::Text(id)) => id.clone(),
            _ => {
                self.close_prose();
                let id = self.id("text");
                self.send(Event::TextMessageStart { message_id: id.clone(), role: Some(Role::Assistant) });
                (self.prose, self.reply) = (Some(Prose::Text(id.clone())), Some(id.clone()));
                self.written.push(id.clone());
                id
            }
        };
        self.send(Event::TextMessageContent { message_id, delta });
    }

    pub(super) fn think(&mut self, delta: String) {
        let message_id = match &self.prose {
            Some(Prose::Reasoning(id)) => id.clone(),
            _ => {
                self.close_prose();
                let id = self.id("reasoning");
                self.send(Event::ReasoningStart { message_id: id.clone() });
                self.send(Event::ReasoningMessageStart { message_id: id.clone(), role: Some(Role::Reasoning) });
                self.prose = Some(Prose::Reasoning(id.clone()));
                self.written.push(id.clone());
                id
            }
        };
        self.send(Event::ReasoningMessageContent { message_id, delta });
    }

    pub(super) fn close_prose(&mut self) {
        match self.prose.take() {
            Some(Prose::Text(message_id)) => self.send(Event::TextMessageEnd { message_id }),
            Some(Prose::Reasoning(message_id)) => {
                self.send(Event::ReasoningMessageEnd { message_id: message_id.clone() });
                self.send(Event::ReasoningEnd { message_id });
            }
            None => {}
        }
    }

    pub(super) fn open_step(&mut self, step_name: String) {
        self.close_step(&step_name);
        self.steps.push(step_name.clone());
        self.send(Event::StepStarted { step_name });
    }

    pub(super) fn close_step(&mut self, name: &str) {
        self.close_prose();
        if let Some(index) = self.steps.iter().position(|step| step == name) {
            let step_name = self.steps.remove(index);
            self.send(Event::StepFinished { step_name });
        }
    }

    /// Has what follows start a message of its own, and gives the ids of those since the last time.
    pub(super) fn new_reply(&mut self) -> Vec<String> {
        self.close_prose();
        self.reply = None;
        std::mem::take(&mut self.written)
    }

    pub(super) fn begin_call(&mut self, id: CallId, tool_call_name: String) {
        self.close_prose();
        let fresh = self.id("text");
        let parent_message_id = Some(self.reply.get_or_insert(fresh).clone());
        self.send(Event::ToolCallStart { tool_call_id: id.to_string(), tool_call_name, parent_message_id });
        self.calls.push(Told { id, is_open: true, is_streamed: None });
    }

    pub(super) fn add_arguments(&mut self, id: &CallId, delta: String) {
        let streams = |call: &mut Told| *call.is_streamed.get_or_insert_with(|| delta.trim_start().starts_with('{'));
        if self.open_call(id).is_some_and(streams) {
            self.send(Event::ToolCallArgs { tool_call_id: id.to_string(), delta });
        }
    }

    pub(super) fn end_arguments(&mut self, id: &CallId, whole: &Value) {
        if self.open_call(id).is_some_and(|call| call.is_streamed != Some(true)) {
            self.send(Event::ToolCallArgs { tool_call_id: id.to_string(), delta: whole.to_string() });
        }
        self.close_call(id);
    }

    pub(super) fn unanswered(&self) -> Vec<String> {
        self.calls.iter().map(|call| call.id.to_string()).collect()
    }

    fn open_call(&mut self, id: &CallId) -> Option<&mut Told> {
        self.calls.iter_mut().find(|call| call.id == *id && call.is_open)
    }

    fn close_call(&mut self, id: &CallId) {
        if self.open_call(id).map(|call| call.is_open = false).is_some() {
            self.send(Event::ToolCallEnd { tool_call_id: id.to_string() });
        }
    }

    pub(super) fn result(&mut self, id: CallId, content: String) {
        if !self.silent.contains(&id) {
            self.close_call(&id);
            self.calls.retain(|call| call.id != id);
            let content = Content::Text(content);
            self.send(Event::ToolCallResult {
                message_id: format!("result-{id}"),
                tool_call_id: id.to_string(),
                content,
            });
            self.silent.push(id);
        }
    }

    pub(super) fn close_all(&mut self) {
        self.close_prose();
        self.calls.iter().map(|call| call.id.clone()).collect::<Vec<_>>().iter().for_each(|id| self.close_call(id));
        while let Some(step_name) = self.steps.pop() {
            self.send(Event::StepFinished { step_name });
        }
    }

    pub(super) fn activity(&mut self, kind: &str, message_id: String, content: Value) {
        self.close_prose();
        self.send(Event::ActivitySnapshot { message_id, activity_type: format!("glassbox.{kind}"), content });
    }

    pub(super) fn custom(&mut self, name: &str, value: Value) {
        self.send(Event::Custom { name: format!("glassbox.{name}"), value });
    }

    /// The same for every reader of the event, and unlike any other of the thread.
    pub(super) fn id(&self, kind: &str) -> String {
        format!("{kind}-{}", self.seq)
    }

    pub(super) fn send(&mut self, event: Event) {
        self.frames.extend(b"data: ");
        serde_json::to_writer(&mut self.frames, &event).expect("an event is JSON, and a vector takes any write");
        self.frames.extend(b"\n\n");
    }
}
