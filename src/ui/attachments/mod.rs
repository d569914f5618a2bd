//! Attaching files to a message, and showing those that one has.

mod draft;
mod upload;

use leptos::ev::{self, ClipboardEvent, DragEvent};
use leptos::html::{Div, Input};
use leptos::prelude::*;
use wasm_bindgen::JsCast;

pub(super) use self::draft::Draft;
use self::draft::Upload;
use self::upload::{Source, Transfer};
use super::embedded::is_embedded;
use super::erase::{Erase, list};
use super::file_address;
use super::icon::Icon;
use super::locale::t;
use super::progress::progress_bar;
use super::reactive::{change, listen};
use super::size::size;
use crate::protocol::Attachment;

const LIMITS: &str = "Up to 10 files: images of 5 MB, PDFs of 20 MB, and text of 400,000 characters.";

/// The files of a message that was sent or queued.
pub(super) fn attachment_list(attachments: &[Attachment]) -> Option<AnyView> {
    let items = attachments.iter().map(|attachment| view! { <li>{link(attachment)}</li> }).collect_view();
    (!attachments.is_empty()).then(|| view! { <ul class="gb-files" aria-label=t("Attachments")>{items}</ul> }.erase())
}

/// The files of the message being written. It takes those dropped anywhere on the page, or on an embedded chat.
#[component]
pub(super) fn DraftFiles(
    draft: Draft,
    /// Why the model can't take the draft's images, if it can't.
    objection: Signal<Option<String>>,
) -> impl IntoView {
    let (dragging, root) = (RwSignal::new(false), NodeRef::<Div>::new());
    let is_embedded = is_embedded();
    let files = move |event: &DragEvent| {
        if is_embedded {
            let chat = root.get_untracked()?.closest(".gb-chat").ok()??;
            chat.contains(event.target()?.dyn_ref()).then_some(())?;
        }
        let source = event.unchecked_ref::<Transfer>().dragged().filter(|source| source.has("Files"));
        source.inspect(|_| event.prevent_default())
    };
    let show = move |now: bool| change(&dragging, &now);
    listen(ev::dragover, move |event| show(files(&event).is_some()));
    listen(ev::dragleave, move |event| show(event.related_target().is_some() && dragging.get_untracked()));
    listen(ev::drop, move |event| {
        show(false);
        files(&event).inspect(|source| draft.add(source.picked()));
    });
    let item = move |name: &str, content: AnyView, remove: Box<dyn Fn() + Send>| {
        let label = t(format!("Remove {name}"));
        view! {
            <li>
                {content}
                <button class="gb-button" type="button" data-variant="ghost" aria-label=label on:click=move |_| remove()>
                    <Icon icon=icondata_lu::LuX />
                </button>
            </li>
        }
        .erase()
    };
    let stored = move |file: Attachment| item(&file.name.clone(), link(&file), Box::new(move || draft.remove(&file)));
    let uploading = move || {
        let each = |Upload { number, name, percent }: Upload| {
            let (text, bar) = (name.clone(), progress_bar(format!("Uploading {name}"), Some(percent)));
            let bar = view! { <span class="gb-file"><span>{text}</span>{bar}</span> };
            item(&name, bar.erase(), Box::new(move || _ = draft.end(number)))
        };
        draft.uploads.get().into_iter().map(each).collect_view()
    };
    let notes = move || {
        let notes = draft.files.get().into_iter().filter_map(|file| file.note);
        objection.get().into_iter().chain(notes).map(t).collect::<Vec<_>>().join(" ")
    };
    let is_idle = move || !dragging.get() && draft.files.read().is_empty() && draft.uploads.read().is_empty();
    view! {
        <div class="gb-draft-files" node_ref=root hidden=is_idle data-dragging=move || dragging.get()>
            <ul class="gb-files" aria-label=t("Files to send")>{list(move || draft.files.get(), |file| file.url.clone(), stored)} {uploading}</ul>
            <p>{move || dragging.get().then(|| t("Drop to attach.") + " ")} {t(LIMITS)}</p>
        </div>
        <p class="gb-file-notes" aria-live="polite">{notes}</p>
    }
}

#[component]
pub(super) fn AttachButton(draft: Draft) -> impl IntoView {
    let input = NodeRef::<Input>::new();
    let chosen = move |_| {
        if let Some(input) = input.get_untracked() {
            draft.add(input.unchecked_ref::<Source>().picked());
            // So that choosing the same file again is a change too.
            input.set_value("");
        }
    };
    view! {
        <button class="gb-button gb-attach" type="button" data-variant="ghost" aria-label=t("Attach files") title=t(LIMITS)
            on:click=move |_| _ = input.get_untracked().map(|input| input.click())>
            <Icon icon=icondata_lu::LuPaperclip />
        </button>
        <input type="file" multiple hidden node_ref=input on:change=chosen />
    }
}

impl Draft {
    /// Takes pasted files. A spreadsheet's cells come as a picture too, and for those the text is what is meant.
    pub(super) fn paste(self, event: &ClipboardEvent) {
        let is_rich_text = |source: &Source| source.has("text/plain") && source.has("text/html");
        let source = event.unchecked_ref::<Transfer>().pasted();
        if let Some(source) = source.filter(|source| source.has("Files") && !is_rich_text(source)) {
            event.prevent_default();
            self.add(source.picked());
        }
    }

    pub(super) fn has_image(self) -> bool {
        self.files.read().iter().any(Attachment::is_image)
    }
}

/// An imported message has its files' names, but not the files.
fn link(attachment: &Attachment) -> AnyView {
    let (name, url) = (attachment.name.clone(), Some(file_address(&attachment.url)).filter(|url| !url.is_empty()));
    let picture = match url.clone().filter(|_| attachment.is_image()) {
        Some(url) => view! { <img src=url alt="" loading="lazy" /> }.erase(),
        None => view! { <Icon icon=icondata_lu::LuFileText /> }.erase(),
    };
    let size = size(attachment.size as u64);
    view! { <a class="gb-file" href=url target="_blank">{picture}<span>{name}</span><small>{size}</small></a> }.erase()
}
