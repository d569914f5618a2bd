//! Renaming, pinning, archiving, exporting, deleting and importing conversations.

use std::time::Duration;

use leptos::ev::SubmitEvent;
use leptos::html::{Dialog, Input};
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::base::under_base;
use super::icon::{Icon, icon_button};
use super::locale::t;
use super::route::Router;
use super::{Page, focus, functions};
use crate::conversation::Listing;
use crate::protocol::{Command, ConversationId, Filing, Problem};

/// A little less than the server allows for an undo.
const UNDO_FOR: Duration = Duration::from_secs(55);

/// The list of conversations, as the parts of the page share it.
#[derive(Clone, Copy)]
pub(super) struct Shelf {
    pub(super) router: Router,
    /// Fires when the list may have changed.
    pub(super) changed: Trigger,
    /// Whether the list shows the archive.
    pub(super) archive: RwSignal<bool>,
    /// The conversation whose options are open.
    pub(super) chosen: RwSignal<Option<Listing>>,
    toast: RwSignal<Option<Toast>>,
}

#[derive(Clone, PartialEq)]
enum Toast {
    Deleted(Listing),
    Said(String),
}

impl Shelf {
    pub(super) fn new(router: Router) -> Self {
        let (archive, chosen, toast) = Default::default();
        Self { router, changed: Trigger::new(), archive, chosen, toast }
    }

    pub(super) fn say(self, text: impl Into<String>) {
        self.toast.set(Some(Toast::Said(text.into())));
    }

    fn send(self, id: ConversationId, command: Command, then: Option<Toast>) {
        spawn_local(async move {
            let outcome = functions::command(id, command, None).await;
            self.toast.set(outcome.map_or_else(|problem| Some(Toast::Said(problem.detail)), |_| then));
            self.changed.notify();
        });
    }

    pub(super) fn import(self, input: &web_sys::HtmlInputElement) {
        let Some(file) = input.files().and_then(|files| files.get(0)) else { return };
        input.set_value("");
        self.say("Importing…");
        spawn_local(async move {
            let sent = async {
                gloo_net::http::Request::post(&under_base("/api/import")).body(file)?.send().await?.binary().await
            };
            let answer: serde_json::Value = serde_json::from_slice(&sent.await.unwrap_or_default()).unwrap_or_default();
            let Some(Ok(id)) = answer["sessionId"].as_str().map(|id| id.to_owned().try_into()) else {
                let problem = serde_json::from_value::<Problem>(answer).map(|problem| problem.detail);
                return self.say(
                    problem.unwrap_or_else(|_| {
                        "The file wasn't sent. Check that it is under 64 MB, then try again.".into()
                    }),
                );
            };
            self.toast.set(None);
            self.changed.notify();
            self.router.go(&Page::Chat.address(&id));
        });
    }
}

#[component]
pub(super) fn Options(shelf: Shelf) -> impl IntoView {
    let dialog = NodeRef::<Dialog>::new();
    Effect::new(move |_| dialog.get().filter(|_| shelf.chosen.read().is_some())?.show_modal().ok());
    view! {
        <dialog class="gb-dialog" closedby="any" aria-label=t("Conversation options") node_ref=dialog on:close=move |_| shelf.chosen.set(None)>
            {move || shelf.chosen.get().map(|listing| view! { <Choices shelf listing dialog /> })}
        </dialog>
    }
}

#[component]
fn Choices(shelf: Shelf, listing: Listing, dialog: NodeRef<Dialog>) -> impl IntoView {
    let (title, Listing { id, pinned, .. }) = (NodeRef::<Input>::new(), listing.clone());
    let (listing, archived) = (StoredValue::new(listing), shelf.archive.get_untracked());
    let file = move |change: Filing| {
        let listing = listing.get_value();
        if change.is_deleted() && listing.id == shelf.router.conversation.get_untracked() {
            shelf.router.go_home();
        }
        let toast = change.is_deleted().then(|| Toast::Deleted(listing.clone()));
        shelf.send(listing.id, Command::File { change }, toast);
        dialog.get_untracked().inspect(|dialog| dialog.close());
    };
    let rename = move |event: SubmitEvent| {
        event.prevent_default();
        file(Filing { title: title.get_untracked().map(|title| title.value()), ..Filing::default() });
    };
    let choice = move |label: &'static str, icon, change: Filing| {
        view! { <button class="gb-nav-link" on:click=move |_| file(change.clone())><Icon icon />{t(label)}</button> }
    };
    let export = |label: &'static str, format: &str| {
        view! { <a class="gb-nav-link" href=under_base(&format!("/api/conversations/{id}/export/{format}")) download=""><Icon icon=icondata_lu::LuDownload />{t(label)}</a> }
    };
    // A keyboard would cover the other choices.
    Effect::new(
        move |_| if focus::is_touch() { dialog.get()?.focus().ok() } else { title.get().map(|title| title.select()) },
    );
    view! {
        <form on:submit=rename>
            <input class="gb-input" aria-label=t("Title") required maxlength="100" value=listing.get_value().title node_ref=title />
            <button class="gb-button">{t("Rename")}</button>
        </form>
        {choice(if pinned { "Unpin" } else { "Pin" }, icondata_lu::LuPin, Filing { pinned: Some(!pinned), ..Filing::default() })}
        {choice(if archived { "Unarchive" } else { "Archive" }, icondata_lu::LuArchive, Filing { archived: Some(!archived), ..Filing::default() })}
        {export("Export as Markdown", "markdown")}
        {export("Export as JSON", "json")}
        {choice("Delete", icondata_lu::LuTrash2, Filing { deleted: Some(true), ..Filing::default() })}
    }
}

#[component]
pub(super) fn Toasts(shelf: Shelf) -> impl IntoView {
    let show = move |toast: Toast| {
        let (text, deleted) = match toast {
            Toast::Deleted(listing) => (format!("Deleted “{:.40}”.", listing.title), Some(listing.id)),
            Toast::Said(text) => (text, None),
        };
        let offers = deleted.map(|id| {
            let id = StoredValue::new(id);
            let undo = Command::File { change: Filing { deleted: Some(false), ..Filing::default() } };
            view! {
                <button class="gb-button" on:click=move |_| shelf.send(id.get_value(), undo.clone(), None)>{t("Undo")}</button>
                <button class="gb-button" data-variant="ghost" on:click=move |_| shelf.send(id.get_value(), Command::Erase, None)>{t("Erase now")}</button>
            }
        });
        view! { <p><span>{t(text)}</span>{offers}{icon_button("Dismiss", icondata_lu::LuX, move || shelf.toast.set(None))}</p> }
    };
    Effect::new(move |_| {
        shelf.toast.read().as_ref()?;
        let timer = set_timeout_with_handle(move || shelf.toast.set(None), UNDO_FOR).ok()?;
        on_cleanup(move || timer.clear());
        Some(())
    });
    view! { <div class="gb-toast" role="status">{move || shelf.toast.get().map(show)}</div> }
}
