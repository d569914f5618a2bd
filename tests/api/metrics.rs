//! `/metrics`.

use glassbox::model::{Chunk, Ending, ModelError};
use glassbox::protocol::Usage;
use glassbox::tools::ToolError;
use serde_json::json;

use crate::harness::{Events, Server, soon, spec};

async fn scrape(server: &Server) -> String {
    let response = server.get("/metrics").send().await.unwrap();
    assert!(response.headers()["content-type"].to_str().unwrap().starts_with("application/openmetrics-text"));
    response.text().await.unwrap()
}

#[track_caller]
fn has(text: &str, samples: &[&str]) {
    for sample in samples {
        assert!(text.lines().any(|line| line.strip_prefix("glassbox_") == Some(sample)), "no {sample} in\n{text}");
    }
}

#[tokio::test]
async fn runs_requests_tokens_and_calls_are_each_counted_once() {
    let server = Server::start([spec("find")]).await;
    let mut chat = server.ask("a", "Hi").await;
    let step = server.step().await;
    has(&scrape(&server).await, &["live_runs 1", "database_writable 1"]);

    let usage = Some(Usage { input_tokens: 70, output_tokens: 5, cached_tokens: 64 });
    let step = step.call("find", json!({ "n": 1 })).call("find", json!({ "n": 2 })).call("made_up", "{}");
    step.send(Chunk::End { ending: Ending::Complete, usage, replay: None });
    let [first, second] = server.calls().await;
    first.give(json!("found"));
    second.fail(ToolError::Failed("No.".into()));
    server.step().await.say("One").say(" two").send(Chunk::End { ending: Ending::Complete, usage, replay: None });
    chat.done().await;
    chat.send("Again").await;
    server.step().await.fail(ModelError::Lasting("No.".into()));
    chat.done().await;

    let text = scrape(&server).await;
    has(
        &text,
        &[
            "live_runs 0",
            r#"runs_total{status="completed"} 1"#,
            r#"runs_total{status="failed"} 1"#,
            r#"first_token_seconds_count{model="scripted"} 2"#,
            r#"model_failures_total{model="scripted",kind="lasting"} 1"#,
            r#"tokens_total{model="scripted",kind="input"} 140"#,
            r#"tokens_total{model="scripted",kind="output"} 10"#,
            r#"tokens_total{model="scripted",kind="cached"} 128"#,
            r#"call_seconds_count{tool="find",status="success"} 1"#,
            r#"call_seconds_count{tool="find",status="error"} 1"#,
        ],
    );
    assert!(text.contains("\nglassbox_commit_seconds_count ") && !text.contains("commit_seconds_count 0\n"));
    assert!(!text.contains("made_up"), "a model's words became a label");
    assert!(!scrape(&Server::start([]).await).await.contains("scripted"), "two agents share their metrics");
}

#[tokio::test]
async fn a_stream_counts_until_its_reader_goes() {
    let server = Server::start([]).await;
    let stream = Events::open(server.get("/api/conversations/a/events")).await;
    has(&scrape(&server).await, &["open_streams 1"]);
    drop(stream);
    soon("the count to fall", async { while !scrape(&server).await.contains("\nglassbox_open_streams 0\n") {} }).await;
}
