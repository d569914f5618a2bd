//! The conversation as a remote agent knows it.
//!
//! Some agents keep a thread's messages and match ours to them by id. So a thread goes on only from a run that ended
//! in order, with the very messages that it gave. After anything else a new one starts, from the log's history.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::asking::Asked;
use crate::ag_ui::{Content, Message, Role, ToolCall};
use crate::agent::history::history;
use crate::conversation::{Conversation, Part, Turn};
use crate::model;
use crate::protocol::{CallId, Fit, Seq};
use crate::store::Private;

const KEY: &str = "remote";

/// What a run left for the next. It is the private part of the event that ends its step.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Record {
    pub(super) by: String,
    pub(super) thread: String,
    /// The turn in which the thread began, and how many parts that had by then.
    pub(super) from: (Seq, usize),
    /// The messages that the run added.
    pub(super) messages: Vec<Message>,
    /// The calls that it left with no result, by our id and by its own.
    pub(super) calls: Vec<(CallId, String)>,
    pub(super) asked: Vec<Asked>,
}

impl Record {
    pub(super) fn fresh(by: String, turns: &[Turn]) -> Self {
        let from = turns.last().map(|turn| (turn.id, turn.parts.len())).unwrap_or_default();
        // A conversation's id is unique only among its owner's.
        Self { by, thread: uuid::Uuid::new_v4().to_string(), from, ..Self::default() }
    }

    /// The record that the next run goes on from, if any.
    pub(super) fn continued(state: &Conversation, private: &Private, by: &str) -> Option<Self> {
        let (newest, before) = state.turns.split_last()?;
        if newest.parts.iter().any(|part| matches!(part, Part::Step(_))) {
            return Self::newest(newest, private).filter(|record| record.by == by);
        }
        let versions = state.head.forks.get(&newest.parent.unwrap_or(0));
        let is_branch = versions.is_some_and(|versions| versions.first() != Some(&newest.id));
        // To an agent that waits, a cancelled entry may read as an answer, and a new message as nothing.
        Self::newest(before.last()?, private).filter(|record| record.by == by && record.asked.is_empty() && !is_branch)
    }

    pub(super) fn newest(turn: &Turn, private: &Private) -> Option<Self> {
        Self::of(turn.last_step().first()?, private)
    }

    fn of(part: &Part, private: &Private) -> Option<Self> {
        let Part::Step(step) = part else { return None };
        Self::deserialize(private.get(&step.end?)?.get(KEY)?).ok()
    }

    pub(super) fn is_in(part: &Value) -> bool {
        part.get(KEY).is_some()
    }

    pub(super) fn private(&self) -> Option<Value> {
        Some(json!({ KEY: self }))
    }

    /// All the messages of its thread.
    pub(super) fn history(&self, mut turns: Vec<Turn>, private: &Private) -> Vec<Message> {
        let derive = |turns: &[Turn]| history(turns, private, &Fit::default(), None).messages.into_iter();
        let (first, parts) = (turns.partition_point(|turn| turn.id < self.from.0), self.from.1);
        let mut later = Vec::new();
        for (index, turn) in turns.iter().enumerate().skip(first) {
            if index > first {
                let id = format!("{}-turn-{}", self.thread, turn.id);
                later.extend(derive(std::slice::from_ref(turn)).next().map(|said| message(id, said)));
            }
            let records = turn.parts.iter().filter_map(|part| Self::of(part, private));
            later.extend(records.filter(|record| record.thread == self.thread).flat_map(|record| record.messages));
        }
        turns.truncate(first + 1);
        turns.last_mut().into_iter().for_each(|turn| turn.parts.truncate(parts));
        let earlier = derive(&turns).enumerate().map(|(index, it)| message(format!("{}-{index}", self.thread), it));
        earlier.chain(later).collect()
    }
}

fn message(id: String, message: model::Message) -> Message {
    match message {
        model::Message::User { text, images } if images.is_empty() => Message::new(id, Role::User, text),
        model::Message::User { text, images } => {
            let source = |it: &model::Image| json!({ "type": "data", "value": it.base64(), "mimeType": it.media_type });
            let images = images.iter().map(|image| json!({ "type": "image", "source": source(image) }));
            let text = (!text.is_empty()).then(|| json!({ "type": "text", "text": text }));
            let content = Some(Content::Parts(text.into_iter().chain(images).collect()));
            Message { content, ..Message::new(id, Role::User, "") }
        }
        model::Message::Assistant { text, calls, .. } => {
            let call = |it: model::ToolCall| ToolCall::new(it.id.to_string(), it.name, it.arguments.to_string());
            let tool_calls = (!calls.is_empty()).then(|| calls.into_iter().map(call).collect());
            Message { tool_calls, ..Message::new(id, Role::Assistant, text) }
        }
        model::Message::Tool { call_id, content } => {
            Message { tool_call_id: Some(call_id.to_string()), ..Message::new(id, Role::Tool, content) }
        }
    }
}
