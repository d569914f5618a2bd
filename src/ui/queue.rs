//! Messages that wait for their turn.

use leptos::prelude::*;
use leptos::task::spawn_local;

use super::attachments::attachment_list;
use super::command::command_button;
use super::composer::takes_enter;
use super::erase::{Erase, list};
use super::icon::Icon;
use super::live::Live;
use super::locale::t;
use super::{focus, functions};
use crate::conversation::Queued;
use crate::protocol::Command;

#[component]
pub(super) fn Queue(live: Live) -> impl IntoView {
    // Held here and not in the row, so that an edit outlives its message's turn coming.
    let editing = RwSignal::new(None::<Queued>);
    let rows = move || {
        let edited = editing.read().as_ref().map(|queued| queued.run_id.clone());
        let head = live.head.read();
        let shown = head.queue.iter().filter(|queued| Some(&queued.run_id) != edited.as_ref());
        // One that waits for a call's answer can be sent without that.
        shown.map(|queued| Queued { held: queued.held || head.run.is_none(), ..queued.clone() }).collect::<Vec<_>>()
    };
    let key = |queued: &Queued| (queued.run_id.clone(), queued.content.clone(), queued.held);
    view! {
        <ul class="gb-queue" aria-label=t("Queued messages")>
            {list(rows, key, move |queued| view! { <Row live queued editing /> }.erase())}
            {move || editing.get().map(|queued| view! { <Editor live queued editing /> })}
        </ul>
    }
}

#[component]
fn Row(live: Live, queued: Queued, editing: RwSignal<Option<Queued>>) -> impl IntoView {
    let Queued { run_id, content, attachments, held } = queued.clone();
    let send = Command::SendQueued { run_id: run_id.clone() };
    let send = held.then(|| command_button(t("Send now"), None, send, move |send| live.command(send)));
    let remove = move |_| live.command(Command::RemoveQueued { run_id: run_id.clone() });
    view! {
        <li>
            <span class="gb-queue-state">{t(if held { "Held" } else { "Queued" })}</span>
            <span class="gb-queue-text">{content}</span>
            {attachment_list(&attachments)}
            {send}
            <button class="gb-button" data-variant="ghost" aria-label=t("Edit") on:click=move |_| editing.set(Some(queued.clone()))>
                <Icon icon=icondata_lu::LuPencil />
            </button>
            <button class="gb-button" data-variant="ghost" aria-label=t("Remove") on:click=remove>
                <Icon icon=icondata_lu::LuX />
            </button>
        </li>
    }
}

#[component]
fn Editor(live: Live, queued: Queued, editing: RwSignal<Option<Queued>>) -> impl IntoView {
    let Queued { run_id, content, .. } = queued;
    let input = focus::editor(content);
    let run_id = StoredValue::new(run_id);
    let save = move || {
        let command = Command::EditQueued { run_id: run_id.get_value(), message: input.get_untracked()?.value() };
        let id = live.id.get_value();
        spawn_local(async move {
            let outcome = functions::command(id, command, None).await;
            if outcome.is_ok() {
                editing.try_set(None);
            }
            live.refusal.try_set(outcome.err());
        });
        Some(())
    };
    view! {
        <li>
            <textarea class="gb-input" rows="1" aria-label=t("Queued message") node_ref=input on:keydown=move |event| _ = takes_enter(&event).then(save)></textarea>
            <button class="gb-button" on:click=move |_| _ = save()>{t("Save")}</button>
            <button class="gb-button" data-variant="ghost" on:click=move |_| editing.set(None)>{t("Cancel")}</button>
        </li>
    }
}
