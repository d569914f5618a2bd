//! What can be done with a turn: copy, edit, regenerate, and move between its versions.

use std::time::Duration;

use leptos::ev::SubmitEvent;
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::composer::takes_enter;
use super::erase::Erase;
use super::icon::{Icon, icon_button};
use super::inspector;
use super::live::{Live, LiveTurn};
use super::locale::t;
use super::{browser, focus};
use crate::conversation::Input;
use crate::protocol::{Command, Seq};

/// The person's message, which turns into an editor when asked to.
#[component]
pub(super) fn Said(live: Live, turn: LiveTurn, children: Children) -> impl IntoView {
    let (id, editing) = (turn.id, RwSignal::new(false));
    let typed = matches!(*turn.input, Input::Message(_));
    let input = StoredValue::new(turn.input);
    let text = move || input.read_value().text().to_owned();
    let edit = icon_button("Edit message", icondata_lu::LuPencil, move || editing.set(true));
    view! {
        <div class="gb-said-row" hidden=move || editing.get()>
            {children()}
            <div class="gb-actions">
                {typed.then(|| (copy_button("Copy message", text), edit))}
                {move || versions(live, turn.parent, id)}
            </div>
        </div>
        {move || editing.get().then(|| view! { <Editor live turn=id text=text() editing /> })}
    }
}

/// The row under an answer.
#[component]
pub(super) fn TurnActions(live: Live, turn: LiveTurn) -> impl IntoView {
    let (id, in_flow) = (turn.id, turn.in_flow.get_untracked());
    let has_text = !turn.answer().is_empty();
    view! {
        <footer class="gb-actions">
            {has_text.then(|| copy_button("Copy answer", move || turn.answer()))}
            {(!in_flow).then(|| icon_button("Regenerate", icondata_lu::LuRefreshCw, move || live.command(Command::Regenerate { turn: id })))}
            {inspector::link(live, id)}
        </footer>
    }
}

#[component]
fn Editor(live: Live, turn: Seq, text: String, editing: RwSignal<bool>) -> impl IntoView {
    let input = focus::editor(text);
    let send = move || input.get_untracked().map(|input| live.command(Command::Edit { turn, message: input.value() }));
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        send();
    };
    view! {
        <form class="gb-editor" on:submit=submit>
            <textarea class="gb-input" aria-label=t("Edited message") node_ref=input on:keydown=move |event| _ = takes_enter(&event).then(send)></textarea>
            <span>{t("This starts a branch, and the present one is kept.")}</span>
            <button class="gb-button" type="button" data-variant="ghost" on:click=move |_| editing.set(false)>{t("Cancel")}</button>
            <button class="gb-button" data-variant="primary">{t("Send")}</button>
        </form>
    }
}

fn versions(live: Live, parent: Option<Seq>, id: Seq) -> Option<AnyView> {
    let all = live.head.read().forks.get(&parent.unwrap_or(0))?.clone();
    let place = all.iter().position(|version| *version == id)?;
    // The ids let the focus find its button again in the other version.
    let fork = format!("gb-versions-{}", parent.unwrap_or(0));
    let step = |label: &'static str, icon, to: Option<&Seq>| {
        let to = to.copied();
        view! {
            <button class="gb-button" type="button" id=format!("{fork}-{}", &label[..1]) data-variant="ghost" aria-label=t(label) disabled=to.is_none() on:click=move |_| _ = to.map(|turn| live.show_branch(turn))>
                <Icon icon />
            </button>
        }
    };
    let versions = view! {
        <span class="gb-versions" id=fork.clone()>
            {step("Previous version", icondata_lu::LuChevronLeft, all.get(place.wrapping_sub(1)))}
            {format!("{} / {}", place + 1, all.len())}
            {step("Next version", icondata_lu::LuChevronRight, all.get(place + 1))}
        </span>
    };
    Some(versions.erase())
}

fn copy_button(label: &'static str, text: impl Fn() -> String + Send + 'static) -> AnyView {
    let copied = RwSignal::new(false);
    let copy = move |_| {
        let copying = browser::copy(&text());
        spawn_local(async move {
            copied.try_set(copying.await);
            set_timeout(move || _ = copied.try_set(false), Duration::from_millis(1500));
        });
    };
    view! {
        <button class="gb-button" type="button" data-variant="ghost" aria-label=move || t(if copied.get() { "Copied" } else { label }) title=t(label) on:click=copy>
            {move || view! { <Icon icon=if copied.get() { icondata_lu::LuCheck } else { icondata_lu::LuCopy } /> }}
        </button>
    }
    .erase()
}
