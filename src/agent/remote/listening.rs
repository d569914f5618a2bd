//! A remote agent's events on their way into the log. Its calls are only shown: nothing here runs one.

use std::sync::Arc;

use super::NO_RESULT;
use super::state::SharedState;
use super::thread::Record;
use super::transcript::Transcript;
use crate::ag_ui::{Content, Event, Message, Role};
use crate::agent::admission::Draft;
use crate::agent::relay::Relay;
use crate::agent::run::Run;
use crate::agent::veil::Veil;
use crate::conversation::REMOTE_TOOL;
use crate::model::{Model, RemoteAgent};
use crate::protocol::{Body, CallId, CallStatus, StatusUpdate};
use crate::store::Entry;
use crate::tools::{ArgumentStream, read_arguments};

const MOST_CALLS: usize = 512;
const MOST_MESSAGES: usize = 4096;
const MOST_BYTES: usize = 16 << 20;

pub(super) struct Listener<'a> {
    run: &'a Run,
    pub(super) veil: Veil,
    pub(super) state: SharedState,
    /// Begins the ids of the agent's tools.
    pub(super) prefix: String,
    pub(super) calls: Vec<Heard>,
    relay: Relay<'a>,
    transcript: Transcript,
    /// The message whose text was shown last, unless something else has been since.
    speaking: Option<String>,
    /// What a chunk with no id goes on with: a text, a reasoning and a call.
    chunked: [String; 3],
    bytes: usize,
    has_spoken: bool,
    /// LangGraph announced an interrupt in its own way.
    has_paused: bool,
}

pub(super) struct Heard {
    pub(super) draft: Draft,
    /// The agent's id for it.
    pub(super) theirs: String,
    /// Its arguments, until they are whole.
    writing: Option<(String, ArgumentStream)>,
    /// The person denied or cancelled it, whatever the agent says of it.
    is_closed: bool,
    has_result: bool,
}

impl<'a> Listener<'a> {
    pub(super) fn new(
        run: &'a Run,
        agent: &RemoteAgent,
        record: &Record,
        given: &[Message],
        state: SharedState,
    ) -> Self {
        let earlier = |(id, theirs): &(CallId, String)| {
            let (name, is_closed) =
                run.log.read(|state| state.call(id).map(|it| (it.name.clone(), it.status.is_final())))?;
            let draft = Draft { id: id.clone(), name, tool: None };
            Some(Heard { draft, theirs: theirs.clone(), writing: None, is_closed, has_result: false })
        };
        let veil = Veil::new(&run.agent.0.masking, &run.log.private());
        Self {
            run,
            state,
            prefix: format!("{REMOTE_TOOL}{}/", agent.name()),
            calls: record.calls.iter().filter_map(earlier).collect(),
            relay: Relay::new(run, &veil),
            veil,
            transcript: Transcript::after(given),
            speaking: None,
            chunked: Default::default(),
            bytes: 0,
            has_spoken: false,
            has_paused: false,
        }
    }

    pub(super) async fn hear(&mut self, event: Event) -> Result<(), String> {
        if !matches!(event, Event::ToolCallChunk { .. } | Event::ActivitySnapshot { .. } | Event::Other) {
            let chunked = std::mem::take(&mut self.chunked[2]);
            if !chunked.is_empty() {
                self.end_calls(|call| call.theirs == chunked).await;
            }
        }
        match event {
            Event::TextMessageStart { message_id, role } => {
                self.write(&message_id, role.unwrap_or(Role::Assistant), String::new())
            }
            Event::TextMessageContent { message_id, delta } => self.write(&message_id, Role::Assistant, delta),
            Event::TextMessageChunk { message_id, role, delta } => {
                let id = self.chunk(0, message_id);
                self.write(&id, role.unwrap_or(Role::Assistant), delta.unwrap_or_default());
            }
            Event::ReasoningMessageContent { message_id, delta } => self.write(&message_id, Role::Reasoning, delta),
            Event::ReasoningMessageChunk { message_id, delta } => {
                let id = self.chunk(1, message_id);
                self.write(&id, Role::Reasoning, delta.unwrap_or_default());
            }
            Event::ReasoningEncryptedValue { entity_id, encrypted_value } => {
                self.bytes += encrypted_value.len();
                self.transcript.seal(&entity_id, encrypted_value);
            }
            Event::ToolCallStart { tool_call_id, tool_call_name, parent_message_id } => {
                self.begin_call(&tool_call_id, tool_call_name, parent_message_id.as_deref());
            }
            Event::ToolCallArgs { tool_call_id, delta } => self.add_arguments(&tool_call_id, delta),
            Event::ToolCallEnd { tool_call_id } => self.end_calls(|call| call.theirs == tool_call_id).await,
            Event::ToolCallChunk { tool_call_id, tool_call_name, parent_message_id, delta } => {
                let last = self.chunked[2].clone();
                let id = self.chunk(2, tool_call_id);
                if id != last {
                    self.end_calls(|call| call.theirs == last).await;
                }
                tool_call_name.into_iter().for_each(|name| self.begin_call(&id, name, parent_message_id.as_deref()));
                self.add_arguments(&id, delta.unwrap_or_default());
            }
            Event::ToolCallResult { message_id, tool_call_id, content } => {
                self.result(message_id, &tool_call_id, content).await
            }
            Event::StateSnapshot { snapshot } => self.state.replace(snapshot),
            Event::StateDelta { delta } => self.state.patch(&delta),
            Event::MessagesSnapshot { messages } => self.catch_up(messages).await,
            Event::Custom { name, .. } => self.has_paused |= name == "on_interrupt",
            _ => {}
        }
        let is_bounded = self.bytes <= MOST_BYTES
            && self.calls.len() <= MOST_CALLS
            && self.transcript.messages.len() <= MOST_MESSAGES;
        is_bounded.then_some(()).ok_or_else(|| "The agent's reply grew too large, so it was stopped.".into())
    }

    fn chunk(&mut self, kind: usize, id: Option<String>) -> String {
        id.into_iter().for_each(|id| self.chunked[kind] = id);
        self.chunked[kind].clone()
    }

    fn write(&mut self, id: &str, role: Role, delta: String) {
        self.bytes += delta.len();
        match self.transcript.write(id, role, &delta) {
            _ if delta.is_empty() => {}
            Role::Assistant => {
                if self.speaking.as_deref() != Some(id) && self.speaking.replace(id.into()).is_some() {
                    self.relay.say("\n\n".into());
                }
                self.relay.say(delta);
                if !std::mem::replace(&mut self.has_spoken, true) {
                    self.run.log.hurry();
                }
            }
            Role::Reasoning => {
                self.speaking = None;
                self.relay.think(delta);
            }
            _ => {}
        }
    }

    fn begin_call(&mut self, theirs: &str, name: String, parent: Option<&str>) {
        // A resumed run may announce its calls again.
        if self.calls.iter().any(|call| call.theirs == theirs && !call.has_result) {
            return;
        }
        self.flush();
        self.transcript.begin_call(parent, theirs, &name);
        let (draft, writing) =
            (self.run.begin_foreign_call(name, &self.prefix), Some((String::new(), self.veil.all.arguments())));
        self.calls.push(Heard { draft, theirs: theirs.into(), writing, is_closed: false, has_result: false });
    }

    fn add_arguments(&mut self, theirs: &str, delta: String) {
        if let Some(Heard { draft, writing: Some((text, masked)), .. }) =
            self.calls.iter_mut().rfind(|it| it.theirs == theirs)
        {
            self.bytes += delta.len();
            text.push_str(&delta);
            let content = Some(masked.push(delta)).filter(|content| !content.is_empty());
            content
                .into_iter()
                .for_each(|content| self.run.append(Body::ArgumentsDelta { call_id: draft.id.clone(), content }));
        }
    }

    /// Takes the arguments of the calls that `wanted` picks as whole.
    pub(super) async fn end_calls(&mut self, wanted: impl Fn(&Heard) -> bool) {
        let mut entries = Vec::new();
        for call in self.calls.iter_mut().filter(|call| wanted(call)) {
            let Some((text, _)) = call.writing.take() else { continue };
            entries.push(self.run.whole_call(&call.draft, read_arguments(&text), &self.veil).0);
            entries.push(self.run.entry(StatusUpdate::new(&call.draft.id, CallStatus::Running)));
            if let Some(kept) = self.transcript.call(&call.theirs) {
                kept.function.arguments = if text.trim().is_empty() { "{}".into() } else { text };
            }
        }
        self.record(entries).await;
    }

    async fn result(&mut self, message_id: String, theirs: &str, content: Content) {
        self.end_calls(|call| call.theirs == theirs).await;
        let Some(call) = self.calls.iter_mut().rfind(|call| call.theirs == theirs && !call.has_result) else { return };
        call.has_result = true;
        let (call_id, is_closed) = (call.draft.id.clone(), call.is_closed);
        let (result, private) = self.veil.value(Arc::new(content.result()));
        self.bytes += serde_json::to_string(&content).map_or(0, |json| json.len());
        self.transcript.add_result(message_id, theirs, content);
        if !is_closed {
            let success = self.run.entry(StatusUpdate::new(&call_id, CallStatus::Success));
            self.record(vec![self.run.entry(Body::ToolResult { call_id, result }).with_private(private), success])
                .await;
        }
    }

    /// Shows what is only in a snapshot, as the words of a graph's node that calls no model are.
    async fn catch_up(&mut self, snapshot: Vec<Message>) {
        let messages = self.transcript.own_part(snapshot);
        self.end_calls(|_| true).await;
        for message in &messages {
            if message.role == Role::Assistant && !self.transcript.has_said(message) {
                self.write(&message.id, Role::Assistant, message.text());
            }
            for call in message.calls() {
                if self.calls.len() <= MOST_CALLS && self.calls.iter().all(|known| known.theirs != call.id) {
                    self.begin_call(&call.id, call.function.name.clone(), Some(&message.id));
                    self.add_arguments(&call.id, call.function.arguments.clone());
                    self.end_calls(|_| true).await;
                }
            }
            if let Some((theirs, content)) = message.tool_call_id.as_ref().zip(message.content.clone()) {
                self.result(message.id.clone(), theirs, content).await;
            }
        }
        if !messages.is_empty() {
            self.transcript.messages = messages;
        }
    }

    pub(super) async fn show_state(&mut self) {
        let change = self.state.take_change(self.run, &self.veil);
        self.record(change.into_iter().collect()).await;
    }

    /// The agent has seen what is masked here, so from now on its words are searched for that too.
    async fn record(&mut self, entries: Vec<Entry>) {
        if !entries.iter().any(|entry| entry.private.as_ref().is_some_and(|part| part.get("unmasked").is_some())) {
            return entries.into_iter().for_each(|entry| self.run.log.append(entry));
        }
        self.run.store(entries).await;
        self.veil = Veil::new(&self.run.agent.0.masking, &self.run.log.private());
        self.relay.mask_by(&self.veil);
    }

    pub(super) fn flush(&mut self) {
        self.relay.flush();
        self.speaking = None;
    }

    /// The calls that wait for their result.
    pub(super) fn unfinished(&self) -> impl Iterator<Item = &CallId> {
        self.calls.iter().filter(|call| !call.has_result && !call.is_closed).map(|call| &call.draft.id)
    }

    /// What the person should know of a run that ended without asking anything.
    pub(super) fn remark(&self) -> Option<&'static str> {
        match (self.has_paused, self.has_spoken || !self.calls.is_empty()) {
            (true, _) => Some("The agent paused without saying what for. Give it `emit_interrupt_outcome=True`."),
            (_, false) => Some("The model ended with no answer."),
            _ => None,
        }
    }

    pub(super) fn into_record(mut self, mut record: Record) -> Record {
        record.calls.clear();
        for Heard { draft, theirs, .. } in self.calls.into_iter().filter(|call| !call.has_result) {
            if record.asked.is_empty() {
                // A thread can't go on while a call has no result.
                self.transcript.add_result(format!("result-{}", draft.id), &theirs, Content::Text(NO_RESULT.into()));
            } else {
                record.calls.push((draft.id, theirs));
            }
        }
        record.messages = self.transcript.messages;
        record.messages.retain(|it| {
            it.role == Role::Tool || !(it.text().is_empty() && it.calls().is_empty() && it.rest.is_empty())
        });
        record
    }
}
