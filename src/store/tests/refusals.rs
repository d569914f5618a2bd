//! A row that the database will never take holds up nothing else.

use super::*;
use crate::protocol::{Accepted, RunId};
use crate::store::{RecordChange, StoreError};

fn notice(message: &str) -> Vec<Entry> {
    vec![Entry::new(&RunId::from("r"), Body::Notice { message: message.into() })]
}

fn request(id: &str) -> Vec<Write> {
    vec![Write::Request { id: id.into(), accepted: Accepted { run_id: None, after: 0 } }]
}

/// A change to a record that isn't as it was read.
fn outdated(log: &Log) -> Vec<Write> {
    let (owner, read) = (log.key.owner.clone(), Some(Some("{}".into())));
    let (collection, id, author) = ("notes".into(), "a".into(), String::new());
    vec![Write::Record(RecordChange { owner, collection, id, author, content: None, read })]
}

async fn notices(log: &Arc<Log>) -> Vec<String> {
    let message = |event: Event| if let Body::Notice { message } = event.body { Some(message) } else { None };
    catch_up(&mut Subscription::new(log.clone(), 0)).await.into_iter().filter_map(message).collect()
}

#[tokio::test]
async fn a_refused_write_fails_its_own_group_or_is_left_out_of_a_runs() {
    let database = TestDatabase::of_this_run().await;
    let store = open(&database).await;
    let (faulty, other) = (log(&store, 0).await, log(&store, 1).await);
    faulty.commit(notice("first"), request("a")).await.unwrap();
    // On this one thread, all of them reach the writer as one commit.
    let together = futures::future::join4(
        faulty.commit(notice("command"), outdated(&faulty)),
        faulty.try_store(notice("step"), outdated(&faulty)),
        faulty.store(notice("run"), outdated(&faulty).into_iter().chain(request("b")).collect()),
        other.commit(notice("bystander"), request("a")),
    );
    let outcomes = soon(together).await;
    assert!(matches!(outcomes, (Err(StoreError::Outdated), Err(StoreError::Outdated), (), Ok(()))), "{outcomes:?}");
    assert!(store.trouble().borrow().is_none());

    let store = reopen(store, &database).await;
    assert_eq!(notices(&log(&store, 0).await).await, ["first", "run"]);
    assert_eq!(notices(&log(&store, 1).await).await, ["bystander"]);
    assert!(store.database().outcome(&faulty.key, "b").await.unwrap().is_some());
}

#[tokio::test]
async fn a_refused_pack_leaves_its_events_in_the_journal() {
    let database = TestDatabase::of_this_run().await;
    let store = open(&database).await;
    let (faulty, other) = (log(&store, 0).await, log(&store, 1).await);
    let in_the_way = faulty.key.sql("INSERT INTO packs VALUES ($1, $2, 1, $3, NULL)").bind(&b""[..]);
    in_the_way.run(store.database()).await.unwrap();
    faulty.commit(notice("kept"), Vec::new()).await.unwrap();
    for _ in 0..2 {
        other.commit(notice("bystander"), Vec::new()).await.unwrap();
        soon(other.packed()).await;
    }
    assert!(faulty.is_unfinished());
    let store = reopen(store, &database).await;
    assert_eq!(notices(&log(&store, 0).await).await, ["kept"]);
}
