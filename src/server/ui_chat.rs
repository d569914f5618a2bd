//! The API for clients that don't stream: one request, and one reply when the run ends or waits.

use std::sync::Arc;

use axum::Json;
use axum::extract::rejection::JsonRejection;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::feed::run_events;
use super::{Door, Operation};
use crate::conversation::{Call, Conversation, Origin};
use crate::protocol::{
    Action, Body, CallId, CallStatus, Command, Component, Confirmation, ConversationId, Decision, Payload, Problem,
    Reply, ReplyContext, RunStatus, plain_text,
};
use crate::store::Key;

/// Begins the id of a confirmation that stands for a call's approval.
const APPROVAL: &str = "approval-";

pub(super) fn operations() -> Vec<Operation> {
    vec![
        Operation::post("/api/ui-chat/chat", chat)
            .named("chat", "Send a message, and wait until its run ends or needs an answer")
            .body::<Said>()
            .reply::<Outcome>(),
        Operation::post("/api/ui-chat/action", action)
            .named("act", "Answer a component, and wait likewise")
            .note("A call that waits for approval comes as a `confirmation`, and is answered as one.")
            .body::<Done>()
            .reply::<Outcome>(),
    ]
}

/// A message.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Said {
    session_id: ConversationId,
    #[schemars(length(min = 1, max = 128))]
    request_id: Option<String>,
    #[schemars(length(min = 1))]
    input: String,
}

/// An answer to a component.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Done {
    session_id: ConversationId,
    #[schemars(length(min = 1, max = 128))]
    request_id: Option<String>,
    action: Action,
}

/// A reply, with what the page would show around it.
#[derive(Serialize, JsonSchema)]
struct Outcome {
    #[serde(flatten)]
    reply: Reply,
    status: RunStatus,
    /// Why the run failed.
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
    calls: Vec<CallReport>,
}

/// One of a run's calls.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct CallReport {
    call_id: CallId,
    name: String,
    arguments: Option<Arc<Value>>,
    status: CallStatus,
    message: Option<String>,
    result: Option<Arc<Value>>,
}

async fn chat(door: Door, body: Result<Json<Said>, JsonRejection>) -> Result<Json<Outcome>, Problem> {
    let Json(Said { session_id, request_id, input }) = body?;
    let outcome = carry_out(&door, door.key(session_id), Command::send(input), request_id).await;
    outcome.map_err(|mut problem| {
        let fault = problem.errors.remove("message");
        problem.errors.extend(fault.map(|fault| ("input".into(), fault)));
        problem
    })
}

async fn action(door: Door, body: Result<Json<Done>, JsonRejection>) -> Result<Json<Outcome>, Problem> {
    let Json(Done { session_id, request_id, action }) = body?;
    let key = door.key(session_id);
    let command = decision(&door.agent.snapshot(&key).await?, &action).unwrap_or(Command::Act { action });
    carry_out(&door, key, command, request_id).await
}

async fn carry_out(door: &Door, key: Key, command: Command, id: Option<String>) -> Result<Json<Outcome>, Problem> {
    // Opened first, so that a refused stream starts no run.
    let follower = door.agent.follow(&key, 0).await?;
    let accepted = door.agent.command(key.clone(), command, id).await?;
    let mut gathered = Gathered::default();
    run_events(follower, accepted, |body| gathered.add(body)).await?;
    Ok(Json(gathered.finish(&door.agent.snapshot(&key).await?)))
}

#[derive(Default)]
struct Gathered {
    paragraphs: Vec<String>,
    /// The text of the step under way, which may yet be abandoned.
    writing: String,
    components: Vec<Component>,
    calls: Vec<CallId>,
    context: Option<ReplyContext>,
    status: Option<RunStatus>,
    error: Option<String>,
}

impl Gathered {
    fn add(&mut self, body: Body) {
        match body {
            Body::TextDelta { content } => self.writing.push_str(&content),
            Body::StepAbandoned { .. } => self.writing.clear(),
            Body::StepFinished { .. } => self.paragraphs.push(std::mem::take(&mut self.writing)),
            Body::Notice { message } => self.paragraphs.push(message),
            Body::Ui { components, .. } => self.components.extend(components.iter().map(|it| Component::clone(it))),
            Body::ToolStatus(update) if !self.calls.contains(&update.call_id) => self.calls.push(update.call_id),
            Body::FlowStepped { position } => {
                self.context = Some(position.as_deref().map(Into::into).unwrap_or_default())
            }
            Body::Error { message } => self.error = Some(message),
            Body::Done { status, .. } => self.status = Some(status),
            Body::MessageRemoved => self.status = Some(RunStatus::Cancelled),
            _ => {}
        }
    }

    fn finish(self, state: &Conversation) -> Outcome {
        let Self { mut paragraphs, writing, mut components, calls, context, status, error } = self;
        paragraphs.push(writing);
        paragraphs.retain(|text| !text.trim().is_empty());
        let status = status.unwrap_or(RunStatus::Completed);
        if status == RunStatus::Waiting {
            components.extend(awaiting_approval(state).map(approval));
        }
        let message = match (status, &error) {
            _ if !paragraphs.is_empty() => paragraphs.join("\n\n"),
            (_, Some(error)) => error.clone(),
            (RunStatus::Waiting, _) => "Waiting for your answer.".into(),
            (RunStatus::Completed, _) => "Done.".into(),
            _ => "Stopped before there was an answer.".into(),
        };
        let still_open = || {
            let (turn, _) = state.open_components().find(|(_, shown)| matches!(shown.origin, Origin::Flow(_)))?;
            Some(turn.flow.as_ref()?.position.as_deref()?.into())
        };
        let reply =
            Reply { context: context.or_else(still_open).unwrap_or_default(), ..Reply::new(message, components) };
        let calls = calls.iter().filter_map(|id| state.call(id)).filter(|call| !call.is_ui()).map(report).collect();
        Outcome { reply, status, error, calls }
    }
}

fn report(call: &Call) -> CallReport {
    let Call { id, name, arguments, status, message, result, .. } = call.clone();
    CallReport { call_id: id, name, arguments, status, message, result }
}

fn awaiting_approval(state: &Conversation) -> impl DoubleEndedIterator<Item = &Call> {
    state.latest_calls().filter(|call| call.status == CallStatus::AwaitingApproval)
}

fn approval(call: &Call) -> Component {
    let question = Confirmation { warning: call.message.clone(), ..Confirmation::new(format!("Run {}?", call.title)) };
    let arguments = call.arguments.as_deref().and_then(Value::as_object).into_iter().flatten();
    let question = arguments.fold(question, |question, (name, value)| question.item(name, plain_text(value)));
    Component { id: format!("{APPROVAL}{}", call.id), ..Component::new(question) }
}

/// The command for an action that answers an [`approval`].
fn decision(state: &Conversation, Action { component_type, component_id, payload }: &Action) -> Option<Command> {
    let (&Payload::Confirm { confirmed }, "confirmation") = (payload, component_type.as_str()) else { return None };
    let is_meant = |call: &&Call| component_id.as_ref().is_none_or(|id| *id == format!("{APPROVAL}{}", call.id));
    let call_id = awaiting_approval(state).rfind(is_meant)?.id.clone();
    let approve = Decision::Approve { arguments: None, always: false };
    Some(Command::Decide { call_id, decision: if confirmed { approve } else { Decision::Deny { reason: None } } })
}
