//! Deleting conversations for their age.

use std::cell::Cell;
use std::rc::Rc;
use std::time::Duration;

use serde_json::json;
use sqlx::Executor;

use crate::harness::{Server, TestDatabase, check, spec};

const DAY: Duration = Duration::from_secs(86_400);

#[tokio::test]
async fn old_conversations_go_unless_they_are_pinned_or_at_work() {
    let mut slow = spec("slow");
    slow.background = true;
    let server = Server::start([slow]).await;
    let (mut old, pinned) = (server.talk("old", "Hi", "Hello.").await, server.talk("pinned", "Hi", "Hello.").await);
    pinned.command(json!({ "type": "file", "change": { "pinned": true } })).await;
    let mut waiting = server.ask("background", "Hi").await;
    server.step().await.call("slow", "{}").end();
    let _call = server.call().await;
    server.step().await.say("Started.").end();
    waiting.done().await;
    let (mut live, step) = (server.ask("live", "Hi").await, server.step().await);

    assert_eq!(server.agent().delete_older_than(DAY).await.unwrap(), 0);
    assert_eq!(server.agent().delete_older_than(Duration::ZERO).await.unwrap(), 1);
    old.event(json!({ "type": "filed", "change": { "deleted": true } })).await;
    old.command(json!({ "type": "erase" })).await;
    step.say("Hello.").end();
    check(live.done().await, json!({ "status": "completed" }));
}

#[tokio::test]
async fn age_counts_from_the_last_event_and_not_the_last_message() {
    let server = Server::on(TestDatabase::sqlite(), [], |agent| agent).await;
    server.talk("a", "Hi", "Hello.").await;
    server.intruder().await.execute("UPDATE conversations SET updated_at = 1").await.unwrap();
    assert_eq!(server.agent().delete_older_than(DAY).await.unwrap(), 0);
}

#[tokio::test]
async fn an_agent_with_a_retention_deletes_by_itself() {
    let retention = Rc::new(Cell::new(DAY));
    let age = retention.clone();
    let mut server = Server::with([], move |agent| agent.retention(age.get())).await;
    let mut chat = server.talk("a", "Hi", "Hello.").await;
    retention.set(Duration::ZERO);
    server.restart().await;
    chat.event(json!({ "type": "filed", "change": { "deleted": true } })).await;
}
