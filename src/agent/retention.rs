//! Deletes the conversations in which nothing has happened for long, as their owners would.

use std::sync::Arc;
use std::time::Duration;

use super::Agent;
use super::filing::GRACE;
use crate::conversation::Conversation;
use crate::own_json;
use crate::protocol::{Event, Filing, Problem};
use crate::store::{Key, Log, StoreError, Subscription, now};

const EVERY: Duration = Duration::from_secs(3600);
/// Erasing holds up other commits, so years of conversations go this many at a time.
const BATCH: usize = 200;

impl Agent {
    /// Deletes every conversation whose last event is at least this old, unless it is pinned or at work.
    ///
    /// They are erased a minute later, like any other. It gives their number, and takes a minute for every 200.
    pub async fn delete_older_than(&self, age: Duration) -> Result<usize, Problem> {
        let (limit, mut deleted) = (now().saturating_sub(age.as_millis().try_into().unwrap_or(i64::MAX)), 0);
        for key in self.0.store.database().idle_since(limit).await? {
            // One that can't be read must not shield those behind it.
            match self.expire(&key, limit).await {
                Ok(true) => deleted += 1,
                Ok(false) => continue,
                Err(_) => {
                    tracing::warn!(
                        user = key.owner.as_str(),
                        conversation = key.id.as_str(),
                        "not deleted for its age"
                    );
                    continue;
                }
            }
            tracing::info!(user = key.owner.as_str(), conversation = key.id.as_str(), "deleted for its age");
            if deleted % BATCH == 0 {
                self.erase_in_time();
                tokio::time::sleep(GRACE).await;
            }
        }
        self.erase_in_time();
        Ok(deleted)
    }

    pub(super) fn keep_only(&self, age: Duration) {
        let alive = self.while_open();
        tokio::spawn(async move {
            while let Some(agent) = alive() {
                if let Err(problem) = agent.delete_older_than(age).await {
                    tracing::warn!("old conversations stay for another hour. {problem}");
                }
                drop(agent);
                tokio::time::sleep(EVERY).await;
            }
        });
    }

    /// Decides as a command does, with the log held and locked, so that a message or a pin that comes first counts.
    async fn expire(&self, key: &Key, limit: i64) -> Result<bool, Problem> {
        let Some(log) = self.held(key).await? else { return Ok(false) };
        let _deciding = log.deciding.lock().await;
        if log.read(must_stay) || last_event(&log).await?.is_none_or(|event| event.at > limit) {
            return Ok(false);
        }
        let plan = log.read(|state| self.file_as(state, Filing { deleted: Some(true), ..Filing::default() }))?;
        log.commit(plan.entries, plan.writes).await?;
        Ok(true)
    }
}

fn must_stay(Conversation { head, turns, .. }: &Conversation) -> bool {
    let is_at_work = head.run.is_some() || head.background.iter().any(|call| !call.ended);
    is_at_work || head.filing.pinned == Some(true) || head.filing.is_deleted() || turns.is_empty()
}

async fn last_event(log: &Arc<Log>) -> Result<Option<Event>, StoreError> {
    let events = Subscription::new(log.clone(), log.read(|state| state.seq.saturating_sub(1))).next().await?;
    Ok(events.last().map(|event| own_json::read(&*event.json)).transpose()?)
}
