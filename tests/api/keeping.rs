//! Titles, search, deletion, export and import.

use std::time::Duration;

use serde_json::{Value, json};

use crate::harness::{Server, check, client, guarded, refusal, soon, spec};

async fn search(server: &Server, words: &str) -> Value {
    server.get("/api/search").query(&[("q", words)]).send().await.unwrap().json().await.unwrap()
}

/// A turn is indexed a tick after its end.
async fn found(server: &Server, words: &str) -> Value {
    soon(words, async {
        loop {
            match search(server, words).await {
                hits if hits[0].is_object() => return hits,
                _ => tokio::task::yield_now().await,
            }
        }
    })
    .await
}

fn file(change: Value) -> Value {
    json!({ "type": "file", "change": change })
}

async fn export(server: &Server, id: &str, format: &str) -> String {
    server.get(&format!("/api/conversations/{id}/export/{format}")).send().await.unwrap().text().await.unwrap()
}

fn import(server: &Server, file: impl Into<reqwest::Body>) -> reqwest::RequestBuilder {
    client().post(format!("{}/api/import", server.url)).body(file)
}

#[tokio::test]
async fn a_title_is_asked_for_after_the_answer_and_gives_way_to_the_next_one() {
    let server = Server::with([], |agent| agent.auto_titles(true)).await;
    let mut chat = server.talk("a", "Hi", "Hello.").await;
    let naming = server.step().await;
    assert!(naming.tools.is_empty() && naming.last().contains("Hello."));
    chat.send("About otters").await;
    naming.cancelled().await;
    server.step().await.say("They swim.").end();
    server.step().await.say("\"Otter facts\"\n").end();
    check(chat.event(json!({ "type": "filed" })).await, json!({ "change": { "title": "Otter facts" } }));
    check(search(&server, "FACTS").await, json!([{ "id": "a", "title": "Otter facts", "turn": null }]));
}

#[tokio::test]
async fn search_finds_english_and_chinese_as_people_type_them() {
    let server = Server::start([]).await;
    server.talk("a", "One", "The café gives refunds within a week.").await;
    server.talk("b", "Two", "七天内可以退货。").await;
    check(found(&server, "退货").await, json!([{ "id": "b", "excerpt": ["Two 七天内可以", "退货", "。"] }]));
    for (words, id) in [("货", "b"), ("可以退货", "b"), ("CAFE refund", "a"), ("ｗｅｅｋ", "a"), ("\"week* (", "a")]
    {
        check(search(&server, words).await, json!([{ "id": id }]));
    }
    for words in ["week 退货", "", "%", "NOT"] {
        assert_eq!(search(&server, words).await, json!([]), "{words}");
    }
}

#[tokio::test]
async fn a_deletion_can_be_undone_and_once_erased_leaves_nothing_in_the_files() {
    let mut server = Server::start([spec("draw")]).await;
    // A live run elsewhere keeps old rows in the journal.
    let _other = server.ask("other", "Keep me").await;
    let _live = server.step().await.say("Still going");
    let mut chat = server.ask("a", "quokkasecret").await;
    server.step().await.call("draw", "{}").end();
    let call = server.call().await;
    let url = call.context.save("note.txt", "text/plain", "quokkasecret file");
    call.give(json!(url));
    server.step().await.say("Noted.").end();
    chat.done().await;
    found(&server, "noted quokkasecret").await;

    check(chat.refused(json!({ "type": "erase" })).await, json!({ "status": 409 }));
    chat.command(file(json!({ "deleted": true }))).await;
    assert_eq!(search(&server, "quokkasecret").await, json!([]));
    check(chat.refused(json!({ "type": "send", "message": "Hi" })).await, json!({ "status": 409 }));
    chat.command(file(json!({ "deleted": false }))).await;
    check(search(&server, "noted").await, json!([{ "id": "a" }]));

    chat.command(file(json!({ "deleted": true }))).await;
    chat.command(json!({ "type": "erase" })).await;
    check(refusal(server.get(&url)).await, json!({ "status": 404 }));
    for entry in std::fs::read_dir(server.database().parent().unwrap()).unwrap() {
        let path = entry.unwrap().path();
        assert!(memchr::memmem::find(&std::fs::read(&path).unwrap(), b"quokka").is_none(), "{path:?}");
    }
    server.restart().await;
    check(refusal(server.get("/api/conversations/a/export/json")).await, json!({ "status": 404 }));
    assert_eq!(server.step().await.history(), ["user: Keep me"]);
}

#[tokio::test]
async fn a_deleted_conversation_is_erased_a_minute_after_its_last_deletion() {
    async fn pass(seconds: u64) {
        tokio::task::yield_now().await;
        tokio::time::pause();
        tokio::time::advance(Duration::from_secs(seconds)).await;
        tokio::time::resume();
    }
    let server = Server::start([]).await;
    let (undone, again) = (server.talk("undone", "A", "One.").await, server.talk("again", "B", "Two.").await);
    let gone = server.talk("gone", "C", "Three.").await;
    let is_stored = async |id: &str| export(&server, id, "json").await.contains("glassbox/1");
    let erased = async |id: &str| soon("the erasure", async { while is_stored(id).await {} }).await;
    for chat in [&undone, &again, &gone] {
        chat.command(file(json!({ "deleted": true }))).await;
    }
    pass(40).await;
    for chat in [&undone, &again] {
        chat.command(file(json!({ "deleted": false }))).await;
    }
    assert!(is_stored("gone").await);
    again.command(file(json!({ "deleted": true }))).await;

    pass(20).await;
    erased("gone").await;
    assert!(is_stored("again").await);
    pass(40).await;
    erased("again").await;
    assert!(is_stored("undone").await);
}

#[tokio::test]
async fn an_import_keeps_every_branch_and_runs_and_approves_nothing() {
    let mut server = Server::start([guarded("order")]).await;
    let mut chat = server.talk("a", "First", "An answer.").await;
    chat.command(json!({ "type": "edit", "turn": chat.all("user_message", "seq")[0], "message": "Second" })).await;
    server.step().await.call("order", json!({ "password": "hunter2222" })).end();
    chat.done().await;
    let (file, markdown) = (export(&server, "a", "json").await, export(&server, "a", "markdown").await);
    assert!(!file.contains("hunter") && !markdown.contains("hunter"));
    assert!(markdown.contains("## You\n\nSecond") && !markdown.contains("An answer."), "{markdown}");

    let saved_again = format!("\u{feff}{:#}", serde_json::from_str::<Value>(&file).unwrap()).replace('\n', "\r\n");
    let imported: Value = import(&server, saved_again).send().await.unwrap().json().await.unwrap();
    server.restart().await;
    let id = imported["sessionId"].as_str().unwrap();
    let (copy, call_id) = (server.chat(id), chat.call_id(0).await);
    for command in [
        json!({ "type": "decide", "callId": call_id, "decision": { "type": "approve" } }),
        json!({ "type": "retry_call", "callId": call_id }),
        json!({ "type": "resume" }),
    ] {
        check(copy.refused(command).await, json!({ "status": 409 }));
    }
    server.assert_quiet();
    copy.command(json!({ "type": "show_branch", "turn": 1 })).await;
    copy.send("Go on").await;
    assert_eq!(server.step().await.history(), ["user: First", "model: An answer.", "user: Go on"]);
}

#[tokio::test]
async fn a_file_that_is_no_whole_export_is_refused_with_the_cause() {
    let server = Server::start([]).await;
    server.talk("a", "First", "An answer.").await;
    let file = export(&server, "a", "json").await;
    let malformed = r#""parts":[{"component":{"component":{"type":"text"},"state":"open","origin":"model"}},"#;
    for (file, cause) in [
        (export(&server, "a", "markdown").await, "…isn't a Glassbox JSON export…"),
        (file[..file.len() / 2].to_owned(), "…EOF…"),
        (file.replace(r#""parts":["#, malformed), "…missing field `content`…"),
        (file.replace("glassbox/1", "glassbox/9"), "…`format`…"),
        (file.replace(r#""parent":null"#, r#""parent":2"#), "…don't form a tree…"),
    ] {
        check(refusal(import(&server, file)).await, json!({ "status": 422, "detail": cause }));
    }
    let in_gbk = encoding_rs::GBK.encode(&file.replace("First", "第一")).0.into_owned();
    check(refusal(import(&server, in_gbk)).await, json!({ "status": 422, "detail": "…Save it as UTF-8…" }));
}
