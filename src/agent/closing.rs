//! Closes what a run leaves open when it can't finish by itself, so that nothing spins for ever.

use super::Agent;
use super::execution::cut_short;
use super::recovery::RECOVERIES;
use crate::conversation::{Call, Conversation, Part};
use crate::protocol::{Body, CallStatus, Retry, RunId, StageStatus, StatusUpdate};
use crate::store::Entry;

const CRASHED: &str = "The server stopped during the call.";

pub(super) enum Cause<'a> {
    Stop,
    /// The server stopped, and the run will go on.
    Restart,
    /// The server stopped, and it won't.
    GivenUp,
    NewMessage,
    /// The model's reply broke off, for this reason.
    Broken(&'a str, Option<Retry>),
}

impl Agent {
    /// The events that end the open step and the unfinished calls of the newest turn.
    pub(super) fn closing(&self, state: &Conversation, run_id: &RunId, cause: Cause) -> Vec<Entry> {
        let (not_run, in_flight) = match cause {
            Cause::Stop => ("Stopped before it ran.", "Stopped."),
            Cause::Restart | Cause::GivenUp => ("Not run: the server stopped first.", CRASHED),
            Cause::NewMessage => ("Not answered: a new message came instead.", "A new message came."),
            Cause::Broken(..) => ("Not run: the model's reply broke off.", "The run failed."),
        };
        let mut bodies = Vec::new();
        for call in state.latest_calls().filter(|call| !call.status.is_final()) {
            let cancelled = StatusUpdate::new(&call.id, CallStatus::Cancelled);
            if matches!(cause, Cause::Restart) && call.arguments.is_some() {
                bodies.extend(self.after_restart(call).map(Body::from));
            } else if call.status == CallStatus::Running {
                bodies.push(cut_short(cancelled, in_flight, self.is_safe_to_repeat(call)).into());
            } else if !(call.status.is_waiting() && matches!(cause, Cause::GivenUp)) {
                bodies.push(cancelled.saying(not_run).into());
            }
        }
        let step = state.turns.last().and_then(|turn| turn.last_step().first());
        if matches!(step, Some(Part::Step(step)) if step.end.is_none()) {
            bodies.push(match cause {
                Cause::Stop | Cause::NewMessage => Body::StepFinished { answered: false, usage: None, text: None },
                Cause::Restart | Cause::GivenUp => {
                    Body::StepAbandoned { message: "The server stopped.".into(), retry: None }
                }
                Cause::Broken(message, retry) => Body::StepAbandoned { message: message.into(), retry },
            });
        }
        if let Some(stage) = state.running_stage().filter(|_| !matches!(cause, Cause::Broken(_, Some(_)))) {
            let (agent, step, total_steps) = (stage.name.clone(), stage.step, stage.total_steps);
            bodies.push(Body::Progress { agent, step, total_steps, status: StageStatus::Failed });
        }
        bodies.into_iter().map(|body: Body| Entry::new(run_id, body)).collect()
    }

    pub(super) fn is_safe_to_repeat(&self, call: &Call) -> bool {
        self.0.tools.by_id(&call.tool).is_some_and(|tool| tool.spec().safe_to_repeat)
    }

    /// What becomes of a call if it was in flight when the server stopped: it runs again only if that is safe.
    pub(super) fn after_restart(&self, call: &Call) -> Option<StatusUpdate> {
        let safe = self.is_safe_to_repeat(call);
        (call.status == CallStatus::Running).then(|| match safe && call.recoveries < RECOVERIES {
            true => StatusUpdate::new(&call.id, CallStatus::Pending),
            false => cut_short(StatusUpdate::new(&call.id, CallStatus::Cancelled), CRASHED, safe),
        })
    }
}
