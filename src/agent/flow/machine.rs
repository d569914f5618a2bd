//! Takes one step of a flow, and commits it with its reply and its records.

use std::sync::Arc;

use serde_json::{Value, from_value, to_value};

use super::{Flow, FlowContext, FlowError, MenuItem, Next, Screen, async_trait};
use crate::agent::components::identified;
use crate::agent::reply::Failure;
use crate::agent::run::{End, Run};
use crate::agent::veil::{real, submission};
use crate::conversation::{FlowWork, Input, Turn};
use crate::protocol::{Action, Body, ComponentKind, FlowEntry, FlowPosition, Language, Payload, Resumable};
use crate::store::StoreError;

/// How many stages back a person can go.
const TRAIL: usize = 20;
const HANDOVERS: usize = 8;

/// A [`Flow`] with its types out of sight.
#[async_trait]
pub(super) trait Machine: Send + Sync {
    fn menu(&self, language: Language) -> Vec<MenuItem>;
    fn matches(&self, message: &str) -> bool;
    async fn step(
        &self,
        entry: &FlowEntry,
        action: Option<Action>,
        context: &FlowContext,
    ) -> Result<Stepped, FlowError>;
}

pub(super) enum Stepped {
    Shows(Option<FlowPosition>, Screen),
    HandsOver { flow: String, request: String },
}

#[async_trait]
impl<F: Flow> Machine for F {
    fn menu(&self, language: Language) -> Vec<MenuItem> {
        Flow::menu(self, language)
    }

    fn matches(&self, message: &str) -> bool {
        Flow::matches(self, message)
    }

    async fn step(
        &self,
        entry: &FlowEntry,
        action: Option<Action>,
        context: &FlowContext,
    ) -> Result<Stepped, FlowError> {
        let (here, mut trail, stored) = match entry {
            FlowEntry::Start(_) => (None, Vec::new(), None),
            FlowEntry::Answer(at) => (Some(at.stage.clone()), at.trail.clone(), Some(&at.data)),
        };
        let data_before = || stored.cloned().map(from_value).transpose().map(Option::unwrap_or_default);
        let mut data: F::Data = data_before()?;
        let next = match (entry, action) {
            (FlowEntry::Start(request), _) => self.start(request, &mut data, context).await,
            (_, None | Some(Action { payload: Payload::Cancel | Payload::Confirm { confirmed: false }, .. })) => {
                Ok(Next::Back)
            }
            (FlowEntry::Answer(at), Some(action)) => {
                self.answer(from_value(at.stage.clone())?, action, &mut data, context).await
            }
        };
        let next = match next {
            Err(FlowError::Declined(_)) => {
                data = data_before()?;
                context.changes.lock().clear();
                Next::Stay
            }
            next => next?,
        };
        let stage: Option<Value> = match next {
            Next::To(stage) => {
                trail.extend(here);
                trail.drain(..trail.len().saturating_sub(TRAIL));
                Some(to_value(stage)?)
            }
            Next::Fresh(stage) => {
                trail.clear();
                Some(to_value(stage)?)
            }
            Next::Stay => here,
            Next::Back => trail.pop(),
            Next::End(screen) => return Ok(Stepped::Shows(None, screen)),
            Next::Start { flow, request } => return Ok(Stepped::HandsOver { flow, request }),
        };
        let language = context.language();
        let Some(stage) = stage else {
            return Ok(Stepped::Shows(None, Screen::new(language.pick("Cancelled.", "已取消。"))));
        };
        let screen = self.show(&from_value(stage.clone())?, &data, context).await?;
        Ok(Stepped::Shows(Some(FlowPosition { stage, data: to_value(data)?, trail, language }), screen))
    }
}

impl Run {
    /// Takes the step of the flow at work, and of those that it hands over to.
    pub(in crate::agent) async fn run_flow(&self) -> Result<End, Failure> {
        for _ in 0..=HANDOVERS {
            let Some(work) = self.log.read(|state| state.flow_at_work().cloned()) else { return Ok(End::Answered) };
            if let Some(end) = self.step_flow(work).await? {
                return Ok(end);
            }
        }
        Err(Failure("Stopped, because the flows keep handing over to each other.".into(), Resumable::Retry))
    }

    /// Gives `None` if the flow handed over to another.
    async fn step_flow(&self, work: FlowWork) -> Result<Option<End>, Failure> {
        let failed = |message: String| Failure(message, Resumable::Retry);
        let flow = self.agent.0.flows.machine(&work.name);
        let flow = flow.ok_or_else(|| failed(format!("The flow “{}” is no longer set up.", work.name)))?;
        let action = self.action().filter(|_| matches!(work.entry, FlowEntry::Answer(_)));
        let row = self.chosen_row(action.as_ref()).await.map_err(|error| failed(format!("No history: {error}.")))?;
        let context = FlowContext::new(self.clone(), work.from, row);
        let (bodies, end) = match flow.step(&work.entry, action, &context).await {
            Ok(Stepped::Shows(position, screen)) => (reply(position, screen).map_err(failed)?, Some(End::Answered)),
            Ok(Stepped::HandsOver { flow, request }) => {
                let entered = Body::FlowEntered { flow, entry: FlowEntry::Start(request) };
                (vec![Body::FlowStepped { position: None }, entered], None)
            }
            Err(FlowError::Waiting) => return Ok(Some(End::Waiting)),
            Err(FlowError::Failed(message) | FlowError::Declined(message)) => return Err(failed(message)),
        };
        let writes = context.into_writes().await.map_err(|error| failed(error.to_string()))?;
        let stored = self.log.try_store(bodies.into_iter().map(|body| self.entry(body)).collect(), writes).await;
        stored.map_err(|error| failed(FlowError::from(error).to_string()))?;
        Ok(end)
    }

    async fn chosen_row(&self, action: Option<&Action>) -> Result<Vec<Value>, StoreError> {
        let Some(Action { component_id: Some(id), payload: Payload::RowSelect { row_index }, .. }) = action else {
            return Ok(Vec::new());
        };
        let row = |turns: &[Turn]| match &turns
            .iter()
            .flat_map(Turn::components)
            .find(|it| it.component.id == *id)?
            .component
            .kind
        {
            ComponentKind::Table(table) => table.rows.get(*row_index).cloned(),
            _ => None,
        };
        Ok(match self.log.read(|state| row(&state.turns)) {
            Some(row) => row,
            // The answer's own turn may have pushed the table out of those held.
            None => row(&self.log.whole().await?.0).unwrap_or_default(),
        })
    }

    /// The answer that opened the newest turn, unmasked.
    fn action(&self) -> Option<Action> {
        let (id, input) = self.log.read(|state| state.turns.last().map(|turn| (turn.id, turn.input.clone())))?;
        let Input::Action { action, .. } = input else { return None };
        Some(Action { payload: real(&self.log.private(), id).map_or(action.payload, submission), ..action })
    }
}

fn reply(position: Option<FlowPosition>, Screen { message, components }: Screen) -> Result<Vec<Body>, String> {
    for component in &components {
        let invalid =
            |fault: &str| format!("The flow made a {} that can't be shown: {fault}.", component.kind.type_name());
        component.kind.check().map_err(|faults| invalid(&faults.join("; ")))?;
        if position.is_none() && component.kind.is_interactive() {
            return Err(invalid("the flow has ended, so nothing would take its answer"));
        }
    }
    let mut bodies = vec![Body::FlowStepped { position: position.map(Arc::new) }];
    bodies.extend((!message.is_empty()).then_some(Body::TextDelta { content: message }));
    bodies.extend((!components.is_empty()).then(|| Body::Ui { components: identified(components), call_id: None }));
    Ok(bodies)
}
