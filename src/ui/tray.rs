//! Calls in the background: their progress above the composer, and a notification at their end.

use leptos::prelude::*;
use wasm_bindgen::JsValue;
use wasm_bindgen::closure::Closure;
use web_sys::{Notification, NotificationOptions, NotificationPermission};

use super::call::status_label;
use super::erase::{Erase, list};
use super::live::Live;
use super::locale::t;
use super::progress::progress_bar;
use crate::conversation::Call;
use crate::protocol::{CallId, Command};

#[component]
pub(super) fn Tray(live: Live) -> impl IntoView {
    let calls = Memo::new(move |_| {
        live.head
            .read()
            .background
            .iter()
            .filter(|call| !call.ended)
            .map(|call| call.call_id.clone())
            .collect::<Vec<_>>()
    });
    let may_ask = RwSignal::new(false);
    let look = move || _ = may_ask.try_set(permission() == Some(NotificationPermission::Default));
    Effect::watch(move || calls.track(), move |(), _, _| look(), true);
    let item = move |id: CallId| {
        view! {
            <li>
                <Row live id=id.clone() />
                <button class="gb-button" data-variant="ghost" hidden=move || !may_ask.get() on:click=move |_| ask_to_notify(look)>
                    {t("Notify me")}
                </button>
                <button class="gb-button" on:click=move |_| live.command(Command::CancelCall { call_id: id.clone() })>
                    {t("Cancel")}
                </button>
            </li>
        }
        .erase()
    };
    view! { <ul class="gb-queue gb-tray" aria-label=t("In the background")>{list(move || calls.get(), CallId::clone, item)}</ul> }
}

#[component]
fn Row(live: Live, id: CallId) -> impl IntoView {
    let call = Memo::new(move |_| live.call(&id).unwrap_or_default());
    let doing = move || call.with(|call| t(call.message.as_deref().unwrap_or(status_label(call))));
    view! {
        <a href=format!("#call-{}", call.read_untracked().id)>{t(&call.read_untracked().title)}</a>
        <span class="gb-queue-text">{doing}</span>
        {progress_bar("Progress", Signal::derive(move || call.read().progress))}
    }
}

/// Browsers allow the question only in answer to a click.
pub(super) fn ask_to_notify(answered: impl FnOnce() + 'static) {
    if permission() == Some(NotificationPermission::Default) {
        let answered = Closure::once_into_js(move |_: JsValue| answered());
        let _ = Notification::request_permission_with_permission_callback(&answered.into());
    }
}

/// Says only how the call ended, since a notification may show on a locked screen.
pub(super) fn notify(call: &Call) {
    if permission() == Some(NotificationPermission::Granted) {
        let options = NotificationOptions::new();
        // Each tab sends it, and the browser shows one for a tag.
        options.set_tag(call.id.as_str());
        options.set_body(&t(status_label(call)));
        let _ = Notification::new_with_options(&t(&call.title), &options);
    }
}

/// `None` in a browser that has no notifications.
fn permission() -> Option<NotificationPermission> {
    js_sys::Reflect::has(&window(), &"Notification".into()).ok()?.then(Notification::permission)
}
