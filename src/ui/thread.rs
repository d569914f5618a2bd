//! The turns of a conversation, and the parts of each in the order in which they happened.

use leptos::prelude::*;

use super::ThinkingIndicator;
use super::attachments::attachment_list;
use super::command::command_button;
use super::erase::{Erase, list};
use super::icon::Icon;
use super::live::{Live, LiveTurn};
use super::locale::t;
use super::paging::{Beyond, MOST_SHOWN};
use super::part::{note, part_view, state_view};
use super::scroll::{Edge, Scroll};
use super::turn_actions::{Said, TurnActions};
use crate::conversation::{Ending, Input};
use crate::protocol::{Command, Payload, Resumable, RunStatus, Seq};

#[component]
pub(super) fn Thread(live: Live, scroll: Scroll, marked: Option<Seq>) -> impl IntoView {
    Effect::new(move || {
        let excess = live.turns.read().len().saturating_sub(MOST_SHOWN);
        if excess > 0 && scroll.following.get() {
            live.turns.write().drain(..excess);
        }
    });
    let turn = move |turn: LiveTurn| view! { <TurnView live is_marked={marked == Some(turn.id)} turn /> }.erase();
    view! {
        <Beyond live scroll edge=Edge::Start />
        {list(move || live.turns.get(), |turn| turn.id, turn)}
        <Beyond live scroll edge=Edge::End />
        <ThinkingIndicator activity=live.activity />
    }
}

#[component]
pub(super) fn TurnView(live: Live, is_marked: bool, turn: LiveTurn) -> impl IntoView {
    let LiveTurn { id, input, parts, state, ending, .. } = turn.clone();
    let (parts, ending) = (RwSignal::from(parts), RwSignal::from(ending));
    let is_newest = Memo::new(move |_| live.newest.get() == Some(id));
    let part = move |index: usize| part_view(live, parts.read_untracked()[index].clone());
    let said = view! { <Said live turn=turn.clone()>{input_view(Input::clone(&input))}</Said> };
    view! {
        <article class="gb-turn" id=turn_id(id) data-marked=is_marked data-earlier=move || !is_newest.get()>
            {attachment_list(&turn.attachments)}
            {said}
            {list(move || 0..parts.read().len(), |index| *index, part)}
            {state_view(state.into(), is_newest)}
            {move || ending.get().map(|ending| ending_view(live, ending, is_newest.get()))}
            {move || ending.read().is_some().then(|| view! { <TurnActions live turn=turn.clone() /> })}
        </article>
    }
}

pub(super) fn turn_id(turn: Seq) -> String {
    format!("turn-{turn}")
}

fn input_view(input: Input) -> AnyView {
    match input {
        Input::Message(message) if message.is_empty() => ().erase(),
        Input::Message(message) => view! { <p class="gb-said">{message}</p> }.erase(),
        Input::Action { action, summary } => {
            // Other summaries are a component's own labels.
            let is_ours = matches!(action.payload, Payload::Submit { .. } | Payload::Cancel | Payload::Confirm { .. });
            let summary = if is_ours { t(summary) } else { summary };
            view! { <p class="gb-said gb-acted"><Icon icon=icondata_lu::LuMousePointerClick />{summary}</p> }.erase()
        }
        Input::Outcome { title, .. } => note(icondata_lu::LuBell, format!("Back from the background: {title}")),
    }
}

fn ending_view(live: Live, Ending { status, error, resumable }: Ending, is_newest: bool) -> AnyView {
    let resume = resumable.filter(|_| is_newest).map(|resumable| {
        let label = if resumable == Resumable::Retry { "Retry" } else { "Go on" };
        command_button(t(label), None, Command::Resume, move |resume| live.command(resume))
    });
    let message = match status {
        RunStatus::Completed | RunStatus::Waiting => {
            return resume.map(|resume| view! { <p class="gb-resume">{resume}</p> }).erase();
        }
        RunStatus::Cancelled => {
            let resume = resume.map(|resume| view! { <p class="gb-resume">{resume}</p> });
            return (note(icondata_lu::LuCircleStop, "Stopped".into()), resume).erase();
        }
        RunStatus::Failed => error.unwrap_or_default(),
        RunStatus::Interrupted => {
            error.unwrap_or_else(|| "The server kept stopping during this answer, so it was given up.".into())
        }
    };
    view! {
        <p class="gb-banner" role=is_newest.then_some("alert")>
            <Icon icon=icondata_lu::LuCircleAlert />
            <span>{t(message)}</span>
            {resume}
        </p>
    }
    .erase()
}
