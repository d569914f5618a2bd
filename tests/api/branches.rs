//! Editing, regenerating, and moving between branches.

use serde_json::{Value, json};

use crate::harness::{Chat, Server, check, guarded, spec};

/// Sends a command that starts a run, answers it, and gives the history that the model saw.
async fn answered(server: &Server, chat: &mut Chat, command: Value, answer: &str) -> Vec<String> {
    chat.command(command).await;
    let step = server.step().await;
    let history = step.history();
    step.say(answer).end();
    chat.done().await;
    history
}

fn send(message: impl ToString) -> Value {
    json!({ "type": "send", "message": message.to_string() })
}

async fn state(server: &Server) -> Value {
    serde_json::from_str::<Value>(&server.opening("a").await).unwrap()["state"].take()
}

#[tokio::test]
async fn an_old_message_is_edited_and_both_branches_go_on_across_restarts() {
    let mut server = Server::start([]).await;
    let mut chat = server.chat("a");
    for number in 0..25 {
        answered(&server, &mut chat, send(number), "ok").await;
    }
    let original = chat.all("user_message", "seq")[2].clone();
    let edit = json!({ "type": "edit", "turn": original, "message": "two" });
    let history = answered(&server, &mut chat, edit, "other").await;
    assert_eq!(history, ["user: 0", "model: ok", "user: 1", "model: ok", "user: two"]);
    let edited = chat.all("user_message", "seq").pop().unwrap();

    chat.command(json!({ "type": "show_branch", "turn": original })).await;
    let before = state(&server).await;
    server.restart().await;
    assert_eq!(state(&server).await, before);
    assert_eq!(before["turns"].as_array().unwrap().len(), 10);
    assert_eq!(before["head"]["forks"].as_object().unwrap().values().collect::<Vec<_>>(), [&json!([original, edited])]);
    let history = answered(&server, &mut chat, send("last"), "ok").await;
    assert_eq!((history.len(), &history[4]), (51, &"user: 2".to_owned()));

    chat.command(json!({ "type": "show_branch", "turn": edited })).await;
    let history = answered(&server, &mut chat, send("more"), "ok").await;
    assert_eq!(history[4..], ["user: two", "model: other", "user: more"]);
}

#[tokio::test]
async fn regenerating_asks_before_an_unsafe_tool_runs_again() {
    let server = Server::start([spec("order")]).await;
    let mut chat = server.ask("a", "Order it").await;
    let step = server.step().await;
    let regenerate =
        json!({ "type": "regenerate", "turn": chat.event(json!({ "type": "user_message" })).await["seq"] });
    check(chat.refused(regenerate.clone()).await, json!({ "status": 409 }));
    step.call("order", "{}").end();
    server.call().await.give(json!("ordered"));
    server.step().await.say("Ordered.").end();
    chat.done().await;

    chat.command(regenerate).await;
    let step = server.step().await;
    assert_eq!(step.history(), ["user: Order it"]);
    step.call("order", "{}").end();
    chat.status(1, "awaiting_approval").await;
    chat.done().await;
    check(chat.refused(json!({ "type": "regenerate", "turn": 9999 })).await, json!({ "status": 422 }));
    server.assert_quiet();
}

#[tokio::test]
async fn an_approval_waits_on_its_own_branch() {
    let server = Server::start([guarded("order")]).await;
    let mut chat = server.ask("a", "Order it").await;
    server.step().await.call("order", json!({ "password": "hunter2222" })).end();
    chat.done().await;
    let first = chat.all("user_message", "seq").remove(0);
    let approve = json!({ "type": "decide", "callId": chat.call_id(0).await, "decision": { "type": "approve" } });

    answered(&server, &mut chat, json!({ "type": "edit", "turn": first, "message": "Never mind" }), "ok").await;
    check(chat.refused(approve.clone()).await, json!({ "status": 409 }));
    chat.command(json!({ "type": "show_branch", "turn": first })).await;
    chat.command(approve).await;
    assert_eq!(server.call().await.arguments, json!({ "password": "hunter2222" }));
}
