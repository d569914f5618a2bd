//! The messages that a remote agent's run adds to its thread, put together as any AG-UI client would.

use std::collections::HashSet;

use crate::ag_ui::{Content, Message, Role, ToolCall};

pub(super) struct Transcript {
    /// The ids of the messages that the run was given.
    given: HashSet<String>,
    pub(super) messages: Vec<Message>,
}

impl Transcript {
    pub(super) fn after(given: &[Message]) -> Self {
        Self { given: given.iter().map(|message| message.id.clone()).collect(), messages: Vec::new() }
    }

    /// The message with this id, which starts here in this role if it is new.
    pub(super) fn message(&mut self, id: &str, role: Role) -> &mut Message {
        let index = self.messages.iter().rposition(|message| message.id == id).unwrap_or_else(|| {
            self.messages.push(Message::new(id.into(), role, ""));
            self.messages.len() - 1
        });
        &mut self.messages[index]
    }

    /// Adds to a message's text, and gives its role.
    pub(super) fn write(&mut self, id: &str, role: Role, delta: &str) -> Role {
        let message = self.message(id, role);
        if let Content::Text(text) = message.content.get_or_insert(Content::Text(String::new())) {
            text.push_str(delta);
        }
        message.role
    }

    pub(super) fn begin_call(&mut self, parent: Option<&str>, id: &str, name: &str) {
        let parent = self.message(parent.unwrap_or(id), Role::Assistant);
        parent.tool_calls.get_or_insert_default().push(ToolCall::new(id.into(), name.into(), String::new()));
    }

    pub(super) fn call(&mut self, id: &str) -> Option<&mut ToolCall> {
        self.messages
            .iter_mut()
            .rev()
            .flat_map(|it| it.tool_calls.iter_mut().flatten().rev())
            .find(|call| call.id == id)
    }

    /// Models want a result right behind its call, whatever was said in between.
    pub(super) fn add_result(&mut self, id: String, call_id: &str, content: Content) {
        let asked_in = self.messages.iter().rposition(|message| message.calls().iter().any(|call| call.id == call_id));
        let start = asked_in.map_or(0, |index| index + 1);
        let index = start + self.messages[start..].iter().take_while(|message| message.role == Role::Tool).count();
        let (content, tool_call_id) = (Some(content), Some(call_id.into()));
        self.messages.insert(index, Message { content, tool_call_id, ..Message::new(id, Role::Tool, "") });
    }

    /// Keeps the agent's reasoning for a message or a call, which only it can read.
    pub(super) fn seal(&mut self, id: &str, value: String) {
        let fields = match self.call(id) {
            Some(call) => &mut call.rest,
            None => &mut self.message(id, Role::Reasoning).rest,
        };
        fields.insert("encryptedValue".into(), value.into());
    }

    /// This run's part of a snapshot of the whole thread.
    pub(super) fn own_part(&self, mut snapshot: Vec<Message>) -> Vec<Message> {
        let last_given = snapshot.iter().rposition(|it| self.given.contains(&it.id) || it.role == Role::User);
        snapshot.drain(..last_given.map_or(0, |index| index + 1));
        snapshot.retain(|message| !matches!(message.role, Role::Activity | Role::Other));
        snapshot
    }

    /// Whether a message's text has come already. A snapshot may have it under another id.
    pub(super) fn has_said(&self, message: &Message) -> bool {
        let text = message.text();
        let is_it = |known: &Message| (known.id == message.id && !known.text().is_empty()) || known.text() == text;
        self.messages.iter().filter(|known| known.role == Role::Assistant).any(is_it)
    }
}
