//! What a restart, or a database that takes no writes, makes of the runs under way.

use glassbox::model::ModelError;
use serde_json::json;
use sqlx::Executor;

use crate::harness::{Server, TestDatabase, check, refusal, safe, spec};

#[tokio::test]
async fn an_interrupted_answer_is_marked_and_asked_for_again_and_the_queue_follows() {
    let mut server = Server::start([]).await;
    let mut chat = server.chat("a");
    let run = chat.send("Hi").await;
    let _open = server.step().await.say("Half");
    chat.event(json!({ "type": "text_delta" })).await;
    chat.send("Next").await;
    server.restart().await;

    let step = server.step().await;
    assert_eq!(step.history(), ["user: Hi"]);
    step.say("Whole.").end();
    check(chat.done().await, json!({ "status": "completed", "run_id": run }));
    check(chat.all("step_abandoned", "message"), json!(["…server stopped…"]));
    assert_eq!(chat.text("text_delta"), "HalfWhole.");
    assert_eq!(server.step().await.history(), ["user: Hi", "model: Whole.", "user: Next"]);
}

#[tokio::test]
async fn a_conversation_opens_again_after_a_value_nested_to_the_limit() {
    let mut server = Server::start([safe("read")]).await;
    let mut chat = server.ask("a", "Go").await;
    let deep = format!("{}1{}", r#"{"a":"#.repeat(126), "}".repeat(126));
    server.step().await.call("read", &deep).end();
    let call = server.call().await;
    let echo = call.arguments.clone();
    call.give(echo);
    server.step().await.say("Done.").end();
    chat.done().await;
    server.restart().await;

    chat.send("More").await;
    assert_eq!(server.step().await.history()[2..], [&format!("tool: {deep}"), "model: Done.", "user: More"]);
}

#[tokio::test]
async fn only_a_safe_call_in_flight_runs_again() {
    let mut server = Server::start([safe("read"), spec("write")]).await;
    let mut chat = server.ask("a", "Go").await;
    server.step().await.call("read", r#"{"n":0}"#).call("read", r#"{"n":1}"#).call("write", r#"{"n":2}"#).end();
    let [first, _second, _third] = server.calls().await;
    first.give(json!("first"));
    chat.status(0, "success").await;
    server.restart().await;

    let again = server.call().await;
    assert_eq!(again.arguments, json!({ "n": 1 }));
    again.give(json!("second"));
    let step = server.step().await;
    check(&step.history()[2..], json!(["tool: first", "tool: second", "…Outcome unknown…"]));
    step.call("write", "{}").end();
    chat.status(3, "awaiting_approval").await;
    server.assert_quiet();
}

#[tokio::test]
async fn a_safe_call_in_the_background_runs_again_and_is_reported() {
    let mut slow = safe("slow");
    slow.background = true;
    let mut server = Server::start([slow]).await;
    let mut chat = server.ask("a", "Go").await;
    server.step().await.call("slow", "{}").end();
    let _running = server.call().await;
    server.step().await.say("Started.").end();
    chat.done().await;
    server.restart().await;

    server.call().await.give(json!("the outcome"));
    check(server.step().await.last(), json!("…the outcome…"));
}

#[tokio::test]
async fn a_run_is_given_up_after_three_tries_and_can_be_retried() {
    let mut server = Server::start([]).await;
    let mut chat = server.ask("a", "Hi").await;
    for _ in 0..4 {
        let _open = server.step().await;
        server.restart().await;
    }
    check(chat.done().await, json!({ "status": "interrupted", "resumable": "retry" }));
    assert_eq!(chat.all("run_recovered", "seq").len(), 3);
    server.assert_quiet();

    chat.command(json!({ "type": "resume" })).await;
    assert_eq!(server.step().await.history(), ["user: Hi"]);
}

#[tokio::test]
async fn a_locked_database_refuses_commands_shows_nothing_unstored_and_recovers() {
    let server = Server::on(TestDatabase::sqlite(), [], |agent| agent).await;
    let mut chat = server.ask("a", "Hi").await;
    let step = server.step().await.say("Stored.");
    chat.event(json!({ "type": "text_delta" })).await;

    let mut intruder = server.intruder().await;
    intruder.execute("BEGIN IMMEDIATE").await.unwrap();
    let step = step.say(" Held.");
    let problem = server.chat("b").refused(json!({ "type": "send", "message": "Hi" })).await;
    check(problem, json!({ "status": 503, "detail": "…locked…" }));
    server.until_health(503).await;
    check(refusal(server.get("/healthz")).await, json!({ "detail": "…locked…" }));
    let page = server.opening("a").await;
    assert!(page.contains("Stored.") && !page.contains("Held."), "{page}");

    intruder.execute("ROLLBACK").await.unwrap();
    step.end();
    check(chat.done().await, json!({ "status": "completed" }));
    assert_eq!(chat.text("text_delta"), "Stored. Held.");
    server.assert_quiet();
}

/// Holds the log where a crash just before a run's end would leave it, until the trigger `hold` is dropped.
async fn hold_back_the_end(server: &Server) -> sqlx::SqliteConnection {
    let mut intruder = server.intruder().await;
    let hold = r#"CREATE TRIGGER hold BEFORE INSERT ON journal WHEN instr(CAST(new.entries AS TEXT), '"done"')
                  BEGIN SELECT RAISE(ABORT, 'held'); END"#;
    intruder.execute(hold).await.unwrap();
    intruder
}

#[tokio::test]
async fn a_stop_that_a_crash_cut_short_works_when_it_is_sent_again() {
    let mut server = Server::on(TestDatabase::sqlite(), [], |agent| agent).await;
    let mut chat = server.ask("a", "Hi").await;
    let _open = server.step().await;
    let (stop, mut intruder) = (json!({ "type": "stop", "requestId": "s" }), hold_back_the_end(&server).await);
    let _unanswered = tokio::spawn(chat.request(&stop).send());
    server.until_health(503).await;
    server.restart().await;
    intruder.execute("DROP TRIGGER hold").await.unwrap();

    let step = server.step().await;
    chat.command(stop.clone()).await;
    step.cancelled().await;
    check(chat.done().await, json!({ "status": "cancelled" }));

    chat.send("Next").await;
    let step = server.step().await;
    chat.command(stop).await;
    step.say("Not stopped.").end();
    check(chat.done().await, json!({ "status": "completed" }));
}

#[tokio::test]
async fn a_failure_is_stored_only_with_the_end_of_its_run() {
    let server = Server::on(TestDatabase::sqlite(), [], |agent| agent).await;
    let mut chat = server.ask("a", "Hi").await;
    let step = server.step().await;
    chat.send("Next").await;

    let mut intruder = hold_back_the_end(&server).await;
    step.fail(ModelError::Lasting("Wrong key.".into()));
    server.until_health(503).await;
    let page = server.opening("a").await;
    assert!(page.contains("Next") && !page.contains("Wrong key."), "{page}");

    intruder.execute("DROP TRIGGER hold").await.unwrap();
    check(chat.done().await, json!({ "status": "failed" }));
    assert_eq!(chat.all("error", "message"), ["Wrong key."]);
}
