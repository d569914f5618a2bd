//! The `Flow` API, pipelines, records and the guide.

use glassbox::agent::flow::{About, Flow, FlowContext, FlowError, Next, Screen, async_trait};
use glassbox::model::ModelError;
use glassbox::protocol::{Action, Confirmation, Field, FieldKind, Form, Payload};
use glassbox::tools::{ToolError, ToolSpec};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::harness::{Person, Server, check, spec};

/// Takes a note, and keeps it. `/notes REQUEST` tries out one part of the context.
pub(crate) struct Notes;

#[derive(Serialize, Deserialize)]
pub(crate) enum Stage {
    Write,
    Keep,
}

#[derive(Deserialize, schemars::JsonSchema)]
struct Count {
    words: u32,
}

fn end(message: impl ToString) -> Result<Next<Stage>, FlowError> {
    Ok(Next::End(Screen::new(message.to_string())))
}

#[async_trait]
impl Flow for Notes {
    type Stage = Stage;
    type Data = Map<String, Value>;

    fn about(&self) -> About {
        About::new("notes", "Notes", "Keeps notes.")
    }

    fn matches(&self, message: &str) -> bool {
        message.contains("note")
    }

    async fn start(&self, request: &str, _: &mut Self::Data, context: &FlowContext) -> Result<Next<Stage>, FlowError> {
        let notes = context.records("notes");
        match request.split_once(' ').unwrap_or((request, "")) {
            ("list", _) => end(json!([notes.count().await?, notes.list::<String>(0..9).await?])),
            ("find", words) => end(json!(notes.search::<String>(words, 9).await?)),
            ("number", _) => end(context.next_number("notes").await?),
            ("swap", id) => {
                notes.delete(id);
                notes.put("new", &"Swapped in", "")?;
                let (all, second) = (notes.list::<String>(0..9).await?, notes.list::<String>(1..2).await?);
                end(json!([notes.count().await?, all, second, notes.get::<String>(id).await?]))
            }
            ("publish", text) => {
                notes.put("published", &text, text)?;
                end(context.call("publish", json!({ "text": text })).await?)
            }
            ("append", text) => {
                let earlier = notes.get::<String>("list").await?.unwrap_or_default();
                context.call("publish", json!({ "text": text })).await?;
                notes.put("list", &(earlier + text), "")?;
                end("Added.")
            }
            ("review", text) => {
                let pipeline = context.pipeline(["Count", "Praise", "Blame"]);
                let Count { words } = pipeline.json(0, "Count the words.", text).await?;
                let praise = pipeline.markdown(1, "Praise it.", text).await?;
                pipeline.markdown(2, "Blame it.", &praise).await?;
                end(format!("{words} words."))
            }
            ("requirements", count) => {
                for id in 1..=count.parse::<u32>().unwrap() {
                    let fields = json!({
                        "id": format!("REQ-20270102-{id:03}"), "title": "Old", "submitter": "local",
                        "date": "2027-01-02", "revision": 0, "status": "submitted",
                    });
                    context.shared_records("requirements").put(fields["id"].as_str().unwrap(), &fields, "")?;
                }
                end("Filled.")
            }
            ("loop", _) => Ok(Next::Start { flow: "notes".into(), request: "loop".into() }),
            _ => Ok(Next::To(Stage::Write)),
        }
    }

    async fn answer(
        &self,
        _: Stage,
        action: Action,
        data: &mut Self::Data,
        context: &FlowContext,
    ) -> Result<Next<Stage>, FlowError> {
        if let Payload::Submit { form_data } = action.payload {
            *data = form_data;
            return Ok(Next::To(Stage::Keep));
        }
        let (text, number) = (data["text"].as_str().unwrap(), context.next_number("notes").await?);
        context.records("notes").put(&number.to_string(), &text, text)?;
        end(format!("Kept as {number}."))
    }

    async fn show(&self, stage: &Stage, data: &Self::Data, _: &FlowContext) -> Result<Screen, FlowError> {
        let form = Form::new("Note", [Field::new(FieldKind::Text, "text", "Text").required()]);
        Ok(match stage {
            Stage::Write => Screen::new("Write it.").with(form.filled(data)),
            Stage::Keep => Screen::new("Keep it?").with(Confirmation::new("Keep")),
        })
    }
}

async fn start(tools: impl IntoIterator<Item = ToolSpec>) -> (Server, Person) {
    let server = Server::with(tools, |agent| agent.flow(Notes)).await;
    let person = Person::new(&server, "c");
    (server, person)
}

async fn keep(person: &Person, text: &str) -> Value {
    person.say("/notes").await;
    person.submit(json!({ "text": text })).await;
    person.confirm(true).await
}

#[tokio::test]
async fn goes_back_with_its_data_and_outlives_a_restart() {
    let (mut server, person) = start([]).await;
    person.say("/notes").await;
    let context = json!({ "sessionStage": "Keep", "collectedData": { "text": "Milk" } });
    check(person.submit(json!({ "text": " Milk " })).await, json!({ "message": "Keep it?", "context": context }));
    server.restart().await;
    check(person.confirm(false).await, json!({ "components": [{ "fields": [{ "value": "Milk" }] }] }));
    check(
        person.cancel().await,
        json!({ "message": "Cancelled.", "components": [], "context": { "sessionStage": null } }),
    );
    check(person.confirm(true).await, json!({ "status": 409 }));
    check(keep(&person, "Eggs").await, json!({ "message": "Kept as 1." }));
    server.assert_quiet();
}

#[tokio::test]
async fn records_are_listed_searched_and_seen_by_their_own_step() {
    let (_server, person) = start([]).await;
    for text in ["Importing orders", "批量导入订单", "Orders of \"tea\" OR milk"] {
        keep(&person, text).await;
    }
    for (request, expected) in [
        ("find imports", json!(["Importing orders"])),
        ("find 导入", json!(["批量导入订单"])),
        ("find tea\" orders*", json!(["Orders of \"tea\" OR milk", "Importing orders"])),
        ("swap 3", json!([3, ["Swapped in", "批量导入订单", "Importing orders"], ["批量导入订单"], null])),
        ("list", json!([3, ["Swapped in", "批量导入订单", "Importing orders"]])),
        ("find tea", json!([])),
    ] {
        assert_eq!(person.say(&format!("/notes {request}")).await["message"], expected.to_string(), "{request}");
    }
}

#[tokio::test]
async fn records_commit_with_their_step_or_not_at_all() {
    let (mut server, _) = start([spec("publish")]).await;
    let (other, mut chat) = (Person::new(&server, "other"), server.ask("c", "/notes publish Hello").await);
    server.call().await.fail(ToolError::Failed("Full.".into()));
    check(chat.done().await, json!({ "status": "failed" }));
    check(other.say("/notes list").await, json!({ "message": "[0,[]]" }));

    chat.command(json!({ "type": "resume" })).await;
    let cut_off = server.call().await;
    server.restart().await;
    cut_off.cancelled().await;
    check(chat.done().await, json!({ "status": "failed" }));
    check(other.say("/notes list").await, json!({ "message": "[0,[]]" }));

    // It may have taken effect, so it isn't repeated unasked.
    chat.command(json!({ "type": "resume" })).await;
    let call = chat.status(0, "awaiting_approval").await;
    chat.done().await;
    chat.command(json!({ "type": "decide", "callId": call["call_id"], "decision": { "type": "approve" } })).await;
    server.call().await.give(json!(7));
    check(chat.done().await, json!({ "status": "completed" }));
    check(other.say("/notes list").await, json!({ "message": r#"[1,["Hello"]]"# }));
}

#[tokio::test]
async fn of_two_steps_that_change_a_record_the_later_fails_and_its_retry_loses_nothing() {
    let (server, person) = start([spec("publish")]).await;
    // In the first round there is no such record yet.
    for (round, expected) in [("1", r#"[1,["ba"]]"#), ("2", r#"[1,["baba"]]"#)] {
        let mut slow = server.ask(&format!("slow{round}"), "/notes append a").await;
        let held_up = server.call().await;
        let mut quick = server.ask(&format!("quick{round}"), "/notes append b").await;
        server.call().await.give(json!(0));
        check(quick.done().await, json!({ "status": "completed" }));
        held_up.give(json!(0));
        check(slow.done().await, json!({ "status": "failed", "resumable": "retry" }));
        slow.command(json!({ "type": "resume" })).await;
        check(slow.done().await, json!({ "status": "completed" }));
        check(person.say("/notes list").await, json!({ "message": expected }));
    }
}

#[tokio::test]
async fn no_number_is_given_twice() {
    let (mut server, person) = start([]).await;
    let replies = Vec::from_iter((0..12).map(|n| Person::new(&server, &format!("c{n}")).say("/notes number")));
    let replies = futures::future::join_all(replies).await;
    let mut numbers: Vec<u32> =
        replies.iter().map(|reply| reply["message"].as_str().unwrap().parse().unwrap()).collect();
    numbers.sort_unstable();
    assert_eq!(numbers, Vec::from_iter(1..=12));
    server.restart().await;
    check(person.say("/notes number").await, json!({ "message": "13" }));
}

#[tokio::test]
async fn a_pipeline_repairs_json_quietly_and_streams_markdown() {
    let (server, _) = start([]).await;
    let mut chat = server.ask("c", "/notes review Buy milk").await;
    let first = server.step().await;
    assert!(first.system.contains("Count the words.") && first.tools.is_empty());
    first.say(r#"{"words": "two"}"#).end();
    let repair = server.step().await;
    check(repair.history(), json!(["user: Buy milk", "…two…", "…expected u32…"]));
    repair.say("Here [as asked]:\n```json\n{\"words\": 2}\n```").end();

    let praise = server.step().await.say("Short");
    chat.event(json!({ "type": "text_delta", "content": "Short" })).await;
    praise.say(" and sweet.").end();
    let blame = server.step().await;
    assert_eq!(blame.history(), ["user: Short and sweet."]);
    blame.say("Terse.").end();
    chat.done().await;
    assert_eq!(chat.text("text_delta"), "Short and sweet.Terse.2 words.");
    check(chat.all("progress", "agent"), json!(["Count", "Count", "Praise", "Praise", "Blame", "Blame"]));
    chat.event(json!({ "type": "progress", "agent": "Praise", "step": 2, "total_steps": 3, "status": "completed" }))
        .await;
}

#[tokio::test]
async fn a_stage_fails_after_two_repairs() {
    let (server, _) = start([]).await;
    let mut chat = server.ask("c", "/notes review Buy milk").await;
    for reply in ["Two.", "", "{}"] {
        server.step().await.say(reply).end();
    }
    check(chat.done().await, json!({ "status": "failed", "resumable": "retry" }));
    check(chat.all("error", "message"), json!(["…“Count” can't be used: missing field `words`…"]));
    check(chat.all("progress", "status"), json!(["running", "failed"]));
    server.assert_quiet();
}

#[tokio::test]
async fn retry_redoes_only_the_stage_that_failed_or_was_cut_off() {
    let (mut server, _) = start([]).await;
    let mut chat = server.ask("c", "/notes review Buy milk").await;
    server.step().await.say(r#"{"words": 2}"#).end();
    server.step().await.say("Sho").fail(ModelError::Lasting("No credit.".into()));
    check(chat.done().await, json!({ "status": "failed" }));

    chat.command(json!({ "type": "resume" })).await;
    let praise = server.step().await;
    assert_eq!(praise.system, "Praise it.");
    praise.say("Short.").end();
    let _cut_off = server.step().await;
    server.restart().await;
    let blame = server.step().await;
    assert_eq!((&*blame.system, &*blame.last()), ("Blame it.", "user: Short."));
    blame.say("Terse.").end();
    check(chat.done().await, json!({ "status": "completed" }));
    assert!(chat.text("text_delta").ends_with("2 words."));
    server.assert_quiet();
}

#[tokio::test]
async fn with_a_model_keywords_are_off_and_the_model_starts_a_flow() {
    let (server, person) = start([]).await;
    let reply = person.say("Take a note");
    let step = server.step().await;
    assert!(step.tools.contains(&"notes".into()));
    step.call("notes", json!({ "request": "write one" })).end();
    check(reply.await, json!({ "message": "Write it.", "components": [{ "type": "form" }] }));
    check(person.submit(json!({ "text": "Milk" })).await, json!({ "message": "Keep it?" }));
    server.assert_quiet();

    let reply = person.say("What was that note?");
    let step = server.step().await;
    assert!(step.history().iter().any(|line| line.contains("Milk")));
    step.say("Milk.").end();
    check(reply.await, json!({ "message": "Milk." }));
    check(person.confirm(true).await, json!({ "status": 409 }));
}

#[tokio::test]
async fn flows_that_hand_over_for_ever_are_stopped() {
    let (server, _) = start([]).await;
    let mut chat = server.ask("c", "/notes loop").await;
    check(chat.done().await, json!({ "status": "failed" }));
    check(chat.all("error", "message"), json!(["…keep handing over…"]));
}

#[tokio::test]
async fn a_slash_lists_the_tools_and_runs_one_from_a_form() {
    let properties = json!({ "sides": { "type": "integer", "minimum": 2 } });
    let dice =
        ToolSpec::new("dice", "Rolls.", json!({ "type": "object", "properties": properties, "required": ["sides"] }));
    let mut hidden = spec("hidden");
    hidden.for_flows_only = true;
    let (server, person) = start([dice, hidden]).await;
    let list = json!({ "components": [{ "rows": [["/notes", "Keeps notes."], ["/dice", "Rolls."]] }] });
    check(person.say("/").await, list.clone());
    check(person.choose_row(1).await, json!({ "components": [{ "fields": [{ "name": "sides" }] }] }));
    check(person.cancel().await, list);
    check(person.choose_row(0).await, json!({ "message": "Write it." }));

    person.say("/dice").await;
    check(person.submit(json!({ "sides": 1 })).await, json!({ "status": 422 }));
    let reply = person.submit(json!({ "sides": "6" }));
    let call = server.call().await;
    assert_eq!(call.arguments, json!({ "sides": 6 }));
    call.give(json!(4));
    check(reply.await, json!({ "message": "…result is above…" }));
    server.assert_quiet();
}

#[tokio::test]
async fn with_no_model_the_guide_says_that_rules_answer() {
    let person = |server| Person::new(server, "c");
    let server = Server::from_settings("").await;
    check(person(&server).say("Tell me a joke").await, json!({ "message": "…keyword rules…" }));
    check(person(&server).say("/get_wether Paris").await, json!({ "message": "…No tool of that name…" }));
    check(person(&server).say("你好").await, json!({ "message": "…关键词规则…" }));
    check(person(&server).press("/requirements new").await, json!({ "components": [{ "title": "需求类型" }] }));

    let server = Server::from_settings("[requirements]\nenabled = false").await;
    let menu = json!({ "message": "…keyword rules…", "components": [{ "buttons": [{ "id": "tools" }] }] });
    check(person(&server).say("new requirement: Export").await, menu);
}
