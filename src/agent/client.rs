//! Runs for an application that has a history and tools of its own. The log stays the only authority.

use std::sync::Arc;

use serde_json::Value;

use super::Agent;
use super::branches::Branching;
use super::filing::{LONGEST_TITLE, one_line};
use super::loan::{Loan, check_tools};
use super::plan::Plan;
use super::recall::unsummarised;
use super::transfer::inert;
use super::veil::Veil;
use crate::ag_ui::interrupts::{self, Answer};
use crate::conversation::{Call, Conversation, Touched, Turn};
use crate::file::digest;
use crate::protocol::{
    Accepted, Body, CallId, CallStatus, ClientMessage, ClientRequest, Event, FileReference, MAX_ATTACHMENTS, Payload,
    Problem, RunId, Seq, StatusUpdate,
};
use crate::store::{Entry, Log, Private, Write};

/// A plan made of several, each of which sees what those before it come to.
struct Sequence {
    state: Conversation,
    plan: Option<Plan>,
}

impl Agent {
    /// The caller holds the log's `deciding` lock.
    pub(super) async fn serve_client(&self, log: &Log, request: ClientRequest) -> Result<Plan, Problem> {
        let ClientRequest { tools, context, earlier, results, resume, mut said } = request;
        check_tools(&tools)?;
        // Only a message that has come before can call for an old turn.
        let (turns, private) = match &said[..] {
            [_, _, ..] => log.whole().await?,
            [one] if self.0.store.database().outcome(&log.key, &receipt(&one.id)).await?.is_some() => {
                log.whole().await?
            }
            _ if results.is_empty() && resume.is_empty() => log.since(Seq::MAX).await?,
            _ => unsummarised(log).await?,
        };
        let heard = said.last().and_then(|last| Some((heard_at(&private, &last.id)?, last.clone())));
        said.drain(..said.iter().rposition(|it| heard_at(&private, &it.id).is_some()).map_or(0, |index| index + 1));
        let mut loan = Loan { tools, context, ..Loan::default() };

        let mut sequence = Sequence { state: log.read(Conversation::clone), plan: None };
        let was_live = sequence.state.head.run.is_some();
        for (call_id, outcome) in results {
            if sequence.state.call(&call_id).is_some_and(Call::awaits_client) {
                sequence.add(self.finish_clients_call(&sequence.state, &private, call_id, outcome));
            }
        }
        for entry in resume {
            let plan = match interrupts::answer(&sequence.state, entry)? {
                Some(Answer::Decide(call_id, decision)) => self.decide(&sequence.state, &private, call_id, decision)?,
                Some(Answer::Cancel(call_id)) => self.cancel_call(&log.key, &sequence.state, &call_id)?,
                Some(Answer::Act(action)) => self.act(&sequence.state, &private, action)?,
                None => continue,
            };
            // A new message says all that a refusal of the model's question would.
            if said.is_empty() || !plan.has(is_refusal) {
                sequence.add(plan);
            }
        }
        let is_asking = sequence.state.latest_calls().any(|call| call.status.is_waiting() && !call.is_clients());
        if is_asking && (sequence.plan.is_none() || !said.is_empty()) {
            // Leaving a question out doesn't abandon it, so nothing happens and it is asked again.
            return Ok(Plan::new(RunId::random()));
        }
        let is_new = turns.is_empty() && !was_live;
        let ends_in_results = earlier.last().is_some_and(|turn| turn.last_step().iter().any(|it| it.call().is_some()));
        if is_new && (!said.is_empty() || ends_in_results) {
            sequence.import(earlier)?;
        }

        if !said.is_empty() {
            loan.said = said.iter().map(|message| message.id.clone()).collect();
            let (message, files) = self.readable(log, said).await;
            let files = self.attach(log, &files).await?;
            let goes_on = sequence.state.newest() != turns.last().map(|turn| turn.id) && !is_new
                || sequence.state.latest_calls().any(|call| call.status == CallStatus::Pending);
            if !was_live && !goes_on {
                sequence.state.head.run = None;
            }
            let mut plan = self.send(&sequence.state, &message, files)?;
            let accepted = Accepted { run_id: Some(plan.run_id.clone()), after: sequence.state.seq };
            plan.writes
                .extend(loan.said.iter().map(|id| Write::Request { id: receipt(id), accepted: accepted.clone() }));
            loan.opened = sequence.state.head.run.is_none();
            return Ok(sequence.ending_in(plan.joined_by(&loan, None), loan));
        }
        // A message that was waiting for these answers follows them.
        let then = sequence.state.head.queue.iter().find(|queued| !queued.held && !was_live && sequence.plan.is_some());
        let then = then.map(|queued| queued.run_id.clone());
        let plan = match (sequence.plan, heard) {
            (Some(mut plan), _) if is_new => {
                let title = one_line(sequence.state.turns[0].input.text()).chars().take(LONGEST_TITLE).collect();
                plan.writes.push(Write::Listing { title });
                plan.with(Body::RunResumed)
            }
            (Some(plan), _) => plan,
            // The application has dropped what followed a message, to have it answered anew.
            (None, Some((Some(seq), message))) if !was_live => {
                let turn = turns.iter().rfind(|turn| turn.id <= seq).map_or(0, |turn| turn.id);
                (loan.said, loan.opened) = (vec![message.id], true);
                self.branch(log, turn, Branching::Edit(message.text)).await?
            }
            (None, _) => match self.resume(&sequence.state, &private) {
                Ok(plan) => plan,
                Err(_) => return Ok(Plan::aside(&sequence.state)),
            },
        };
        Ok(plan.joined_by(&loan, then))
    }

    fn finish_clients_call(
        &self,
        state: &Conversation,
        private: &Private,
        call_id: CallId,
        outcome: Result<Value, String>,
    ) -> Plan {
        let (plan, veil) = (Plan::steering(state), Veil::new(&self.0.masking, private));
        let ended = |status| StatusUpdate::new(&call_id, status);
        match outcome.map(|result| veil.value(Arc::new(result))) {
            Ok((result, private)) => plan
                .with_private(Body::ToolResult { call_id: call_id.clone(), result }, private)
                .with(ended(CallStatus::Success)),
            Err(fault) => plan.with(ended(CallStatus::Error).saying(veil.all.text(&fault))),
        }
    }

    /// Messages as one, with the files that the model can read. The rest must not fail the run.
    async fn readable(&self, log: &Log, said: Vec<ClientMessage>) -> (String, Vec<FileReference>) {
        let (mut texts, mut files, mut left_out) = (Vec::new(), Vec::new(), 0);
        for message in said {
            texts.push(message.text);
            left_out += message.unread;
            for file in message.files {
                match files.len() < MAX_ATTACHMENTS && self.attach(log, std::slice::from_ref(&file)).await.is_ok() {
                    true => files.push(file),
                    false => left_out += 1,
                }
            }
        }
        texts.extend((left_out > 0).then(|| format!("[Attachments left out, as they can't be read here: {left_out}]")));
        (texts.join("\n\n"), files)
    }
}

impl Sequence {
    fn add(&mut self, next: Plan) {
        for Entry { run_id, body, .. } in &next.entries {
            let event = Event { seq: self.state.seq + 1, at: 0, run_id: run_id.clone(), body: body.clone() };
            self.state.apply(&event, &mut Touched::default());
        }
        match &mut self.plan {
            Some(plan) => {
                if next.has(|body| matches!(body, Body::RunStarted | Body::RunResumed)) {
                    plan.run_id = next.run_id;
                }
                plan.entries.extend(next.entries);
                plan.writes.extend(next.writes);
            }
            None => self.plan = Some(next),
        }
    }

    fn import(&mut self, turns: Vec<Turn>) -> Result<(), Problem> {
        let run_id = RunId::random();
        for turn in turns {
            let turn = inert(Turn { parent: self.state.newest(), ..turn });
            let turn = Box::new(turn.map_err(|fault| Problem::invalid("messages", fault))?);
            self.add(Plan::new(run_id.clone()).with(Body::TurnImported { turn }));
        }
        Ok(())
    }

    /// The whole plan, given that of the new message.
    fn ending_in(self, mut last: Plan, loan: Loan) -> Plan {
        let Some(mut first) = self.plan else { return last };
        if loan.opened {
            // Nothing is left to do for the answers, so they need no run of their own.
            first.entries.retain(|entry| entry.body != Body::RunResumed);
            first.entries.iter_mut().for_each(|entry| entry.run_id = last.run_id.clone());
            first.run_id = last.run_id;
        } else {
            first = first.joined_by(&Loan { said: Vec::new(), ..loan }, Some(last.run_id));
        }
        first.entries.append(&mut last.entries);
        first.writes.append(&mut last.writes);
        first
    }
}

/// The request id that records that a message has come, on any branch.
fn receipt(message_id: &str) -> String {
    format!("said-{}", digest(message_id))
}

/// Whether a message is in the log, and if it opened a turn, a position in that turn.
fn heard_at(private: &Private, id: &str) -> Option<Option<Seq>> {
    let has_it = |part: &Value| part["client"]["said"].as_array().is_some_and(|ids| ids.iter().any(|it| it == id));
    let (seq, part) = private.iter().rfind(|(_, part)| has_it(part))?;
    Some((part["client"]["opened"] == true).then_some(*seq))
}

fn is_refusal(body: &Body) -> bool {
    matches!(body, Body::Action { payload: Payload::Cancel | Payload::Confirm { confirmed: false }, .. })
}
