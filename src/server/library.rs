//! The API for a person's conversations as a whole: list, search, export and import.

use axum::body::Bytes;
use axum::extract::rejection::{PathRejection, QueryRejection};
use axum::extract::{Path, Query};
use axum::http::header;
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use serde::Deserialize;
use serde_json::{Value, json};

use super::Door;
use crate::protocol::{ConversationId, Hit, Problem};

pub(super) const IMPORT: &str = "/api/import";

pub(super) fn routes() -> Router {
    Router::new()
        .route("/api/search", get(search))
        .route("/api/conversations/{id}/export/{format}", get(export))
        .route(IMPORT, post(import))
}

#[derive(Deserialize)]
struct Words {
    q: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Format {
    Json,
    Markdown,
}

async fn search(door: Door, words: Result<Query<Words>, QueryRejection>) -> Result<Json<Vec<Hit>>, Problem> {
    door.agent.search(&door.owner, &words?.q).await.map(Json)
}

async fn export(door: Door, path: Result<Path<(ConversationId, Format)>, PathRejection>) -> Result<Response, Problem> {
    let Path((id, format)) = path?;
    let export = door.agent.export(&door.key(id.clone())).await?;
    let named = |extension| [(header::CONTENT_DISPOSITION, format!("attachment; filename=\"{id}.{extension}\""))];
    Ok(match format {
        Format::Json => (named("json"), Json(export)).into_response(),
        Format::Markdown => {
            (named("md"), [(header::CONTENT_TYPE, "text/markdown; charset=utf-8")], export.to_markdown())
                .into_response()
        }
    })
}

async fn import(door: Door, file: Bytes) -> Result<Json<Value>, Problem> {
    // An editor may have saved it again with a byte-order mark, or as UTF-16.
    let export = serde_json::from_str(&encoding_rs::UTF_8.decode(&file).0);
    let export = export.map_err(|error| Problem::new(422, format!("This isn't a Glassbox JSON export: {error}.")))?;
    Ok(Json(json!({ "sessionId": door.agent.import(&door.owner, export).await? })))
}
