//! The API for one conversation: its commands, its events and its state.

use axum::Json;
use axum::extract::rejection::{JsonRejection, PathRejection, QueryRejection};
use axum::extract::{Path, Query};
use axum::http::{HeaderMap, header};
use axum::response::{IntoResponse, Response};
use schemars::JsonSchema;
use serde::Deserialize;

use super::feed::{Until, event_stream, frames};
use super::{Door, Operation};
use crate::conversation::{Conversation, Turn};
use crate::file::digest;
use crate::protocol::{Accepted, Command, ConversationId, Event, FileReference, Problem, Seq, Starter};

pub(super) fn operations() -> Vec<Operation> {
    vec![
        Operation::post("/chat/stream", chat_stream)
            .named("streamChat", "Send a message, and stream the events of its run")
            .note("A message sent during a run is queued, and the stream waits for its own run.")
            .body::<Chat>()
            .reply_of_events::<Event>(Some("[DONE]"))
            .reply_header::<ConversationId>("X-Session-Id"),
        Operation::post("/api/conversations/{id}/commands", command)
            .named("sendCommand", "Send, stop, approve, edit, rename, or do anything else to a conversation")
            .path::<ConversationId>()
            .body::<Envelope>()
            .reply::<Accepted>(),
        Operation::get("/api/conversations/{id}/events", events)
            .named("streamEvents", "A conversation's log from a position, and then its live events")
            .path::<ConversationId>()
            .query::<Position>()
            .header::<Seq>("Last-Event-ID")
            .reply_of_events::<Event>(None),
        Operation::get("/api/conversations/{id}", open)
            .named("getConversation", "A conversation's state, with its newest turns")
            .note("One that hasn't been used is empty. Its events go on after `seq`.")
            .path::<ConversationId>()
            .reply::<Conversation>(),
        Operation::get("/api/conversations/{id}/turns", turns)
            .named("listTurns", "A page of turns, oldest first")
            .note("The page before it ends at the first turn's `parent`.")
            .path::<ConversationId>()
            .query::<Place>()
            .reply::<Vec<Turn>>(),
        Operation::get("/api/conversations/{id}/starters", starters)
            .named("listStarters", "Messages to begin with, that work even with no model")
            .path::<ConversationId>()
            .reply::<Vec<Starter>>(),
    ]
}

/// A message.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Chat {
    /// Its text.
    message: String,
    /// Files that were uploaded to its conversation.
    #[serde(default)]
    attachments: Vec<FileReference>,
    /// Its conversation, which is created on first use. Without it, a new one begins.
    session_id: Option<ConversationId>,
    /// Sent again with the same id, a request gives its first outcome and does nothing more.
    #[schemars(length(min = 1, max = 128))]
    request_id: Option<String>,
}

/// A command. The server checks it against the log before anything happens.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "Command")]
struct Envelope {
    /// Sent again with the same id, a request gives its first outcome and does nothing more.
    #[schemars(length(min = 1, max = 128))]
    request_id: Option<String>,
    #[serde(flatten)]
    command: Command,
}

#[derive(Deserialize, JsonSchema)]
struct Position {
    /// The `seq` of the last event that you have. `Last-Event-ID` takes its place.
    after: Option<Seq>,
    /// With `false`, the stream ends when it has caught up with the log.
    follow: Option<bool>,
}

#[derive(Deserialize, JsonSchema)]
struct Place {
    /// The id of the turn that ends the page.
    turn: Seq,
    /// Ends the page so many turns further along the current branch instead.
    #[serde(default)]
    ahead: usize,
}

async fn chat_stream(door: Door, body: Result<Json<Chat>, JsonRejection>) -> Result<Response, Problem> {
    let Json(Chat { message, attachments, session_id, request_id }) = body?;
    // A repeated request must find the conversation that its first sending began.
    let derived = || digest(request_id.as_ref()?).try_into().ok();
    let key = door.key(session_id.or_else(derived).unwrap_or_else(ConversationId::random));
    // Opened first, so that a refused stream starts no run.
    let mut follower = door.agent.follow(&key, 0).await?;
    let session = [("x-session-id", key.id.to_string())];
    let Accepted { run_id, after } =
        door.agent.command(key, Command::Send { message, attachments }, request_id).await?;
    follower.events.move_to(after);
    Ok((session, event_stream(frames(follower, run_id.map_or(Until::CaughtUp, Until::RunEnds)))).into_response())
}

async fn events(
    door: Door,
    id: Result<Path<ConversationId>, PathRejection>,
    position: Result<Query<Position>, QueryRejection>,
    headers: HeaderMap,
) -> Result<Response, Problem> {
    let parse = |id: &header::HeaderValue| id.to_str().ok()?.parse().ok();
    let unreadable = || Problem::new(400, "Last-Event-ID must be an event's `seq`.");
    // A reconnecting EventSource keeps its first URL, so the header wins.
    let last = headers.get("last-event-id").map(|id| parse(id).ok_or_else(unreadable)).transpose()?;
    let Query(Position { after, follow }) = position?;
    let follower = door.agent.follow(&door.key(id?.0), last.or(after).unwrap_or(0)).await?;
    Ok(event_stream(frames(follower, if follow == Some(false) { Until::CaughtUp } else { Until::Closed })))
}

async fn command(
    door: Door,
    id: Result<Path<ConversationId>, PathRejection>,
    body: Result<Json<Envelope>, JsonRejection>,
) -> Result<Json<Accepted>, Problem> {
    let Json(Envelope { request_id, command }) = body?;
    door.agent.command(door.key(id?.0), command, request_id).await.map(Json)
}

async fn open(door: Door, id: Result<Path<ConversationId>, PathRejection>) -> Result<Json<Conversation>, Problem> {
    door.agent.snapshot(&door.key(id?.0)).await.map(Json)
}

async fn turns(
    door: Door,
    id: Result<Path<ConversationId>, PathRejection>,
    place: Result<Query<Place>, QueryRejection>,
) -> Result<Json<Vec<Turn>>, Problem> {
    let (Path(id), Query(Place { turn, ahead })) = (id?, place?);
    let page = door.agent.page(&door.key(id), turn, ahead).await?;
    if page.is_empty() { Err(Problem::new(404, "This conversation has no such turn.")) } else { Ok(Json(page)) }
}

async fn starters(door: Door, id: Result<Path<ConversationId>, PathRejection>) -> Result<Json<Vec<Starter>>, Problem> {
    Ok(Json(door.agent.starters(&door.agent.head(&door.key(id?.0)).await?)))
}
