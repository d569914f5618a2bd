//! Uploads, and stored files served so that none can run as a page.

use axum::Json;
use axum::body::Bytes;
use axum::extract::rejection::{PathRejection, QueryRejection};
use axum::extract::{Path, Query};
use axum::http::header;
use axum::response::IntoResponse;

use super::Door;
use crate::protocol::{Attachment, ConversationId, Problem};

const SHOWN: [&str; 4] = ["image/png", "image/jpeg", "image/gif", "image/webp"];

#[derive(serde::Deserialize)]
pub(super) struct Named {
    name: String,
}

pub(super) async fn upload(
    door: Door,
    id: Result<Path<ConversationId>, PathRejection>,
    named: Result<Query<Named>, QueryRejection>,
    content: Bytes,
) -> Result<Json<Attachment>, Problem> {
    let (Path(id), Query(Named { name })) = (id?, named?);
    door.agent.upload(&door.key(id), &name, content).await.map(Json)
}

/// A download takes its name from the end of the address, so no header holds it.
pub(super) async fn file(
    door: Door,
    path: Result<Path<(String, String)>, PathRejection>,
) -> Result<impl IntoResponse, Problem> {
    let file = door.agent.file(&door.owner, &path?.0.0).await?;
    let (media_type, disposition) = match SHOWN.into_iter().find(|shown| *shown == file.media_type) {
        Some(image) => (image, "inline"),
        None if file.media_type.starts_with("text/plain") => ("text/plain; charset=utf-8", "inline"),
        None => ("application/octet-stream", "attachment"),
    };
    let headers = [
        (header::CONTENT_TYPE, media_type),
        (header::CONTENT_DISPOSITION, disposition),
        (header::CACHE_CONTROL, "private, max-age=31536000, immutable"),
    ];
    Ok((headers, file.content))
}
