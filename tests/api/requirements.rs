//! The requirement-analysis app.

use std::sync::Arc;

use axum::http::{HeaderMap, StatusCode, Uri};
use axum::{Json, Router};
use glassbox::apps::requirements::Requirements;
use glassbox::model::ModelError;
use parking_lot::Mutex;
use serde_json::{Value, json};

use crate::flows::Notes;
use crate::harness::{Chat, Person, Server, check, serve};

/// The app compiles outside the crate too, which holds it to the public API.
#[allow(dead_code, unreachable_pub, unused_imports)]
#[path = "../../src/apps/requirements/mod.rs"]
mod outside_the_crate;

const EXTRACTED: &str =
    r#"{"goal": "Save typing", "actors": ["Buyer"], "capabilities": ["Upload"], "constraints": []}"#;

pub(crate) fn details(title: &str) -> Value {
    json!({ "title": title, "description": title, "priority": "P1", "acceptanceCriteria": "It is fast" })
}

pub(crate) fn edit(title: &str) -> Value {
    let mut values = details(title);
    values["type"] = "security".into();
    values
}

/// Files a requirement, and gives its id.
pub(crate) async fn file(person: &Person, details: Value) -> String {
    person.say("/requirements new").await;
    person.select("functional").await;
    person.submit(details).await;
    let reply = person.confirm(true).await;
    reply["components"][1]["subtitle"].as_str().unwrap_or_else(|| panic!("{reply}")).into()
}

pub(crate) fn field(card: &Value, label: &str) -> Value {
    card["fields"].as_array().unwrap().iter().find(|field| field["label"] == label).unwrap()["value"].clone()
}

fn column(table: &Value, index: usize) -> Vec<Value> {
    table["rows"].as_array().unwrap().iter().map(|row| row[index].clone()).collect()
}

async fn with_no_model(settings: &str) -> (Server, Person) {
    let server = Server::from_settings(settings).await;
    let person = Person::new(&server, "c");
    (server, person)
}

#[tokio::test]
async fn files_one_in_chinese_going_back_on_the_way() {
    let (_server, person) = with_no_model("").await;
    check(
        person.say("我要提一个新需求：批量导入数据。优先级 P1").await,
        json!({ "components": [{ "title": "需求类型" }] }),
    );
    let values =
        json!([{ "value": "批量导入数据" }, { "value": "批量导入数据。优先级 P1" }, { "value": "P1" }, {}, {}]);
    check(person.select("functional").await, json!({ "components": [{ "fields": values }] }));
    person.submit(details("导入表格")).await;
    person.confirm(false).await;
    check(person.cancel().await, json!({ "context": { "sessionStage": "type" } }));
    check(&person.select("ui_ux").await["components"][0]["fields"][0], json!({ "value": "导入表格" }));
    person.submit(details("导入表格")).await;

    let reply = person.confirm(true).await;
    check(
        &reply,
        json!({ "components": [{ "type": "steps" }, { "title": "导入表格" }, { "type": "action_buttons" }] }),
    );
    let (card, id) = (&reply["components"][1], reply["components"][1]["subtitle"].as_str().unwrap());
    check(["类型", "状态", "提交人"].map(|label| field(card, label)), json!(["界面与体验", "已提交", "local"]));
    assert_eq!(id, format!("REQ-{}-001", field(card, "日期").as_str().unwrap().replace('-', "")));
    assert_eq!(field(&person.say(&format!("show {id}")).await["components"][0], "Type"), "UI and UX");
    let unknown = json!({ "message": "…is unknown…", "components": [{ "type": "action_buttons" }] });
    check(person.say("delete REQ-19990101-001").await, unknown);
}

#[tokio::test]
async fn ids_differ_when_many_are_filed_at_once() {
    let (server, person) = with_no_model("").await;
    let people = Vec::from_iter((0..8).map(|n| Person::new(&server, &format!("c{n}"))));
    let ids = futures::future::join_all(people.iter().map(|person| file(person, details("Export")))).await;
    assert_eq!(ids.iter().collect::<std::collections::HashSet<_>>().len(), 8);
    check(person.say("list requirements").await, json!({ "message": "…1 to 8 of 8…" }));
}

#[tokio::test]
async fn lists_finds_and_opens_the_row_that_was_shown() {
    let (server, person) = with_no_model("").await;
    let other = Person::new(&server, "other");
    check(person.say("list requirements").await, json!({ "message": "No requirement is stored yet." }));
    let import = file(&other, details("The user can import orders from Excel")).await;
    file(&other, details("The user can reset a password")).await;
    person.press("list").await;
    let twin = file(&other, details("Importing Excel orders in bulk")).await;
    assert_eq!(person.choose_row(1).await["components"][0]["subtitle"], import);

    assert_eq!(column(&person.press_on_card("similar").await["components"][0], 0), [twin]);
    person.say("find similar").await;
    let found = person.submit(json!({ "words": "the passwords" })).await;
    assert_eq!(column(&found["components"][0], 1), ["The user can reset a password"]);
}

#[tokio::test]
async fn a_long_list_comes_in_pages() {
    let server = Server::with([], |agent| agent.flow(Requirements).flow(Notes)).await;
    let person = Person::new(&server, "c");
    person.say("/notes requirements 202").await;
    assert_eq!(column(&person.say("/requirements list").await["components"][0], 0).len(), 200);
    check(person.press("newer").await, json!({ "status": 422 }));
    assert_eq!(column(&person.press("older").await["components"][0], 0), ["REQ-20270102-002", "REQ-20270102-001"]);
    check(person.press("older").await, json!({ "status": 422 }));
    check(person.press("newer").await, json!({ "message": "…1 to 200 of 202…" }));
}

#[tokio::test]
async fn an_edit_does_not_overwrite_another_unasked_nor_revive_a_deleted_one() {
    let (server, person) = with_no_model("").await;
    let (id, other) = (file(&person, details("First")).await, Person::new(&server, "other"));
    person.press_on_card("edit").await;
    other.say(&format!("edit {id}")).await;
    check(&other.submit(edit("Theirs")).await["components"][0], json!({ "title": "Theirs" }));
    let refused = person.submit(edit("Mine")).await;
    check(&refused, json!({ "message": "…Not saved…", "components": [{ "title": "Theirs" }, { "type": "form" }] }));
    assert_eq!(refused["components"][1]["fields"][1]["value"], "Mine");
    assert_eq!(field(&person.submit(edit("Mine")).await["components"][0], "Type"), "Security");

    person.press_on_card("edit").await;
    other.press_on_card("delete").await;
    check(&other.confirm(false).await["components"][0], json!({ "title": "Mine" }));
    other.press_on_card("delete").await;
    check(other.confirm(true).await, json!({ "message": format!("{id} is deleted.") }));
    check(person.submit(edit("Again")).await, json!({ "message": "…is unknown…" }));
    check(person.say("find requirements about mine").await, json!({ "message": "…No requirement…" }));
}

#[tokio::test]
async fn with_no_model_rules_check_it_and_the_report_keeps_text_as_text() {
    let (server, person) = with_no_model("").await;
    let twin = file(&person, details("Export bold orders")).await;
    let id = file(&person, details("1. Export <b>*bold*</b> [orders](/x)")).await;
    let checked = person.press_on_card("analyse").await;
    check(&checked, json!({ "message": "…need a model…" }));
    let checks = ["Missing part", "Missing part", "Vague words", "Not measurable", "Similar requirement"];
    assert_eq!(column(&checked["components"][0], 0), checks);
    check(&column(&checked["components"][0], 1)[4], json!(format!("…{twin}…")));
    check(person.say(&format!("stories for {id}")).await, json!({ "message": "…need a model…" }));

    let shown = person.press("report").await;
    let (report, link) = (shown["message"].as_str().unwrap(), shown["components"][0]["content"].as_str().unwrap());
    let url = link.split(['(', ')']).nth(1).unwrap();
    assert_eq!(server.get(url).send().await.unwrap().text().await.unwrap(), report);
    assert!(url.ends_with(&format!("/{id}.md")) && report.contains("Status: Checked by rules"), "{shown}");
    assert!(report.contains(r"1\. Export \<b\>\*bold\*\</b\> &#91;orders](/x)"), "{report}");
}

#[tokio::test]
async fn a_model_analyses_in_five_stages_asking_the_person_between() {
    let mut server = Server::with([], |agent| agent.flow(Requirements)).await;
    let (person, mut chat) = (Person::new(&server, "c"), server.chat("c"));
    let twin = file(&person, details("Forbid importing orders")).await;
    file(&person, details("Import orders")).await;
    person.press_on_card("analyse").await;
    let asked = person.select("all");
    server.step().await.say(EXTRACTED).end();
    server.step().await.say(r#"{"questions": ["Which formats?", " ", "How many rows?"]}"#).end();
    check(
        asked.await,
        json!({ "components": [{ "fields": [{ "label": "Which formats?" }, { "label": "How many rows?" }] }] }),
    );

    server.restart().await;
    let failed = person.submit(json!({ "answer1": "CSV alone" }));
    let analysis = server.step().await;
    assert!(["Completeness", "Conflicts", "Complexity"].iter().all(|aspect| analysis.system.contains(aspect)));
    assert!(["Which formats? CSV alone", "Save typing", &twin].iter().all(|fact| analysis.last().contains(fact)));
    analysis.say("It contradicts another.").end();
    server.step().await.fail(ModelError::Lasting("No credit.".into()));
    failed.await;
    let retry = chat.command(json!({ "type": "resume" })).await;
    let risk = server.step().await;
    assert!(risk.last().contains("It contradicts another."));
    risk.say("Bad rows.").end();
    server.step().await.say("Not ready.").end();
    check(chat.event(json!({ "type": "done", "run_id": retry["runId"] })).await, json!({ "status": "completed" }));
    check(chat.all("progress", "step"), json!([1, 1, 2, 2, 3, 3, 4, 4, 4, 4, 5, 5]));

    let stories = person.press("stories");
    server.step().await.say("As a buyer, I upload.").end();
    stories.await;
    let report = person.press("report").await;
    for part in
        ["Status: Analysed", "Goal: Save typing", "How many rows? Not answered.", "Risk\n\nBad rows.", "I upload."]
    {
        check(&report["message"], json!(format!("…{part}…")));
    }
    person.press("view").await;
    person.press_on_card("edit").await;
    person.submit(edit("Import all orders")).await;
    check(person.press("report").await, json!({ "message": "…edited since…" }));
    server.assert_quiet();
}

#[tokio::test]
async fn a_clear_requirement_is_analysed_for_the_chosen_aspect_with_no_questions() {
    let server = Server::with([], |agent| agent.flow(Requirements)).await;
    let person = Person::new(&server, "c");
    let id = file(&person, details("导入订单")).await;
    let scope = person.say("帮我看看这条需求难不难");
    server.step().await.call("requirements", json!({ "request": format!("analyse {id}") })).end();
    check(scope.await, json!({ "components": [{ "title": "分析范围" }] }));
    let done = person.select("complexity");
    server.step().await.say(EXTRACTED).end();
    server.step().await.say(r#"{"questions": []}"#).end();
    let analysis = server.step().await;
    assert!(
        analysis.system.contains("Chinese")
            && analysis.system.contains("Complexity")
            && !analysis.system.contains("Conflicts")
    );
    analysis.say("中等。").end();
    server.step().await.say("无。").end();
    server.step().await.say("可以开发。").end();
    check(done.await, json!({ "message": "…分析已保存…" }));
}

/// A Jira that keeps each request, and refuses a summary of "Refused".
async fn jira(settings: &str) -> (Server, Person, Arc<Mutex<Vec<Value>>>) {
    let requests = Arc::<Mutex<Vec<Value>>>::default();
    let kept = requests.clone();
    let create = move |uri: Uri, headers: HeaderMap, Json(body): Json<Value>| async move {
        let authorization = headers["authorization"].to_str().unwrap();
        kept.lock().push(json!({ "path": uri.path(), "authorization": authorization, "fields": body["fields"] }));
        match body["fields"]["summary"] == "Refused" {
            true => (
                StatusCode::BAD_REQUEST,
                Json(json!({ "errorMessages": [], "errors": { "team": "Team is required." } })),
            ),
            false => (StatusCode::CREATED, Json(json!({ "id": "10000", "key": "SHOP-24" }))),
        }
    };
    let url = serve(Router::new().fallback(axum::routing::post(create))).await;
    // Cargo sets this variable, which a test can't safely do.
    let table =
        format!("[requirements.jira]\nurl = '{url}/jira/'\nproject = 'SHOP'\ntoken_env = 'CARGO_PKG_NAME'\n{settings}");
    let (server, person) = with_no_model(&table).await;
    (server, person, requests)
}

/// Decides on the conversation's call with this number, and waits for the run that follows.
async fn decide(chat: &mut Chat, call: usize, decision: &str) -> Value {
    let id = chat.call_id(call).await;
    let accepted = chat.command(json!({ "type": "decide", "callId": id, "decision": { "type": decision } })).await;
    chat.event(json!({ "type": "done", "run_id": accepted["runId"] })).await
}

#[tokio::test]
async fn syncs_to_jira_cloud_once_and_only_when_approved() {
    let (mut server, person, requests) = jira("email = 'a+b@example.com'").await;
    let (id, mut chat) = (file(&person, details("Export *orders*")).await, server.chat("c"));
    person.press("sync").await;
    check(decide(&mut chat, 0, "deny").await, json!({ "status": "completed" }));
    person.press("sync").await;
    server.restart().await;
    assert!(requests.lock().is_empty());
    check(decide(&mut chat, 1, "approve").await, json!({ "status": "completed" }));
    check(field(&person.say(&format!("sync {id}")).await["components"][0], "Jira"), json!("…/jira/browse/SHOP-24…"));

    let description = json!({ "type": "doc", "version": 1 });
    let fields = json!({
        "project": { "key": "SHOP" }, "issuetype": { "name": "Task" },
        "summary": "Export *orders*", "description": description,
    });
    let authorization = "Basic YStiQGV4YW1wbGUuY29tOmdsYXNzYm94";
    check(
        &*requests.lock(),
        json!([{ "path": "/jira/rest/api/3/issue", "authorization": authorization, "fields": fields }]),
    );
    let paragraph = json!({ "type": "paragraph", "content": [{ "type": "text", "text": "Export *orders*" }] });
    assert_eq!(requests.lock()[0]["fields"]["description"]["content"][4], paragraph);
}

#[tokio::test]
async fn a_refusal_from_jira_data_center_is_shown_and_links_nothing() {
    let (server, person, requests) = jira("issue_type = 'Story'").await;
    let mut values = details("Refused");
    values["notes"] = "{NoFormat}[~admin]".into();
    let (id, mut chat) = (file(&person, values).await, server.chat("c"));
    person.press("sync").await;
    check(decide(&mut chat, 0, "approve").await, json!({ "status": "failed" }));
    check(chat.all("error", "message"), json!(["…Team is required.…"]));
    let fields = json!({ "issuetype": { "name": "Story" }, "description": "…{ NoFormat}[~admin]\n{noformat}…" });
    check(
        &*requests.lock(),
        json!([{ "path": "/jira/rest/api/2/issue", "authorization": "Bearer glassbox", "fields": fields }]),
    );
    assert!(!person.say(&format!("show {id}")).await.to_string().contains("browse"));
}
