use std::sync::Arc;

use serde_json::json;

use super::run::{Strict, turn_after};
use super::{damaged, seeds};
use crate::agent::{Agent, Limits};
use crate::conversation::tests::logs::{fold, samples};
use crate::protocol::{Command, RunStatus};
use crate::store::{Key, Owner};

#[tokio::test]
async fn an_import_is_refused_or_else_can_be_read_exported_and_carried_on() {
    let folder = tempfile::TempDir::new().unwrap();
    let limits = Limits { runs_per_minute: std::num::NonZeroU32::MAX, ..Limits::default() };
    let agent = Agent::builder().model(Arc::new(Strict)).limits(limits).open(folder.path().join("db"));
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

        let last = turn_after(seed, &agent, &key, Command::send("Go on")).await.ending.unwrap();
        assert_eq!((last.status, last.error), (RunStatus::Completed, None), "seed {seed}");
    }
    assert!(taken > 50, "too few got through to show anything: {taken}");
}
