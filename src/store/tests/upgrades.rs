//! What earlier versions stored is read, and carried on from.

use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{Connection, SqliteConnection};

use super::*;
use crate::store::database::{SQLITE, migrator};

/// A database that has had this many migrations.
async fn earlier(version: usize) -> (TestDatabase, SqliteConnection) {
    let database = TestDatabase::sqlite();
    let options = SqliteConnectOptions::new().filename(database.folder.path().join("glassbox.db"));
    let mut old = SqliteConnection::connect_with(&options.create_if_missing(true)).await.unwrap();
    migrator(&SQLITE[..version]).run_direct(None, &mut old, false).await.unwrap();
    (database, old)
}

#[tokio::test]
async fn records_from_before_their_index_kept_its_terms_are_still_found() {
    let (database, mut old) = earlier(5).await;
    let record = "INSERT INTO records VALUES (7, 'local', '/notes', 'a', '{}');
                  INSERT INTO record_terms (rowid, terms) VALUES (7, 'importing 导入 files')";
    sqlx::raw_sql(record).execute(&mut old).await.unwrap();
    old.close().await.unwrap();

    let store = open(&database).await;
    let find = || sql("SELECT rowid FROM record_terms WHERE record_terms MATCH 'imports 导入 file'");
    assert_eq!(find().all::<(i64,)>(store.database()).await.unwrap(), [(7,)]);
    sql("DELETE FROM records").run(store.database()).await.unwrap();
    assert_eq!(find().all::<(i64,)>(store.database()).await.unwrap(), []);
}

#[tokio::test]
async fn a_log_from_before_columns_and_the_dictionary_goes_on() {
    let ((database, mut old), events) = (earlier(8).await, samples(4).into_iter().max_by_key(Vec::len).unwrap());
    let ([packed, stored], private) = ([1, 2].map(|thirds| events.len() * thirds / 3), private(&events));
    let (state, compress) = (fold(&events[..packed]), |text: String| zstd::bulk::compress(text.as_bytes(), 1).unwrap());

    let lines = events[..packed].iter().map(|event| serde_json::to_string(event).unwrap() + "\n").collect();
    let pack = sqlx::query("INSERT INTO packs VALUES ('local', '0', $1, $2, NULL)");
    pack.bind(packed as i64).bind(compress(lines)).execute(&mut old).await.unwrap();
    let head = sqlx::query("INSERT INTO conversations VALUES ('local', '0', '', 1, $1, $2, 0, 0, $3, 0, 0, NULL)");
    let head = head.bind(packed as i64).bind(json!(state.head).to_string());
    head.bind(state.newest().map(|id| id as i64)).execute(&mut old).await.unwrap();
    for turn in &state.turns {
        let row = sqlx::query("INSERT INTO turns VALUES ('local', '0', $1, $2, $3, NULL)").bind(turn.id as i64);
        let row = row.bind(turn.parent.map(|id| id as i64)).bind(compress(json!(turn).to_string()));
        row.execute(&mut old).await.unwrap();
    }
    let line = |event: &Event| format!("{}\n", json!(["local", "0", event, private.get(&event.seq)]));
    let lines: String = events[packed..stored].iter().map(line).collect();
    sqlx::query("INSERT INTO journal VALUES (1, $1)").bind(lines.as_bytes()).execute(&mut old).await.unwrap();
    old.close().await.unwrap();

    let store = open(&database).await;
    commit(&log(&store, 0).await, &events[stored..]).await;
    let log = log(&reopen(store, &database).await, 0).await;
    assert_eq!(catch_up(&mut Subscription::new(log.clone(), 0)).await, events);
    assert_eq!(log.whole().await.unwrap().0, fold(&events).turns);
}

#[tokio::test]
async fn turns_from_before_jumps_were_marked_get_their_marks() {
    let (database, mut old) = earlier(9).await;
    for (id, parent) in [(1, None), (3, Some(1)), (5, Some(1)), (7, Some(5)), (8, None), (9, Some(3))] {
        let row = sqlx::query("INSERT INTO turns VALUES ('local', '0', $1, $2, x'', NULL)").bind(id).bind(parent);
        row.execute(&mut old).await.unwrap();
    }
    old.close().await.unwrap();
    let store = open(&database).await;
    let marked = sql("SELECT id FROM turns WHERE jumps = 1 ORDER BY id").all::<(i64,)>(store.database());
    assert_eq!(marked.await.unwrap(), [(5,), (8,), (9,)]);
}
