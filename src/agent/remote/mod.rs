//! A step that an agent elsewhere takes: one AG-UI run, which is never repeated unasked.

mod asking;
mod listening;
mod state;
mod thread;
mod transcript;

use serde_json::{Value, json};

pub(super) use self::asking::takes_edits;
use self::listening::Listener;
use self::state::SharedState;
use self::thread::Record;
use super::context::estimate;
use super::execution::cut_short;
use super::reply::Failure;
use super::run::{End, Run};
use super::step::no_history;
use super::veil::Veil;
use crate::ag_ui::{Event, Outcome, RunInput, TokenUsage, VERSION};
use crate::conversation::Call;
use crate::model::{Model, Refusal, RemoteAgent};
use crate::protocol::{Body, CallStatus, Fullness, Resumable, RunId, StatusUpdate, Usage};
use crate::store::{Entry, Private};

impl Run {
    /// Gives `None` if the agent asks for something, so that the run waits or goes on.
    pub(super) async fn remote_step(&self, agent: &RemoteAgent) -> Result<Option<End>, Failure> {
        let (by, private) = (agent.identity(), self.log.private());
        let continued = self.log.read(|state| Record::continued(state, &private, &by));
        if continued.is_none() {
            self.forsake_remote_calls().await;
        }
        let (mut turns, private) = self.log.whole().await.map_err(no_history)?;
        let record = continued.unwrap_or_else(|| Record::fresh(by.clone(), &turns));
        self.agent
            .load_attachments(&self.log.key.owner, &mut turns, 0, agent.takes_images())
            .await
            .map_err(no_history)?;
        let state = SharedState::left_by(by, &turns, &private);
        let input = RunInput {
            thread_id: record.thread.clone(),
            run_id: uuid::Uuid::new_v4().to_string(),
            protocol_version: Some(VERSION.into()),
            state: state.value().clone(),
            resume: self.resume_entries(&record, &private),
            messages: record.history(turns, &private),
            ..RunInput::default()
        };
        let mut listener = Listener::new(self, agent, &record, &input.messages, state);
        drop(private);

        let keep = |content: &'static str| self.agent.0.prompt.keep(&self.log, content);
        let (model, prompt, tools) = (agent.name().to_owned(), keep(""), keep("[]"));
        let estimate = input.messages.iter().map(|message| estimate(&message.text())).sum();
        let fullness = Some(Fullness { estimate, counted: None, window: None });
        let started = self.entry(Body::StepStarted { model, prompt, tools, fullness, fitted: None, messages: None });
        let mut entries = vec![started.with_private(Some(json!({ "sent_in": self.id })))];
        entries.extend(listener.unfinished().map(|id| self.entry(StatusUpdate::new(id, CallStatus::Running))));
        // Stored first: after a crash, the log must show that the agent may have run.
        self.store(entries).await;

        let failure = |message: &str, veil: &Veil| {
            self.agent.0.monitor.model_failed(&self.log.key, &self.id, agent.name(), "lasting");
            Failure(veil.all.text(message), Resumable::Retry)
        };
        let mut events = match agent.run(input).await {
            Ok(events) => events,
            Err(Refusal::Unknown(message)) => return Err(failure(&message, &listener.veil)),
            Err(Refusal::NotStarted(message)) => {
                return self.not_started(record, failure(&message, &listener.veil), &listener.veil).await;
            }
        };
        self.mark_delivered(&record);
        let ending = loop {
            let event = tokio::select! {
                biased;
                () = listener.state.due() => None,
                event = events.next() => Some(event),
            };
            let heard = match event {
                None => {
                    listener.show_state().await;
                    continue;
                }
                Some(Ok(Event::RunFinished { outcome, usage, .. })) => break Ok((outcome, usage)),
                Some(Ok(Event::RunError { message, .. })) => {
                    Err(format!("The agent failed: {}", agent.quote(&message)))
                }
                Some(Ok(event)) => listener.hear(event).await,
                Some(Err(message)) => Err(message),
            };
            if let Err(message) = heard {
                break Err(message);
            }
        };
        listener.show_state().await;
        let (outcome, usage) = ending.map_err(|message| failure(&message, &listener.veil))?;
        let usage = usage.as_deref().and_then(total);
        self.agent.0.monitor.tokens(agent.name(), usage);
        Ok(self.conclude(listener, record, outcome, usage).await)
    }

    async fn conclude(
        &self,
        mut listener: Listener<'_>,
        record: Record,
        outcome: Option<Outcome>,
        usage: Option<Usage>,
    ) -> Option<End> {
        listener.flush();
        let interrupts = match outcome {
            Some(Outcome::Cancelled) => return Some(End::Stopped),
            Some(Outcome::Interrupt { interrupts }) => interrupts,
            _ => Vec::new(),
        };
        listener.end_calls(|_| true).await;
        let (asked, mut entries) = self.await_answers(interrupts, &listener);
        let answered = asked.is_empty();
        for id in listener.unfinished().filter(|id| asked.iter().all(|asked| asked.call != **id)) {
            entries.push(self.entry(match answered {
                true => cut_short(StatusUpdate::new(id, CallStatus::Cancelled), NO_RESULT, false),
                false => StatusUpdate::new(id, CallStatus::Pending),
            }));
        }
        let notice = listener.remark().filter(|_| answered).map(|message| Body::Notice { message: message.into() });
        let record = listener.into_record(Record { asked, ..record });
        entries.push(self.entry(Body::StepFinished { answered, usage, text: None }).with_private(record.private()));
        entries.extend(notice.map(|notice| self.entry(notice)));
        self.store(entries).await;
        answered.then_some(End::Answered)
    }

    /// Nothing happened there, so the thread stands as it did, and what was answered is asked again.
    async fn not_started(&self, record: Record, failure: Failure, veil: &Veil) -> Result<Option<End>, Failure> {
        let halted = |call: &Call| self.entry(StatusUpdate::new(&call.id, CallStatus::Pending));
        let mut entries: Vec<Entry> = self.remote_calls().iter().map(halted).collect();
        let open = record.asked.iter().filter(|asked| self.remote_calls().iter().any(|call| call.id == asked.call));
        let again: Vec<_> = open.flat_map(|asked| self.put(asked, veil)).collect();
        let (waits, message) = (!again.is_empty(), failure.0.clone());
        entries.extend(again);
        let abandoned = Body::StepAbandoned { message: message.clone(), retry: None };
        entries.push(self.entry(abandoned).with_private(Record { messages: Vec::new(), ..record }.private()));
        entries.extend(waits.then(|| self.entry(Body::Notice { message: format!("{message} Then answer again.") })));
        self.store(entries).await;
        if waits { Ok(None) } else { Err(failure) }
    }

    /// Closes the calls of a remote agent whose run won't be resumed, since another model has been chosen.
    pub(super) async fn forsake_remote_calls(&self) {
        let update = |call: &Call| StatusUpdate::new(&call.id, CallStatus::Cancelled);
        let entry = |call| self.entry(update(call).saying("Not run: another model was chosen first."));
        let calls = self.remote_calls();
        if !calls.is_empty() {
            self.store(calls.iter().map(entry).collect()).await;
        }
    }

    /// Those that aren't over.
    fn remote_calls(&self) -> Vec<Call> {
        self.log
            .read(|state| state.latest_calls().filter(|it| it.is_remote() && !it.status.is_final()).cloned().collect())
    }
}

const NO_RESULT: &str = "The agent ended without giving a result.";

/// Whether this run has sent a remote agent a request whose end the log doesn't hold.
pub(super) fn is_in_doubt(private: &Private, run_id: &RunId) -> bool {
    let is_sent = |part: &Value| part["sent_in"] == run_id.as_str();
    private.values().rfind(|part| is_sent(part) || Record::is_in(part)).is_some_and(|part| is_sent(part))
}

fn total(usage: &[TokenUsage]) -> Option<Usage> {
    let sum = |count: fn(&TokenUsage) -> Option<u64>| usage.iter().filter_map(count).reduce(u64::saturating_add);
    Some(Usage {
        input_tokens: sum(|it| it.input_tokens)?,
        output_tokens: sum(|it| it.output_tokens)?,
        cached_tokens: sum(|it| it.cached_input_tokens).unwrap_or(0),
    })
}
