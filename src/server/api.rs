//! The JSON API.

use std::convert::Infallible;

use axum::body::Body;
use axum::extract::rejection::{JsonRejection, PathRejection, QueryRejection};
use axum::extract::{Path, Query};
use axum::http::{HeaderMap, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use futures::StreamExt;
use serde::Deserialize;
use sha2::{Digest, Sha256};

use super::Door;
use super::feed::{UNBUFFERED, Until, frames};
use crate::agent::Follower;
use crate::protocol::{Accepted, Command, ConversationId, FileReference, Problem, Seq};

pub(super) fn routes() -> Router {
    Router::new()
        .route("/chat/stream", post(chat_stream))
        .route("/api/conversations/{id}/events", get(events))
        .route("/api/conversations/{id}/commands", post(command))
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Chat {
    message: String,
    #[serde(default)]
    attachments: Vec<FileReference>,
    session_id: Option<ConversationId>,
    request_id: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Envelope {
    request_id: Option<String>,
    #[serde(flatten)]
    command: Command,
}

#[derive(Deserialize)]
struct Position {
    after: Option<Seq>,
}

async fn chat_stream(door: Door, body: Result<Json<Chat>, JsonRejection>) -> Result<Response, Problem> {
    let Json(Chat { message, attachments, session_id, request_id }) = body?;
    // A repeated request must find the conversation that its first sending began.
    let derived = || format!("{:.32x}", Sha256::digest(request_id.as_ref()?)).try_into().ok();
    let key = door.key(session_id.or_else(derived).unwrap_or_else(ConversationId::random));
    // Opened first, so that a refused stream starts no run.
    let mut follower = door.agent.follow(&key, 0).await?;
    let session = [("x-session-id", key.id.to_string())];
    let Accepted { run_id, after } =
        door.agent.command(key, Command::Send { message, attachments }, request_id).await?;
    follower.events.move_to(after);
    Ok((session, event_stream(follower, run_id.map_or(Until::CaughtUp, Until::RunEnds))).into_response())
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
    let follower = door.agent.follow(&door.key(id?.0), last.or(position?.after).unwrap_or(0)).await?;
    Ok(event_stream(follower, Until::Closed))
}

async fn command(
    door: Door,
    id: Result<Path<ConversationId>, PathRejection>,
    body: Result<Json<Envelope>, JsonRejection>,
) -> Result<Json<Accepted>, Problem> {
    let Json(Envelope { request_id, command }) = body?;
    door.agent.command(door.key(id?.0), command, request_id).await.map(Json)
}

fn event_stream(follower: Follower, until: Until) -> Response {
    let body = Body::from_stream(frames(follower, until).map(Ok::<_, Infallible>));
    ([(header::CONTENT_TYPE, "text/event-stream")], UNBUFFERED, body).into_response()
}
