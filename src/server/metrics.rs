//! `/metrics`, for Prometheus.

use axum::Router;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use axum::routing::get;

use super::Door;

pub(super) fn routes() -> Router {
    Router::new().route("/metrics", get(metrics))
}

async fn metrics(door: Door) -> impl IntoResponse {
    ([(CONTENT_TYPE, "application/openmetrics-text; version=1.0.0; charset=utf-8")], door.agent.metrics())
}
