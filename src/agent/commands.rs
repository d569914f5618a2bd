//! Checks a command against the log, and commits what follows from it.

use std::sync::Arc;
use std::time::Duration;

use super::Agent;
use super::branches::Branching;
use super::execution::ended_calls;
use super::plan::Plan;
use crate::conversation::{Conversation, Queued};
use crate::protocol::{Accepted, Attachment, Body, Command, Problem, RunId, clean_caption};
use crate::store::{Key, Log, Private, Write};

const MAX_QUEUED: usize = 20;
const MAX_REQUEST_ID: usize = 128;
/// Only a database that can't be written to holds a conversation this long.
const PATIENCE: Duration = Duration::from_secs(10);

impl Agent {
    /// Carries out a command. Sent again with the same `request_id`, it gives the first outcome and does no more.
    pub async fn command(&self, key: Key, command: Command, request_id: Option<String>) -> Result<Accepted, Problem> {
        if request_id.as_ref().is_some_and(|id| !(1..=MAX_REQUEST_ID).contains(&id.len())) {
            return Err(Problem::invalid("requestId", format!("A request id is 1 to {MAX_REQUEST_ID} bytes long.")));
        }
        // In a task of its own, so that a caller who hangs up can't leave a run stored but not started.
        let agent = self.clone();
        let outcome = tokio::spawn(async move { agent.deliver(key, command, request_id).await }).await;
        outcome.map_err(|_| Problem::new(500, "The command failed. The server's log says why."))?
    }

    /// For a conversation that this server holds.
    pub(super) async fn carry_out(
        &self,
        log: &Arc<Log>,
        command: Command,
        request_id: Option<String>,
    ) -> Result<Accepted, Problem> {
        let key = &log.key;
        if let Command::Decide { call_id, .. } | Command::RetryCall { call_id } = &command
            && let Some(tool) = log.read(|state| Some(state.call(call_id)?.tool.clone()))
        {
            self.0.tools.started(&tool).await;
        }
        let stuck = |_| Problem::new(503, "The database isn't taking writes. Check its disk.");
        let deciding = tokio::time::timeout(PATIENCE, log.deciding.lock()).await.map_err(stuck)?;
        if let Some(id) = &request_id
            && let Some(first) = self.0.store.database().outcome(key, id).await?
        {
            return Ok(first);
        }

        if command == Command::Erase {
            return self.erase(log).await.map(|()| Accepted { run_id: None, after: 0 });
        }
        let deletes = matches!(&command, Command::File { change } if change.is_deleted());
        let (stops, after) = (deletes || command == Command::Stop, log.read(|state| state.seq));
        let mut plan = tokio::time::timeout(PATIENCE, self.plan(log, command)).await.map_err(stuck)??;
        let live = self.0.live.lock().get(key).cloned();
        let starts = plan.has(|body| matches!(body, Body::RunStarted | Body::RunResumed));
        let slot = if starts { Some(self.0.limits.live_runs.take(&key.owner).await?) } else { None };
        let queues = plan.has(|body| matches!(body, Body::MessageQueued { .. }));
        if starts || queues {
            self.check_spending(&key.owner).await?;
            self.count_run(&key.owner).await?;
        }

        let is_live = log.read(|state| state.head.run.as_ref() == Some(&plan.run_id));
        let is_queued = log.read(|state| queued(state, &plan.run_id).is_ok());
        let accepted =
            Accepted { run_id: (starts || queues || is_live || is_queued).then(|| plan.run_id.clone()), after };
        plan.writes.extend(request_id.map(|id| Write::Request { id, accepted: accepted.clone() }));
        let ended = ended_calls(&plan.entries);
        log.commit(plan.entries, plan.writes).await?;
        self.let_go(log, &ended);
        if deletes {
            self.condemn(log);
        }
        self.start_calls(log, |call| call.background).await;
        match (slot, live) {
            (Some(slot), _) => self.start_run(log.clone(), plan.run_id, slot),
            (None, Some(controls)) if stops => {
                controls.stop.cancel();
                drop(deciding);
                let _ = tokio::time::timeout(PATIENCE, controls.ended.cancelled()).await;
            }
            (None, _) if ended.is_empty() => self.wake(key),
            (None, _) => self.call_ended(log),
        }
        Ok(accepted)
    }

    async fn plan(&self, log: &Log, command: Command) -> Result<Plan, Problem> {
        if log.read(|state| state.head.filing.is_deleted()) && !matches!(command, Command::File { .. }) {
            return Err(Problem::conflict("This conversation was deleted. Undo that, or start a new one."));
        }
        match command {
            Command::Edit { turn, message } => self.branch(log, turn, Branching::Edit(message)).await,
            Command::Regenerate { turn } => self.branch(log, turn, Branching::Regenerate).await,
            Command::ShowBranch { turn } => self.branch(log, turn, Branching::Show).await,
            Command::ServeClient { request } => Box::pin(self.serve_client(log, *request)).await,
            command => {
                let named = if let Command::Send { attachments, .. } = &command { attachments.as_slice() } else { &[] };
                let (attachments, writes) = self.attach(log, named).await?;
                let private = log.private();
                let mut plan = log.read(|state| self.plan_here(&log.key, state, &private, command, attachments))?;
                plan.writes.extend(writes);
                Ok(plan)
            }
        }
    }

    /// For the commands that need only the turns that are held.
    pub(super) fn plan_here(
        &self,
        key: &Key,
        state: &Conversation,
        private: &Private,
        command: Command,
        attachments: Vec<Attachment>,
    ) -> Result<Plan, Problem> {
        let live = state.head.run.as_ref();
        Ok(match command {
            Command::Send { message, .. } => {
                let content = clean_caption(&message, &attachments)?;
                match live {
                    None => self.answer_message(state, RunId::random(), content, attachments),
                    Some(_) if state.head.queue.len() < MAX_QUEUED => {
                        Plan::new(RunId::random()).with(Body::MessageQueued { content, attachments })
                    }
                    Some(_) => return Err(Problem::too_many(format!("{MAX_QUEUED} messages are already queued."), 5)),
                }
            }
            Command::EditQueued { run_id, message } => {
                let content = clean_caption(&message, &queued(state, &run_id)?.attachments)?;
                Plan::new(run_id).with(Body::MessageEdited { content })
            }
            Command::RemoveQueued { run_id } => {
                queued(state, &run_id)?;
                Plan::new(run_id).with(Body::MessageRemoved)
            }
            Command::SendQueued { run_id } => match (queued(state, &run_id)?, live) {
                (queued, None) => self.answer_queued(state, queued),
                (_, Some(_)) => Plan::new(run_id).with(Body::MessageReleased),
            },
            Command::Erase
            | Command::Edit { .. }
            | Command::Regenerate { .. }
            | Command::ShowBranch { .. }
            | Command::ServeClient { .. } => {
                unreachable!("taken by the callers")
            }
            Command::Stop => Plan::aside(state),
            Command::Resume => self.resume(state, private)?,
            Command::File { change } => self.file_as(state, change)?,
            Command::Act { action } => self.act(state, private, action)?,
            Command::Decide { call_id, decision } => self.decide(state, private, call_id, decision)?,
            Command::CancelCall { call_id } => self.cancel_call(key, state, &call_id)?,
            Command::RetryCall { call_id } => self.retry_call(state, private, &call_id)?,
            Command::BackgroundCall { call_id } => self.send_to_background(state, call_id)?,
            Command::SwitchTool { tool, on } => self.switch_tool(state, tool, on)?,
            Command::ChooseModel { model } => self.choose_model(state, model)?,
            Command::ClaimCall { call_id, tab } => {
                self.errand(key, state, &call_id, |errand| errand.claim(&tab), "Another tab is running that call.")?
            }
            Command::FinishCall { call_id, tab, result, error } => {
                let outcome = result.ok_or_else(|| error.unwrap_or_else(|| "The page gave no result.".into()));
                self.errand(key, state, &call_id, |errand| errand.finish(&tab, outcome), "That call isn't this tab's.")?
            }
        })
    }
}

fn queued<'a>(state: &'a Conversation, run_id: &RunId) -> Result<&'a Queued, Problem> {
    let queued = state.head.queue.iter().find(|queued| queued.run_id == *run_id);
    queued.ok_or_else(|| Problem::conflict("That message is no longer queued."))
}
