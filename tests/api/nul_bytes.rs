//! PostgreSQL's text can't hold a NUL, and a request may have one anywhere.

use serde_json::json;

use crate::harness::{Server, check, client, refusal, spec};

#[tokio::test]
async fn a_nul_in_any_text_is_kept_dropped_or_refused_but_fails_nothing() {
    let mut server = Server::start([spec("look")]).await;
    let mut chat = server.chat("a");
    let upload = client().post(format!("{}/api/conversations/a/files?name=a%00.txt", server.url)).body("Notes");
    let file: serde_json::Value = upload.send().await.unwrap().error_for_status().unwrap().json().await.unwrap();
    let attachments = json!([{ "id": file["id"], "name": "b\0.txt" }]);
    let send = json!({ "type": "send", "message": "Hel\0lo", "requestId": "\0", "attachments": attachments });
    assert_eq!(chat.command(send.clone()).await, chat.command(send).await);
    server.step().await.call("look", json!({ "\0": "\0" })).end();
    server.call().await.give(json!({ "\0": "\0" }));
    server.step().await.say("An\0swer").end();
    check(chat.done().await, json!({ "status": "completed" }));
    chat.command(json!({ "type": "file", "change": { "title": "Ti\0tle" } })).await;

    let mut export = server.fetch("/api/conversations/a/export/json").await;
    (export["title"], export["turns"][0]["input"]["message"]) = ("\0".into(), "\0".into());
    server.described(reqwest::Method::POST, "/api/import", export).await;
    assert_eq!(server.fetch("/api/search?q=%00nothing").await, json!([]));
    check(refusal(server.get("/api/files/%00/%00")).await, json!({ "status": 404 }));

    server.restart().await;
    let state = server.fetch("/api/conversations/a").await;
    check(
        &state,
        json!({ "head": { "filing": { "title": "Ti tle" } }, "turns": [{ "input": { "message": "Hello" } }] }),
    );
    assert!(state.to_string().contains(r"An\u0000swer"));
}
