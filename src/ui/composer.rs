//! Where the person writes.

use leptos::ev::{KeyboardEvent, SubmitEvent};
use leptos::html::Textarea;
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::attachments::{AttachButton, Draft, DraftFiles};
use super::browser::{is_hydrating, recall, remember};
use super::command::command_button;
use super::embedded::is_embedded;
use super::gauge::Gauge;
use super::icon::Icon;
use super::live::Live;
use super::locale::t;
use super::models::Picker;
use super::plain::form_address;
use super::shortcuts::{ShortcutList, Shortcuts};
use super::{focus, functions};
use crate::protocol::{Attachment, Command, ModelListing, Problem, RunId, clean_caption};

#[component]
pub(super) fn Composer(
    live: Live,
    models: Vec<ModelListing>,
    is_new: Memo<bool>,
    /// The conversation has just been opened, and not only moved to another branch.
    is_first: bool,
    on_send: Callback<()>,
) -> impl IntoView {
    let input = NodeRef::<Textarea>::new();
    let shortcuts = Shortcuts::new(live);
    // A new conversation has a new id at each reload, so those share one draft.
    let draft_key = move || {
        format!("draft:{}", if is_new.get_untracked() { String::new() } else { live.id.read_value().to_string() })
    };
    let draft = Draft::new(live, Callback::new(move |()| draft_key()));
    let listed = models.clone();
    let objection = Signal::derive(move || {
        let chosen = draft.has_image().then(|| live.head.read().model.clone())?;
        let model = listed.iter().find(|model| model.serves(chosen.as_deref()) && !model.takes_images)?;
        Some(Problem::takes_no_images(&model.name).detail)
    });
    // A send whose answer was lost may have arrived. Sent again under the same id, it counts once.
    let unsent = StoredValue::new(None::<(Command, String)>);
    let is_hydrating = is_hydrating();
    Effect::new(move |_| {
        let input = input.get()?;
        if input.value().is_empty() {
            input.set_value(&recall(&draft_key()).unwrap_or_default());
        }
        focus::keep();
        // The person may have moved the focus before the page came alive, and may have come to read.
        let is_taken = is_hydrating && document().active_element().is_some_and(|active| active.local_name() != "body");
        (is_first && !is_embedded() && !is_taken && (is_new.get_untracked() || !focus::is_touch()))
            .then(|| input.focus().ok())
    });

    let send = move || {
        let input = input.get_untracked()?;
        let message = shortcuts.choice().unwrap_or_else(|| input.value());
        let files = draft.ready().map_err(|problem| live.refusal.set(Some(problem))).ok()?;
        if let Err(problem) = clean_caption(&message, &files) {
            live.refusal.set((!message.trim().is_empty()).then_some(problem));
            return None;
        }
        let attachments = files.iter().map(Attachment::reference).collect();
        let command = Command::Send { message: message.clone(), attachments };
        let repeated = unsent.write_value().take().filter(|(earlier, _)| *earlier == command);
        let request = repeated.map_or_else(|| RunId::random().to_string(), |(_, request)| request);
        let (id, key) = (live.id.get_value(), draft_key());
        input.set_value("");
        draft.clear();
        shortcuts.read("");
        on_send.run(());
        spawn_local(async move {
            let outcome = functions::command(id, command.clone(), Some(request.clone())).await;
            if outcome.is_err() {
                let typed_since = input.value();
                input.set_value(&if typed_since.is_empty() {
                    message.clone()
                } else {
                    format!("{message}\n{typed_since}")
                });
                unsent.try_set_value(Some((command, request)));
            }
            remember(&key, &input.value());
            draft.settle(&key, if outcome.is_err() { files } else { Vec::new() });
            live.refusal.try_set(outcome.err());
        });
        Some(())
    };
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        send();
    };
    let typed = move |event| {
        let text = event_target_value(&event);
        remember(&draft_key(), &text);
        shortcuts.read(&text);
    };
    let is_running = Memo::new(move |_| live.head.read().run.is_some());
    let stop = move || {
        command_button(view! { <Icon icon=icondata_lu::LuSquare />{t("Stop")} }, None, Command::Stop, move |stop| {
            live.command(stop)
        })
    };

    view! {
        <form class="gb-composer" method="post" action=form_address(&live.id.read_value(), None) on:submit=submit>
            <ShortcutList shortcuts on_choose=Callback::new(move |()| _ = send()) />
            <DraftFiles draft objection />
            <textarea
                name="message"
                rows="1"
                aria-label=t("Message")
                placeholder=move || t(if is_running.get() { "Queue a message" } else { "Send a message, or type / for tools" })
                node_ref=input
                aria-controls="gb-shortcuts"
                aria-activedescendant=move || shortcuts.active_id()
                on:input=typed
                on:paste=move |event| draft.paste(&event)
                on:keydown=move |event| if takes_enter(&event) { _ = send() } else { shortcuts.steer(&event) }
            ></textarea>
            <div class="gb-composer-row">
                <AttachButton draft />
                <Picker live models />
                <Gauge fullness=Memo::new(move |_| live.head.read().fullness) />
                {move || is_running.get().then(stop)}
                <button class="gb-button gb-send" data-variant="primary" aria-label=t("Send")>
                    <Icon icon=icondata_lu::LuArrowUp />
                </button>
            </div>
        </form>
    }
}

/// Takes an Enter that means "send". One that ends an IME's composition doesn't; Safari shows that only as code 229.
pub(super) fn takes_enter(event: &KeyboardEvent) -> bool {
    let sends = event.key() == "Enter" && !event.shift_key() && !event.is_composing() && event.key_code() != 229;
    if sends {
        event.prevent_default();
    }
    sends
}
