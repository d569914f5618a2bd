//! A tool call on the timeline.

mod content;
mod elapsed;
mod image;
pub(super) mod json;
mod passages;
mod result;
mod steering;
mod weather;

use std::sync::Arc;

use leptos::prelude::*;
use serde_json::Value;

use super::erase::Erase;
use super::fold::Fold;
use super::icon::step_mark;
use super::live::Live;
use super::progress::progress_bar;
use super::tray;
use super::views::own_card;
use crate::conversation::Call;
pub(super) use crate::duration::duration;
use crate::protocol::{CallStatus, Command};
use crate::ui::locale::t;
use elapsed::Elapsed;
pub(super) use elapsed::StoppedClock;
pub use image::{ImageGenerationCard, ImageShape};
use result::{Partials, live_picture, picture_of, value_view};
use steering::{Controls, Steering};

/// How much of the arguments' end shows while the model writes them.
const DRAFT_BYTES: usize = 1500;

/// One call, from its name to its result. It is open until it succeeds, then folds to one line.
#[component]
pub fn ToolCallCard(
    /// The call.
    #[prop(into)]
    call: Signal<Call>,
    /// Receives what the person decides. Without it, the card has no buttons.
    #[prop(optional)]
    on_command: Option<Callback<Command>>,
    /// Whether to offer Retry, once the call has failed.
    #[prop(into, optional)]
    can_retry: Signal<bool>,
    /// Whether to offer the background, while the call runs.
    #[prop(into, optional)]
    can_background: Signal<bool>,
) -> impl IntoView {
    let controls = on_command.map(|on_command| Controls { on_command, can_retry, can_background });
    let status = Memo::new(move |_| call.read().status);
    let is_success = Memo::new(move |_| status.get() == CallStatus::Success);
    let own = own_card(call);
    let is_plain = own.is_none();
    let picture = move || (is_plain && is_success.get()).then(|| picture_of(&call.read_untracked())).flatten();
    let is_open = Signal::derive(move || !is_success.get() && !call.read().set_aside);
    // That a result is an old one must show without a click.
    let age = move || is_success.get().then(|| call.read_untracked().message.clone()).flatten();
    view! {
        <div class="gb-step gb-call" data-set-aside=move || call.read().set_aside id=format!("call-{}", call.read_untracked().id) data-status=move || look(status.get()).0>
            <Fold class="gb-call-fold" open=is_open summary=view! { <Line call status /> }.erase()>
                {view! { <Details call status controls /> }.erase()}
            </Fold>
            {move || age().map(|age| view! { <p class="gb-call-age">{t(age)}</p> })}
            {picture}
            {own.map(|own| view! { <div class="gb-own-card">{own}</div> }.erase()).or_else(|| live_picture(call))}
        </div>
    }
}

/// The card of a call in a conversation.
pub(super) fn in_turn(live: Live, call: Signal<Call>) -> AnyView {
    let id = call.read_untracked().id.clone();
    let on_command = Callback::new(move |command| {
        if matches!(command, Command::BackgroundCall { .. }) {
            tray::ask_to_notify(|| ());
        }
        live.command(command);
    });
    let can_retry = Signal::derive(move || live.retriable.read().contains(&id));
    let can_background = Signal::derive(move || !live.in_flow.get());
    view! { <ToolCallCard call on_command can_retry can_background /> }.erase()
}

#[component]
fn Line(call: Signal<Call>, status: Memo<CallStatus>) -> impl IntoView {
    let is_whole = Memo::new(move |_| call.read().arguments.is_some());
    let key =
        move || is_whole.get().then(|| call.read_untracked().arguments.as_deref().and_then(key_argument)).flatten();
    let label = Memo::new(move |_| status_label(&call.read()));
    view! {
        {step_mark(Signal::derive(move || look(status.get()).2))}
        <span class="gb-call-title">{t(&call.read_untracked().title)}</span>
        <span class="gb-call-key">{key}</span>
        <span class="gb-call-status" class:gb-unseen=move || label.get() == look(CallStatus::Success).1>{move || t(label.get())}</span>
        <Elapsed call />
    }
}

#[component]
fn Details(call: Signal<Call>, status: Memo<CallStatus>, controls: Option<Controls>) -> impl IntoView {
    let arguments = same_memo(move || call.read().arguments.clone());
    let result = same_memo(move || call.read().result.clone());
    let draft = Memo::new(move |_| {
        let draft = &call.read().draft;
        let start = draft.ceil_char_boundary(draft.len().saturating_sub(DRAFT_BYTES));
        format!("{}{}", if start > 0 { "…" } else { "" }, &draft[start..])
    });
    let arguments = move || match arguments.get() {
        Some(arguments) => json::arguments(arguments),
        None => view! { <pre class="gb-draft">{draft}</pre> }.erase(),
    };
    let has_live_picture = matches!(call.read_untracked().card.as_deref(), Some("image" | "passages"));
    let progress = Memo::new(move |_| call.read().progress.filter(|_| !has_live_picture));
    let message = Memo::new(move |_| call.read().message.clone().filter(|_| status.get() != CallStatus::Success));
    view! {
        <div class="gb-call-body">
            <section>
                <h3>{move || t(if call.read().edited { "Arguments, as edited" } else { "Arguments" })} <code>{call.read_untracked().name.clone()}</code></h3>
                {arguments}
            </section>
            {progress_bar("Progress", progress)}
            <p class="gb-call-message" hidden=move || message.read().is_none()>{move || message.get().map(t)}</p>
            {(!has_live_picture).then(|| view! { <Partials call /> })}
            {move || result.get().map(|result| view! { <section><h3>{t("Result")}</h3>{value_view(result)}</section> })}
            {controls.map(|controls| view! { <Steering call status controls /> })}
        </div>
    }
}

/// A memo of a shared value that never compares its contents, which may be large.
fn same_memo(read: impl Fn() -> Option<Arc<Value>> + Send + Sync + 'static) -> Memo<Option<Arc<Value>>> {
    fn address(value: Option<&Option<Arc<Value>>>) -> Option<Option<*const Value>> {
        value.map(|value| value.as_ref().map(Arc::as_ptr))
    }
    Memo::new_with_compare(move |_| read(), |old, new| address(old) != address(new))
}

pub(super) fn status_label(call: &Call) -> &'static str {
    match call.status {
        _ if call.outcome_unknown => "Outcome unknown",
        _ if call.set_aside => "Set aside",
        CallStatus::Running if call.background => "In the background",
        status => look(status).1,
    }
}

/// A status's name for styles, its label and its icon.
pub(super) fn look(status: CallStatus) -> (&'static str, &'static str, icondata_core::Icon) {
    use icondata_lu::*;
    match status {
        CallStatus::Pending => ("pending", "Preparing", LuCircleDashed),
        CallStatus::AwaitingApproval => ("awaiting_approval", "Needs approval", LuShieldAlert),
        CallStatus::AwaitingInput => ("awaiting_input", "Needs an answer", LuMessageCircle),
        CallStatus::Running => ("running", "Running", LuLoaderCircle),
        CallStatus::Success => ("success", "Done", LuCircleCheck),
        CallStatus::Error => ("error", "Failed", LuCircleX),
        CallStatus::Timeout => ("timeout", "Timed out", LuTimerOff),
        CallStatus::Cancelled => ("cancelled", "Cancelled", LuBan),
    }
}

/// The argument that says most about a call: its first text, or else its first number.
fn key_argument(arguments: &Value) -> Option<String> {
    let values = || arguments.as_object().into_iter().flat_map(|fields| fields.values());
    let text = values().find_map(Value::as_str).map(|text| text.chars().take(120).collect());
    text.or_else(|| values().find(|value| value.is_number()).map(Value::to_string))
}
