//! A new message: answered now, or queued behind the live run.

use super::Agent;
use super::plan::{Plan, Planned};
use crate::conversation::{Conversation, Queued};
use crate::protocol::{Attachment, Body, Problem, RunId, clean_caption};
use crate::store::Write;

const MAX_QUEUED: usize = 20;

impl Agent {
    /// `files` is what [`attach`](Self::attach) gave.
    pub(super) fn send(&self, state: &Conversation, message: &str, files: (Vec<Attachment>, Vec<Write>)) -> Planned {
        let (attachments, writes) = files;
        let content = clean_caption(message, &attachments)?;
        let mut plan = match state.head.run {
            None => self.answer_message(state, RunId::random(), content, attachments),
            Some(_) if state.head.queue.len() < MAX_QUEUED => {
                Plan::new(RunId::random()).with(Body::MessageQueued { content, attachments })
            }
            Some(_) => return Err(Problem::too_many(format!("{MAX_QUEUED} messages are already queued."), 5)),
        };
        plan.writes.extend(writes);
        Ok(plan)
    }

    /// Lets a message that was held back take its turn.
    pub(super) fn release(&self, state: &Conversation, run_id: RunId) -> Planned {
        let queued = find(state, &run_id)?;
        Ok(match state.head.run {
            None => self.answer_queued(state, queued),
            Some(_) => Plan::new(run_id).with(Body::MessageReleased),
        })
    }

    pub(super) fn answer_queued(&self, state: &Conversation, queued: &Queued) -> Plan {
        self.answer_message(state, queued.run_id.clone(), queued.content.clone(), queued.attachments.clone())
    }
}

pub(super) fn edit(state: &Conversation, run_id: RunId, message: &str) -> Planned {
    let content = clean_caption(message, &find(state, &run_id)?.attachments)?;
    Ok(Plan::new(run_id).with(Body::MessageEdited { content }))
}

pub(super) fn remove(state: &Conversation, run_id: RunId) -> Planned {
    find(state, &run_id)?;
    Ok(Plan::new(run_id).with(Body::MessageRemoved))
}

pub(super) fn find<'a>(state: &'a Conversation, run_id: &RunId) -> Result<&'a Queued, Problem> {
    let queued = state.head.queue.iter().find(|queued| queued.run_id == *run_id);
    queued.ok_or_else(|| Problem::conflict("That message is no longer queued."))
}
