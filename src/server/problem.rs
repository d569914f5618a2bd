//! Refusals as `application/problem+json`, malformed requests included.

use axum::Json;
use axum::extract::rejection::{FormRejection, JsonRejection, PathRejection, QueryRejection};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde::Serialize;

use crate::protocol::Problem;

/// A refusal, as `application/problem+json`.
#[derive(Serialize, schemars::JsonSchema)]
#[schemars(rename = "Problem")]
pub(super) struct Titled<'a> {
    /// The name of its status.
    title: Option<&'a str>,
    #[serde(flatten)]
    problem: &'a Problem,
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let status = StatusCode::from_u16(self.status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
        let retry_after = self.retry_after.map(|seconds| [(header::RETRY_AFTER, seconds)]);
        let body = Json(Titled { title: status.canonical_reason(), problem: &self });
        (status, retry_after, [(header::CONTENT_TYPE, "application/problem+json")], body).into_response()
    }
}

macro_rules! rejections {
    ($($rejection:ty),*) => {$(
        impl From<$rejection> for Problem {
            fn from(rejection: $rejection) -> Self {
                Self::new(rejection.status().as_u16(), rejection.body_text())
            }
        }
    )*};
}

rejections!(FormRejection, JsonRejection, PathRejection, QueryRejection);
