//! A stretch of a turn's time that was spent on one thing.

use crate::protocol::{CallId, CallStatus, Event, Seq, Usage};

/// A reply that came faster than this came all at once, and has no rate to speak of.
const SHORTEST_STREAM_MS: i64 = 100;

pub(super) struct Span {
    pub(super) subject: Subject,
    pub(super) name: String,
    pub(super) status: CallStatus,
    pub(super) label: Option<&'static str>,
    pub(super) depth: u8,
    /// The event that began it.
    pub(super) first: Seq,
    /// The position and time of the event that ended it.
    pub(super) end: Option<(Seq, i64)>,
    /// Each with the time at which it began. There is at least one.
    pub(super) phases: Vec<(Phase, i64)>,
    /// Why it happened.
    pub(super) reason: String,
    /// What the agent did about it, and why.
    pub(super) sequel: String,
    pub(super) notes: Vec<(&'static str, String)>,
    pub(super) usage: Option<Usage>,
}

#[derive(PartialEq)]
pub(super) enum Subject {
    Request {
        model: String,
        purpose: Purpose,
    },
    Call(CallId),
    Flow,
    Stage,
    /// The wait before a request is sent again.
    Backoff,
    /// No run was live.
    Idle,
    Fitting,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    Conversation,
    Stage,
    Summary,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Phase {
    Asked,
    Reasoning,
    Writing,
    Drafting,
    Queued,
    Approval,
    Question,
    Running,
    Retrying,
    Working,
    Backoff,
    Person,
    Down,
}

impl Phase {
    /// Its name for styles, and its label.
    pub(super) fn look(self) -> (&'static str, &'static str) {
        match self {
            Self::Asked => ("asked", "Waiting for the model"),
            Self::Reasoning => ("reasoning", "Reasoning"),
            Self::Writing => ("writing", "Writing"),
            Self::Drafting => ("idle", "Being written"),
            Self::Queued => ("idle", "About to run"),
            Self::Approval => ("person", "Waiting for approval"),
            Self::Question => ("person", "Waiting for an answer"),
            Self::Running => ("running", "Running"),
            Self::Retrying => ("retry", "Trying again"),
            Self::Working => ("asked", "Working"),
            Self::Backoff => ("retry", "Waiting to retry"),
            Self::Person => ("person", "Waiting for the person"),
            Self::Down => ("idle", "Server down"),
        }
    }
}

impl Span {
    pub(super) fn began_at(&self) -> i64 {
        self.phases[0].1
    }

    pub(super) fn ended_at(&self, now: i64) -> i64 {
        self.end.map_or(now, |(_, at)| at).max(self.phase().1)
    }

    pub(super) fn phase(&self) -> (Phase, i64) {
        self.phases[self.phases.len() - 1]
    }

    /// Starts a phase, unless it is the one under way. Times are a wall clock's, which can go back.
    pub(super) fn enter(&mut self, phase: Phase, at: i64) {
        let (current, since) = self.phase();
        if current != phase {
            self.phases.push((phase, at.max(since)));
        }
    }

    pub(super) fn close(&mut self, status: CallStatus, event: &Event) {
        (self.status, self.end) = (status, Some((event.seq, event.at)));
    }

    /// Adds a sentence to what followed.
    pub(super) fn then(&mut self, sentence: &str) {
        // Calls that are decided one by one each end the run anew.
        if !self.sequel.ends_with(sentence) {
            self.sequel = format!("{} {sentence}", self.sequel).trim().to_owned();
        }
    }

    pub(super) fn is_request(&self) -> bool {
        matches!(self.subject, Subject::Request { .. })
    }

    pub(super) fn is_call(&self) -> bool {
        matches!(self.subject, Subject::Call(_))
    }

    /// When a request's first reasoning, text or call came.
    pub(super) fn first_token_at(&self) -> Option<i64> {
        self.phases.get(1).filter(|_| self.is_request()).map(|(_, at)| *at)
    }

    pub(super) fn tokens_a_second(&self) -> Option<f64> {
        let took = self.end?.1 - self.first_token_at()?;
        (took >= SHORTEST_STREAM_MS).then_some(self.usage?.output_tokens as f64 * 1000.0 / took as f64)
    }
}
