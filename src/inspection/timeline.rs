//! Turns a turn's events into spans, each with why it began and what came of it.

use std::collections::HashMap;

use super::span::{Phase, Purpose, Span, Subject};
use crate::duration::duration;
use crate::protocol::{Body, CallId, CallStatus, Event, FitChange, Resumable, Retry, RunStatus, Seq, StageStatus};

#[derive(Default)]
pub(super) struct Timeline {
    pub(super) spans: Vec<Span>,
    /// Each call's newest span.
    pub(super) calls: HashMap<CallId, usize>,
    /// Why the next request would be made.
    pub(super) cause: String,
    /// How and when the last run ended, unless one is live.
    pub(super) ended: Option<(RunStatus, i64)>,
    /// The newest request's span.
    request: Option<usize>,
    previous_at: i64,
}

impl Timeline {
    pub(super) fn of(events: &[Event]) -> Self {
        let mut timeline = Self::default();
        for event in events {
            timeline.follow_request(event);
            timeline.follow_call(event);
            timeline.follow_flow(event);
            timeline.follow_run(event);
            timeline.previous_at = event.at;
        }
        timeline
    }

    pub(super) fn open(&mut self, subject: Subject, name: &str, phase: Phase, event: &Event) -> &mut Span {
        let holds_it = |span: &&Span| match span.subject {
            Subject::Flow | Subject::Stage => span.end.is_none(),
            Subject::Request { .. } => span.end.is_none() && matches!(subject, Subject::Call(_)),
            _ => false,
        };
        let (depth, index) = (self.spans.iter().filter(holds_it).count() as u8, self.spans.len());
        self.spans.push(Span {
            subject,
            name: name.to_owned(),
            status: CallStatus::Running,
            label: None,
            depth,
            first: event.seq,
            end: None,
            phases: vec![(phase, event.at)],
            reason: String::new(),
            sequel: String::new(),
            notes: Vec::new(),
            usage: None,
        });
        &mut self.spans[index]
    }

    /// Ends the span of this kind that is under way, if there is one.
    pub(super) fn close(&mut self, subject: &Subject, status: CallStatus, event: &Event) -> Option<&mut Span> {
        let span = self.under_way(subject)?;
        span.close(status, event);
        Some(span)
    }

    pub(super) fn streaming(&mut self) -> Option<&mut Span> {
        self.spans.get_mut(self.request?).filter(|span| span.end.is_none())
    }

    pub(super) fn waits_on_person(&self) -> bool {
        self.spans.iter().any(|span| span.is_call() && span.status.is_waiting())
    }

    fn under_way(&mut self, subject: &Subject) -> Option<&mut Span> {
        self.spans.iter_mut().rfind(|span| span.subject == *subject && span.end.is_none())
    }

    fn follow_request(&mut self, event: &Event) -> Option<()> {
        match &event.body {
            Body::StepStarted { model, fullness, .. } => {
                self.close(&Subject::Backoff, CallStatus::Success, event);
                // Only a request with the conversation's history is measured against the window.
                let (purpose, reason) = match (fullness, self.under_way(&Subject::Stage).map(|it| it.name.clone())) {
                    (Some(_), _) => (Purpose::Conversation, self.cause.clone()),
                    (_, Some(stage)) => (Purpose::Stage, format!("The stage “{stage}” asked the model.")),
                    _ => (Purpose::Summary, "The history was too long, so the model was asked to summarise.".into()),
                };
                let name = if purpose == Purpose::Summary { format!("Summary by {model}") } else { model.clone() };
                self.request = Some(self.spans.len());
                let span = self.open(Subject::Request { model: model.clone(), purpose }, &name, Phase::Asked, event);
                span.reason = reason;
                let share = fullness.and_then(|it| (u64::from(it.estimate) * 100).checked_div(it.window?.into()));
                span.notes.extend(share.map(|share| ("Window", format!("About {share}% full"))));
            }
            Body::Reasoning { .. } => self.streaming()?.enter(Phase::Reasoning, event.at),
            Body::TextDelta { .. } | Body::CallStarted { .. } => self.streaming()?.enter(Phase::Writing, event.at),
            &Body::StepFinished { answered, usage, .. } => {
                let calls = self.spans[self.request?..].iter().filter(|span| span.is_call());
                let calls: Vec<_> = calls.map(|span| span.name.clone()).collect();
                let span = self.streaming()?;
                span.close(CallStatus::Success, event);
                span.usage = usage;
                span.sequel = match span.subject {
                    Subject::Request { purpose: Purpose::Stage, .. } => "The reply went to the stage.".into(),
                    Subject::Request { purpose: Purpose::Summary, .. } => "The reply went into the summary.".into(),
                    _ if answered => "The model made no calls, so its reply was the answer.".into(),
                    _ if calls.is_empty() => String::new(),
                    _ => format!("The model asked for {}, so the agent took that up.", calls.join(", ")),
                };
            }
            Body::StepAbandoned { message, retry } => {
                self.cause = "The last attempt failed, so the agent asked in another way.".into();
                let span = self.streaming()?;
                span.close(CallStatus::Error, event);
                span.notes.push(("Error", message.clone()));
                let Retry { number, of, delay_ms } = (*retry)?;
                let wait = duration(delay_ms as i64);
                span.then(&format!("Such a failure may pass, so the agent set out to try again after {wait}."));
                self.cause = format!("The last attempt failed. This is retry {number} of {of}.");
                let name = format!("Before retry {number} of {of}");
                self.open(Subject::Backoff, &name, Phase::Backoff, event).reason = message.clone();
            }
            Body::ContextFitted { change, .. } => {
                let (name, reason) = match change {
                    FitChange::Window => ("Window made smaller", "The model refused the request as too long."),
                    FitChange::Shortened => ("Old results cut short", "The history no longer fitted the window."),
                    FitChange::Summarised => ("Old turns summarised", "Cutting results short wasn't enough."),
                };
                let span = self.open(Subject::Fitting, name, Phase::Working, event);
                span.reason = reason.into();
                span.close(CallStatus::Success, event);
                if *change == FitChange::Window {
                    self.cause = "The last request was too long, so it was made to fit and sent again.".into();
                    self.spans[self.request?].then("It was too long, so the agent fitted it to a smaller window.");
                }
            }
            _ => {}
        }
        Some(())
    }

    fn follow_flow(&mut self, event: &Event) -> Option<()> {
        match &event.body {
            Body::FlowEntered { flow, .. } => {
                self.open(Subject::Flow, flow, Phase::Working, event).reason =
                    "This flow took the turn, and answers in the model's place.".into();
            }
            Body::FlowStepped { position } => {
                self.close(&Subject::Flow, CallStatus::Success, event)?.then(match position {
                    Some(_) => "It replied, and takes its next step when the person answers.",
                    None => "It replied, and is over.",
                });
            }
            Body::Progress { agent, step, total_steps, status: StageStatus::Running } => {
                self.open(Subject::Stage, agent, Phase::Working, event).reason =
                    format!("It is stage {step} of {total_steps} in the flow's pipeline.");
            }
            Body::Progress { status, .. } => {
                let status = if *status == StageStatus::Completed { CallStatus::Success } else { CallStatus::Error };
                self.close(&Subject::Stage, status, event);
            }
            _ => {}
        }
        Some(())
    }

    fn follow_run(&mut self, event: &Event) -> Option<()> {
        match &event.body {
            Body::UserMessage { .. } => self.cause = "The person sent a message.".into(),
            Body::Action { .. } => self.cause = "The person answered a component.".into(),
            Body::CallReported { .. } => self.cause = "A call in the background ended.".into(),
            Body::TurnImported { .. } => self.ended = Some((RunStatus::Completed, event.at)),
            Body::RunResumed => {
                let (_, since) = self.ended.take()?;
                if self.under_way(&Subject::Idle).is_none() {
                    self.pause(event, since, "The run had ended, until the person took it up again.");
                }
                self.close(&Subject::Idle, CallStatus::Success, event);
                self.cause = "The person chose to retry or go on.".into();
            }
            Body::RunRecovered => {
                let since = self.previous_at;
                let span = self.open(Subject::Idle, "Restart", Phase::Down, event);
                (span.phases[0].1, span.reason) = (since, "The server stopped during the run.".into());
                span.close(CallStatus::Success, event);
                self.cause = "The server restarted, and went on from the log.".into();
            }
            Body::Notice { message } => self.leader()?.then(message),
            Body::Error { message } => self.leader()?.then(&format!("The run failed. {message}")),
            &Body::Done { status, resumable } => {
                self.ended = Some((status, event.at));
                self.close(&Subject::Backoff, CallStatus::Cancelled, event);
                let waits = self.waits_on_person();
                if let Some(leader) = self.leader() {
                    // Stop ends a reply as if it were whole, in the commit that ends the run.
                    let is_last = |(seq, _): (Seq, i64)| seq + 1 == event.seq;
                    let was_cut = leader.is_request() && leader.usage.is_none() && leader.end.is_some_and(is_last);
                    if status == RunStatus::Cancelled && was_cut && leader.status == CallStatus::Success {
                        (leader.status, leader.sequel) = (CallStatus::Cancelled, String::new());
                    }
                    leader.then(ending(status, resumable, waits));
                }
                if waits {
                    self.pause(event, event.at, "A call needed the person, and nothing else was left to do.");
                } else {
                    let cut = if status == RunStatus::Cancelled { CallStatus::Cancelled } else { CallStatus::Error };
                    self.close(&Subject::Flow, cut, event);
                }
            }
            _ => {}
        }
        Some(())
    }

    /// The newest request or flow: what the run's course is put down to.
    fn leader(&mut self) -> Option<&mut Span> {
        self.spans.iter_mut().rfind(|span| span.is_request() || span.subject == Subject::Flow)
    }

    fn pause(&mut self, event: &Event, since: i64, reason: &str) {
        let span = self.open(Subject::Idle, "The person", Phase::Person, event);
        (span.phases[0].1, span.status, span.reason) = (since, CallStatus::AwaitingInput, reason.into());
    }
}

fn ending(status: RunStatus, resumable: Option<Resumable>, waits: bool) -> &'static str {
    match status {
        RunStatus::Completed => "The run ended.",
        RunStatus::Waiting if waits => "A call needed the person, so the run ended to wait.",
        RunStatus::Waiting if resumable.is_none() => "The run ended with a question for the person.",
        RunStatus::Waiting | RunStatus::Failed => "",
        RunStatus::Cancelled => "The person pressed Stop.",
        RunStatus::Interrupted => "The server kept stopping, so the run was given up.",
    }
}
