//! The buttons on a call's card.

use leptos::ev::SubmitEvent;
use leptos::html::Input;
use leptos::prelude::*;

use crate::conversation::Call;
use crate::protocol::{CallId, CallStatus, Command, Decision};
use crate::ui::command::command_button;
use crate::ui::erase::Erase;
use crate::ui::focus;
use crate::ui::locale::t;

/// What a card's buttons do, and which of them apply.
#[derive(Clone, Copy)]
pub(super) struct Controls {
    pub(super) on_command: Callback<Command>,
    pub(super) can_retry: Signal<bool>,
    pub(super) can_background: Signal<bool>,
}

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Choosing,
    Editing,
    Denying,
}

#[component]
pub(super) fn Steering(call: Signal<Call>, status: Memo<CallStatus>, controls: Controls) -> impl IntoView {
    let Controls { on_command, can_retry, can_background } = controls;
    let button = move |label: &'static str, command: fn(CallId) -> Command| {
        command_button(t(label), None, command(call.read_untracked().id.clone()), move |command| {
            on_command.run(command)
        })
    };
    let is_foreground = Memo::new(move |_| !call.read().background);
    move || {
        match status.get() {
        CallStatus::AwaitingApproval => view! { <Approval call on_command /> }.erase(),
        CallStatus::Running if call.read_untracked().is_remote() => ().erase(),
        CallStatus::Running | CallStatus::AwaitingInput => {
            let can_leave = status.get() == CallStatus::Running && is_foreground.get() && can_background.get();
            view! {
                <div class="gb-call-actions">
                    {button("Cancel", |call_id| Command::CancelCall { call_id })}
                    {can_leave.then(|| button("Run in the background", |call_id| Command::BackgroundCall { call_id }))}
                </div>
            }
            .erase()
        }
        _ if can_retry.get() => {
            view! { <div class="gb-call-actions">{button("Retry this call", |call_id| Command::RetryCall { call_id })}</div> }.erase()
        }
        _ => ().erase(),
    }
    }
}

#[component]
fn Approval(call: Signal<Call>, on_command: Callback<Command>) -> impl IntoView {
    let mode = RwSignal::new(Mode::Choosing);
    let command = move |decision| Command::Decide { call_id: call.read_untracked().id.clone(), decision };
    let decide = Callback::new(move |decision| on_command.run(command(decision)));
    let approve = move |label: &'static str, variant, always| {
        let approval = command(Decision::Approve { arguments: None, always });
        command_button(t(label), Some(variant), approval, move |approval| on_command.run(approval))
    };
    move || {
        match mode.get() {
        Mode::Choosing => view! {
            <div class="gb-call-actions">
                {approve("Approve", "primary", false)}
                <button class="gb-button" type="button" on:click=move |_| mode.set(Mode::Editing)>{t("Edit")}</button>
                {command_button(t("Deny"), None, command(Decision::Deny { reason: None }), move |_| mode.set(Mode::Denying))}
                {approve("Allow for this conversation", "ghost", true)}
            </div>
        }
        .erase(),
        Mode::Editing => view! { <Editor call mode decide /> }.erase(),
        Mode::Denying => view! { <Denial mode decide /> }.erase(),
    }
    }
}

#[component]
fn Editor(call: Signal<Call>, mode: RwSignal<Mode>, decide: Callback<Decision>) -> impl IntoView {
    let arguments = call.read_untracked().arguments.clone().unwrap_or_default();
    let (input, fault) = (focus::editor(format!("{arguments:#}")), RwSignal::new(None::<String>));
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        let arguments =
            serde_json::from_slice(input.get_untracked().map(|input| input.value()).unwrap_or_default().as_bytes());
        let sent =
            arguments.map(|arguments| decide.run(Decision::Approve { arguments: Some(arguments), always: false }));
        fault.set(sent.err().map(|error| format!("That isn't valid JSON: {error}.")));
    };
    view! {
        <form class="gb-call-form" on:submit=submit>
            <textarea class="gb-input" aria-label=t("Arguments") spellcheck="false" node_ref=input></textarea>
            {move || fault.get().map(|fault| view! { <p class="gb-ui-fault" role="alert">{t(fault)}</p> })}
            <Ends label="Approve" mode />
        </form>
    }
}

#[component]
fn Denial(mode: RwSignal<Mode>, decide: Callback<Decision>) -> impl IntoView {
    let input = NodeRef::<Input>::new();
    Effect::new(move |_| input.get()?.focus().ok());
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        decide.run(Decision::Deny { reason: input.get_untracked().map(|input| input.value()) });
    };
    view! {
        <form class="gb-call-form" on:submit=submit>
            <input class="gb-input" aria-label=t("Reason") placeholder=t("Why not? The model will read this (optional)") node_ref=input />
            <Ends label="Deny" mode />
        </form>
    }
}

#[component]
fn Ends(label: &'static str, mode: RwSignal<Mode>) -> impl IntoView {
    view! {
        <div class="gb-call-actions">
            <button class="gb-button" data-variant="primary">{t(label)}</button>
            <button class="gb-button" type="button" data-variant="ghost" on:click=move |_| mode.set(Mode::Choosing)>{t("Back")}</button>
        </div>
    }
}
