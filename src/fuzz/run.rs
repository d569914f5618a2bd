//! What must hold of a run, and of the history that it leaves.

use std::time::Duration;

use futures::StreamExt;

use crate::agent::Agent;
use crate::conversation::Turn;
use crate::model::{Chunk, Ending, Message, Model, ModelError, Reply, Request};
use crate::protocol::{Command, RunStatus};
use crate::store::Key;

/// A model that refuses a history in which calls and results don't pair up, or a call has no name.
pub(super) struct Strict;

#[async_trait::async_trait]
impl Model for Strict {
    fn name(&self) -> &str {
        "strict"
    }

    async fn reply(&self, request: Request<'_>) -> Result<Reply, ModelError> {
        let open = request.messages.iter().try_fold(0, |open, message| match (message, open) {
            (Message::Tool { .. }, 1..) => Some(open - 1),
            (Message::Assistant { calls, .. }, 0) if calls.iter().all(|call| !call.name.is_empty()) => {
                Some(calls.len())
            }
            (Message::User { .. }, 0) => Some(0),
            _ => None,
        });
        if open != Some(0) {
            return Err(ModelError::Lasting(format!("The history isn't valid: {:?}", request.messages)));
        }
        let end = Chunk::End { ending: Ending::Complete, usage: None, replay: None };
        Ok(futures::stream::iter([Ok(Chunk::Text("Noted.".into())), Ok(end)]).boxed())
    }
}

/// Sends a command, and gives the newest turn once no run is live.
pub(super) async fn turn_after(seed: u64, agent: &Agent, key: &Key, command: Command) -> Turn {
    let sent = agent.command(key.clone(), command, None).await;
    let after = sent.unwrap_or_else(|problem| panic!("seed {seed}: {problem}")).after;
    let mut follower = agent.follow(key, after).await.unwrap();
    let turn = loop {
        let news = tokio::time::timeout(Duration::from_secs(60), follower.events.next()).await;
        news.unwrap_or_else(|_| panic!("seed {seed}: the run never ended")).unwrap();
        let mut state = agent.snapshot(key).await.unwrap();
        if state.head.run.is_none() {
            break state.turns.pop().unwrap();
        }
    };
    let ending = turn.ending.as_ref().unwrap();
    assert!(!ending.error.as_ref().is_some_and(|error| error.contains("crashed")), "seed {seed}");
    let is_settled = turn.calls().all(|call| call.status.is_final());
    assert!(is_settled || ending.status == RunStatus::Waiting, "seed {seed}: a call is left open in {turn:#?}");
    turn.components().for_each(|shown| assert_eq!(shown.component.kind.check(), Ok(()), "seed {seed}"));
    let report = agent.inspect(key, turn.id, None, Some(0)).await;
    assert!(report.as_ref().err().is_none_or(|problem| problem.status < 500), "seed {seed}: {report:?}");
    turn
}
