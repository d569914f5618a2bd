//! Uploads, and stored files served so that none can run as a page.

use axum::Json;
use axum::body::Bytes;
use axum::extract::rejection::{PathRejection, QueryRejection};
use axum::extract::{Path, Query};
use axum::http::header;
use axum::response::IntoResponse;

use super::{Door, Operation};
use crate::protocol::{Attachment, ConversationId, Problem};

const SHOWN: [&str; 4] = ["image/png", "image/jpeg", "image/gif", "image/webp"];
const PLAIN: &str = "text/plain; charset=utf-8";
const DOWNLOAD: &str = "application/octet-stream";

pub(super) fn operations() -> Vec<Operation> {
    let download = Operation::get("/api/files/{hash}/{name}", file)
        .named("getFile", "A stored file")
        .note("Raster images and plain text are shown. All else downloads.")
        .path::<(String, String)>();
    vec![
        Operation::post("/api/conversations/{id}/files", upload)
            .named("uploadFile", "Upload an image, a text or a PDF, to attach to a message")
            .path::<ConversationId>()
            .query::<Named>()
            .body_of_bytes()
            .reply::<Attachment>(),
        SHOWN.into_iter().chain([PLAIN, DOWNLOAD]).fold(download, Operation::reply_in),
    ]
}

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Named {
    /// The file's name.
    name: String,
}

async fn upload(
    door: Door,
    id: Result<Path<ConversationId>, PathRejection>,
    named: Result<Query<Named>, QueryRejection>,
    content: Bytes,
) -> Result<Json<Attachment>, Problem> {
    let (Path(id), Query(Named { name })) = (id?, named?);
    door.agent.upload(&door.key(id), &name, content).await.map(Json)
}

/// A download takes its name from the end of the address, so no header holds it.
async fn file(door: Door, path: Result<Path<(String, String)>, PathRejection>) -> Result<impl IntoResponse, Problem> {
    let file = door.agent.file(&door.owner, &path?.0.0).await?;
    let (media_type, disposition) = match SHOWN.into_iter().find(|shown| *shown == file.media_type) {
        Some(image) => (image, "inline"),
        None if file.media_type.starts_with("text/plain") => (PLAIN, "inline"),
        None => (DOWNLOAD, "attachment"),
    };
    let headers = [
        (header::CONTENT_TYPE, media_type),
        (header::CONTENT_DISPOSITION, disposition),
        (header::CACHE_CONTROL, "private, max-age=31536000, immutable"),
        // The next person to sign in at this browser must not be served from its cache.
        (header::VARY, "cookie, authorization"),
    ];
    Ok((headers, file.content))
}
