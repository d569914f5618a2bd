//! Backups, made beside a server and restored as the manual says.

use std::fs;

use glassbox::store::{BackupError, Location, back_up};
use serde_json::json;

use crate::harness::{Server, TestDatabase, check};

#[tokio::test]
async fn a_backup_in_mid_answer_restores_all_that_was_shown_and_nothing_later() {
    let server = Server::start([]).await;
    let mut chat = server.ask("a", "Where do quokkas live?").await;
    server.step().await.say("On Rottnest.").end();
    chat.done().await;
    chat.send("And wombats?").await;
    let step = server.step().await.say("In burrows");
    chat.nth(1, json!({ "type": "text_delta" })).await;

    let copy = TestDatabase::of_this_run().await;
    let file = copy.folder.path().join("backup");
    back_up(&server.database.location, &file).await.unwrap();
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&file.metadata().unwrap()) & 0o777, 0o600);
    assert_eq!(copy.folder.path().read_dir().unwrap().count(), 1, "a partial file was left");
    let shown = chat.seen.clone();
    step.say(", too late.").end();
    check(chat.done().await, json!({ "status": "completed" }));

    match &copy.location {
        Location::File(path) => fs::rename(file, path).unwrap(),
        Location::Postgres(url) => {
            let mut restore = tokio::process::Command::new("pg_restore");
            restore.args(["--no-owner", "--no-privileges", "--single-transaction", "--dbname", url]).arg(file);
            assert!(restore.status().await.unwrap().success());
        }
    }
    let restored = Server::on(copy, [], |agent| agent).await;
    let step = restored.step().await;
    assert_eq!(step.history(), ["user: Where do quokkas live?", "model: On Rottnest.", "user: And wombats?"]);
    step.say("Underground.").end();
    let mut chat = restored.chat("a");
    check(chat.nth(1, json!({ "type": "done" })).await, json!({ "status": "completed" }));
    assert_eq!(chat.seen[..shown.len()], shown);
    assert_eq!(chat.text("text_delta"), "On Rottnest.In burrowsUnderground.");
}

#[tokio::test]
async fn a_backup_overwrites_nothing_and_makes_no_database() {
    let (server, unused) = (Server::start([]).await, TestDatabase::of_this_run().await);
    let file = unused.folder.path().join("backup");
    back_up(&unused.location, &file).await.expect_err("there is nothing to back up");
    assert_eq!(unused.folder.path().read_dir().unwrap().count(), 0);

    fs::write(&file, "mine").unwrap();
    assert!(matches!(back_up(&server.database.location, &file).await, Err(BackupError::Exists(_))));
    assert_eq!(fs::read_to_string(file).unwrap(), "mine");
}
