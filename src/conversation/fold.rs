//! The fold from events to state.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::{
    Call, Conversation, Ending, Fitted, FlowWork, Input, Notice, Origin, Part, Prose, Shown, Stage, Step, Turn, WINDOW,
};
use crate::protocol::{
    Action, Body, CallId, Component, ComponentKind, ComponentState, Event, Payload, Resumable, RunStatus, Seq,
    StageStatus,
};

/// What some events changed, so that the page and the store redo only that.
#[derive(Debug, Default)]
pub struct Touched {
    /// Turns that changed in any way.
    pub turns: BTreeSet<Seq>,
    /// Parts that were added or changed, by turn and index.
    pub parts: BTreeSet<(Seq, usize)>,
}

impl Conversation {
    /// Folds in the next event. One that was already folded in changes nothing.
    pub fn apply(&mut self, event: &Event, touched: &mut Touched) {
        if event.seq > self.seq {
            self.seq = event.seq;
            self.apply_to_head(event);
            if let Body::Branched { tip, .. } = event.body {
                self.branch(tip);
            }
            Fold { turns: &mut self.turns, touched, event }.apply();
        }
    }
}

/// One event on its way into the turns.
struct Fold<'a> {
    turns: &'a mut Vec<Turn>,
    touched: &'a mut Touched,
    event: &'a Event,
}

impl Fold<'_> {
    /// Gives `None` where the event is about something that isn't held.
    fn apply(&mut self) -> Option<()> {
        let &Event { seq, at, ref body, .. } = self.event;
        match body {
            Body::UserMessage { content, attachments, parent } => {
                self.open_turn(*parent, Input::Message(content.clone()));
                self.latest()?.attachments.clone_from(attachments);
            }
            Body::Action { component_id, payload, summary, parent } => {
                let component_type = self.answer(component_id, payload).unwrap_or_default();
                let action =
                    Action { component_type, component_id: Some(component_id.clone()), payload: payload.clone() };
                self.open_turn(*parent, Input::Action { action, summary: summary.clone() });
            }
            Body::CallReported { call_id, parent } => {
                let title = self.call(call_id).map(|call| call.title.clone()).unwrap_or_default();
                self.open_turn(*parent, Input::Outcome { call_id: call_id.clone(), title });
            }
            Body::TurnImported { turn } => {
                self.touched.turns.insert(seq);
                self.turns.push(Turn { id: seq, ..Turn::clone(turn) });
            }
            Body::StepStarted { .. } => self.push(Part::Step(Step::default()))?,
            Body::Reasoning { content } => self.write(Part::Reasoning, content)?,
            Body::TextDelta { content } => self.write(Part::Text, content)?,
            Body::StepFinished { .. } => self.end_step(false)?,
            Body::StepAbandoned { message, retry } => {
                self.end_step(true)?;
                if retry.is_some() {
                    self.push(Part::Notice(Notice { message: message.clone(), retry: *retry }))?;
                }
            }
            Body::Notice { message } => self.push(Part::Notice(Notice { message: message.clone(), retry: None }))?,
            Body::Ui { components, call_id } => self.show(components, call_id.as_ref())?,
            Body::FlowEntered { flow, entry } => {
                // A step with no request, which parts the flow's reply from what came before.
                self.push(Part::Step(Step { end: Some(seq), ..Step::default() }))?;
                let turn = self.latest()?;
                let (name, entry, from) = (flow.clone(), entry.clone(), turn.parts.len());
                turn.flow = Some(FlowWork { name, entry, from, done: false, position: None });
            }
            Body::FlowStepped { position } => {
                self.push(Part::Step(Step { end: Some(seq), ..Step::default() }))?;
                let flow = self.latest()?.flow.as_mut()?;
                (flow.done, flow.position) = (true, position.clone());
                let origin = Origin::Flow(flow.name.clone());
                self.close(|_, shown| shown.origin == origin);
            }
            &Body::Progress { ref agent, step, total_steps, status } => {
                let stage = Part::Stage(Stage { name: agent.clone(), step, total_steps, status, seq });
                match status {
                    StageStatus::Running => self.push(stage)?,
                    _ => *self.part(|part| matches!(part, Part::Stage(_)))? = stage,
                }
            }
            Body::ContextFitted { change, fit } => {
                self.push(Part::Fitted(Fitted { change: *change, summary: fit.summary.clone() }))?
            }
            Body::RunRecovered => {
                self.push(Part::Notice(Notice {
                    message: "The server restarted, and went on from here.".into(),
                    retry: None,
                }))?;
            }
            Body::StateChanged { state } => self.latest()?.state = Some(state.clone()),
            Body::RunResumed => self.latest()?.ending = None,
            Body::Error { message } => self.end_run(RunStatus::Failed, None)?.error = Some(message.clone()),
            Body::Done { status, resumable } => _ = self.end_run(*status, *resumable)?,
            _ => self.apply_to_call(seq, at)?,
        }
        Some(())
    }

    fn apply_to_call(&mut self, seq: Seq, at: i64) -> Option<()> {
        match &self.event.body {
            &Body::CallStarted { ref call_id, ref name, ref tool, ref title, ref card, in_browser } => {
                let (id, name, tool, title, card) =
                    (call_id.clone(), name.clone(), tool.clone(), title.clone(), card.clone());
                self.push(Part::Call(Box::new(Call { id, name, tool, title, card, in_browser, ..Call::default() })))?;
            }
            Body::ArgumentsDelta { call_id, content } => self.call(call_id)?.draft.push_str(content),
            Body::FunctionCall { call_id, arguments, .. } => {
                let call = self.call(call_id)?;
                call.edited = call.arguments.replace(arguments.clone()).is_some();
                (call.draft, call.marks.arguments) = (String::new(), seq);
            }
            Body::ToolStatus(update) => {
                let call = self.call(&update.call_id)?;
                call.update(update, at);
                if update.status.is_final() && call.marks.question.is_some() && call.marks.answer.is_none() {
                    let asker = Origin::Call(update.call_id.clone());
                    set_aside(self.part(|part| matches!(part, Part::Component(shown) if shown.origin == asker))?);
                }
            }
            Body::ToolPartial { call_id, item } => self.call(call_id)?.partials.push(item.clone()),
            Body::ImageProgress { call_id, progress, preview } => {
                let call = self.call(call_id)?;
                (call.progress, call.preview) = (Some(*progress), Some(preview.clone()));
            }
            Body::ToolResult { call_id, result } => {
                let call = self.call(call_id)?;
                (call.result, call.marks.result) = (Some(result.clone()), seq);
            }
            Body::CallAnswered { call_id, component_id, payload } => {
                self.answer(component_id, payload);
                self.call(call_id)?.marks.answer = Some(seq);
            }
            Body::CallBackgrounded { call_id } => self.call(call_id)?.background = true,
            Body::CallRetried { call_id } => {
                self.call(call_id)?.start_over();
                // An open question there is a background call's, which still needs its answer.
                let is_question = |part: &Part| matches!(part, Part::Component(Shown { origin: Origin::Call(_), .. }));
                self.change_from(self.turns.last()?.step_after(call_id), |part| !is_question(part) && set_aside(part))?;
            }
            _ => {}
        }
        Some(())
    }

    fn show(&mut self, components: &[Arc<Component>], asker: Option<&CallId>) -> Option<()> {
        let origin = match (asker, &self.turns.last()?.flow) {
            (Some(id), _) => {
                let seq = self.event.seq;
                let marks = &mut self.call(id)?.marks;
                (marks.question, marks.answer) = (Some(seq), None);
                Origin::Call(id.clone())
            }
            (None, Some(flow)) => Origin::Flow(flow.name.clone()),
            (None, None) => Origin::Model,
        };
        components.iter().try_for_each(|component| {
            let (component, origin) = (component.clone(), origin.clone());
            self.push(Part::Component(Shown { component, state: ComponentState::Open, origin }))
        })
    }

    /// Gives the type of the component that was answered.
    fn answer(&mut self, id: &str, payload: &Payload) -> Option<String> {
        let Part::Component(shown) = self.part(|part| matches!(part, Part::Component(it) if it.component.id == id))?
        else {
            return None;
        };
        shown.state = ComponentState::Answered(payload.clone());
        Some(shown.component.kind.type_name().to_owned())
    }

    /// Closes the open components that `wanted` picks, given how many turns back each is.
    fn close(&mut self, wanted: impl Fn(usize, &Shown) -> bool) {
        for (age, turn) in self.turns.iter_mut().rev().take(WINDOW).enumerate() {
            for (index, part) in turn.parts.iter_mut().enumerate() {
                if let Part::Component(shown) = part
                    && shown.state == ComponentState::Open
                    && wanted(age, shown)
                {
                    shown.state = ComponentState::Closed;
                    self.touched.turns.insert(turn.id);
                    self.touched.parts.insert((turn.id, index));
                }
            }
        }
    }

    fn open_turn(&mut self, parent: Option<Seq>, input: Input) {
        // A confirmation is about things as they stood, so it doesn't outlast the person's next move.
        let moved_on = !matches!(input, Input::Outcome { .. });
        let is_confirmation = |shown: &Shown| matches!(shown.component.kind, ComponentKind::Confirmation(_));
        let is_question = |shown: &Shown| matches!(shown.origin, Origin::Call(_));
        self.close(|age, shown| !is_question(shown) && (age + 1 == WINDOW || (moved_on && is_confirmation(shown))));
        self.touched.turns.insert(self.event.seq);
        self.turns.push(Turn {
            id: self.event.seq,
            parent,
            input,
            attachments: Vec::new(),
            parts: Vec::new(),
            flow: None,
            state: None,
            ending: None,
        });
    }

    fn latest(&mut self) -> Option<&mut Turn> {
        let turn = self.turns.last_mut()?;
        self.touched.turns.insert(turn.id);
        Some(turn)
    }

    /// The newest part that `wanted` picks.
    fn part(&mut self, wanted: impl Fn(&Part) -> bool) -> Option<&mut Part> {
        let (turn, index) = self.turns.iter_mut().rev().find_map(|turn| {
            let index = turn.parts.iter().rposition(&wanted)?;
            Some((turn, index))
        })?;
        self.touched.turns.insert(turn.id);
        self.touched.parts.insert((turn.id, index));
        turn.parts.get_mut(index)
    }

    fn call(&mut self, id: &CallId) -> Option<&mut Call> {
        match self.part(|part| part.call().is_some_and(|call| call.id == *id))? {
            Part::Call(call) => Some(call),
            _ => None,
        }
    }

    /// Shows `change` the newest turn's parts from `start` on; it says which of them it changed.
    fn change_from(&mut self, start: usize, mut change: impl FnMut(&mut Part) -> bool) -> Option<()> {
        let turn = self.turns.last_mut()?;
        self.touched.turns.insert(turn.id);
        for (index, part) in turn.parts.iter_mut().enumerate().skip(start) {
            if change(part) {
                self.touched.parts.insert((turn.id, index));
            }
        }
        Some(())
    }

    fn close_prose(&mut self) -> Option<()> {
        let last = self.turns.last()?.parts.len().saturating_sub(1);
        self.change_from(last, |part| match part {
            Part::Text(prose) | Part::Reasoning(prose) => std::mem::take(&mut prose.open),
            _ => false,
        })
    }

    fn push(&mut self, part: Part) -> Option<()> {
        self.close_prose()?;
        let turn = self.turns.last_mut()?;
        self.touched.parts.insert((turn.id, turn.parts.len()));
        turn.parts.push(part);
        Some(())
    }

    fn write(&mut self, kind: fn(Prose) -> Part, content: &str) -> Option<()> {
        let at = self.event.at;
        let fresh = kind(Prose { open: true, started_at: at, ..Prose::default() });
        let goes_on = match (self.turns.last()?.parts.last(), &fresh) {
            (Some(Part::Text(last)), Part::Text(_)) | (Some(Part::Reasoning(last)), Part::Reasoning(_)) => last.open,
            _ => false,
        };
        if !goes_on {
            self.push(fresh)?;
        }
        if let Part::Text(prose) | Part::Reasoning(prose) = self.part(|_| true)? {
            prose.text.push_str(content);
            prose.ended_at = at;
        }
        Some(())
    }

    fn end_step(&mut self, abandoned: bool) -> Option<()> {
        self.close_prose()?;
        let (seq, turn) = (self.event.seq, self.turns.last()?);
        let answered = matches!(self.event.body, Body::StepFinished { answered: true, .. });
        self.change_from(turn.parts.len() - turn.last_step().len(), |part| {
            match part {
                Part::Step(step) => (step.end, step.answered) = (Some(seq), answered),
                Part::Text(prose) | Part::Reasoning(prose) if abandoned => prose.abandoned = true,
                _ => return false,
            }
            true
        })
    }

    fn end_run(&mut self, status: RunStatus, resumable: Option<Resumable>) -> Option<&mut Ending> {
        self.close_prose()?;
        let turn = self.latest()?;
        let error = turn.ending.take().and_then(|ending| ending.error);
        Some(turn.ending.insert(Ending { status, error, resumable }))
    }
}

fn set_aside(part: &mut Part) -> bool {
    match part {
        Part::Step(step) => step.set_aside = true,
        Part::Text(prose) | Part::Reasoning(prose) => prose.abandoned = true,
        Part::Call(call) => call.set_aside = true,
        Part::Component(shown) if shown.state == ComponentState::Open => shown.state = ComponentState::Closed,
        _ => return false,
    }
    true
}
