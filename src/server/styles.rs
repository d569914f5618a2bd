//! The style sheet, for another app's pages to link to.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::LazyLock;

use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};

use crate::ui::STYLES;

static TAG: LazyLock<String> =
    LazyLock::new(|| format!("\"{:x}\"", BuildHasherDefault::<DefaultHasher>::new().hash_one(STYLES)));

pub(super) async fn sheet(request: HeaderMap) -> Response {
    let headers = [(header::CONTENT_TYPE, "text/css"), (header::CACHE_CONTROL, "no-cache"), (header::ETAG, &**TAG)];
    // A proxy that compresses the sheet puts `W/` before its tag.
    let known = request.get(header::IF_NONE_MATCH).and_then(|tags| tags.to_str().ok());
    if known.is_some_and(|tags| tags.contains(&*TAG)) {
        return (StatusCode::NOT_MODIFIED, headers).into_response();
    }
    (headers, STYLES).into_response()
}
