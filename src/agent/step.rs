//! One step of the conversation: what the model is given, and what becomes of its calls.

use std::sync::Arc;

use serde_json::Value;

use super::admission::Draft;
use super::components;
use super::context::{Context, estimate};
use super::history::{self, READ_TOOL};
use super::recall::unsummarised;
use super::reply::{Failure, Prompt, Purpose, Written};
use super::run::{End, Run};
use super::veil::Veil;
use crate::conversation::Turn;
use crate::model::{Model, UI_TOOL, UiMode};
use crate::protocol::{Body, COMPONENTS_GUIDE, CallStatus, Fullness, Resumable, StatusUpdate};
use crate::store::{Entry, StoreError};
use crate::tools::read_arguments;

/// The events of a call that the agent answers itself, and what is wrong with it.
type Answered = (Vec<Body>, Result<(), String>);

impl Run {
    /// Gives `None` if the model made calls, so that the run goes on.
    pub(super) async fn step(&self) -> Result<Option<End>, Failure> {
        if let Some(agent) = self.serving()?.model.remote_agent() {
            return Box::pin(self.remote_step(agent)).await;
        }
        Box::pin(self.forsake_remote_calls()).await;
        let Written { calls, has_text, mut finished, veil, .. } = self.reply(&Purpose::Conversation).await?;
        if calls.is_empty() {
            if let Body::StepFinished { answered, .. } = &mut finished.body {
                *answered = true;
            }
            self.log.append(finished);
            if !has_text {
                self.append(Body::Notice { message: "The model ended with no answer.".into() });
            }
            return Ok(Some(End::Answered));
        }
        Box::pin(self.admit_all(calls, finished, &veil)).await.map(|()| None)
    }

    pub(super) async fn conversation_prompt(&self, model: &dyn Model) -> Result<(Prompt, Option<Fullness>), Failure> {
        let (mut turns, private) = unsummarised(&self.log).await.map_err(no_history)?;
        let from = self.log.read(|state| state.head.fit.summarised_before);
        let loading = self.agent.load_attachments(&self.log.key.owner, &mut turns, from, model.takes_images());
        Box::pin(loading).await.map_err(no_history)?;
        let (mut system, mut tools) = (self.agent.0.prompt.today(), self.offered_tools());
        let loan = self.loan();
        // The application would take a call of that name for its own.
        tools.retain(|tool| !loan.offers(&tool.name));
        tools.extend(loan.tools.iter().cloned());
        if model.ui() != UiMode::Off && turns.last().is_some_and(|turn| components::failures(turn) < components::TRIES)
        {
            system = format!("{system}\n{COMPONENTS_GUIDE}");
            tools.push(components::TOOL.clone());
        }
        let fixed =
            estimate(&system) + estimate(&loan.context) + estimate(&serde_json::to_string(&tools).unwrap_or_default());
        let mut context = self.log.read(|state| Context::new(&turns, &private, fixed, &state.head, model));
        let mut history = context.history();
        let mut fullness = context.fullness(&history);
        if fullness.estimate > context.room() {
            Box::pin(self.refit(&mut context)).await?;
            history = context.history();
            fullness = context.fullness(&history);
        }
        loan.inform(&mut history.messages);
        tools.extend(history.is_cut.then(history::read_tool));
        let veil = Veil::new(&self.agent.0.masking, &private);
        Ok((Prompt { system, messages: history.messages, tools, output: None, veil }, Some(fullness)))
    }

    async fn admit_all(&self, calls: Vec<(Draft, String)>, finished: Entry, veil: &Veil) -> Result<(), Failure> {
        let (mut entries, loan) = (Vec::new(), self.loan());
        for (draft, arguments) in calls {
            let arguments = read_arguments(&arguments);
            if loan.offers(&draft.name) {
                entries.extend(self.hand_over(&draft, arguments, veil));
                continue;
            }
            let is_flow =
                self.log.read(|state| self.agent.0.flows.on(&state.head).any(|flow| flow.about.name == draft.name));
            if !is_flow && ![UI_TOOL, READ_TOOL].contains(&draft.name.as_str()) {
                entries.extend(self.admit(&draft, arguments, veil));
                continue;
            }
            // The agent answers these itself, at once.
            let (call, arguments) = self.whole_call(&draft, arguments, veil);
            let (mut bodies, outcome) = match draft.name.as_str() {
                UI_TOOL => {
                    let (bodies, outcome) = self.looking_back(|turns| components::show(&arguments, turns)).await?;
                    (bodies, outcome.map(|()| "Shown. An answer, if any, comes as the next message."))
                }
                READ_TOOL => {
                    let check = |turns: &[Turn]| (Vec::new(), history::check_reading(&arguments, turns));
                    let (bodies, outcome) = self.looking_back(check).await?;
                    (bodies, outcome.map(|()| "Given to the model."))
                }
                _ => (Vec::new(), Ok("Started. It answers the person itself.")),
            };
            let ended = |status| StatusUpdate::new(&draft.id, status);
            match outcome {
                Ok(text) => bodies.extend([
                    Body::ToolResult { call_id: draft.id.clone(), result: Arc::new(Value::from(text)) },
                    ended(CallStatus::Success).into(),
                ]),
                Err(fault) => bodies.push(ended(CallStatus::Error).saying(fault).into()),
            }
            entries.push(call);
            entries.extend(bodies.into_iter().map(|body| self.entry(body)));
        }
        entries.push(finished);
        self.store(entries).await;
        Ok(())
    }

    /// Answers a call from the turns that are held, or from the whole branch if that fails: it may name an old result.
    async fn looking_back(&self, answer: impl Fn(&[Turn]) -> Answered) -> Result<Answered, Failure> {
        self.store(Vec::new()).await;
        let held = self.log.read(|state| state.turns.clone());
        Ok(match answer(&held) {
            (_, Err(_)) if held.first().is_some_and(|turn| turn.parent.is_some()) => {
                answer(&self.log.whole().await.map_err(no_history)?.0)
            }
            answered => answered,
        })
    }
}

pub(super) fn no_history(error: StoreError) -> Failure {
    Failure(format!("No history: {error}."), Resumable::Retry)
}
