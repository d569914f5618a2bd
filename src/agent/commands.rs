//! Checks a command against the log, and commits what follows from it.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::MutexGuard;
use tokio::time::error::Elapsed;
use tokio::time::timeout;

use super::branches::Branching;
use super::execution::ended_calls;
use super::plan::{Effect, Plan, Planned};
use super::run::Controls;
use super::{Agent, queue};
use crate::protocol::{Accepted, Body, Command, Problem};
use crate::store::{Key, Log, Write};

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
        let deciding = timeout(PATIENCE, log.deciding.lock()).await.map_err(stuck)?;
        if let Some(id) = &request_id
            && let Some(first) = self.0.store.database().outcome(key, id).await?
        {
            return Ok(first);
        }

        let after = log.read(|state| state.seq);
        let mut plan = timeout(PATIENCE, self.plan(log, command)).await.map_err(stuck)??;
        if plan.effect == Some(Effect::Erase) {
            return self.erase(log).await.map(|()| Accepted { run_id: None, after: 0 });
        }
        let live = self.0.live.lock().get(key).cloned();
        let starts = plan.has(|body| matches!(body, Body::RunStarted | Body::RunResumed));
        let slot = if starts { Some(self.0.limits.live_runs.take(&key.owner).await?) } else { None };
        let queues = plan.has(|body| matches!(body, Body::MessageQueued { .. }));
        if starts || queues {
            self.check_spending(&key.owner).await?;
            self.count_run(&key.owner).await?;
        }

        let is_live = log.read(|state| state.head.run.as_ref() == Some(&plan.run_id));
        let is_queued = log.read(|state| queue::find(state, &plan.run_id).is_ok());
        let accepted =
            Accepted { run_id: (starts || queues || is_live || is_queued).then(|| plan.run_id.clone()), after };
        if let (Some(Effect::Stop), Some(controls)) = (plan.effect, &live) {
            // Only the run's end records a Stop. Until that is stored, a crash must leave it as never received.
            let first = |id| controls.stops.lock().entry(id).or_insert(accepted.clone()).clone();
            let accepted = request_id.map_or(accepted.clone(), first);
            return controls.stop_and_wait(deciding).await.map(|()| accepted).map_err(stuck);
        }
        plan.writes.extend(request_id.map(|id| Write::Request { id, accepted: accepted.clone() }));
        let ended = ended_calls(&plan.entries);
        log.commit(plan.entries, plan.writes).await?;
        self.let_go(log, &ended);
        if plan.effect == Some(Effect::Delete) {
            self.condemn(log);
        }
        self.start_calls(log, |call| call.background).await;
        match (slot, live) {
            (Some(slot), _) => self.start_run(log.clone(), plan.run_id, slot),
            (None, Some(controls)) if plan.effect == Some(Effect::Delete) => _ = controls.stop_and_wait(deciding).await,
            (None, _) if ended.is_empty() => self.wake(key),
            (None, _) => self.call_ended(log),
        }
        Ok(accepted)
    }

    async fn plan(&self, log: &Log, command: Command) -> Planned {
        let is_for_deleted = matches!(command, Command::File { .. } | Command::Erase);
        if !is_for_deleted && log.read(|state| state.head.filing.is_deleted()) {
            return Err(Problem::conflict("This conversation was deleted. Undo that, or start a new one."));
        }
        let (key, private) = (&log.key, &log.private());
        match command {
            Command::Send { message, attachments } => {
                let files = self.attach(log, &attachments).await?;
                log.read(|state| self.send(state, &message, files))
            }
            Command::EditQueued { run_id, message } => log.read(|state| queue::edit(state, run_id, &message)),
            Command::RemoveQueued { run_id } => log.read(|state| queue::remove(state, run_id)),
            Command::SendQueued { run_id } => log.read(|state| self.release(state, run_id)),
            Command::Edit { turn, message } => self.branch(log, turn, Branching::Edit(message)).await,
            Command::Regenerate { turn } => self.branch(log, turn, Branching::Regenerate).await,
            Command::ShowBranch { turn } => self.branch(log, turn, Branching::Show).await,
            Command::ServeClient { request } => Box::pin(self.serve_client(log, *request)).await,
            Command::Stop => Ok(Plan { effect: Some(Effect::Stop), ..log.read(Plan::aside) }),
            Command::Erase => Ok(Plan { effect: Some(Effect::Erase), ..log.read(Plan::aside) }),
            Command::Resume => log.read(|state| self.resume(state, private)),
            Command::File { change } => log.read(|state| self.file_as(state, change)),
            Command::Act { action } => log.read(|state| self.act(state, private, action)),
            Command::Decide { call_id, decision } => log.read(|state| self.decide(state, private, call_id, decision)),
            Command::CancelCall { call_id } => log.read(|state| self.cancel_call(key, state, &call_id)),
            Command::RetryCall { call_id } => log.read(|state| self.retry_call(state, private, &call_id)),
            Command::BackgroundCall { call_id } => log.read(|state| self.send_to_background(state, call_id)),
            Command::SwitchTool { tool, on } => log.read(|state| self.switch_tool(state, tool, on)),
            Command::ChooseModel { model } => log.read(|state| self.choose_model(state, model)),
            Command::ClaimCall { call_id, tab } => log.read(|state| {
                self.errand(key, state, &call_id, |errand| errand.claim(&tab), "Another tab is running that call.")
            }),
            Command::FinishCall { call_id, tab, result, error } => log.read(|state| {
                let outcome = result.ok_or_else(|| error.unwrap_or_else(|| "The page gave no result.".into()));
                self.errand(key, state, &call_id, |errand| errand.finish(&tab, outcome), "That call isn't this tab's.")
            }),
        }
    }
}

impl Controls {
    async fn stop_and_wait(&self, deciding: MutexGuard<'_, ()>) -> Result<(), Elapsed> {
        self.stop.cancel();
        drop(deciding);
        timeout(PATIENCE, self.ended.cancelled()).await
    }
}
