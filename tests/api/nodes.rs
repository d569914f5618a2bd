//! Several servers on one PostgreSQL database.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use glassbox::agent::Agent;
use glassbox::protocol::{KeyEdit, ModelDraft, ModelEdit};
use glassbox::store::{Location, MoveError, move_to_postgres};
use glassbox::tools::ToolSpec;
use serde_json::{Value, json};
use sqlx::{Connection, PgConnection};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};

use crate::harness::{Events, Server, TestDatabase, check, guarded, refusal, soon, spec};

async fn two(tools: impl IntoIterator<Item = ToolSpec>, limits: &'static str) -> (Server, Server) {
    let limited = move |agent: glassbox::agent::AgentBuilder| agent.limits(toml::from_str(limits).unwrap());
    let first = Server::on(TestDatabase::postgres().await, tools, limited).await;
    let second = first.another_node().await;
    (first, second)
}

async fn intrude(server: &Server, statement: &'static str) {
    let mut connection = PgConnection::connect(&server.database.url()).await.unwrap();
    sqlx::raw_sql(statement).execute(&mut connection).await.unwrap();
}

fn hello() -> Value {
    json!({ "type": "send", "message": "Hi" })
}

#[tokio::test]
#[ignore = "needs scripts/with-postgres"]
async fn any_node_streams_approves_queues_and_stops() {
    let (first, second) = two([guarded("pay")], "").await;
    let (mut here, mut there) = (first.ask("a", "Pay").await, second.chat("a"));
    let step = first.step().await.say("One moment.");
    there.event(json!({ "type": "text_delta" })).await;
    step.call("pay", "{}").end();
    check(there.done().await, json!({ "status": "waiting" }));

    let approval = there.decision(0, json!({ "type": "approve" })).await;
    let (one, other) = tokio::join!(here.request(&approval).send(), there.request(&approval).send());
    let mut statuses = [one, other].map(|response| response.unwrap().status().as_u16());
    statuses.sort();
    assert_eq!(statuses, [200, 409]);
    first.call().await.give(json!("paid"));
    let step = first.step().await.say("Pai");
    there.send("Next").await;
    there.command(json!({ "type": "stop" })).await;
    step.cancelled().await;
    check(there.done().await, json!({ "status": "cancelled" }));

    here.nth(1, json!({ "type": "done" })).await;
    assert_eq!(here.seen, there.seen);
    let export = async |node: &Server| node.get("/api/conversations/a/export/json").send().await.unwrap().text().await;
    assert_eq!(export(&first).await.unwrap(), export(&second).await.unwrap());
    first.assert_quiet();
}

#[tokio::test]
#[ignore = "needs scripts/with-postgres"]
async fn any_node_resumes_an_ag_ui_run() {
    let (first, second) = two([guarded("pay")], "").await;
    let paint = json!({ "name": "paint", "description": "Paints the page." });
    let run = async |node: &Server, run: &str, messages: Value, resume: Value| {
        let input = json!({ "threadId": "a", "runId": run, "tools": [paint], "messages": messages, "resume": resume });
        node.post("/ag-ui", &input).send().await.unwrap().error_for_status().unwrap()
    };
    let last = |frames: String| serde_json::from_str::<Value>(frames.rsplit("data: ").next().unwrap()).unwrap();
    let asking = run(&first, "1", json!([{ "id": "m", "role": "user", "content": "Pay" }]), json!([])).await;
    // Keeps the conversation at the first node, so that the second must pass the answers on.
    let mut chat = first.chat("a");
    first.step().await.call("pay", "{}").call("paint", "{}").end();
    chat.done().await;
    let interrupt = last(asking.text().await.unwrap())["outcome"]["interrupts"][0].take();

    let result = json!([{ "id": "r", "role": "tool", "toolCallId": chat.call_id(1).await, "content": "Painted" }]);
    let resume = json!([{ "interruptId": interrupt["id"], "status": "resolved", "payload": { "approved": true } }]);
    let resumed = run(&second, "2", result, resume).await;
    first.call().await.give(json!("Paid"));
    let step = first.step().await;
    check(step.last(), json!("…Painted…"));
    step.say("Both done.").end();
    let frames = soon("the run's end", resumed.text()).await.unwrap();
    assert!(frames.contains("Paid") && frames.contains("Both done.") && !frames.contains("Painted"), "{frames}");
    check(last(frames), json!({ "type": "RUN_FINISHED", "runId": "2", "outcome": { "type": "success" } }));
}

#[tokio::test]
#[ignore = "needs scripts/with-postgres"]
async fn another_node_follows_branches_and_erasure() {
    let (first, second) = two([], "").await;
    let mut chat = first.ask("a", "Hi").await;
    let _following = Events::open(second.get("/api/conversations/a/events")).await;
    first.step().await.say("One.").end();
    chat.done().await;
    second.chat("a").command(json!({ "type": "regenerate", "turn": 2 })).await;
    let step = first.step().await.say("Two.");
    chat.event(json!({ "content": "Two." })).await;
    let shown = second.opening("a").await;
    assert!(shown.contains("Two.") && !shown.contains("One."), "{shown}");

    step.end();
    chat.done().await;
    second.chat("a").command(json!({ "type": "file", "change": { "deleted": true } })).await;
    second.chat("a").command(json!({ "type": "erase" })).await;
    assert!(!second.opening("a").await.contains("Two."));
}

#[tokio::test]
#[ignore = "needs scripts/with-postgres"]
async fn a_node_that_stops_hands_over_its_runs() {
    let (first, second) = two([spec("write")], "").await;
    first.ask("a", "Go").await;
    let stream = Events::open(second.post("/chat/stream", &json!({ "sessionId": "a", "message": "Next" }))).await;
    first.step().await.call("write", "{}").end();
    let _running = first.call().await;
    first.agent().close().await;

    let step = second.step().await;
    check(step.last(), json!("…Outcome unknown…"));
    step.say("Unsure.").end();
    second.step().await.say("Next done.").end();
    check(stream.rest().await.pop(), json!({ "type": "done", "status": "completed" }));
    second.assert_quiet();
}

#[tokio::test]
#[ignore = "needs scripts/with-postgres"]
async fn a_node_that_has_lost_its_lease_writes_nothing_starts_nothing_and_joins_again() {
    let (first, second) = two([spec("write")], "").await;
    let mut open = Events::open(first.get("/api/conversations/a/events")).await;
    first.ask("a", "Go").await;
    let (mut chat, step) = (second.chat("a"), first.step().await.say("Stored."));
    chat.event(json!({ "type": "text_delta" })).await;
    // In one transaction with the lock, so that the node learns of it only by trying to commit what follows.
    let mut intruder = PgConnection::connect(&first.database.url()).await.unwrap();
    sqlx::raw_sql("BEGIN; DELETE FROM nodes WHERE id = (SELECT node FROM holds)").execute(&mut intruder).await.unwrap();
    step.say("Never stored.").call("write", "{}").end();
    sqlx::raw_sql("COMMIT").execute(&mut intruder).await.unwrap();

    second.step().await.say("Whole.").end();
    check(chat.done().await, json!({ "status": "completed" }));
    assert_eq!(chat.text("text_delta"), "Stored.Whole.");
    second.assert_quiet();
    for event in &chat.seen {
        assert_eq!(open.next().await.as_ref(), Some(event));
    }
    first.until_health(200).await;
    first.ask("b", "Hi").await;
}

#[tokio::test]
#[ignore = "needs scripts/with-postgres"]
async fn nothing_is_lost_without_notices() {
    let (first, second) = two([], "").await;
    // This one comes first on the search path, and sends nothing.
    let mute = "CREATE FUNCTION public.pg_notify(text, text) RETURNS void LANGUAGE sql AS '';
                DO $$ BEGIN EXECUTE format('ALTER DATABASE %I SET search_path = public, pg_catalog', current_database()); END $$";
    intrude(&first, mute).await;
    let (first, second) = (first.another_node().await, second.another_node().await);
    let mut open = Events::open(second.get("/api/conversations/a/events")).await;
    first.ask("a", "Hi").await;
    let step = first.step().await.say("Heard.");
    while open.next().await.unwrap()["content"] != "Heard." {}
    second.chat("a").command(json!({ "type": "stop" })).await;
    step.cancelled().await;
}

/// Passes connections on to the database. While `cut` is set, the next one to commit events never hears the outcome.
async fn unreliable(url: &str, cut: Arc<AtomicBool>) -> Location {
    let (listener, mut url) = (TcpListener::bind("127.0.0.1:0").await.unwrap(), reqwest::Url::parse(url).unwrap());
    let port = url.port().unwrap();
    url.set_port(Some(listener.local_addr().unwrap().port())).unwrap();
    tokio::spawn(async move {
        while let Ok((node, _)) = listener.accept().await {
            let (database, cut) = (TcpStream::connect(("127.0.0.1", port)).await.unwrap(), cut.clone());
            let ((mut from_node, mut to_node), (mut answers, mut asks)) = (node.into_split(), database.into_split());
            let answering = tokio::spawn(async move { tokio::io::copy(&mut answers, &mut to_node).await });
            tokio::spawn(async move {
                let (mut buffer, mut has_events) = (vec![0; 1 << 16], false);
                while let Ok(length @ 1..) = from_node.read(&mut buffer).await {
                    let has = |text: &str| memchr::memmem::find(&buffer[..length], text.as_bytes()).is_some();
                    has_events |= has("text_delta");
                    if has("COMMIT") && std::mem::take(&mut has_events) && cut.swap(false, Ordering::SeqCst) {
                        answering.abort();
                    }
                    let _ = asks.write_all(&buffer[..length]).await;
                }
            });
        }
    });
    url.as_str().into()
}

#[tokio::test]
#[ignore = "needs scripts/with-postgres"]
async fn a_commit_whose_answer_is_lost_is_stored_and_shown_once() {
    let (mut database, cut) = (TestDatabase::postgres().await, Arc::new(AtomicBool::new(true)));
    database.location = unreliable(&database.url(), cut.clone()).await;
    let server = Server::on(database, [], |agent| agent).await;
    let mut chat = server.ask("a", "Hi").await;
    let step = server.step().await.say("Once.");
    chat.event(json!({ "type": "text_delta" })).await;
    step.say(" And on.").end();
    check(chat.done().await, json!({ "status": "completed" }));
    assert_eq!((chat.text("text_delta").as_str(), cut.load(Ordering::SeqCst)), ("Once. And on.", false));
    server.assert_quiet();
}

#[tokio::test]
#[ignore = "needs scripts/with-postgres"]
async fn limits_hold_across_nodes() {
    let (first, second) = two([], "live_runs = 1\nruns_per_minute = 2").await;
    let mut chat = first.ask("a", "Hi").await;
    check(second.chat("b").refused(hello()).await, json!({ "status": 429, "detail": "…under way…" }));
    first.step().await.say("Hello.").end();
    chat.done().await;
    let mut chat = second.ask("b", "Hi").await;
    second.step().await.say("Hello.").end();
    chat.done().await;
    check(first.chat("c").refused(hello()).await, json!({ "status": 429, "detail": "…a minute…" }));

    let (first, second) = two([], "open_streams = 1").await;
    let open = Events::open(first.get("/api/conversations/a/events")).await;
    check(refusal(second.get("/api/conversations/b/events")).await, json!({ "status": 429 }));
    drop(open);
    let is_refused = async || second.get("/api/conversations/b/events").send().await.unwrap().status() == 429;
    soon("the stream's place to be free", async { while is_refused().await {} }).await;
}

#[tokio::test]
#[ignore = "needs scripts/with-postgres"]
async fn nodes_start_together_and_share_their_models() {
    let database = TestDatabase::postgres().await;
    let open = |_| Agent::builder().secret("a".repeat(32)).open(database.location.clone());
    let nodes = futures::future::try_join_all((0..4).map(open)).await.unwrap();
    let settings = json!({ "provider": "openai-compatible", "base_url": "http://127.0.0.1:9/v1", "name": "shared" });
    let draft =
        ModelDraft { id: None, settings: serde_json::from_value(settings).unwrap(), key: KeyEdit::Set("k".into()) };
    nodes[0].edit_models(ModelEdit::Save(draft)).await.unwrap();
    let until = async |count| {
        while nodes.iter().any(|node| node.models().len() != count) {
            tokio::time::sleep(std::time::Duration::from_millis(5)).await;
        }
    };
    soon("every node to have the model", until(1)).await;
    nodes[1].edit_models(ModelEdit::Remove(nodes[2].models().remove(0).id)).await.unwrap();
    soon("every node to drop it", until(0)).await;
}

#[tokio::test]
#[ignore = "needs scripts/with-postgres"]
async fn a_sqlite_install_moves_whole_and_goes_on() {
    let (old, new) = (Server::on(TestDatabase::sqlite(), [], |agent| agent).await, TestDatabase::postgres().await);
    let mut chat = old.ask("a", "About quokkas \0 袋鼠").await;
    old.step().await.say("Noted.").end();
    chat.done().await;
    let mut live = old.ask("b", "Hi").await;
    let _open = old.step().await.say("Half");
    live.event(json!({ "type": "text_delta" })).await;
    let (from, mut verified) = (old.database.location.clone(), Vec::new());
    let refused = move_to_postgres(&from, &new.location, |_| {}).await.unwrap_err();
    check(refused.to_string(), json!("…another Glassbox server is using…"));

    old.agent().close().await;
    let note =
        |progress: glassbox::store::Progress| verified.extend(progress.verified.then(|| progress.table.to_owned()));
    move_to_postgres(&from, &new.location, note).await.unwrap();
    assert!(["packs", "turn_terms", "records", "models"].iter().all(|table| verified.iter().any(|it| it == table)));
    assert!(matches!(move_to_postgres(&from, &new.location, |_| {}).await, Err(MoveError::NotEmpty(_))));

    let server = Server::on(new, [], |agent| agent).await;
    let mut moved = server.chat("a");
    moved.done().await;
    assert_eq!(moved.seen, chat.seen);
    server.step().await.say("Whole quokka.").end();
    check(server.chat("b").done().await, json!({ "status": "completed" }));
    let found = async |text| server.agent().search(&glassbox::store::Owner::local(), text).await.unwrap();
    soon("both to be found", async { while found("quokka").await.len() < 3 {} }).await;
    check(found("noted 袋鼠").await, json!([{ "id": "a" }]));
}
