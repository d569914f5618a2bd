//! Components that the model makes, through the API that doesn't stream.

use glassbox::model::UI_TOOL;
use serde_json::{Value, json};
use tokio::task::JoinHandle;

use crate::harness::{Server, check, guarded, refusal, soon, spec};

fn form() -> Value {
    let fields = json!([{ "name": "guests", "label": "Guests", "type": "number", "required": true, "max": 8 }]);
    json!({ "type": "form", "title": "Booking", "fields": fields })
}

fn showing(components: Value) -> Value {
    json!({ "message": "Here.", "components": components })
}

fn submit(guests: &str) -> Value {
    let payload = json!({ "type": "submit", "formData": { "guests": guests } });
    json!({ "sessionId": "a", "action": { "componentType": "form", "payload": payload } })
}

/// Sends a request whose reply comes only once the test has played the model.
fn begin(server: &Server, route: &str, body: Value) -> JoinHandle<Value> {
    let request = server.post(&format!("/api/ui-chat/{route}"), &body);
    tokio::spawn(async { soon("a reply", request.send()).await.unwrap().json().await.unwrap() })
}

fn ask(server: &Server) -> JoinHandle<Value> {
    begin(server, "chat", json!({ "sessionId": "a", "input": "Go" }))
}

#[tokio::test]
async fn a_form_is_checked_answered_once_and_reaches_the_model() {
    let mut server = Server::start([]).await;
    let reply = ask(&server);
    server.step().await.call(UI_TOOL, showing(json!([form()]))).end();
    let components = json!([{ "type": "form", "title": "Booking" }]);
    check(
        reply.await.unwrap(),
        json!({ "version": "1.0", "message": "Here.", "components": components, "status": "waiting" }),
    );

    server.restart().await;
    let problem = refusal(server.post("/api/ui-chat/action", &submit("9"))).await;
    check(problem, json!({ "status": 422, "errors": { "guests": "…8…" } }));
    let racers = [begin(&server, "action", submit(" 4 ")), begin(&server, "action", submit("4"))];
    let step = server.step().await;
    check(step.last(), json!(r#"…"formData":{"guests":4}…"#));
    step.say("Booked.").end();
    let mut replies = futures::future::try_join_all(racers).await.unwrap();
    replies.sort_by_key(|reply| reply["status"].to_string());
    check(replies, json!([{ "status": "completed", "message": "Booked.", "components": [] }, { "status": 409 }]));
}

#[tokio::test]
async fn faults_go_back_twice_and_then_the_model_must_answer_in_text() {
    let server = Server::start([]).await;
    let reply = ask(&server);
    let lone_option = showing(json!([{ "type": "selection", "title": "Size", "options": ["Small"] }]));
    for _ in 0..3 {
        let step = server.step().await;
        assert_eq!(step.tools, [UI_TOOL]);
        step.call(UI_TOOL, &lone_option).end();
    }
    let step = server.step().await;
    check(step.last(), json!("…Answer in plain text…"));
    assert!(step.tools.is_empty());
    step.say("Only small is left.").end();
    check(reply.await.unwrap(), json!({ "message": "Only small is left.", "components": [], "calls": [] }));
}

#[tokio::test]
async fn bound_data_comes_from_the_tool_and_other_data_is_marked_as_the_models() {
    let server = Server::start([spec("stock")]).await;
    let reply = ask(&server);
    server.step().await.call("stock", "{}").end();
    server.call().await.give(json!({ "parts": [{ "name": "bolt", "count": 7 }] }));
    let step = server.step().await;
    let id = server.chat("a").call_id(0).await;
    let bound = json!({ "type": "table", "bind": { "call_id": id, "path": "parts" }, "rows": [["bolt", 700]] });
    let own = json!({ "type": "table", "columns": ["name"], "rows": [["nut"]] });
    step.call(UI_TOOL, showing(json!([bound, own]))).end();
    let tables = json!([{ "rows": [["bolt", 7]], "source": { "type": "tool", "call_id": id } }, { "source": { "type": "model" } }]);
    check(reply.await.unwrap(), json!({ "components": tables, "calls": [{ "name": "stock", "status": "success" }] }));
}

#[tokio::test]
async fn typing_closes_a_confirmation() {
    let server = Server::start([]).await;
    let reply = ask(&server);
    server.step().await.call(UI_TOOL, showing(json!([{ "type": "confirmation", "title": "Delete it?" }]))).end();
    reply.await.unwrap();
    let reply = ask(&server);
    server.step().await.say("As you wish.").end();
    reply.await.unwrap();
    let action = json!({ "componentType": "confirmation", "payload": { "type": "confirm", "confirmed": true } });
    let late = server.post("/api/ui-chat/action", &json!({ "sessionId": "a", "action": action }));
    check(refusal(late).await, json!({ "status": 409 }));
}

#[tokio::test]
async fn an_approval_comes_as_a_confirmation() {
    let server = Server::start([guarded("order")]).await;
    let reply = ask(&server);
    server.step().await.call("order", json!({ "part": "bolt" })).end();
    let reply = reply.await.unwrap();
    check(
        &reply,
        json!({ "status": "waiting", "components": [{ "summary": [{ "label": "part", "value": "bolt" }] }] }),
    );

    let payload = json!({ "type": "confirm", "confirmed": true });
    let action =
        json!({ "componentType": "confirmation", "componentId": reply["components"][0]["id"], "payload": payload });
    let body = json!({ "sessionId": "a", "action": action, "requestId": "r" });
    let reply = begin(&server, "action", body.clone());
    server.call().await.give(json!("ordered"));
    server.step().await.say("Done.").end();
    let reply = reply.await.unwrap();
    check(&reply, json!({ "message": "Done.", "calls": [{ "result": "ordered" }] }));
    assert_eq!(begin(&server, "action", body).await.unwrap(), reply);
}
