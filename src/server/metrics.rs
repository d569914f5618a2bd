//! `/metrics`, for Prometheus.

use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;

use super::{Door, Operation};

const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

pub(super) fn operations() -> Vec<Operation> {
    vec![Operation::get("/metrics", metrics).named("getMetrics", "Metrics, for Prometheus").reply_in(OPEN_METRICS)]
}

async fn metrics(door: Door) -> impl IntoResponse {
    ([(CONTENT_TYPE, OPEN_METRICS)], door.agent.metrics())
}
