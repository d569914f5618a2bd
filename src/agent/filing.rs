//! Renaming, pinning, archiving and deleting a conversation.

use std::sync::Arc;
use std::time::Duration;

use super::Agent;
use super::plan::{Effect, Plan};
use crate::conversation::Conversation;
use crate::protocol::{Body, Filing, Problem};
use crate::store::{Log, Write, now};

/// How long a deletion can be undone.
pub(super) const GRACE: Duration = Duration::from_secs(60);
pub(super) const LONGEST_TITLE: usize = 100;

impl Agent {
    pub(super) fn file_as(&self, state: &Conversation, mut change: Filing) -> Result<Plan, Problem> {
        if state.turns.is_empty() {
            return Err(Problem::new(404, "There is no such conversation. It may have been erased."));
        }
        change.title = change.title.as_deref().map(one_line);
        if change.title.as_ref().is_some_and(|title| !(1..=LONGEST_TITLE).contains(&title.chars().count())) {
            return Err(Problem::invalid("title", format!("A title has 1 to {LONGEST_TITLE} characters.")));
        }
        let mut plan = Plan::aside(state).with(Body::Filed { change: change.clone() });
        plan.effect = change.is_deleted().then_some(Effect::Delete);
        plan.writes.push(Write::Filing(change));
        Ok(plan)
    }

    /// Ends a deleted conversation's background calls, and has it erased when its time is up.
    pub(super) fn condemn(&self, log: &Log) {
        for call in log.read(|state| state.head.background.clone()) {
            self.0.running.get(&log.key, &call.call_id).inspect(|running| running.cancel.cancel());
        }
        self.erase_in_time();
    }

    /// Erases what is deleted by now, unless that is undone in time.
    pub(super) fn erase_in_time(&self) {
        let (agent, began) = (Arc::downgrade(&self.0), now());
        tokio::spawn(async move {
            tokio::time::sleep(GRACE).await;
            let agent = Self(agent.upgrade()?);
            // By the clock that timed the deletions, which may have been set back meanwhile.
            let ago = Duration::from_millis((now() - began).try_into().unwrap_or_default());
            let mut has_failed = false;
            for key in agent.0.store.database().deleted(ago).await.ok()? {
                has_failed |= agent.command(key, crate::protocol::Command::Erase, None).await.is_err();
            }
            has_failed.then(|| agent.erase_in_time())
        });
    }

    /// The caller holds the log's `deciding` lock.
    pub(super) async fn erase(&self, log: &Arc<Log>) -> Result<(), Problem> {
        if !log.read(|state| state.head.filing.is_deleted() && state.head.run.is_none()) {
            return Err(Problem::conflict("Only a deleted conversation can be erased."));
        }
        let open = |state: &Conversation| {
            let calls = state.latest_calls().chain(state.background_calls()).filter(|call| !call.status.is_final());
            calls.map(|call| call.id.clone()).collect::<Vec<_>>()
        };
        self.let_go(log, &log.read(open));
        Ok(log.erase().await?)
    }
}

pub(super) fn one_line(text: &str) -> String {
    text.split(|it: char| it.is_whitespace() || it.is_control())
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join(" ")
}
