//! Reading the log from a position.

use glassbox::agent::Agent;
use serde_json::json;

use crate::harness::{Events, Server, TestDatabase, check, spec};

#[tokio::test]
async fn a_stream_names_its_conversation_and_is_not_buffered() {
    let server = Server::start([]).await;
    let events = Events::open(server.post("/chat/stream", &json!({ "message": "Hi" }))).await;
    let headers = events.response.headers().clone();
    assert_eq!(headers["x-accel-buffering"], "no");
    server.step().await.say("Hello.").end();

    let mut chat = server.chat(headers["x-session-id"].to_str().unwrap());
    chat.done().await;
    assert_eq!(events.rest().await, chat.seen);
    assert!(chat.seen.iter().all(|event| event["at"].is_i64() && event["run_id"].is_string()));
}

#[tokio::test]
async fn a_run_goes_on_when_its_client_hangs_up() {
    let server = Server::start([]).await;
    drop(Events::open(server.post("/chat/stream", &json!({ "sessionId": "a", "message": "Hi" }))).await);
    server.step().await.say("Hello.").end();
    check(server.chat("a").done().await, json!({ "status": "completed" }));
}

#[tokio::test]
async fn the_log_reads_the_same_from_any_position_and_after_a_restart() {
    let mut server = Server::start([spec("work")]).await;
    let mut chat = server.chat("a");
    for message in ["One", "Two"] {
        chat.send(message).await;
        server.step().await.say("Working.").call("work", json!({ "n": 0.1 })).end();
        server.call().await.give(json!("好"));
        server.step().await.say("Done.").end();
        chat.done().await;
    }
    server.restart().await;
    for after in 0..chat.seen.len() {
        let by_query = server.get(&format!("/api/conversations/a/events?after={after}"));
        let by_header = server.get("/api/conversations/a/events?after=0").header("last-event-id", after);
        for request in [by_query, by_header] {
            let mut events = Events::open(request).await;
            for expected in &chat.seen[after..] {
                assert_eq!(events.next().await.as_ref(), Some(expected));
            }
        }
    }
}

#[tokio::test]
async fn a_reader_that_takes_nothing_holds_up_nobody_and_misses_nothing() {
    let server = Server::start([]).await;
    let slow = Events::open(server.post("/chat/stream", &json!({ "sessionId": "a", "message": "Hi" }))).await;
    // More than the sockets' buffers hold.
    let (mut chat, mut step, piece) = (server.chat("a"), server.step().await, "0123456789".repeat(10_000));
    for _ in 0..120 {
        step = step.say(&piece);
    }
    step.end();
    check(chat.done().await, json!({ "status": "completed" }));
    assert_eq!(chat.text("text_delta").len(), 120 * piece.len());
    assert!(slow.rest().await == chat.seen);
}

#[tokio::test]
async fn a_second_server_on_the_same_file_is_refused_and_harms_nothing() {
    let server = Server::on(TestDatabase::sqlite(), [], |agent| agent).await;
    let mut chat = server.ask("a", "Hi").await;
    let step = server.step().await;
    let error = Agent::builder().open(server.database()).await.err().expect("the file is in use");
    check(error.to_string(), json!("…another Glassbox server is using…"));
    step.say("Hello.").end();
    check(chat.done().await, json!({ "status": "completed" }));
}

#[tokio::test]
async fn a_request_sent_again_gives_its_first_outcome_and_does_nothing_more() {
    let mut server = Server::start([]).await;
    let body = json!({ "type": "send", "message": "Hi", "requestId": "r1" });
    let mut chat = server.chat("a");
    let (first, second) = tokio::join!(chat.command(body.clone()), chat.command(body.clone()));
    assert_eq!(first, second);
    server.step().await.say("Hello.").end();
    chat.done().await;

    // With no `sessionId`, the request's id finds the conversation.
    let stream = Events::open(server.post("/chat/stream", &body)).await;
    server.step().await.say("Hello.").end();
    let events = stream.rest().await;

    server.restart().await;
    assert_eq!(chat.command(body.clone()).await, first);
    assert_eq!(Events::open(server.post("/chat/stream", &body)).await.rest().await, events);
    server.assert_quiet();
}
