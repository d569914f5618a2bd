//! Bad input, other sites' requests, and keys.

use axum::http::{HeaderMap, StatusCode};
use axum::routing::post;
use axum::{Json, Router};
use serde_json::json;

use crate::harness::{Server, check, client, refusal, serve};

#[tokio::test]
async fn a_message_is_trimmed_and_loses_its_control_characters_and_nothing_else() {
    let server = Server::start([]).await;
    let longest = "密".repeat(200_000);
    for (id, sent, kept) in [("a", " \u{0}a\u{1b}\tb\r\n<c>\u{7f}👩‍💻\n", "a\tb\n<c>👩‍💻"), ("b", &longest, &longest)]
    {
        server.ask(id, sent).await.event(json!({ "type": "user_message", "content": kept })).await;
        let step = server.step().await;
        assert!(step.last() == format!("user: {kept}"));
        step.end();
    }
}

#[tokio::test]
async fn a_bad_request_is_refused_in_plain_words_and_starts_nothing() {
    let server = Server::start([]).await;
    let chat = |body| server.post("/chat/stream", &body);
    for (request, status, says) in [
        (chat(json!({ "message": " \n\u{0}" })), 422, "…blank…"),
        (chat(json!({ "message": "a".repeat(200_001) })), 413, "…200000…"),
        (chat(json!({ "message": 1 })), 422, "…message…"),
        (chat(json!({})), 422, "…message…"),
        (chat(json!({ "message": "Hi", "sessionId": "../a" })), 422, "…sessionId…"),
        (chat(json!({ "message": "Hi", "requestId": "" })), 422, "…request id…"),
        (chat(json!({})).body("{"), 400, "…JSON…"),
        (client().post(format!("{}/chat/stream", server.url)).body(r#"{"message":"Hi"}"#), 415, "…Content-Type…"),
        (server.post("/api/conversations/a/commands", &json!({ "type": "dance" })), 422, "…dance…"),
        (server.get("/api/conversations/a/events?after=-1"), 400, "…after…"),
        (server.get("/api/conversations/a/events").header("last-event-id", "x"), 400, "…Last-Event-ID…"),
        (server.get("/chat/stream"), 405, "…method…"),
        (server.get("/nowhere"), 404, "…nothing…"),
    ] {
        check(refusal(request).await, json!({ "status": status, "detail": says }));
    }
    server.assert_quiet();
}

#[tokio::test]
async fn another_sites_requests_are_refused() {
    let server = Server::start([]).await;
    let stop = || server.chat("a").request(&json!({ "type": "stop" }));
    for (header, value) in [
        ("host", "other.example"),
        ("host", "localhost.other.example"),
        ("origin", "http://other.example"),
        ("origin", "http://127.0.0.1:1"),
        ("origin", "null"),
        ("x-forwarded-for", "192.0.2.1"),
        ("sec-fetch-site", "cross-site"),
    ] {
        for request in [stop(), server.get("/api/conversations/a/events")] {
            check(refusal(request.header(header, value)).await, json!({ "status": 403 }));
        }
    }
    assert_eq!(stop().header("origin", &server.url).send().await.unwrap().status(), 200);
    assert_eq!(stop().header("host", "localhost:8080").send().await.unwrap().status(), 200);
}

#[tokio::test]
async fn responses_carry_a_strict_policy() {
    let server = Server::start([]).await;
    for path in ["/", "/api/conversations/a/events", "/nowhere"] {
        let response = server.get(path).send().await.unwrap();
        let policy = response.headers()["content-security-policy"].to_str().unwrap();
        assert!(policy.contains("default-src 'none'") && policy.contains("frame-ancestors 'none'"), "{policy}");
        assert_eq!(response.headers()["x-content-type-options"], "nosniff");
    }
    assert_eq!(server.get("/healthz").send().await.unwrap().status(), 200);
}

#[tokio::test]
async fn a_key_that_the_provider_echoes_reaches_no_event() {
    let echo = async |headers: HeaderMap| {
        let key = headers["authorization"].to_str().unwrap().trim_start_matches("Bearer ");
        (StatusCode::BAD_REQUEST, Json(json!({ "error": { "message": format!("Nobody knows {key} here") } })))
    };
    let provider = serve(Router::new().route("/chat/completions", post(echo))).await;
    // A test can't set a variable safely, so one that Cargo sets plays the key.
    let model = format!("[model]\nname = 'm'\nbase_url = '{provider}'\napi_key_env = 'CARGO_MANIFEST_PATH'");
    let server = Server::from_settings(&model).await;
    let mut chat = server.ask("a", "Hi").await;
    chat.done().await;
    check(chat.all("error", "message"), json!(["…Nobody knows…"]));
    chat.assert_never_shown(&std::env::var("CARGO_MANIFEST_PATH").unwrap());
}
