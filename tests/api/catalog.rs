//! Managing models from a script.

use axum::Json;
use axum::routing::get;
use glassbox::agent::Agent;
use reqwest::Method;
use serde_json::{Value, json};

use crate::harness::{Server, check, refusal, serve};

/// A model's server that offers one model, and answers without calling the tool that it is given.
async fn model_server() -> String {
    let chunk = json!({ "choices": [{ "index": 0, "delta": { "content": "Noon." }, "finish_reason": "stop" }] });
    let answer = ([("content-type", "text/event-stream")], format!("data: {chunk}\n\ndata: [DONE]\n\n"));
    let routes = axum::Router::new().route("/models", get(Json(json!({ "data": [{ "id": "small" }] }))));
    serve(routes.route("/chat/completions", axum::routing::post(answer))).await
}

fn draft(address: &str, name: &str, key: Value) -> Value {
    json!({ "settings": { "provider": "openai-compatible", "base_url": address, "name": name }, "key": key })
}

#[tokio::test]
async fn a_model_is_found_tested_saved_replaced_appointed_and_removed() {
    let server = Server::with([], |_| Agent::builder().secret("a secret for this test and no other")).await;
    let address = model_server().await;
    let post = async |path: &str, body| server.described(Method::POST, path, body).await;
    check(post("/api/model-drafts/offered", draft(&address, "", json!("remove"))).await, json!([{ "name": "small" }]));
    assert_eq!(post("/api/model-drafts/test", draft(&address, "small", json!("remove"))).await, "ignored");

    let first = post("/api/models", draft(&address, "small", json!({ "set": "sk-hush" }))).await;
    let second = post("/api/models", draft(&address, "large", json!("remove"))).await;
    let id = first["id"].as_str().unwrap();
    assert_eq!(post(&format!("/api/models/{id}/test"), Value::Null).await, "ignored");
    let mut renamed = draft(&address, "tiny", json!("keep"));
    renamed["id"] = id.into();
    check(post("/api/models", renamed).await, json!({ "id": id, "name": "tiny", "has_key": true }));

    let listed = server.described(Method::PUT, "/api/model-roles/default", json!({ "model": second["id"] })).await;
    check(&listed, json!([{ "name": "tiny", "roles": [] }, { "name": "large", "roles": ["default"] }]));
    assert!(!listed.to_string().contains("sk-hush"));
    server.described(Method::DELETE, &format!("/api/models/{id}"), Value::Null).await;
    check(server.fetch("/api/models").await, json!([{ "name": "large" }]));
    check(refusal(server.post(&format!("/api/models/{id}/test"), &Value::Null)).await, json!({ "status": 422 }));
}

#[tokio::test]
async fn a_key_is_refused_while_the_server_has_no_good_secret() {
    let server = Server::with([], |_| Agent::builder().secret("short")).await;
    let saving = server.post("/api/models", &draft(&model_server().await, "small", json!({ "set": "sk-hush" })));
    check(refusal(saving).await, json!({ "status": 409, "detail": "…too short…" }));
    assert_eq!(server.fetch("/api/models").await, json!([]));
}
