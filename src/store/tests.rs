//! What is read back is what was committed, whether from memory, the journal, a pack or the projection.

mod imports;
mod refusals;
mod upgrades;

use std::sync::Arc;
use std::time::Duration;

use serde_json::json;

use super::sql::sql;
use super::test_database::TestDatabase;
use super::{Entry, Key, Log, Owner, Private, Store, Subscription, Write};
use crate::conversation::tests::logs::{fold, samples};
use crate::file::File;
use crate::protocol::{Body, Event, Seq};

async fn open(database: &TestDatabase) -> Store {
    Store::open(&database.location).await.unwrap()
}

async fn reopen(store: Store, database: &TestDatabase) -> Store {
    store.close().await;
    open(database).await
}

async fn log(store: &Store, number: usize) -> Arc<Log> {
    let log = store.log(&Key { owner: Owner::local(), id: number.to_string().try_into().unwrap() }).await.unwrap();
    assert!(log.claim().await.unwrap());
    log
}

/// Gives a private part to each event that can have one.
fn private(events: &[Event]) -> Private {
    use Body::{Action, CallAnswered, FunctionCall, StepFinished, ToolResult, Ui};
    let has_one = |event: &&Event| {
        matches!(
            event.body,
            Action { .. }
                | CallAnswered { .. }
                | FunctionCall { .. }
                | StepFinished { .. }
                | ToolResult { .. }
                | Ui { .. }
        )
    };
    events.iter().filter(has_one).map(|event| (event.seq, Arc::new(json!({ "private": event.seq })))).collect()
}

async fn commit(log: &Arc<Log>, events: &[Event]) {
    let mut private = private(events);
    let entry = |Event { seq, at, run_id, body }| Entry { run_id, body, private: private.remove(&seq), at };
    log.commit(events.iter().cloned().map(entry).collect(), Vec::new()).await.unwrap();
}

async fn soon<T>(future: impl Future<Output = T>) -> T {
    tokio::time::timeout(Duration::from_secs(30), future).await.expect("it was due")
}

async fn next(subscription: &mut Subscription) -> Vec<Event> {
    let events = soon(subscription.next()).await.unwrap();
    events.iter().map(|event| serde_json::from_str(&event.json).unwrap()).collect()
}

async fn catch_up(subscription: &mut Subscription) -> Vec<Event> {
    let mut events = Vec::new();
    while subscription.backlog() > 0 {
        events.extend(next(subscription).await);
    }
    events
}

async fn assert_folded(log: &Log, events: &[Event]) {
    let folded = fold(events);
    log.read(|state| assert_eq!((state.seq, &state.head, state.window()), (folded.seq, &folded.head, folded.window())));
    assert_eq!(log.whole().await.unwrap(), (folded.turns, private(events)));
}

#[tokio::test]
async fn the_projection_equals_a_fold_of_the_log_before_and_after_each_restart() {
    let (database, logs, rounds) = (TestDatabase::of_this_run().await, samples(8), 6);
    let mut store = open(&database).await;
    for round in 0..rounds {
        for (number, events) in logs.iter().enumerate() {
            let (log, [from, to]) =
                (log(&store, number).await, [round, round + 1].map(|it| events.len() * it / rounds));
            assert_folded(&log, &events[..from]).await;
            commit(&log, &events[from..to]).await;
            assert_folded(&log, &events[..to]).await;
        }
        store = reopen(store, &database).await;
    }
    for (number, events) in logs.iter().enumerate() {
        let log = log(&store, number).await;
        assert_folded(&log, events).await;
        // A node leaves the journal as it finds it.
        let is_packed = log.committed.lock().tail.is_empty();
        assert!(is_packed || store.is_shared());
        log.read(|state| assert!(!is_packed || state.turns == state.window(), "only the window is loaded"));
    }
}

#[tokio::test]
async fn packs_keep_each_event_with_its_position_and_time() {
    let (database, events) = (TestDatabase::of_this_run().await, samples(4).into_iter().max_by_key(Vec::len).unwrap());
    let mut store = open(&database).await;
    for piece in events.chunks(100) {
        commit(&log(&store, 0).await, piece).await;
        store = reopen(store, &database).await;
    }
    let rows = sql("SELECT count(*) FROM journal").one::<(i64,)>(store.database()).await.unwrap();
    assert!(store.is_shared() || rows == (0,), "a restart packs the journal");
    for after in [0, 1, 99, 100, 101, events.len() - 1, events.len()] {
        let mut subscription = Subscription::new(log(&store, 0).await, after as Seq);
        assert_eq!(catch_up(&mut subscription).await, events[after..]);
    }
}

#[tokio::test]
async fn a_subscriber_sees_no_gap_or_repeat_however_far_behind_the_packing() {
    let (database, events) = (TestDatabase::of_this_run().await, samples(4).into_iter().max_by_key(Vec::len).unwrap());
    let store = open(&database).await;
    let (log, reader) = (log(&store, 0).await, if store.is_shared() { open(&database).await } else { store.clone() });
    // On PostgreSQL, this is another node's.
    let followed = reader.log(&log.key).await.unwrap();
    let (mut waiting, length) = (Subscription::new(followed.clone(), 0), events.len());
    let waiting = tokio::spawn(async move {
        let mut seen = Vec::new();
        while seen.len() < length {
            seen.extend(next(&mut waiting).await);
        }
        seen
    });
    // Each reads one batch in so many commits.
    let mut readers = [1, 3, 11].map(|pace| (pace, Subscription::new(log.clone(), 0), Vec::new()));
    for (round, piece) in events.chunks(13).enumerate() {
        commit(&log, piece).await;
        if log.read(|state| state.head.run.is_none()) {
            soon(log.packed()).await;
        }
        for (_, subscription, seen) in readers.iter_mut().filter(|(pace, ..)| round % pace == 0) {
            seen.extend(next(subscription).await);
        }
    }
    assert!(log.committed.lock().packed() > 0);
    for (_, mut subscription, seen) in readers {
        assert_eq!([seen, catch_up(&mut subscription).await].concat(), events);
    }
    assert_eq!(waiting.await.unwrap(), events);
    assert_folded(&followed, &events).await;
    assert_folded(&log, &events).await;
}

#[tokio::test]
async fn packing_one_conversation_leaves_the_journal_that_another_still_needs() {
    let (database, mut logs) = (TestDatabase::of_this_run().await, samples(4));
    logs.sort_by_key(Vec::len);
    let through = |events: &[Event], last: fn(&Body) -> bool| {
        events[..=events.iter().rposition(|event| last(&event.body)).unwrap()].to_vec()
    };
    let live = through(&logs[2], |body| *body == Body::RunStarted);
    let ended = through(&logs[3], |body| matches!(body, Body::Done { .. }));
    let store = open(&database).await;
    commit(&log(&store, 0).await, &live).await;
    commit(&log(&store, 1).await, &ended).await;
    soon(log(&store, 1).await.packed()).await;

    let store = reopen(store, &database).await;
    for (number, events) in [live, ended].iter().enumerate() {
        let log = log(&store, number).await;
        assert_folded(&log, events).await;
        assert_eq!(&catch_up(&mut Subscription::new(log, 0)).await, events);
    }
}

#[cfg(feature = "postgres")]
#[tokio::test]
#[ignore = "needs scripts/with-postgres"]
async fn postgresql_gives_back_the_journals_room_and_keeps_what_is_live() {
    let (database, mut events) = (TestDatabase::postgres().await, samples(1).remove(0));
    events.truncate(events.iter().rposition(|event| event.body == Body::RunStarted).unwrap() + 1);
    let store = open(&database).await;
    commit(&log(&store, 0).await, &events).await;
    let fill = "INSERT INTO journal SELECT 'packed', 'since', generate_series(1, 20000), ''";
    for text in [fill, "DELETE FROM journal WHERE owner = 'packed'"] {
        sql(text).run(store.database()).await.unwrap();
    }
    let size =
        async || sql("SELECT pg_total_relation_size('journal')").one::<(i64,)>(store.database()).await.unwrap().0;
    assert!(size().await > 1 << 20);
    // A vacuum keeps rows for as long as any transaction on the server is older.
    soon(async {
        while size().await > 200 << 10 {
            sql("VACUUM journal").run(store.database()).await.unwrap();
            super::cluster::room::give_back(store.database()).await.unwrap();
        }
    })
    .await;

    let store = reopen(store, &database).await;
    assert_eq!(catch_up(&mut Subscription::new(log(&store, 0).await, 0)).await, events);
}

#[tokio::test]
async fn the_file_gives_back_the_room_that_is_no_longer_needed() {
    let database = TestDatabase::sqlite();
    let log = log(&open(&database).await, 0).await;
    let size = || database.folder.path().join("glassbox.db").metadata().unwrap().len();
    log.commit(Vec::new(), vec![Write::File(File::new("image/png", vec![7; 2 << 20]))]).await.unwrap();
    sql("PRAGMA wal_checkpoint").run(log.store.database()).await.unwrap();
    assert!(size() > 2 << 20);
    log.erase().await.unwrap();
    assert!(size() < 1 << 20);
}
