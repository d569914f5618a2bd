use std::sync::Arc;
use std::time::Duration;

use futures::StreamExt;
use serde_json::json;
use tokio::sync::mpsc;

use super::{damaged, seeds};
use crate::agent::{Agent, Limits};
use crate::conversation::tests::logs::{fold, samples};
use crate::model::{Chunk, Ending, Message, Model, ModelError, Reply, Request};
use crate::protocol::Command;
use crate::store::{Key, Owner};

struct Listener(mpsc::UnboundedSender<Vec<Message>>);

#[async_trait::async_trait]
impl Model for Listener {
    fn name(&self) -> &str {
        "listener"
    }

    async fn reply(&self, request: Request<'_>) -> Result<Reply, ModelError> {
        self.0.send(request.messages.into()).unwrap();
        let end = Chunk::End { ending: Ending::Complete, usage: None, replay: None };
        Ok(futures::stream::iter([Ok(Chunk::Text("Noted.".into())), Ok(end)]).boxed())
    }
}

#[tokio::test]
async fn an_import_is_refused_or_else_can_be_read_exported_and_carried_on() {
    let (folder, (asked, mut requests)) = (tempfile::TempDir::new().unwrap(), mpsc::unbounded_channel());
    let limits = Limits { runs_per_minute: std::num::NonZeroU32::MAX, ..Limits::default() };
    let agent = Agent::builder().model(Arc::new(Listener(asked))).limits(limits).open(folder.path().join("db"));
    let (agent, owner, mut taken) = (agent.await.unwrap(), Owner::local(), 0);
    let file = |log: &Vec<_>| {
        let turns: Vec<_> = fold(log).turns.into_iter().take(3).collect();
        Some(json!({ "format": "glassbox/1", "title": "Title", "tip": turns.last()?.id, "turns": turns }))
    };
    let files: Vec<_> = samples(30).iter().filter_map(file).collect();
    for (seed, mut dice) in seeds(1000) {
        let file = dice.choice(&files).unwrap().clone();
        let Ok(export) = serde_json::from_value(damaged(file, &mut dice)) else { continue };
        let key = match agent.import(&owner, export).await {
            Ok(id) => Key { owner: owner.clone(), id },
            Err(problem) if problem.status == 422 => continue,
            Err(problem) => panic!("seed {seed}: {problem}"),
        };
        taken += 1;
        for turn in agent.snapshot(&key).await.unwrap().turns {
            let report = agent.inspect(&key, turn.id, None, Some(0)).await;
            assert!(report.as_ref().err().is_none_or(|problem| problem.status < 500), "seed {seed}: {report:?}");
        }
        let export = agent.export(&key).await.unwrap();
        assert!(export.to_markdown().contains("## You"), "seed {seed}");
        agent.import(&owner, export).await.unwrap_or_else(|problem| panic!("seed {seed}: {problem}"));

        let send = serde_json::from_value::<Command>(json!({ "type": "send", "message": "Go on" })).unwrap();
        agent.command(key, send, None).await.unwrap_or_else(|problem| panic!("seed {seed}: {problem}"));
        let history = tokio::time::timeout(Duration::from_secs(30), requests.recv()).await;
        let mut open = 0;
        for message in history.unwrap_or_else(|_| panic!("seed {seed}: the model wasn't asked")).unwrap() {
            open = match (&message, open) {
                (Message::Tool { .. }, 1..) => open - 1,
                (Message::Assistant { calls, .. }, 0) => calls.len(),
                (Message::User { .. }, 0) => 0,
                _ => panic!("seed {seed}: calls and results don't pair up at {message:?}"),
            };
        }
    }
    assert!(taken > 50, "too few got through to show anything: {taken}");
}
