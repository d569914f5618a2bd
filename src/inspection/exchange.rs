//! What a request or a call was sent, and what came back.

use std::sync::Arc;

use serde_json::{Value, json};

use super::span::{Span, Subject};
use super::timeline::Timeline;
use super::{Block, Exchange, Recording, Side};
use crate::conversation::{Call, Part};
use crate::model::Message;
use crate::protocol::{Body, Seq};

/// An exchange, or what to make one from. The strings are the hashes of stored files.
pub(crate) enum Lookup {
    Found(Exchange),
    /// The request that began at `seq`. Without `messages`, it had the conversation's history.
    Request {
        seq: Seq,
        prompt: String,
        tools: String,
        messages: Option<String>,
        window: Option<u32>,
        fitted: Option<Seq>,
    },
    /// A reply whose text is not in the log.
    Reply {
        blocks: Vec<Block>,
        text: String,
    },
}

impl Recording {
    pub(crate) fn look_up(&self, row: usize, side: Side) -> Option<Lookup> {
        let Span { subject, first, end, .. } = Timeline::of(&self.events).spans.into_iter().nth(row)?;
        let state = || self.state_at(end.map_or(Seq::MAX, |(seq, _)| seq));
        let blocks = match (subject, side) {
            (Subject::Request { .. }, Side::Sent) => {
                let Body::StepStarted { prompt, tools, messages, fullness, fitted, .. } =
                    self.until(first).last()?.body.clone()
                else {
                    return None;
                };
                let window = fullness.and_then(|it| it.window);
                return Some(Lookup::Request { seq: first, prompt, tools, messages, window, fitted });
            }
            (Subject::Request { .. }, Side::Received) => {
                let blocks = state().turns.last()?.last_step().iter().filter_map(reply_block).collect();
                match end.and_then(|(seq, _)| self.until(seq).last()).map(|event| &event.body) {
                    Some(Body::StepFinished { text: Some(text), .. }) => {
                        return Some(Lookup::Reply { blocks, text: text.clone() });
                    }
                    _ => blocks,
                }
            }
            (Subject::Call(id), Side::Sent) => vec![block("Arguments", arguments(state().call(&id)?))],
            (Subject::Call(id), Side::Received) => outcome_blocks(state().call(&id)?),
            _ => return None,
        };
        let nothing = if end.is_some() { "Nothing came back." } else { "Nothing has come back yet." };
        let note = blocks.is_empty().then(|| nothing.into());
        Some(Lookup::Found(Exchange { note, blocks, ..Exchange::default() }))
    }
}

impl Exchange {
    /// A request, with its newest `limit` messages. `tools` is the JSON that was stored for it.
    pub(crate) fn of_request(prompt: &str, tools: &str, messages: &[Message], limit: usize) -> Self {
        let tools: Vec<Value> = serde_json::from_str(tools).unwrap_or_default();
        let by_name = |tool: &Value| (tool["name"].as_str().unwrap_or_default().to_owned(), tool.clone());
        let offered = block(format!("Tools ({})", tools.len()), Value::Object(tools.iter().map(by_name).collect()));
        let earlier = messages.len().saturating_sub(limit);
        Self {
            note: None,
            preamble: [block("System prompt", prompt)]
                .into_iter()
                .chain((!tools.is_empty()).then_some(offered))
                .collect(),
            earlier,
            blocks: messages[earlier..].iter().flat_map(message_blocks).collect(),
        }
    }

    /// What to store of messages that can't be derived again.
    pub(crate) fn copy_of(messages: &[Message], mask: impl Fn(&str) -> String) -> String {
        let masked = |Block { label, value }| block(label, mask(value.as_str().unwrap_or_default()));
        json!(messages.iter().flat_map(message_blocks).map(masked).collect::<Vec<_>>()).to_string()
    }

    /// A request whose messages were stored by [`Self::copy_of`].
    pub(crate) fn of_copy(prompt: &str, copy: &str) -> Self {
        let blocks = serde_json::from_str(copy).unwrap_or_else(|_| vec![block("User", copy)]);
        Self { blocks, ..Self::of_request(prompt, "", &[], 0) }
    }

    /// A reply, with the text that was stored for it.
    pub(crate) fn of_reply(mut blocks: Vec<Block>, text: String) -> Self {
        blocks.push(block("Text", text));
        Self { blocks, ..Self::default() }
    }
}

fn block(label: impl Into<String>, value: impl Into<Value>) -> Block {
    Block { label: label.into(), value: Arc::new(value.into()) }
}

fn arguments(call: &Call) -> Value {
    call.arguments.as_deref().cloned().unwrap_or_else(|| call.draft.as_str().into())
}

fn reply_block(part: &Part) -> Option<Block> {
    match part {
        Part::Reasoning(prose) => Some(block("Reasoning", prose.text.as_str())),
        Part::Text(prose) => Some(block("Text", prose.text.as_str())),
        Part::Call(call) => Some(block(format!("Call to {}", call.name), arguments(call))),
        _ => None,
    }
}

fn outcome_blocks(call: &Call) -> Vec<Block> {
    let message = call.message.as_deref().map(|message| block("Message", message));
    let partials = (call.result.is_none() && !call.partials.is_empty()).then(|| block("So far", json!(call.partials)));
    let result = call.result.clone().map(|value| Block { label: "Result".into(), value });
    [message, partials, result].into_iter().flatten().collect()
}

fn message_blocks(message: &Message) -> Vec<Block> {
    match message {
        Message::User { text, .. } => vec![block("User", text.as_str())],
        Message::Tool { call_id, content } => vec![block(format!("Result of {call_id}"), content.as_str())],
        Message::Assistant { text, calls, .. } => {
            let calls =
                calls.iter().map(|it| block(format!("Assistant calls {} as {}", it.name, it.id), it.arguments.clone()));
            (!text.is_empty()).then(|| block("Assistant", text.as_str())).into_iter().chain(calls).collect()
        }
    }
}
