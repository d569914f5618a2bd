//! What the page reads, read by a script: lists, turns, tools and the inspector.

use serde_json::{Value, json};

use crate::harness::{Server, check, refusal, spec};

async fn talk(server: &Server, id: &str, messages: usize) {
    let mut chat = server.chat(id);
    for number in 0..messages {
        chat.send(&format!("Message {number}")).await;
        server.step().await.say("Noted.").end();
        chat.done().await;
    }
}

fn each(list: &Value, pointer: &str) -> Vec<Value> {
    list.as_array().unwrap().iter().map(|item| item.pointer(pointer).unwrap().clone()).collect()
}

#[tokio::test]
async fn the_list_comes_in_pages_that_outlast_a_change_between_them() {
    let server = Server::start([]).await;
    for id in ["a", "b", "c", "d", "e"] {
        talk(&server, id, 1).await;
    }
    let file = async |id, change| server.chat(id).command(json!({ "type": "file", "change": change })).await;
    file("a", json!({ "pinned": true })).await;
    file("b", json!({ "archived": true })).await;

    let first = server.fetch("/api/conversations?limit=2").await;
    assert_eq!(each(&first["conversations"], "/id"), ["a", "e"]);
    file("e", json!({ "deleted": true })).await;
    let second = server.fetch(&format!("/api/conversations?limit=2&after={}", first["next"].as_str().unwrap())).await;
    check(second, json!({ "conversations": [{ "id": "d" }, { "id": "c" }], "next": null }));
    check(server.fetch("/api/conversations?archived=true").await, json!({ "conversations": [{ "id": "b" }] }));

    for (field, value) in [("limit", "0"), ("limit", "501"), ("after", "true.1")] {
        let problem = refusal(server.get("/api/conversations").query(&[(field, value)])).await;
        check(problem, json!({ "status": 422, "errors": { field: "……" } }));
    }
}

#[tokio::test]
async fn a_conversation_opens_at_its_newest_turns_and_pages_back_to_its_first() {
    let server = Server::start([]).await;
    check(server.fetch("/api/conversations/a").await, json!({ "seq": 0, "turns": [] }));
    talk(&server, "a", 12).await;

    let state = server.fetch("/api/conversations/a").await;
    let earlier = server.fetch(&format!("/api/conversations/a/turns?turn={}", state["turns"][0]["parent"])).await;
    let messages = [each(&earlier, "/input/message"), each(&state["turns"], "/input/message")].concat();
    assert_eq!(messages, Vec::from_iter((0..12).map(|number| format!("Message {number}"))));
    let further = server.fetch(&format!("/api/conversations/a/turns?turn={}&ahead=2", earlier[0]["id"])).await;
    assert_eq!(each(&further, "/input/message"), messages[..3]);
    check(refusal(server.get("/api/conversations/a/turns?turn=1")).await, json!({ "status": 404 }));

    let after = state["seq"].as_u64().unwrap() - 1;
    let rest = server.get(&format!("/api/conversations/a/events?after={after}&follow=false")).send().await.unwrap();
    assert_eq!(rest.text().await.unwrap().matches("data: ").count(), 1);
}

#[tokio::test]
async fn tools_and_starters_are_listed() {
    let server = Server::start([spec("look")]).await;
    let sources = server.fetch("/api/tools").await;
    let look = sources[0]["tools"].as_array().unwrap().iter().find(|tool| tool["name"] == "look").unwrap();
    check(server.fetch("/api/conversations/a/starters").await, json!([{ "message": "/" }]));

    server.chat("a").command(json!({ "type": "switch_tool", "tool": look["id"], "on": false })).await;
    check(server.fetch("/api/conversations/a").await, json!({ "head": { "off": [look["id"]] } }));
    assert_eq!(server.fetch("/api/conversations/a/starters").await, json!([]));
}

#[tokio::test]
async fn the_inspector_gives_a_turn_s_rows_and_both_sides_of_each() {
    let server = Server::start([spec("look")]).await;
    let mut chat = server.ask("a", "Look it up").await;
    server.step().await.call("look", json!({ "n": 1 })).end();
    server.call().await.give(json!({ "found": 7 }));
    server.step().await.say("Seven.").end();
    chat.done().await;

    let turn = server.fetch("/api/conversations/a").await["turns"][0]["id"].take();
    let address = format!("/api/conversations/a/turns/{turn}/report");
    let report = server.fetch(&format!("{address}?after=0")).await;
    assert_eq!(each(&report["rows"], "/status"), ["success"; 3]);
    assert_eq!(each(&report["lines"], "/seq").last(), Some(&report["seq"]));
    check(server.fetch(&format!("{address}/1/received")).await, json!({ "blocks": [{ "value": { "found": 7 } }] }));
    check(server.fetch(&format!("{address}/2/sent")).await, json!({ "earlier": 0, "blocks": [{}, {}, {}] }));
    check(server.fetch(&format!("{address}/2/sent?limit=1")).await, json!({ "earlier": 2, "blocks": [{}] }));
    check(refusal(server.get(&format!("{address}/3/sent"))).await, json!({ "status": 404 }));
}
