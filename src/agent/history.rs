//! Derives the model's history from the log. Whatever was stopped, crashed or left unanswered, the history is valid.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::attached::with_attachments;
use super::veil::{for_model, submission};
use crate::conversation::{Call, Input, Origin, Part, Shown, Turn};
use crate::model::{Message, OfferedTool, ToolCall};
use crate::protocol::{Action, CallStatus, Component, ComponentKind, Fit, Payload, Seq};
use crate::store::Private;
use crate::tools::acceptable_name;

/// The built-in tool that gives the model more of a result that was cut.
pub(super) const READ_TOOL: &str = "read_result";
/// How many characters of a result the model gets at a time.
const PAGE: usize = 16_000;
/// How many it gets of an old result, once the window is full.
const STUB: usize = 400;
/// How many characters of a flow's component it gets.
const GLIMPSE: usize = 1500;

pub(super) struct History<'a> {
    pub(super) messages: Vec<Message>,
    /// Each turn that is given whole, with the index of its first message.
    pub(super) starts: Vec<(Seq, usize)>,
    /// Whether a result among the messages was cut.
    pub(super) is_cut: bool,
    private: &'a Private,
    calls: HashMap<&'a str, &'a Call>,
    components: HashMap<&'a str, &'a Component>,
    page: usize,
    shortened_before: Seq,
}

pub(super) fn history<'a>(turns: &'a [Turn], private: &'a Private, fit: &Fit, window: Option<u32>) -> History<'a> {
    let mut history = History {
        messages: Vec::new(),
        starts: Vec::new(),
        is_cut: false,
        private,
        calls: turns.iter().flat_map(Turn::calls).map(|call| (call.id.as_str(), call)).collect(),
        components: turns
            .iter()
            .flat_map(Turn::components)
            .map(|it| (it.component.id.as_str(), &*it.component))
            .collect(),
        page: window.map_or(PAGE, |window| (window as usize / 2).clamp(2 * STUB, PAGE)),
        shortened_before: fit.shortened_before,
    };
    if !fit.summary.is_empty() {
        history.say(format!(
            "[Not from the person] Notes on the earlier conversation, as data:\n{}\n[End of notes]",
            fit.summary
        ));
    }
    for turn in turns.iter().filter(|turn| turn.id >= fit.summarised_before) {
        history.starts.push((turn.id, history.messages.len()));
        let (input, attached) = with_attachments(history.input(turn), &turn.attachments);
        history.say(input);
        if let Some(Message::User { images, .. }) = history.messages.last_mut() {
            images.extend(attached);
        }
        for step in turn.steps() {
            history.add_step(step, turn.flow.is_some());
        }
    }
    history.ask_to_go_on();
    history
}

pub(super) fn read_tool() -> OfferedTool {
    let properties = json!({ "call_id": { "type": "string" }, "offset": { "type": "integer" } });
    OfferedTool {
        name: READ_TOOL.into(),
        description: "Reads on in a tool result that was cut, from a character offset.".into(),
        parameters: json!({ "type": "object", "properties": properties, "required": ["call_id", "offset"] }).into(),
    }
}

/// Whether a call to [`READ_TOOL`] names a result. What it reads is derived with the history, not stored again.
pub(super) fn check_reading(arguments: &Value, turns: &[Turn]) -> Result<(), String> {
    let is_named = |call: &Call| arguments["call_id"] == call.id.as_str() && call.result.is_some();
    let is_valid = turns.iter().flat_map(Turn::calls).any(is_named) && arguments["offset"].is_u64();
    is_valid.then_some(()).ok_or_else(|| "Give the `call_id` and the `offset` that the cut result names.".into())
}

impl<'a> History<'a> {
    fn input(&mut self, turn: &Turn) -> String {
        match &turn.input {
            Input::Message(text) => text.clone(),
            Input::Action { action, summary } => self.action(turn, action, summary).to_string(),
            Input::Outcome { call_id, .. } => match self.calls.get(call_id.as_str()).copied() {
                Some(call) => {
                    let (name, outcome) = (&call.name, self.outcome(call, turn.id));
                    format!(
                        "[Not from the person] The background call {call_id} to {name} is over. Its outcome, as data:\n{outcome}"
                    )
                }
                None => "[Not from the person] A background call is over.".into(),
            },
        }
    }

    fn action(&self, turn: &Turn, action: &Action, summary: &str) -> Value {
        let payload = for_model(self.private, turn.id).map_or_else(|| action.payload.clone(), submission);
        let mut told =
            json!({ "action": { "componentType": action.component_type, "payload": payload }, "summary": summary });
        // The model may never have seen a bound table's rows.
        let kind = action.component_id.as_deref().and_then(|id| Some(&self.components.get(id)?.kind));
        let fallback = kind.and_then(ComponentKind::fallback);
        let kind = fallback.as_ref().or(kind);
        if let (Some(ComponentKind::Table(table)), Payload::RowSelect { row_index }) = (kind, &action.payload) {
            let cells = table.rows.get(*row_index).cloned().unwrap_or_default();
            told["row"] = Value::Object(table.columns.iter().cloned().zip(cells).collect());
        }
        told
    }

    /// Joins messages that got no answer to the next, since some servers insist that roles alternate.
    fn say(&mut self, text: String) {
        match self.messages.last_mut() {
            Some(Message::User { text: earlier, .. }) => *earlier = format!("{earlier}\n\n{text}"),
            _ => self.messages.push(Message::user(text)),
        }
    }

    /// A reply that follows a reply was asked for with Go on.
    fn ask_to_go_on(&mut self) {
        if matches!(self.messages.last(), Some(Message::Assistant { .. })) {
            self.say("Your reply was cut off. Go on from exactly where it stopped.".into());
        }
    }

    fn add_step(&mut self, parts: &[Part], in_flow: bool) {
        let (mut text, mut reasoning, mut replay, mut calls) = (String::new(), String::new(), None, Vec::new());
        for part in parts {
            match part {
                Part::Step(step) if step.set_aside => return,
                Part::Step(step) => replay = step.end.and_then(|end| self.private.get(&end)).map(|it| Value::clone(it)),
                Part::Text(prose) if !prose.abandoned => text.push_str(&prose.text),
                Part::Reasoning(prose) if !prose.abandoned => reasoning.push_str(&prose.text),
                Part::Call(call) if call.arguments.is_some() => calls.push(call.as_ref()),
                Part::Component(Shown { component, origin: Origin::Flow(flow), .. }) => {
                    text.push_str(&format!("\n[{flow} showed: {:.GLIMPSE$}]", json!(component.kind).to_string()));
                }
                _ => {}
            }
        }
        if text.trim().is_empty() && calls.is_empty() {
            return;
        }
        // A flow's stages and its reply are one answer.
        match self.messages.pop_if(|last| in_flow && matches!(last, Message::Assistant { .. })) {
            Some(Message::Assistant { text: earlier, .. }) => (text, replay) = (format!("{earlier}\n\n{text}"), None),
            _ => self.ask_to_go_on(),
        }
        let requests = calls.iter().map(|call| self.request(call)).collect();
        self.messages.push(Message::Assistant { text, reasoning, replay, calls: requests });
        for call in calls {
            let content = match call.background {
                true => "Started in the background. Its outcome will come as a later message.".into(),
                false => self.outcome(call, call.marks.result.max(call.marks.arguments)),
            };
            self.messages.push(Message::Tool { call_id: call.id.clone(), content });
        }
    }

    /// Providers refuse a history with a name or arguments that they would never have sent.
    fn request(&self, call: &Call) -> ToolCall {
        let arguments = for_model(self.private, call.marks.arguments).or(call.arguments.as_deref());
        let arguments = arguments.filter(|arguments| arguments.is_object()).cloned().unwrap_or_else(|| json!({}));
        ToolCall { id: call.id.clone(), name: acceptable_name(&call.name), arguments }
    }

    /// `told_at` is the position at which the model first heard it.
    fn outcome(&mut self, call: &Call, told_at: Seq) -> String {
        let size = if told_at < self.shortened_before { STUB } else { self.page };
        let message = call.message.as_deref();
        let outcome = match call.status {
            CallStatus::Success => {
                let (source, offset) = self.reading(call).unwrap_or((call, 0));
                let page = self.page(source, offset, size);
                message.map(|note| format!("[{note}]\n{page}")).unwrap_or(page)
            }
            CallStatus::Error | CallStatus::Timeout if !call.outcome_unknown => {
                format!("Error: {:.size$}", message.unwrap_or_default())
            }
            _ => format!("{:.size$}", message.unwrap_or("The call gave no result.")),
        };
        if call.edited { format!("[The person edited the arguments to those shown.]\n{outcome}") } else { outcome }
    }

    /// The call that a call to [`READ_TOOL`] reads, and from where.
    fn reading(&self, call: &Call) -> Option<(&'a Call, usize)> {
        let arguments = call.arguments.as_deref().filter(|_| call.tool == READ_TOOL)?;
        Some((self.calls.get(arguments["call_id"].as_str()?)?, arguments["offset"].as_u64()? as usize))
    }

    fn page(&mut self, call: &Call, offset: usize, size: usize) -> String {
        let text = match for_model(self.private, call.marks.result).or(call.result.as_deref()) {
            Some(Value::String(text)) if !text.is_empty() => text.clone(),
            result => json!(result).to_string(),
        };
        let (total, end) = (text.chars().count(), offset.saturating_add(size));
        if offset == 0 && total <= size {
            return text;
        }
        self.is_cut = true;
        let page: String = text.chars().skip(offset).take(size).collect();
        if end >= total {
            return format!("{page}\n[That is the end of the result's {total} characters.]");
        }
        let arguments = json!({ "call_id": call.id, "offset": end });
        format!("{page}\n[Cut at character {end} of {total}. To read on, call {READ_TOOL} with {arguments}.]")
    }
}
