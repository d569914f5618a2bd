//! What a check makes of each kind of database. `end2end/tests/check.spec.ts` has the models and the tools.

use glassbox::agent::{Agent, Verdict};
use glassbox::store::Location;
use parking_lot::Mutex;
use sqlx::Executor;

use crate::harness::{Server, TestDatabase};

async fn finds(location: &Location, verdict: Verdict, words: &str) {
    let findings = Mutex::new(Vec::new());
    Agent::builder().check(location.clone(), |finding| findings.lock().push(finding)).await;
    let finding = findings.into_inner().into_iter().find(|finding| finding.subject == "database").unwrap();
    assert!(finding.verdict == verdict && finding.detail.contains(words), "{finding:?}");
}

#[tokio::test]
async fn a_check_leaves_a_new_database_unmade_and_a_running_server_alone() {
    let database = TestDatabase::of_this_run().await;
    for _ in 0..2 {
        finds(&database.location, Verdict::Works, "The first start makes").await;
    }
    let server = Server::on(database, [], |agent| agent).await;
    let (mut chat, step) = (server.ask("a", "Hi").await, server.step().await);
    finds(&server.database.location, Verdict::Works, "up to date").await;
    step.say("Hello.").end();
    assert_eq!(chat.done().await["status"], "completed");
    server.assert_quiet();
}

#[tokio::test]
async fn a_file_of_another_version_or_kind_is_named() {
    let server = Server::on(TestDatabase::sqlite(), [], |agent| agent).await;
    server.agent().close().await;
    let (location, path) = (&server.database.location, server.database());
    let mut file = server.intruder().await;
    let later = "INSERT INTO _sqlx_migrations VALUES (999, 'later', 0, 1, x'', 0)";
    file.execute(later).await.unwrap();
    finds(location, Verdict::Fails, "Upgrade this one").await;
    file.execute("DELETE FROM _sqlx_migrations WHERE version > 3").await.unwrap();
    finds(location, Verdict::Works, "Back it up").await;

    let text = path.with_extension("txt");
    std::fs::write(&text, "Not a database. ".repeat(100)).unwrap();
    finds(&text.as_path().into(), Verdict::Fails, "not a database").await;
    finds(&text.join("glassbox.db").into(), Verdict::Fails, "`database`").await;
}
