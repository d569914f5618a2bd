//! Many turns in one commit, on many branches. They are packed a few at a time, into several rows.

use super::*;

/// Each turn follows the one before, or now and then an earlier one or none.
fn tree(turns: usize) -> Vec<Event> {
    let (mut random, mut events, mut ids) = (fastrand::Rng::with_seed(1), Vec::<Event>::new(), Vec::new());
    let mut add = |mut event: serde_json::Value| {
        let seq = events.len() as Seq + 1;
        (event["seq"], event["at"], event["run_id"]) = (json!(seq), json!(1), json!("r"));
        events.push(serde_json::from_value(event).unwrap());
        seq
    };
    for number in 0..turns {
        let mut parent = ids.last().copied();
        if number % 7 == 6 {
            parent = (number > 6).then(|| ids[random.usize(number - 9..number)]);
            add(json!({ "type": "branched", "tip": parent, "doubted": [], "fit": crate::protocol::Fit::default() }));
        }
        let (input, ending) = (json!({ "message": "needle ".repeat(300) }), json!({ "status": "completed" }));
        let turn = json!({ "id": 0, "parent": parent, "input": input, "parts": [], "ending": ending });
        ids.push(add(json!({ "type": "turn_imported", "turn": turn })));
    }
    events
}

async fn count(store: &Store, query: &'static str) -> i64 {
    sql(query).one::<(i64,)>(store.database()).await.unwrap().0
}

#[tokio::test]
async fn a_restart_in_the_middle_of_packing_loses_nothing() {
    let (database, events) = (TestDatabase::of_this_run().await, tree(400));
    let store = open(&database).await;
    commit(&log(&store, 0).await, &events).await;
    soon(async { while count(&store, "SELECT count(*) FROM turns").await == 0 {} }).await;
    let store = reopen(store, &database).await;
    let log = log(&store, 0).await;
    // A node packs what it has taken over with its next commit.
    log.commit(Vec::new(), Vec::new()).await.unwrap();
    soon(log.packed()).await;

    assert_folded(&log, &events).await;
    assert_eq!(catch_up(&mut Subscription::new(log.clone(), 0)).await, events);
    assert_eq!(count(&store, "SELECT count(*) FROM turn_terms").await, 400);
    assert_eq!(count(&store, "SELECT count(*) FROM packs").await, 4);
    log.erase().await.unwrap();
    assert_eq!(count(&store, "SELECT count(*) FROM turn_terms").await, 0);
}

#[tokio::test]
async fn a_branch_read_forwards_is_the_one_that_the_fold_has() {
    let (database, events) = (TestDatabase::of_this_run().await, tree(120));
    let log = log(&open(&database).await, 0).await;
    commit(&log, &events).await;
    soon(log.packed()).await;
    let path: Vec<_> = fold(&events).turns.iter().map(|turn| turn.id).collect();
    assert!((20..100).contains(&path.len()), "it is longer than a page, and leaves turns aside");
    for floor in 0..events.len() as Seq + 2 {
        for limit in [1, 6, usize::MAX] {
            let expected: Vec<_> = path.iter().copied().filter(|id| *id >= floor).take(limit).collect();
            assert_eq!(log.path_from(floor, limit).await.unwrap(), expected, "from {floor}");
        }
    }
}
