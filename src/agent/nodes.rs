//! With several nodes: gets each command to the one that holds its conversation, and takes over from those that go.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::{Instant, sleep};

use super::Agent;
use crate::own_json;
use crate::protocol::{Accepted, Command, Problem, RunId};
use crate::store::{BEAT, Key, Letter, Log, StoreError};

/// Long enough for a node that doesn't answer to be replaced.
const PATIENCE: Duration = Duration::from_secs(30);
const ERASE_EVERY: Duration = Duration::from_secs(60);

impl Agent {
    pub(super) async fn deliver(
        &self,
        key: Key,
        command: Command,
        mut request_id: Option<String>,
    ) -> Result<Accepted, Problem> {
        let (deadline, mut sent) = (Instant::now() + PATIENCE, None);
        while Instant::now() < deadline {
            let log = match (self.held(&key).await, &sent) {
                (Ok(log), _) => log,
                (Err(error), None) => return Err(error.into()),
                // The letter may have been carried out, so it can't be said that nothing changed.
                (Err(_), Some(_)) => None,
            };
            if let Some(log) = log {
                let outcome = log.lost.run_until_cancelled(self.carry_out(&log, command, request_id)).await;
                return outcome.unwrap_or_else(|| Err(unanswered()));
            }
            let letter = match &sent {
                Some(letter) => letter,
                None => {
                    // With an id it is carried out once, even if its node dies before replying.
                    let id = request_id.get_or_insert_with(|| RunId::random().to_string());
                    let text = serde_json::to_string(&(&command, id)).map_err(StoreError::from)?;
                    sent.insert(self.0.store.send(&key, text).await?)
                }
            };
            if let Some(reply) = letter.reply().await {
                return own_json::read(&reply).unwrap_or_else(|_| Err(unanswered()));
            }
        }
        Err(unanswered())
    }

    /// A conversation's log to write to, unless another node has it. What a former holder left is taken up first.
    pub(super) async fn held(&self, key: &Key) -> Result<Option<Arc<Log>>, StoreError> {
        let log = self.0.store.log(key).await?;
        if !log.is_held() {
            let _deciding = log.deciding.lock().await;
            if !log.is_held() {
                if !log.claim().await? {
                    return Ok(None);
                }
                while log.is_unfinished()
                    && log.lost.run_until_cancelled(self.take_up(&log)).await.is_some_and(|it| it.is_err())
                {
                    sleep(BEAT).await;
                }
            }
        }
        Ok(Some(log))
    }

    /// Does this node's part until the agent closes. A round that fails is made up for by the next.
    pub(super) fn join_nodes(&self) {
        let (alive, receiver) = (self.while_open(), self.while_open());
        tokio::spawn(async move {
            while let Some(agent) = receiver() {
                for letter in agent.0.store.letters().await.unwrap_or_default() {
                    tokio::spawn(agent.clone().reply_to(letter));
                }
            }
        });
        tokio::spawn(async move {
            let mut erased_at = Instant::now();
            while let Some(agent) = alive() {
                let _ = agent.0.models.refresh(agent.0.store.database()).await;
                for key in agent.0.store.orphans().await.unwrap_or_default() {
                    let agent = agent.clone();
                    tokio::spawn(async move { agent.held(&key).await.map(drop) });
                }
                // The node that took a deletion may be gone before its time is up.
                if erased_at.elapsed() > ERASE_EVERY {
                    erased_at = Instant::now();
                    agent.erase_in_time();
                }
                agent.0.store.next_beat().await;
            }
        });
    }

    /// Gives the agent until it is closed or dropped, for a task that must not keep it alive.
    pub(super) fn while_open(&self) -> impl Fn() -> Option<Self> + use<> {
        let agent = Arc::downgrade(&self.0);
        move || agent.upgrade().map(Self).filter(|agent| !agent.0.store.is_closed())
    }

    async fn reply_to(self, letter: Letter) -> Result<(), StoreError> {
        let outcome = match own_json::read(&letter.text) {
            Ok((command, request_id)) => self.command(letter.key.clone(), command, request_id).await,
            Err(_) => {
                Err(Problem::new(503, "The server that has this conversation is of another version. Upgrade it."))
            }
        };
        self.0.store.answer(&letter, serde_json::to_string(&outcome)?).await
    }
}

fn unanswered() -> Problem {
    Problem::new(503, "The server that has this conversation gave no answer. Reload to see whether that took effect.")
}
