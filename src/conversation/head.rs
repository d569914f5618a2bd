//! The state that belongs to no one turn, and its part of the fold.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::Conversation;
use crate::protocol::{
    Attachment, Body, CallId, CallStatus, Decision, Event, Filing, Fit, Fullness, RunId, RunStatus, Seq,
};

/// The part of the state that belongs to no one turn.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Head {
    /// The live run.
    pub run: Option<RunId>,
    /// How often the server has stopped under it.
    pub recoveries: u8,
    /// Messages that wait for their turn.
    pub queue: Vec<Queued>,
    /// Tools with a call that may have taken effect unknown to the model. Unless safe to repeat, they need approval.
    pub doubted: BTreeSet<String>,
    /// Tools that the person has allowed for this conversation.
    pub allowed: BTreeSet<String>,
    /// Tools that the person has switched off for it.
    pub off: BTreeSet<String>,
    /// The id of the model that the person has chosen for it.
    pub model: Option<String>,
    /// Calls in the background whose end the model hasn't heard of yet.
    pub background: Vec<Background>,
    /// Where branches part: the versions of a turn, under the turn that they follow, or 0 at the start.
    pub forks: BTreeMap<Seq, Vec<Seq>>,
    /// How the conversation is kept. It has no title until the person or the model gives it one.
    pub filing: Filing,
    /// How the history is fitted to the model's window.
    pub fit: Fit,
    /// The event that last said so.
    pub fitted: Option<Seq>,
    /// How full the last request with that history was.
    pub fullness: Option<Fullness>,
    /// Whether that is the newest request, so that the next token count is its own.
    pub counting: bool,
}

/// A message that waits for its turn.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct Queued {
    /// The run that will answer it.
    pub run_id: RunId,
    /// Its text.
    pub content: String,
    /// Its files.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub attachments: Vec<Attachment>,
    /// Stop or a restart held it back, until the person sends it.
    pub held: bool,
}

/// A call in the background.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct Background {
    /// The call.
    pub call_id: CallId,
    /// Its turn.
    pub turn: Seq,
    /// The run that it was last part of, whose id its events carry.
    pub run_id: RunId,
    /// Whether it is over.
    pub ended: bool,
}

impl Head {
    /// The run whose id a background call's events carry.
    pub fn run_of(&self, call: &CallId) -> Option<&RunId> {
        self.background.iter().find(|it| it.call_id == *call).map(|it| &it.run_id)
    }
}

impl Conversation {
    pub(super) fn apply_to_head(&mut self, Event { seq, run_id, body, .. }: &Event) {
        let Self { head, turns, .. } = self;
        if let Body::UserMessage { .. } | Body::Action { .. } | Body::CallReported { .. } | Body::TurnImported { .. } =
            body
        {
            head.forks.entry(turns.last().map_or(0, |turn| turn.id)).and_modify(|versions| versions.push(*seq));
        }
        let calls = || turns.iter().rev().flat_map(|turn| turn.calls().rev());
        let tool = |id: &CallId| calls().find(|call| call.id == *id).map(|call| call.tool.clone());
        let queued = head.queue.iter_mut().find(|queued| queued.run_id == *run_id);
        match (body, queued) {
            (Body::MessageQueued { content, attachments }, _) => {
                head.queue.push(Queued {
                    run_id: run_id.clone(),
                    content: content.clone(),
                    attachments: attachments.clone(),
                    held: false,
                });
            }
            (Body::MessageEdited { content }, Some(queued)) => queued.content.clone_from(content),
            (Body::MessageReleased, Some(queued)) => queued.held = false,
            (Body::MessageRemoved, _) => head.queue.retain(|queued| queued.run_id != *run_id),
            (Body::RunStarted | Body::RunResumed, _) => {
                head.queue.retain(|queued| queued.run_id != *run_id);
                head.run = Some(run_id.clone());
            }
            (Body::ContextFitted { fit, .. }, _) => (head.fit, head.fitted) = (fit.clone(), Some(*seq)),
            (Body::StepStarted { fullness, .. }, _) => {
                (head.fullness, head.counting) = (fullness.or(head.fullness), fullness.is_some())
            }
            (Body::StepFinished { usage: Some(usage), .. }, _) if head.counting => {
                let counted = u32::try_from(usage.input_tokens).ok().filter(|tokens| *tokens > 0);
                head.fullness.iter_mut().for_each(|fullness| fullness.counted = counted);
            }
            (Body::Branched { tip, beside, doubted, fit }, _) => {
                if let Some(first) = beside {
                    head.forks.entry(tip.unwrap_or(0)).or_insert_with(|| vec![*first]);
                }
                head.doubted.extend(doubted.iter().cloned());
                // They waited on a call of the branch that is left.
                head.queue.iter_mut().for_each(|queued| queued.held = true);
                (head.fit, head.fitted, head.fullness) = (fit.clone(), Some(*seq), None);
            }
            (Body::Filed { change }, _) => head.filing.merge(change),
            (Body::RunRecovered, _) => head.recoveries = head.recoveries.saturating_add(1),
            (Body::Done { status, .. }, _) => {
                (head.run, head.recoveries) = (None, 0);
                let hold = matches!(status, RunStatus::Cancelled | RunStatus::Interrupted);
                head.queue.iter_mut().for_each(|queued| queued.held |= hold);
            }
            (Body::ToolStatus(update), _) if update.status.is_final() => {
                head.doubted.extend(update.outcome_unknown.then(|| tool(&update.call_id)).flatten());
                head.background.iter_mut().for_each(|call| call.ended |= call.call_id == update.call_id);
            }
            (Body::CallDecided { call_id, decision: Decision::Approve { always, .. } }, _) => {
                if let Some(tool) = tool(call_id) {
                    head.doubted.remove(&tool);
                    head.allowed.extend(always.then_some(tool));
                }
            }
            (Body::CallRetried { call_id }, _) => {
                // The model forgets the calls that followed, and may well make them again.
                let later = turns.last().map(|turn| &turn.parts[turn.step_after(call_id)..]).unwrap_or_default();
                let ran = later.iter().filter_map(|part| part.call()).filter(|call| call.status == CallStatus::Success);
                head.doubted.extend(ran.map(|call| call.tool.clone()));
            }
            (Body::CallBackgrounded { call_id }, _) => {
                let turn = turns.last().map_or(0, |turn| turn.id);
                head.background.push(Background {
                    call_id: call_id.clone(),
                    turn,
                    run_id: run_id.clone(),
                    ended: false,
                });
            }
            (Body::CallReported { call_id, .. }, _) => head.background.retain(|call| call.call_id != *call_id),
            (Body::ModelChosen { model }, _) => head.model = Some(model.clone()),
            (Body::ToolSwitched { tool, on: true }, _) => _ = head.off.remove(tool),
            (Body::ToolSwitched { tool, on: false }, _) => {
                head.allowed.remove(tool);
                head.off.insert(tool.clone());
            }
            _ => {}
        }
    }
}
