//! A conversation as signals. The fold does the thinking; this copies out just what it touched.

use std::sync::Arc;

use leptos::prelude::*;
use leptos::task::spawn_local;

use super::functions::{self, Opening, Refused};
use super::paging::MOST_SHOWN;
use super::reactive::change;
use super::scroll::Edge;
use super::tray;
use crate::conversation::{
    Activity, Call, Conversation, Ending, Fitted, Head, Input, Notice, Part, Prose, Shown, Stage, Touched, Turn,
};
use crate::protocol::{
    Attachment, Body, CallId, Command, ComponentState, ConversationId, Event, Problem, Seq, StageStatus,
};

#[derive(Clone, Copy)]
pub(super) struct Live {
    pub(super) id: StoredValue<ConversationId>,
    state: StoredValue<Conversation>,
    /// The stretch of the thread that is on the page, which needn't reach the newest turn.
    pub(super) turns: RwSignal<Vec<LiveTurn>>,
    pub(super) newest: RwSignal<Option<Seq>>,
    /// The thread has moved to another branch, whose turns must be fetched. Nothing more is folded in here.
    pub(super) branched: RwSignal<bool>,
    /// The turn whose branch this tab has asked for.
    pub(super) sought: StoredValue<Option<Seq>>,
    pub(super) head: RwSignal<Head>,
    pub(super) activity: RwSignal<Option<Activity>>,
    folded: Trigger,
    pub(super) retriable: RwSignal<Vec<CallId>>,
    /// Whether a flow has the newest turn, and hasn't taken its step.
    pub(super) in_flow: RwSignal<bool>,
    /// The plain form post that this page is the answer to.
    pub(super) refused: StoredValue<Option<Refused>>,
    /// Why the last command was refused.
    pub(super) refusal: RwSignal<Option<Problem>>,
}

#[derive(Clone)]
pub(super) struct LiveTurn {
    pub(super) id: Seq,
    pub(super) parent: Option<Seq>,
    pub(super) input: Arc<Input>,
    pub(super) attachments: Arc<[Attachment]>,
    pub(super) parts: ArcRwSignal<Vec<LivePart>>,
    pub(super) state: ArcRwSignal<Option<Arc<serde_json::Value>>>,
    pub(super) ending: ArcRwSignal<Option<Ending>>,
    pub(super) in_flow: ArcRwSignal<bool>,
}

#[derive(Clone)]
pub(super) enum LivePart {
    Unseen,
    Reasoning(LiveProse),
    Text(LiveProse),
    Call(ArcRwSignal<Call>),
    Notice(Notice),
    Fitted(Fitted),
    Component(Shown, ArcRwSignal<ComponentState>),
    Stage(Stage, ArcRwSignal<StageStatus>),
}

/// A signal for each field, so that a token wakes only what shows the text.
#[derive(Clone, Default)]
pub(super) struct LiveProse {
    pub(super) text: ArcRwSignal<String>,
    pub(super) open: ArcRwSignal<bool>,
    pub(super) abandoned: ArcRwSignal<bool>,
    pub(super) took_ms: ArcRwSignal<i64>,
}

impl Live {
    pub(super) fn new(id: ConversationId, opening: &mut Opening) -> Self {
        let (state, refused) = (std::mem::take(&mut opening.state), opening.refused.take());
        let page = opening.at.as_ref().map_or(&state.turns, |(_, page)| page);
        let is_beside_a_field = |refused: &&Refused| refused.component.is_some() && !refused.problem.errors.is_empty();
        let refusal =
            refused.as_ref().filter(|refused| !is_beside_a_field(refused)).map(|refused| refused.problem.clone());
        Self {
            id: StoredValue::new(id),
            turns: RwSignal::new(current(page, &state).collect()),
            newest: RwSignal::new(state.newest()),
            branched: RwSignal::new(false),
            sought: StoredValue::new(None),
            head: RwSignal::new(state.head.clone()),
            activity: RwSignal::new(state.activity()),
            folded: Trigger::new(),
            retriable: RwSignal::new(retriable(&state)),
            in_flow: RwSignal::new(state.flow_at_work().is_some()),
            refusal: RwSignal::new(refusal),
            refused: StoredValue::new(refused),
            state: StoredValue::new(state),
        }
    }

    pub(super) fn seq(self) -> Seq {
        self.state.read_value().seq
    }

    pub(super) fn apply(self, events: impl Iterator<Item = Event>) {
        let (mut state, mut touched) = (self.state.write_value(), Touched::default());
        for event in events {
            if self.branched.get_untracked() || matches!(event.body, Body::Branched { .. }) {
                change(&self.branched, &true);
                break;
            }
            state.apply(&event, &mut touched);
            if let Body::ToolStatus(update) = &event.body
                && (update.status.is_final() || update.status.is_waiting())
            {
                state.call(&update.call_id).filter(|call| call.background).inspect(|call| tray::notify(call));
            }
        }
        for turn in touched.turns.iter().filter_map(|id| state.turn(*id)) {
            let shown = self.turns.with_untracked(|turns| turns.iter().rfind(|shown| shown.id == turn.id).cloned());
            match shown {
                Some(shown) => shown.catch_up(turn, touched.parts.range((turn.id, 0)..(turn.id + 1, 0)).map(|at| at.1)),
                None if turn.parent == self.last_shown() => self.turns.write().push(LiveTurn::new(turn)),
                None => {}
            }
        }
        let frozen = state.turns.len() - state.window().len();
        state.turns.drain(..frozen);
        change(&self.newest, &state.newest());
        change(&self.head, &state.head);
        change(&self.activity, &state.activity());
        if !state.head.background.is_empty() {
            self.folded.notify();
        }
        change(&self.retriable, &retriable(&state));
        change(&self.in_flow, &state.flow_at_work().is_some());
    }

    fn last_shown(self) -> Option<Seq> {
        self.turns.read_untracked().last().map(|turn| turn.id)
    }

    /// A call that the fold holds, whether its turn is on the page or not.
    pub(super) fn call(self, id: &CallId) -> Option<Call> {
        self.folded.track();
        self.state.read_value().call(id).cloned()
    }

    /// Shows a page of turns beyond one edge, and lets go of what is then too much at the other.
    pub(super) fn extend(self, edge: Edge, page: &[Turn]) {
        let (state, last, mut turns) = (self.state.read_value(), self.last_shown(), self.turns.write());
        if edge == Edge::Start {
            turns.splice(..0, current(page, &state));
            turns.truncate(MOST_SHOWN);
        } else {
            turns.extend(current(page, &state).filter(|turn| Some(turn.id) > last));
            let excess = turns.len().saturating_sub(MOST_SHOWN);
            turns.drain(..excess);
        }
    }

    /// Shows the newest turns, if the page has left them.
    pub(super) fn show_end(self) {
        if self.last_shown() != self.newest.get_untracked() {
            self.turns.set(self.state.read_value().turns.iter().map(LiveTurn::new).collect());
        }
    }

    pub(super) fn show_branch(self, turn: Seq) {
        self.sought.set_value(Some(turn));
        self.command(Command::ShowBranch { turn });
    }

    /// Sends a command. What it does comes back through the feed, and a refusal through `refusal`.
    pub(super) fn command(self, command: Command) {
        let id = self.id.get_value();
        spawn_local(async move {
            let outcome = functions::command(id, command, None).await;
            self.refusal.try_set(outcome.err());
        });
    }
}

impl LiveTurn {
    fn new(turn: &Turn) -> Self {
        Self {
            id: turn.id,
            parent: turn.parent,
            input: Arc::new(turn.input.clone()),
            attachments: turn.attachments.as_slice().into(),
            parts: ArcRwSignal::new(turn.parts.iter().map(LivePart::new).collect()),
            state: ArcRwSignal::new(turn.state.clone()),
            ending: ArcRwSignal::new(turn.ending.clone()),
            in_flow: ArcRwSignal::new(turn.flow.is_some()),
        }
    }

    pub(super) fn answer(&self) -> String {
        let text = |part: &LivePart| match part {
            LivePart::Text(prose) if !prose.abandoned.get_untracked() => Some(prose.text.get_untracked()),
            _ => None,
        };
        self.parts.read_untracked().iter().filter_map(text).collect::<Vec<_>>().join("\n\n")
    }

    fn catch_up(&self, turn: &Turn, touched: impl Iterator<Item = usize>) {
        for index in touched {
            let shown = self.parts.with_untracked(|parts| parts.get(index).cloned());
            match (shown, &turn.parts[index]) {
                (None, part) => self.parts.write().push(LivePart::new(part)),
                (
                    Some(LivePart::Text(shown) | LivePart::Reasoning(shown)),
                    Part::Text(prose) | Part::Reasoning(prose),
                ) => {
                    shown.catch_up(prose);
                }
                (Some(LivePart::Call(shown)), Part::Call(call)) => shown.write().clone_from(call),
                (Some(LivePart::Component(_, state)), Part::Component(shown)) => change(&state, &shown.state),
                (Some(LivePart::Stage(_, status)), Part::Stage(stage)) => change(&status, &stage.status),
                _ => {}
            }
        }
        change(&self.in_flow, &turn.flow.is_some());
        change(&self.state, &turn.state);
        change(&self.ending, &turn.ending);
    }
}

impl LivePart {
    fn new(part: &Part) -> Self {
        let prose = |prose| {
            let shown = LiveProse::default();
            shown.catch_up(prose);
            shown
        };
        match part {
            Part::Step(_) => Self::Unseen,
            Part::Reasoning(reasoning) => Self::Reasoning(prose(reasoning)),
            Part::Text(text) => Self::Text(prose(text)),
            Part::Call(call) => Self::Call(ArcRwSignal::new(Call::clone(call))),
            Part::Fitted(fitted) => Self::Fitted(fitted.clone()),
            Part::Notice(notice) => Self::Notice(notice.clone()),
            Part::Component(shown) => Self::Component(shown.clone(), ArcRwSignal::new(shown.state.clone())),
            Part::Stage(stage) => Self::Stage(stage.clone(), ArcRwSignal::new(stage.status)),
        }
    }
}

impl LiveProse {
    fn catch_up(&self, prose: &Prose) {
        let shown = self.text.read_untracked().len();
        if shown < prose.text.len() {
            self.text.write().push_str(&prose.text[shown..]);
        }
        change(&self.open, &prose.open);
        change(&self.abandoned, &prose.abandoned);
        if !prose.open {
            change(&self.took_ms, &(prose.ended_at - prose.started_at));
        }
    }
}

/// A fetched page as of the fold's position, which may be ahead of it or behind it.
fn current<'a>(page: &'a [Turn], state: &'a Conversation) -> impl Iterator<Item = LiveTurn> + 'a {
    page.iter()
        .filter(|turn| Some(turn.id) <= state.newest())
        .map(|turn| LiveTurn::new(state.turn(turn.id).unwrap_or(turn)))
}

fn retriable(state: &Conversation) -> Vec<CallId> {
    let failed = state.latest_calls().filter(|call| call.has_failed());
    failed.filter_map(|call| state.retriable(&call.id)).map(|call| call.id.clone()).collect()
}
