//! What still reaches a turn that is neither held in memory nor given to the model.

use glassbox::model::{ModelError, UI_TOOL};
use serde_json::{Value, json};

use crate::harness::{Chat, Events, Server, Step, check, spec};

const TRACKING: &str = "ZX4410029981";

/// A conversation whose first turn, with its one call, has been summarised, and is far behind.
async fn summarised() -> (Server, Chat) {
    let rules = "rules = [{ path = 'tracking', model_sees = true }]";
    let server = Server::with([spec("stock")], move |agent| agent.masking(toml::from_str(rules).unwrap())).await;
    let mut chat = server.ask("a", "First").await;
    server.step().await.call("stock", "{}").end();
    server.call().await.give(json!({ "tracking": TRACKING, "parts": [{ "name": "bolt" }] }));
    server.step().await.say("Found.").end();
    chat.done().await;
    for _ in 0..12 {
        chat.send(&"word ".repeat(2000)).await;
        server.step().await.say("Noted.").end();
        chat.done().await;
    }
    chat.send("Summarise").await;
    server.step().await.fail(ModelError::TooLong("Too long.".into()));
    next_step(&server).await.say("Done.").end();
    chat.done().await;
    assert!(chat.all("context_fitted", "change").contains(&json!("summarised")));
    (server, chat)
}

/// Answers the requests for summaries that come before it.
async fn next_step(server: &Server) -> Step {
    loop {
        match server.step().await {
            step if step.tools.is_empty() => step.say("Notes.").end(),
            step => return step,
        }
    }
}

#[tokio::test]
async fn what_it_masked_stays_masked_even_on_a_branch_without_the_summarys_turn() {
    let (mut server, mut chat) = summarised().await;
    let turn = chat.all("user_message", "seq").pop().unwrap();
    server.restart().await;
    for command in [json!({ "type": "send", "message": "Again" }), json!({ "type": "regenerate", "turn": turn })] {
        chat.command(command).await;
        let step = next_step(&server).await;
        assert!(!step.history().concat().contains("First"));
        step.say(TRACKING).end();
        chat.done().await;
    }
    assert!(chat.text("text_delta").ends_with("[masked][masked]"));
    chat.assert_never_shown(TRACKING);
}

#[tokio::test]
async fn its_result_can_be_read_and_bound() {
    let (server, mut chat) = summarised().await;
    let id = chat.call_id(0).await;
    chat.send("Show the parts").await;
    server.step().await.call("read_result", json!({ "call_id": id, "offset": 0 })).end();
    let step = server.step().await;
    check(step.last(), json!("…bolt…"));
    let table = json!({ "type": "table", "bind": { "call_id": id, "path": "parts" } });
    step.call(UI_TOOL, json!({ "message": "Here.", "components": [table] })).end();
    chat.done().await;
    check(chat.all("ui", "components"), json!([[{ "rows": [["bolt"]] }]]));
}

#[tokio::test]
async fn an_ag_ui_client_can_have_its_message_answered_anew() {
    let server = Server::start([]).await;
    let run = async |run: usize, message: usize| {
        let messages = json!([{ "id": format!("m{message}"), "role": "user", "content": format!("Number {message}") }]);
        let input: Value = json!({ "threadId": "a", "runId": run.to_string(), "messages": messages });
        let events = Events::open(server.post("/ag-ui", &input)).await;
        let step = server.step().await;
        let history = step.history();
        step.say("Noted.").end();
        events.response.text().await.unwrap();
        history
    };
    for number in 0..24 {
        assert_eq!(run(number, number).await.len(), 2 * number + 1);
    }
    assert_eq!(run(24, 1).await, ["user: Number 0", "model: Noted.", "user: Number 1"]);
}
