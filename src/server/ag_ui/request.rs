//! A run's input as a request to the agent.

use std::collections::HashMap;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use crate::ag_ui::{Content, Message, Role, RunInput};
use crate::agent::Agent;
use crate::conversation::{Call, Conversation, Ending, Input, Part, Prose, Step, Turn};
use crate::model::OfferedTool;
use crate::protocol::{
    CallId, CallStatus, ClientMessage, ClientRequest, FileReference, MAX_ATTACHMENTS, Problem, RunStatus,
};
use crate::store::Key;
use crate::tools::read_arguments;

/// The key of the shared state that Glassbox writes. The rest is the application's.
pub(super) const STATE_KEY: &str = "glassbox";
const MOST_MESSAGES: usize = 5000;

pub(super) async fn read(
    agent: &Agent,
    key: &Key,
    state: &Conversation,
    input: RunInput,
) -> Result<ClientRequest, Problem> {
    let context = context(&input);
    let RunInput { mut messages, tools, resume, .. } = input;
    messages.retain(|message| matches!(message.role, Role::User | Role::Assistant | Role::Tool));
    let (before, newest) =
        messages.split_at(messages.iter().rposition(|it| it.role != Role::User).map_or(0, |it| it + 1));
    let is_new = state.turns.is_empty();
    if newest.len() > MOST_MESSAGES || (is_new && messages.len() > MOST_MESSAGES) {
        return Err(Problem::too_large(format!("A thread starts with at most {MOST_MESSAGES} messages.")));
    }

    let newest_turn = before.rsplit(|message| message.role == Role::User).next().unwrap_or_default();
    let results = newest_turn.iter().filter_map(|it| Some((it.tool_call_id.as_deref()?.into(), outcome(it)))).collect();
    let (mut said, mut room) = (Vec::new(), MAX_ATTACHMENTS);
    for message in newest {
        said.push(store_files(agent, key, message, &mut room).await);
    }
    let tools = tools.into_iter().map(|tool| OfferedTool {
        name: tool.name,
        description: tool.description,
        parameters: Arc::new(match tool.parameters {
            Value::Null => json!({ "type": "object", "properties": {} }),
            schema => schema,
        }),
    });
    let earlier = if is_new { turns(before) } else { Vec::new() };
    Ok(ClientRequest { tools: tools.collect(), context, earlier, results, resume, said })
}

fn context(input: &RunInput) -> String {
    let notes = input.messages.iter().filter(|it| matches!(it.role, Role::System | Role::Developer)).map(Message::text);
    let facts = input.context.iter().map(|fact| format!("{}: {}", fact.description, fact.value));
    let mut state = input.state.clone();
    state.as_object_mut().map(|fields| fields.shift_remove(STATE_KEY));
    let state = (!state.is_null() && state != json!({})).then(|| format!("Its state: {state}"));
    notes.chain(facts).chain(state).collect::<Vec<_>>().join("\n")
}

fn outcome(message: &Message) -> Result<Value, String> {
    match message.error.clone().filter(|error| !error.is_empty()) {
        Some(error) => Err(error),
        None => Ok(message.content.as_ref().map_or_else(|| "".into(), Content::result)),
    }
}

/// Only files that came inline: the server fetches no address that a client names.
async fn store_files(agent: &Agent, key: &Key, message: &Message, room: &mut usize) -> ClientMessage {
    let mut said = ClientMessage { id: message.id.clone(), text: message.text(), files: Vec::new(), unread: 0 };
    for part in message.content.iter().flat_map(Content::media) {
        let data = part["source"]["value"].as_str().filter(|_| part["source"]["type"] == "data" && *room > 0);
        let name = part["metadata"]["filename"].as_str().or(part["type"].as_str()).unwrap_or_default();
        let stored = match data.and_then(|data| BASE64_STANDARD.decode(data).ok()) {
            Some(content) => {
                *room -= 1;
                agent.upload(key, name, content.into()).await.ok()
            }
            None => None,
        };
        said.unread += usize::from(stored.is_none());
        said.files.extend(stored.map(|file| FileReference { id: file.id, name: file.name }));
    }
    said
}

/// A history from elsewhere as turns that are over.
fn turns(messages: &[Message]) -> Vec<Turn> {
    let turn = |messages: &[Message]| {
        let said = if messages[0].role == Role::User { messages[0].text() } else { "[The thread begins]".into() };
        let results: HashMap<_, _> = messages.iter().filter_map(|it| Some((it.tool_call_id.as_deref()?, it))).collect();
        let replies = messages.iter().filter(|message| message.role == Role::Assistant);
        Turn {
            id: 0,
            parent: None,
            input: Input::Message(said),
            attachments: Vec::new(),
            parts: replies.flat_map(|reply| step(reply, &results)).collect(),
            flow: None,
            state: None,
            ending: Some(Ending { status: RunStatus::Completed, error: None, resumable: None }),
        }
    };
    messages.chunk_by(|_, next| next.role != Role::User).map(turn).collect()
}

fn step(reply: &Message, results: &HashMap<&str, &Message>) -> Vec<Part> {
    let text = Some(reply.text()).filter(|text| !text.is_empty());
    let mut parts = vec![Part::Step(Step { answered: reply.calls().is_empty(), ..Step::default() })];
    parts.extend(text.map(|text| Part::Text(Prose { text, ..Prose::default() })));
    parts.extend(reply.calls().iter().map(|call| {
        let (status, result, message) = match results.get(call.id.as_str()).map(|result| outcome(result)) {
            Some(Ok(result)) => (CallStatus::Success, Some(Arc::new(result)), "As the application told it.".into()),
            Some(Err(error)) => (CallStatus::Error, None, error),
            None => (CallStatus::Cancelled, None, "Not run: it is only in the application's history.".into()),
        };
        let (name, arguments) = (call.function.name.clone(), Some(read_arguments(&call.function.arguments).into()));
        let (id, title, message) = (CallId::random(), name.clone(), Some(message));
        Part::Call(Box::new(Call { id, name, title, arguments, status, result, message, ..Call::default() }))
    }));
    parts
}
