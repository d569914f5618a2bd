//! Loads the turns that a step needs. Those that a summary stands for are left on disk wherever that is safe.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::history::READ_TOOL;
use super::veil;
use crate::conversation::{Call, Input, Turn};
use crate::protocol::{Action, CallStatus, Payload, Seq};
use crate::store::{Log, Private, StoreError};

const STANDS_FOR: &str = "summarised_before";

/// The turns that the history is derived from, with private parts that name all the branch's masked values.
pub(super) async fn unsummarised(log: &Log) -> Result<(Vec<Turn>, Private), StoreError> {
    let floor = log.read(|state| state.head.fit.summarised_before);
    let (turns, private) = log.since(floor).await?;
    let is_whole = turns.first().is_none_or(|turn| turn.parent.is_none());
    // A branch can keep a summary and leave behind the turn in which it was made.
    let has_carried = || private.values().any(|part| part[STANDS_FOR] == floor);
    if is_whole || (has_carried() && !looks_back(&turns, floor)) { Ok((turns, private)) } else { log.whole().await }
}

/// The private part of a summary of the turns before `floor`: what they masked must stay masked.
pub(super) fn carried(floor: Seq, private: &Private) -> Value {
    let mut part = veil::all_known(private);
    part[STANDS_FOR] = json!(floor);
    part
}

/// Whether the history from `floor` on quotes a call or a table of a turn that isn't among these.
pub(super) fn looks_back(turns: &[Turn], floor: Seq) -> bool {
    let calls = turns.iter().flat_map(Turn::calls).map(|call| call.id.as_str());
    let here: HashSet<_> = calls.chain(turns.iter().flat_map(Turn::components).map(|it| &*it.component.id)).collect();
    turns.iter().filter(|turn| turn.id >= floor).any(|turn| {
        let opened_by = match &turn.input {
            Input::Outcome { call_id, .. } => Some(call_id.as_str()),
            Input::Action { action: Action { component_id, payload: Payload::RowSelect { .. }, .. }, .. } => {
                component_id.as_deref()
            }
            _ => None,
        };
        turn.calls().filter_map(read_by).chain(opened_by).any(|id| !here.contains(id))
    })
}

fn read_by(call: &Call) -> Option<&str> {
    call.arguments.as_deref().filter(|_| call.tool == READ_TOOL && call.status == CallStatus::Success)?["call_id"]
        .as_str()
}
