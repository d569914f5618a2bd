//! Events on their way into the log, and out of it.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::Value;

use crate::protocol::{Body, CallStatus, Event, RunId, Seq};

/// The private parts of events, by position. No type that a client receives can hold one.
pub(crate) type Private = BTreeMap<Seq, Arc<Value>>;

/// An event that has no position yet.
#[derive(Debug, Clone)]
pub(crate) struct Entry {
    pub(crate) run_id: RunId,
    pub(crate) body: Body,
    pub(crate) private: Option<Arc<Value>>,
    pub(super) at: i64,
}

/// A committed event, serialised once for the journal, its pack and every subscriber.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Logged {
    pub(crate) seq: Seq,
    pub(crate) run_id: RunId,
    /// No more events of its run will come.
    pub(crate) is_last: bool,
    pub(crate) json: Arc<str>,
}

/// Past this many events in one group, a call's progress reports replace each other whatever they say.
const CROWDED: usize = 256;

impl Entry {
    pub(crate) fn new(run_id: &RunId, body: impl Into<Body>) -> Self {
        Self { run_id: run_id.clone(), body: body.into(), private: None, at: super::now() }
    }

    pub(crate) fn with_private(self, private: Option<Value>) -> Self {
        Self { private: private.map(Arc::new), ..self }
    }

    /// Adds this to a group, merged into an earlier entry where that loses nothing that a person could see.
    pub(super) fn join(self, group: &mut Vec<Self>) {
        let crowded = group.len() > CROWDED;
        let mut earlier = group.iter_mut().rev().take_while(|entry| entry.run_id == self.run_id);
        match &self.body {
            Body::ToolStatus(update) if update.status == CallStatus::Running => {
                let same_call = earlier.find_map(|entry| match &mut entry.body {
                    Body::ToolStatus(last) if last.call_id == update.call_id => Some(last),
                    _ => None,
                });
                if let Some(last) = same_call
                    && last.status == CallStatus::Running
                    && (crowded || last.message == update.message)
                {
                    last.progress = update.progress.or(last.progress);
                    return last.message.clone_from(&update.message);
                }
            }
            body => match (earlier.next().map(|entry| &mut entry.body), body) {
                (Some(Body::TextDelta { content: last }), Body::TextDelta { content })
                | (Some(Body::Reasoning { content: last }), Body::Reasoning { content }) => {
                    return last.push_str(content);
                }
                (
                    Some(Body::ArgumentsDelta { call_id: id, content: last }),
                    Body::ArgumentsDelta { call_id, content },
                ) if id == call_id => {
                    return last.push_str(content);
                }
                _ => {}
            },
        }
        group.push(self);
    }
}

impl Logged {
    pub(super) fn new(event: &Event, json: &str) -> Self {
        let is_last = matches!(event.body, Body::Done { .. } | Body::MessageRemoved);
        Self { seq: event.seq, run_id: event.run_id.clone(), is_last, json: json.into() }
    }
}
