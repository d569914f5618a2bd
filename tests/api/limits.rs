//! What one user may use.

use glassbox::model::{Chunk, Ending};
use glassbox::protocol::Usage;
use serde_json::{Value, json};

use crate::harness::{Events, Server, check, client, refusal, spec};

async fn limited(limits: &'static str) -> Server {
    Server::with([], move |agent| agent.limits(toml::from_str(limits).unwrap())).await
}

fn hello() -> Value {
    json!({ "type": "send", "message": "Hi" })
}

#[tokio::test]
async fn runs_past_the_rate_are_refused_with_the_time_to_wait() {
    let server = limited("runs_per_minute = 1").await;
    server.ask("a", "Hi").await;
    let response = server.chat("b").request(&hello()).send().await.unwrap();
    assert_eq!(response.status(), 429);
    assert!((1..=61).contains(&response.headers()["retry-after"].to_str().unwrap().parse::<u32>().unwrap()));
    check(server.chat("a").refused(hello()).await, json!({ "status": 429, "detail": "…a minute…" }));
    server.chat("a").command(json!({ "type": "stop" })).await;
}

#[tokio::test]
async fn a_live_run_holds_its_place_until_it_is_done() {
    let server = limited("live_runs = 1").await;
    let (mut first, second) = (server.ask("a", "Hi").await, server.chat("b"));
    check(second.refused(hello()).await, json!({ "status": 429, "detail": "…under way…" }));
    server.step().await.say("Hello.").end();
    first.done().await;
    check(second.command(hello()).await, json!({ "after": 0 }));
}

#[tokio::test]
async fn a_stream_past_the_limit_is_refused_and_starts_no_run() {
    let server = limited("open_streams = 1").await;
    let _open = Events::open(server.get("/api/conversations/a/events")).await;
    let stream = server.post("/chat/stream", &json!({ "sessionId": "a", "message": "Hi" }));
    check(refusal(stream).await, json!({ "status": 429, "detail": "…streams open…" }));
    check(server.chat("a").command(hello()).await, json!({ "after": 0 }));
}

#[tokio::test]
async fn the_queue_is_bounded() {
    let server = Server::start([]).await;
    let chat = server.ask("a", "Hi").await;
    for _ in 0..20 {
        chat.command(hello()).await;
    }
    check(chat.refused(hello()).await, json!({ "status": 429, "detail": "…already queued…" }));
}

#[tokio::test]
async fn tokens_count_against_the_day_even_in_a_stopped_answer_and_after_a_restart() {
    let limits = toml::from_str("tokens_per_day = 5000").unwrap();
    let mut server = Server::with([spec("find")], move |agent| agent.limits(limits)).await;
    let mut chat = server.ask("a", "Hi").await;
    let _open = server.step().await.say(&"word ".repeat(1000));
    chat.event(json!({ "type": "text_delta" })).await;
    chat.command(json!({ "type": "stop" })).await;
    chat.done().await;

    chat.send("Go on").await;
    let usage = Some(Usage { input_tokens: 3000, output_tokens: 500, cached_tokens: 0 });
    server.step().await.call("find", "{}").send(Chunk::End { ending: Ending::Complete, usage, replay: None });
    server.call().await.give(json!("found"));
    check(chat.done().await, json!({ "status": "failed" }));
    check(chat.all("error", "message"), json!(["…today's 5000 tokens…"]));
    server.restart().await;
    let problem = server.chat("b").refused(hello()).await;
    assert!(problem["status"] == 429 && problem["retryAfter"].as_u64() <= Some(86_401), "{problem}");
}

#[tokio::test]
async fn an_upload_past_the_limit_is_refused() {
    let server = limited("upload_mb = 1").await;
    let upload = client().post(format!("{}/api/conversations/a/files?name=a.txt", server.url));
    check(refusal(upload.body("a".repeat(1 << 20) + "a")).await, json!({ "status": 413, "detail": "…1 MB…" }));
}
