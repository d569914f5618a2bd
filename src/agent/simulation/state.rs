//! Checks on a running agent's state.

use std::time::Duration;

use super::person::see;
use super::world::{Check, SharedWorld, ensure};
use crate::agent::Agent;
use crate::conversation::{Call, Conversation, Origin, Touched};
use crate::protocol::{Body, CallStatus, Event, RunStatus, Seq};
use crate::store::Key;

/// Longer than any timeout, and any wait between tries.
const SILENCE: Duration = Duration::from_secs(300);

/// Reads a log from its start: nothing that was shown is lost, and the projection is its fold. Gives that fold.
pub(super) async fn read_back(agent: &Agent, world: &SharedWorld, chat: usize) -> Result<Conversation, String> {
    let key = world.lock().chats[chat].key.clone();
    let shown = world.lock().chats[chat].shown;
    let log = agent.0.store.log(&key).await.unwrap();
    let (seq, head) = log.read(|state| (state.seq, state.head.clone()));
    let projection = Conversation { seq, head, turns: log.whole().await.unwrap().0, ..Conversation::default() };
    ensure!(seq >= shown, "event {shown} was shown, and the log ends at {seq}");

    let (mut follower, mut read) = (agent.follow(&key, 0).await.unwrap(), 0);
    while read < seq {
        let events = follower.events.next().await.unwrap();
        see(&mut world.lock(), chat, &events)?;
        read += events.len() as Seq;
    }
    let mut fold = Conversation::default();
    world.lock().chats[chat].seen[..seq as usize].iter().for_each(|event| fold.apply(event, &mut Touched::default()));
    ensure!(projection == fold, "the projection is\n{projection:?}\nand the fold is\n{fold:?}");
    Ok(fold)
}

/// Leaves the agent alone until it falls silent. All that is then unfinished must be waiting on a person.
pub(super) async fn come_to_rest(agent: &Agent, world: &SharedWorld) -> Check {
    let keys: Vec<_> = world.lock().chats.iter().map(|chat| chat.key.clone()).collect();
    let mut before = positions(agent, &keys).await;
    for round in 0.. {
        tokio::time::sleep(SILENCE).await;
        let after = positions(agent, &keys).await;
        if after == std::mem::replace(&mut before, after.clone()) {
            break;
        }
        ensure!(round < 50, "the agent never comes to rest");
    }
    for chat in 0..keys.len() {
        let state = read_back(agent, world, chat).await?;
        is_at_rest(&state, &world.lock().chats[chat].seen)?;
    }
    ensure!(agent.0.live.lock().is_empty(), "a run that has ended still has a task");
    Ok(())
}

async fn positions(agent: &Agent, keys: &[Key]) -> Vec<Seq> {
    futures::future::join_all(keys.iter().map(async |key| agent.snapshot(key).await.unwrap().seq)).await
}

fn is_at_rest(state: &Conversation, events: &[Event]) -> Check {
    ensure!(state.head.run.is_none(), "a run neither ends nor waits");
    ensure!(state.is_waiting() || state.head.queue.iter().all(|queued| queued.held), "a queued message is stranded");
    let is_in_reach = |call: &Call| state.latest_calls().chain(state.background_calls()).any(|it| it.id == call.id);
    let is_asking = |call: &Call| state.open_components().any(|(_, it)| it.origin == Origin::Call(call.id.clone()));
    for call in state.turns.iter().flat_map(|turn| turn.calls()) {
        let is_settled = match call.status {
            CallStatus::Pending | CallStatus::Running => false,
            CallStatus::AwaitingApproval => is_in_reach(call),
            CallStatus::AwaitingInput => is_in_reach(call) && is_asking(call),
            _ => !is_asking(call),
        };
        ensure!(is_settled, "call {} is stuck as {:?}", call.id, call.status);
    }
    // After Stop the agent starts nothing by itself, so an outcome waits for the next run's end.
    let last_run = events.iter().rev().find(|event| matches!(event.body, Body::Done { .. }));
    let is_stopped = last_run.is_some_and(|done| matches!(done.body, Body::Done { status: RunStatus::Cancelled, .. }));
    let is_unreported = state.head.background.iter().any(|call| call.ended);
    ensure!(!is_unreported || is_stopped || state.is_waiting(), "the model never hears of a background call's end");
    Ok(())
}
