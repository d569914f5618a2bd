//! The command palette, which also searches all conversations, and the keyboard shortcuts.

use icondata_lu as lu;
use leptos::ev::{self, KeyboardEvent};
use leptos::html::{Dialog, Input};
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::composer::takes_enter;
use super::erase::Erase;
use super::icon::Icon;
use super::keeping::Shelf;
use super::listbox::Listbox;
use super::locale::t;
use super::reactive::listen;
use super::viewer::is_administrator;
use super::{Page, Theme, focus, functions};
use crate::protocol::{Command, Hit, Language};

#[derive(Clone, Copy, PartialEq)]
enum Verb {
    New,
    Open(Page),
    Archive,
    Look(Theme),
    Speak(Language),
}

#[derive(Clone, PartialEq)]
enum Entry {
    Verb(&'static str, icondata_core::Icon, Verb),
    Hit(Hit),
}

static VERBS: [(&str, &icondata_core::Icon, Verb); 9] = [
    ("New conversation", &lu::LuSquarePen, Verb::New),
    ("Tools", &lu::LuWrench, Verb::Open(Page::Tools)),
    ("Models", &lu::LuCpu, Verb::Open(Page::Models)),
    ("Show or hide the archive", &lu::LuArchive, Verb::Archive),
    ("Light theme", &lu::LuSun, Verb::Look(Theme::Light)),
    ("Dark theme", &lu::LuMoon, Verb::Look(Theme::Dark)),
    ("System theme", &lu::LuMonitor, Verb::Look(Theme::System)),
    ("English", &lu::LuLanguages, Verb::Speak(Language::English)),
    ("中文 (Chinese)", &lu::LuLanguages, Verb::Speak(Language::Chinese)),
];

#[component]
pub(super) fn Palette(shelf: Shelf, dialog: NodeRef<Dialog>) -> impl IntoView {
    let (input, typed, list) = (NodeRef::<Input>::new(), RwSignal::new(String::new()), Listbox::new("gb-palette"));
    // What the search for `typed` found, once it has.
    let (hits, note) = (RwSignal::new(Vec::<Hit>::new()), RwSignal::new(String::new()));
    let hidden = (!is_administrator()).then_some(Verb::Open(Page::Models));
    let entries = Memo::new(move |_| {
        let typed = typed.read().trim().to_lowercase();
        let verbs = VERBS.iter().filter(|verb| Some(verb.2) != hidden && t(verb.0).to_lowercase().contains(&typed));
        verbs
            .map(|(label, icon, verb)| Entry::Verb(label, icon, *verb))
            .chain(hits.get().into_iter().map(Entry::Hit))
            .collect::<Vec<_>>()
    });
    let search = move |text: String| {
        typed.set(text.clone());
        list.marked.set(0);
        spawn_local(async move {
            let found = functions::search(text.clone()).await;
            if typed.get_untracked() == text {
                note.set(
                    found
                        .as_ref()
                        .err()
                        .map_or("Nothing has all those words. Try fewer.", |problem| &problem.detail)
                        .into(),
                );
                hits.set(found.unwrap_or_default());
            }
        });
    };
    let choose = move || {
        let entry = entries.read_untracked().get(list.marked.get_untracked())?.clone();
        dialog.get_untracked()?.close();
        carry_out(entry, shelf);
        Some(())
    };
    let steer = move |event: KeyboardEvent| match takes_enter(&event) {
        true => _ = choose(),
        false => list.steer(&event, entries.read_untracked().len()),
    };
    let on_choose = Callback::new(move |()| _ = choose());
    listen(ev::keydown, move |event| _ = shortcut(&event, shelf, dialog));
    let reset = move |_| {
        input.get_untracked().inspect(|input| input.set_value(""));
        typed.set(String::new());
        hits.set(Vec::new());
        list.marked.set(0);
    };
    let is_empty = move || entries.read().is_empty();
    view! {
        <dialog class="gb-dialog gb-palette" closedby="any" aria-label=t("Search and commands") node_ref=dialog on:close=reset>
            <input
                class="gb-input"
                role="combobox"
                aria-label=t("Search or command")
                aria-controls=list.id
                aria-expanded=move || (!is_empty()).to_string()
                aria-activedescendant=move || (!is_empty()).then(|| list.marked_id())
                placeholder=t("Search conversations, or type a command")
                node_ref=input
                on:input=move |event| search(event_target_value(&event))
                on:keydown=steer
            />
            <ul id=list.id role="listbox" aria-label=t("Results") tabindex="-1" hidden=is_empty>
                {move || list.options(entries.get().into_iter().map(entry_view), on_choose)}
            </ul>
            <p role="status">{move || is_empty().then(|| t(note.get()))}</p>
            <p>{t("Ctrl+K opens this · Ctrl+Shift+O starts a conversation · Shift+Esc goes to the message box")}</p>
        </dialog>
    }
}

fn entry_view(entry: Entry) -> AnyView {
    match entry {
        Entry::Verb(label, icon, _) => view! { <Icon icon /><span>{t(label)}</span> }.erase(),
        Entry::Hit(Hit { title, excerpt: [before, found, after], .. }) => {
            view! { <Icon icon=lu::LuMessageSquare /><span>{title}<small>{before}<mark>{found}</mark>{after}</small></span> }.erase()
        }
    }
}

fn carry_out(entry: Entry, shelf: Shelf) {
    let router = shelf.router;
    match entry {
        Entry::Verb(.., Verb::New) => router.go_home(),
        Entry::Verb(.., Verb::Open(page)) => router.go(&page.address(&router.conversation.get_untracked())),
        Entry::Verb(.., Verb::Archive) => shelf.archive.update(|shown| *shown = !*shown),
        Entry::Verb(.., Verb::Look(theme)) => theme.choose(),
        Entry::Verb(.., Verb::Speak(language)) => language.choose(),
        Entry::Hit(Hit { id, turn: None, .. }) => router.go(&Page::Chat.address(&id)),
        Entry::Hit(Hit { id, turn: Some(turn), excerpt: [_, found, _], .. }) => spawn_local(async move {
            match functions::command(id.clone(), Command::ShowBranch { turn }, None).await {
                Ok(_) => {
                    router.found.set_value(found);
                    router.go(&Page::At(turn).address(&id));
                }
                Err(problem) => shelf.say(format!("That match is on another branch. {}", problem.detail)),
            }
        }),
    }
}

fn shortcut(event: &KeyboardEvent, shelf: Shelf, palette: NodeRef<Dialog>) -> Option<()> {
    // Autofill sends a `keydown` that has no key.
    let key = js_sys::Reflect::get(event, &"key".into()).ok()?.as_string()?.to_lowercase();
    match (key.as_str(), event.ctrl_key() || event.meta_key(), event.shift_key()) {
        ("k", true, false) => palette.get_untracked()?.show_modal().ok()?,
        ("o", true, true) => shelf.router.go_home(),
        ("escape", false, true) => focus::composer()?,
        _ => return None,
    }
    event.prevent_default();
    Some(())
}
