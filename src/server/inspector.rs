//! The inspector's view of a turn, for scripts.

use axum::Json;
use axum::extract::rejection::{PathRejection, QueryRejection};
use axum::extract::{Path, Query};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Door, Operation};
use crate::inspection::{Exchange, Report, Side};
use crate::protocol::{ConversationId, Problem, Seq};

pub(super) fn operations() -> Vec<Operation> {
    vec![
        Operation::get("/api/conversations/{id}/turns/{turn}/report", report)
            .named("inspectTurn", "A turn's requests and calls, with their times, tokens and cost")
            .path::<(ConversationId, Seq)>()
            .query::<Lines>()
            .reply::<Report>(),
        Operation::get("/api/conversations/{id}/turns/{turn}/report/{row}/{side}", exchange)
            .named("inspectExchange", "What a request or a call was sent, or what came back")
            .note("`row` is an index into the report's `rows`.")
            .path::<(ConversationId, Seq, usize, Side)>()
            .query::<Messages>()
            .reply::<Exchange>(),
    ]
}

#[derive(Deserialize, JsonSchema)]
struct Lines {
    /// Asks for `lines`: the turn's events after this position.
    after: Option<Seq>,
}

#[derive(Deserialize, JsonSchema)]
struct Messages {
    /// Gives only so many of a request's newest messages.
    limit: Option<usize>,
}

async fn report(
    door: Door,
    path: Result<Path<(ConversationId, Seq)>, PathRejection>,
    lines: Result<Query<Lines>, QueryRejection>,
) -> Result<Json<Option<Report>>, Problem> {
    let Path((id, turn)) = path?;
    // With no position seen, there is always a report.
    door.agent.inspect(&door.key(id), turn, None, lines?.after).await.map(Json)
}

async fn exchange(
    door: Door,
    path: Result<Path<(ConversationId, Seq, usize, Side)>, PathRejection>,
    messages: Result<Query<Messages>, QueryRejection>,
) -> Result<Json<Exchange>, Problem> {
    let Path((id, turn, row, side)) = path?;
    door.agent.exchange(&door.key(id), turn, (row, side), messages?.limit.unwrap_or(usize::MAX)).await.map(Json)
}
