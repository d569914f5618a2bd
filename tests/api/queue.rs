//! Messages sent during a run, and Stop.

use glassbox::model::{Chunk, Ending, Message};
use glassbox::protocol::Command;
use glassbox::store::{Key, Owner};
use serde_json::json;

use crate::harness::{Events, Server, check, guarded, safe, spec};

#[tokio::test]
async fn queued_messages_can_be_edited_or_removed_until_their_turn() {
    let server = Server::start([]).await;
    let mut chat = server.ask("a", "One").await;
    let first = server.step().await;
    let (second, third) = (chat.send("Two").await, chat.send("Three").await);
    chat.command(json!({ "type": "remove_queued", "runId": second })).await;
    let edit = json!({ "type": "edit_queued", "runId": third, "message": "Three, edited" });
    chat.command(edit.clone()).await;
    server.assert_quiet();

    first.say("1").end();
    let next = server.step().await;
    assert_eq!(next.history(), ["user: One", "model: 1", "user: Three, edited"]);
    check(chat.refused(edit).await, json!({ "status": 409 }));
    next.say("3").end();
    chat.done().await;
    check(chat.done().await, json!({ "run_id": third, "status": "completed" }));
    server.assert_quiet();
}

#[tokio::test]
async fn a_queued_message_waits_for_an_approval_that_came_after_it() {
    let mut server = Server::start([guarded("pay")]).await;
    let mut chat = server.ask("a", "Pay").await;
    let first = server.step().await;
    chat.send("Then sum up").await;
    first.call("pay", "{}").end();
    check(chat.done().await, json!({ "status": "waiting" }));
    server.restart().await;
    server.assert_quiet();

    chat.decide(0, json!({ "type": "approve" })).await;
    server.call().await.give(json!("paid"));
    server.step().await.say("Paid.").end();
    assert_eq!(server.step().await.history()[2..], ["tool: paid", "model: Paid.", "user: Then sum up"]);
}

#[tokio::test]
async fn an_answer_keeps_its_signature_when_a_message_is_queued_behind_it() {
    let server = Server::start([]).await;
    let chat = server.ask("a", "One").await;
    let first = server.step().await;
    chat.send("Two").await;
    let signature = Some(json!("signed"));
    first.say("1").send(Chunk::End { ending: Ending::Complete, usage: None, replay: signature.clone() });
    let answer = server.step().await.messages.remove(1);
    assert!(matches!(&answer, Message::Assistant { replay, .. } if *replay == signature), "{answer:?}");
}

#[tokio::test]
async fn a_queued_stream_waits_and_then_carries_only_its_own_run() {
    let server = Server::start([]).await;
    let stream = |message| Events::open(server.post("/chat/stream", &json!({ "sessionId": "a", "message": message })));
    let (first, second) = (stream("One").await, stream("Two").await);
    server.step().await.say("1").end();
    server.step().await.say("2").end();
    for (events, answer) in [(first.rest().await, "1"), (second.rest().await, "2")] {
        let text: Vec<_> = events.iter().filter(|event| event["type"] == "text_delta").collect();
        check(text, json!([{ "content": answer }]));
        check(events.last(), json!({ "type": "done", "status": "completed", "run_id": events[0]["run_id"] }));
    }
}

#[tokio::test]
async fn stop_cancels_the_model_keeps_what_was_written_and_holds_the_queue() {
    let mut server = Server::start([]).await;
    let mut chat = server.ask("a", "One").await;
    let step = server.step().await.say("So far");
    chat.event(json!({ "type": "text_delta" })).await;
    let queued = chat.send("Two").await;
    server.chat("a").command(json!({ "type": "stop" })).await;
    step.cancelled().await;
    check(chat.done().await, json!({ "status": "cancelled" }));

    server.restart().await;
    chat.send("Three").await;
    server.step().await.say("3").end();
    chat.done().await;
    server.assert_quiet();
    chat.command(json!({ "type": "send_queued", "runId": queued })).await;
    assert_eq!(server.step().await.history(), ["user: One", "model: So far", "user: Three", "model: 3", "user: Two"]);
}

#[tokio::test]
async fn stop_cancels_the_tools_and_each_call_still_has_a_result() {
    let server = Server::start([safe("read"), spec("write")]).await;
    let mut chat = server.ask("a", "Go").await;
    server.step().await.call("read", "{}").call("write", "{}").end();
    let calls = [server.call().await, server.call().await];
    chat.command(json!({ "type": "stop" })).await;
    for call in calls {
        call.cancelled().await;
    }
    check(chat.status(0, "cancelled").await, json!({ "outcome_unknown": null }));
    check(chat.status(1, "cancelled").await, json!({ "outcome_unknown": true }));

    chat.send("And now?").await;
    check(&server.step().await.history()[2..], json!(["tool: Stopped.", "…Outcome unknown…", "user: And now?"]));
}

#[tokio::test]
async fn stop_with_nothing_running_changes_nothing() {
    let server = Server::start([]).await;
    let chat = server.chat("a");
    for _ in 0..2 {
        check(chat.command(json!({ "type": "stop" })).await, json!({ "runId": null, "after": 0 }));
    }
}

#[tokio::test]
async fn stop_just_as_a_reply_ends_starts_none_of_its_calls() {
    let mut export = spec("export");
    export.background = true;
    let server = Server::start([export]).await;
    let mut chat = server.ask("a", "Go").await;
    server.step().await.call("export", "{}").end();
    // Not through HTTP, so that Stop arrives while the reply's end is being committed.
    let key = Key { owner: Owner::local(), id: "a".to_owned().try_into().unwrap() };
    server.agent().command(key, Command::Stop, None).await.unwrap();
    chat.done().await;
    check(chat.all("tool_status", "status"), json!(["pending", "cancelled"]));
}
