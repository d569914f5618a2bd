//! A run's events in AG-UI's terms. It does no I/O.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::request::STATE_KEY;
use super::writer::Writer;
use crate::ag_ui::{Event, Outcome, Resolution, RunInput, TokenUsage, VERSION, interrupts};
use crate::conversation::{Conversation, UI_CARD};
use crate::protocol::{
    Body, CallId, CallStatus, ConversationId, FlowPosition, ReplyContext, Resumable, RunId, RunStatus, Seq,
    StageStatus, StatusUpdate, Usage,
};

const MODEL_STEP: &str = "model";

#[derive(Default)]
pub(super) struct Telling {
    thread_id: String,
    run_id: String,
    pub(super) out: Writer,
    is_over: bool,
    /// The calls whose results the client has sent, which aren't sent back unless they turn out to be the server's.
    given: HashSet<String>,
    /// The interrupts that the client has abandoned.
    cancelled: Vec<String>,
    has_state: bool,
    model: String,
    usage: Vec<TokenUsage>,
    then: Option<RunId>,
    /// The calls that wait for the client, and so keep the run in `then` from starting.
    waiting: HashSet<CallId>,
    is_cancelled: bool,
    error: Option<String>,
}

impl Telling {
    pub(super) fn new(input: &RunInput, conversation: &ConversationId, state: &Conversation) -> Self {
        let cancelled = input.resume.iter().filter(|entry| entry.status == Resolution::Cancelled);
        let (thread_id, run_id) = (input.thread_id.clone(), input.run_id.clone());
        let mut telling = Self {
            thread_id: thread_id.clone(),
            run_id: run_id.clone(),
            given: input.messages.iter().filter_map(|message| message.tool_call_id.clone()).collect(),
            cancelled: cancelled.map(|entry| entry.interrupt_id.clone()).collect(),
            waiting: state.latest_calls().filter(|call| call.status.is_waiting()).map(|call| call.id.clone()).collect(),
            has_state: input.state.is_object() || input.state.is_null(),
            ..Self::default()
        };
        telling.out.send(Event::RunStarted { thread_id, run_id, protocol_version: Some(VERSION.into()) });
        if telling.has_state {
            let position = state.turns.last().and_then(|turn| turn.flow.as_ref()?.position.as_deref());
            let mut snapshot = input.state.clone();
            snapshot[STATE_KEY] = json!({ "conversationId": conversation, "flow": flow(position) });
            if let Some(state) = state.turns.iter().rev().find_map(|turn| turn.state.as_ref()) {
                snapshot[STATE_KEY]["agent"] = json!(state);
            }
            telling.out.send(Event::StateSnapshot { snapshot });
        }
        telling
    }

    pub(super) fn is_over(&self) -> bool {
        self.is_over
    }

    /// The run that goes on with the client's request, now that one has ended.
    pub(super) fn next_run(&mut self) -> Option<RunId> {
        // Stop holds the queue back, and so does a call that waits.
        let next = self.then.take().filter(|_| !self.is_cancelled && self.error.is_none() && self.waiting.is_empty());
        next.inspect(|_| self.out.close_all())
    }

    pub(super) fn tell(&mut self, seq: Seq, body: Body) {
        self.out.seq = seq;
        if let Body::ToolStatus(StatusUpdate { call_id, status, .. }) = &body {
            _ = if status.is_waiting() { self.waiting.insert(call_id.clone()) } else { self.waiting.remove(call_id) };
        }
        match body {
            Body::TextDelta { content } => self.out.say(content),
            Body::Reasoning { content } => self.out.think(content),
            Body::StepStarted { model, .. } => {
                self.model = model;
                self.out.new_reply();
                self.out.open_step(MODEL_STEP.into());
            }
            Body::StepFinished { usage, .. } => {
                usage.into_iter().for_each(|usage| self.count(usage));
                self.out.close_step(MODEL_STEP);
            }
            Body::StepAbandoned { message, retry } => {
                self.out.close_step(MODEL_STEP);
                let ids = self.out.new_reply();
                self.out.custom("abandoned", json!({ "messageIds": ids, "message": message, "retry": retry }));
            }
            Body::Progress { agent, step, total_steps, status } => {
                let name = format!("{step}. {agent}");
                let content = json!({ "name": agent, "step": step, "totalSteps": total_steps, "status": status });
                self.out.activity("stage", format!("stage-{}-{name}", self.run_id), content);
                if status == StageStatus::Running { self.out.open_step(name) } else { self.out.close_step(&name) }
            }
            Body::Ui { components, .. } => {
                components.iter().for_each(|it| self.out.activity("component", it.id.clone(), json!(it)));
            }
            Body::Notice { message } => {
                self.out.activity("notice", self.out.id("notice"), json!({ "message": message }))
            }
            Body::FlowStepped { position } => {
                self.out.new_reply();
                self.share("flow", flow(position.as_deref()));
            }
            Body::StateChanged { state } => self.share("agent", json!(state)),
            Body::ClientJoined { then: Some(run_id), .. } => self.then = Some(run_id),
            Body::Error { message } => self.error = Some(message),
            Body::Done { status: RunStatus::Interrupted, .. } => {
                self.error.get_or_insert_with(|| "The server stopped during the run.".into());
            }
            Body::Done { status: RunStatus::Cancelled, .. }
            | Body::Done { status: RunStatus::Waiting, resumable: Some(Resumable::GoOn) }
            | Body::MessageRemoved => self.is_cancelled = true,
            body => self.tell_of_call(body),
        }
    }

    fn tell_of_call(&mut self, body: Body) {
        match body {
            Body::CallDecided { call_id, .. } | Body::CallAnswered { call_id, .. } => {
                self.given.remove(call_id.as_str());
            }
            Body::ToolResult { call_id, .. } | Body::ToolStatus(StatusUpdate { call_id, .. })
                if self.given.contains(call_id.as_str()) => {}
            Body::CallStarted { call_id, card, .. } if card.as_deref() == Some(UI_CARD) => {
                self.out.silent.push(call_id)
            }
            Body::CallStarted { call_id, name, .. } => self.out.begin_call(call_id, name),
            Body::ArgumentsDelta { call_id, content } => self.out.add_arguments(&call_id, content),
            Body::FunctionCall { call_id, arguments, .. } => self.out.end_arguments(&call_id, &arguments),
            Body::ToolResult { call_id, result } => {
                self.out.result(call_id, result.as_str().map_or_else(|| result.to_string(), Into::into));
            }
            Body::CallBackgrounded { call_id } => self.out.result(call_id, "Started in the background.".into()),
            Body::ToolStatus(StatusUpdate { call_id, status, progress, message, .. }) => match status {
                CallStatus::Running if progress.is_some() || message.is_some() => {
                    let content = json!({ "toolCallId": call_id, "progress": progress, "message": message });
                    self.out.activity("progress", format!("progress-{call_id}"), content);
                }
                CallStatus::Cancelled => self.out.result(call_id, message.unwrap_or_default()),
                CallStatus::Error | CallStatus::Timeout => {
                    self.out.result(call_id, format!("Error: {}", message.unwrap_or_default()));
                }
                _ => {}
            },
            Body::ToolPartial { call_id, item } => {
                self.out.custom("partial", json!({ "toolCallId": call_id, "item": item }))
            }
            Body::ImageProgress { call_id, progress, preview } => {
                let content = json!({ "toolCallId": call_id, "progress": progress, "preview": preview });
                self.out.activity("progress", format!("progress-{call_id}"), content);
            }
            _ => {}
        }
    }

    /// Ends the run, given the conversation as it now stands.
    pub(super) fn finish(&mut self, state: &Conversation) {
        if let Some(message) = self.error.take() {
            return self.fail(message);
        }
        self.out.close_all();
        let mut interrupts = interrupts::open(state);
        interrupts.retain(|interrupt| state.is_waiting() || !self.cancelled.contains(&interrupt.id));
        let outcome = if self.is_cancelled {
            Outcome::Cancelled
        } else if interrupts.is_empty() {
            let pending = self.out.unanswered();
            Outcome::Success { pending_tool_call_ids: (!pending.is_empty()).then_some(pending) }
        } else {
            Outcome::Interrupt { interrupts }
        };
        let (thread_id, run_id, usage) = (self.thread_id.clone(), self.run_id.clone(), self.end());
        self.out.send(Event::RunFinished { thread_id, run_id, outcome: Some(outcome), usage });
    }

    pub(super) fn fail(&mut self, message: String) {
        self.out.close_all();
        let usage = self.end();
        self.out.send(Event::RunError { message, usage });
    }

    fn end(&mut self) -> Option<Vec<TokenUsage>> {
        self.is_over = true;
        Some(std::mem::take(&mut self.usage)).filter(|usage| !usage.is_empty())
    }

    fn count(&mut self, Usage { input_tokens, output_tokens, cached_tokens }: Usage) {
        let model = Some(self.model.clone());
        let earlier = self.usage.extract_if(.., |usage| usage.model == model).next().unwrap_or_default();
        let plus = |earlier: Option<u64>, more: u64| Some(earlier.unwrap_or(0).saturating_add(more));
        self.usage.push(TokenUsage {
            model,
            input_tokens: plus(earlier.input_tokens, input_tokens),
            output_tokens: plus(earlier.output_tokens, output_tokens),
            total_tokens: plus(earlier.total_tokens, input_tokens.saturating_add(output_tokens)),
            cached_input_tokens: plus(earlier.cached_input_tokens, cached_tokens).filter(|tokens| *tokens > 0),
        });
    }

    fn share(&mut self, key: &str, value: Value) {
        let delta =
            serde_json::from_value(json!([{ "op": "add", "path": format!("/{STATE_KEY}/{key}"), "value": value }]));
        if let Some(delta) = delta.ok().filter(|_| self.has_state) {
            self.out.send(Event::StateDelta { delta });
        }
    }
}

fn flow(position: Option<&FlowPosition>) -> Value {
    json!(position.map(ReplyContext::from))
}
