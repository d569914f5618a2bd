//! The commands that steer one call: approve, deny, cancel, retry, send to the background.

use std::sync::Arc;

use serde_json::Value;

use super::Agent;
use super::admission::gate;
use super::plan::{Plan, Planned};
use super::remote::takes_edits;
use super::veil::{Veil, real_arguments};
use crate::conversation::{Call, Conversation, Part};
use crate::protocol::{Body, CallId, CallStatus, Decision, Problem, StatusUpdate, clean_message};
use crate::store::{Key, Private};
use crate::tools::{Errand, Registered, restore};

const LONGEST_REASON: usize = 2000;

impl Agent {
    pub(super) fn resume(&self, state: &Conversation, private: &Private) -> Planned {
        let turn = state.turns.last().filter(|turn| turn.ending.as_ref().is_some_and(|end| end.resumable.is_some()));
        let Some(turn) = turn.filter(|_| state.head.run.is_none()) else {
            return Err(Problem::conflict("There is nothing to retry or go on with."));
        };
        // A flow would only be given the same failure again.
        let work = state.flow_at_work().map_or(&[][..], |flow| &turn.parts[flow.from..]);
        match work.iter().rfind(|part| matches!(part, Part::Call(_) | Part::Stage(_))).and_then(Part::call) {
            Some(call) if call.has_failed() => self.retry_call(state, private, &call.id),
            _ => Ok(Plan::steering(state)),
        }
    }

    pub(super) fn decide(
        &self,
        state: &Conversation,
        private: &Private,
        call_id: CallId,
        decision: Decision,
    ) -> Planned {
        let call = find(state, &call_id, |call| call.status == CallStatus::AwaitingApproval, "waiting for approval")?;
        let (mut plan, veil) = (Plan::steering(state), Veil::new(&self.0.masking, private));
        let (decision, status) = match decision {
            Decision::Approve { arguments, always } => {
                if let Some(edited) = arguments.filter(|edited| Some(edited) != call.arguments.as_deref()) {
                    let (arguments, private) = veil.value(self.edited(state, call, private, edited)?);
                    let edit = Body::FunctionCall { call_id: call_id.clone(), name: call.name.clone(), arguments };
                    plan = plan.with_private(edit, private);
                }
                (Decision::Approve { arguments: None, always }, StatusUpdate::new(&call_id, CallStatus::Pending))
            }
            Decision::Deny { reason } => {
                if reason.as_ref().is_some_and(|reason| reason.chars().count() > LONGEST_REASON) {
                    return Err(Problem::invalid("reason", format!("Keep it to {LONGEST_REASON} characters.")));
                }
                let reason = reason.and_then(|reason| clean_message(&reason).ok());
                let given = reason.as_ref().map(|reason| format!(" The reason given: {reason}")).unwrap_or_default();
                let denied = StatusUpdate::new(&call_id, CallStatus::Cancelled);
                (Decision::Deny { reason }, denied.saying(format!("Denied, so not run.{given}")))
            }
        };
        Ok(plan.with(Body::CallDecided { call_id, decision }).with(status))
    }

    /// Arguments that a person edited, with the masked values that they left alone put back.
    fn edited(
        &self,
        state: &Conversation,
        call: &Call,
        private: &Private,
        edited: Value,
    ) -> Result<Arc<Value>, Problem> {
        let shown = call.arguments.clone().unwrap_or_default();
        let tool = (!call.is_remote()).then(|| self.0.tools.by_id(&call.tool).ok_or_else(|| Problem::conflict(GONE)));
        let tool = tool.transpose()?;
        let check = |arguments: &Value| match &tool {
            Some(tool) => tool.check(arguments),
            None if !takes_edits(state, private, call) => {
                Err("This agent takes no edits. Approve or deny the call.".into())
            }
            None => {
                arguments.is_object().then_some(()).ok_or_else(|| "The arguments are not a valid JSON object.".into())
            }
        };
        let restored = restore(edited, &shown, real_arguments(private, call));
        let checked = restored.and_then(|arguments| check(&arguments).map(|()| Arc::new(arguments)));
        checked.map_err(|fault| Problem::invalid("arguments", fault))
    }

    pub(super) fn cancel_call(&self, key: &Key, state: &Conversation, id: &CallId) -> Planned {
        let call = find(state, id, |call| !call.status.is_final() && call.arguments.is_some(), "under way")?;
        if call.is_remote() && !call.status.is_waiting() {
            return Err(Problem::conflict("The agent runs that call itself. Stop ends its whole run."));
        }
        if let Some(running) = self.0.running.get(key, id) {
            // Its own task stores its end, since it may have a result already.
            running.cancel.cancel();
            return Ok(Plan::aside(state));
        }
        let cancelled = StatusUpdate::new(id, CallStatus::Cancelled);
        Ok(about(state, call).with(cancelled.saying("Cancelled by the person.")))
    }

    pub(super) fn retry_call(&self, state: &Conversation, private: &Private, id: &CallId) -> Planned {
        let call = state.retriable(id).ok_or_else(|| {
            Problem::conflict("Only a failed call of the newest answer can be retried, and not while the model writes.")
        })?;
        let is_callers = |tool: &Arc<Registered>| !tool.spec().for_flows_only || state.flow_at_work().is_some();
        let tool = self.0.tools.by_id(&call.tool).filter(is_callers).ok_or_else(|| Problem::conflict(GONE))?;
        let status = match Veil::new(&self.0.masking, private).check(real_arguments(private, call)) {
            Ok(()) => gate(&tool, &state.head, id).unwrap_or(StatusUpdate::new(id, CallStatus::Pending)),
            // The person can type the value in, or mean the mark.
            Err(warning) => StatusUpdate::new(id, CallStatus::AwaitingApproval).saying(warning),
        };
        Ok(Plan::steering(state).with(Body::CallRetried { call_id: id.clone() }).with(status))
    }

    pub(super) fn send_to_background(&self, state: &Conversation, call_id: CallId) -> Planned {
        let is_awaited = |call: &Call| call.status == CallStatus::Running && !call.background && !call.is_remote();
        find(state, &call_id, is_awaited, "running in the foreground")?;
        if state.flow_at_work().is_some() {
            return Err(Problem::conflict("A flow needs that call's result before it can go on."));
        }
        Ok(Plan::aside(state).with(Body::CallBackgrounded { call_id }))
    }

    pub(super) fn switch_tool(&self, state: &Conversation, tool: String, on: bool) -> Planned {
        if self.0.tools.by_id(&tool).is_none() && self.0.flows.get(&tool).is_none() && !state.head.off.contains(&tool) {
            return Err(Problem::invalid("tool", "No tool has that id."));
        }
        Ok(Plan::aside(state).with(Body::ToolSwitched { tool, on }))
    }

    /// Passes a tab's word to a browser tool's call, which may turn it down.
    pub(super) fn errand(
        &self,
        key: &Key,
        state: &Conversation,
        id: &CallId,
        tell: impl FnOnce(&Errand) -> bool,
        refusal: &str,
    ) -> Planned {
        find(state, id, |call| call.in_browser && call.status == CallStatus::Running, "waiting for a tab")?;
        let taken = self.0.running.get(key, id).is_some_and(|running| tell(&running.errand));
        taken.then(|| Plan::aside(state)).ok_or_else(|| Problem::conflict(refusal))
    }
}

const GONE: &str = "That tool isn't available now. The Tools page shows the state of each source.";

/// The start of a plan that changes a call. One in the background needs no run.
pub(super) fn about(state: &Conversation, call: &Call) -> Plan {
    state.head.run_of(&call.id).map_or_else(|| Plan::steering(state), |run_id| Plan::new(run_id.clone()))
}

fn find<'a>(
    state: &'a Conversation,
    id: &CallId,
    fits: impl Fn(&Call) -> bool,
    what: &str,
) -> Result<&'a Call, Problem> {
    state.call(id).filter(|call| fits(call)).ok_or_else(|| Problem::conflict(format!("That call isn't {what}.")))
}
