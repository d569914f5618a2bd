//! The view of each thing that can happen in a turn.

use std::sync::Arc;

use leptos::prelude::*;
use serde_json::Value;

use super::asking::Asking;
use super::call::{duration, json};
use super::fold::Fold;
use super::icon::Icon;
use super::live::{Live, LivePart, LiveProse};
use super::locale::t;
use super::{ComponentSkeleton, ReasoningBubble, StreamingText, ToolCallCard, errand, tray};
use crate::conversation::{Call, Fitted, Notice, Stage};
use crate::protocol::{CallStatus, Command, FitChange, StageStatus};

pub(super) fn part_view(live: Live, part: LivePart) -> AnyView {
    match part {
        LivePart::Unseen => ().into_any(),
        LivePart::Text(LiveProse { text, open, abandoned, .. }) => {
            let abandoned = RwSignal::from(abandoned);
            let mark = || view! { <p class="gb-abandoned">{t("This attempt broke off or was replaced. The model won't see it.")}</p> };
            view! {
                <div class="gb-answer" data-abandoned=move || abandoned.get()>
                    <StreamingText text streaming=open />
                    {move || abandoned.get().then(mark)}
                </div>
            }
            .into_any()
        }
        LivePart::Reasoning(LiveProse { text, open, took_ms, abandoned }) => {
            view! { <ReasoningBubble text streaming=open took_ms abandoned /> }.into_any()
        }
        LivePart::Call(call) if call.read_untracked().is_ui() => components_call(live, call.into()),
        LivePart::Call(call) => card(live, call.into()),
        LivePart::Component(shown, state) => view! { <Asking live shown state=state.into() /> }.into_any(),
        LivePart::Stage(stage, status) => stage_view(stage, status.into()),
        LivePart::Fitted(fitted) => fitted_view(fitted),
        LivePart::Notice(Notice { message, retry: None }) => note(icondata_lu::LuInfo, message),
        LivePart::Notice(Notice { message, retry: Some(retry) }) => {
            let wait = duration(retry.delay_ms as i64);
            note(icondata_lu::LuRefreshCw, format!("Retry {} of {} after {wait}: {message}", retry.number, retry.of))
        }
    }
}

pub(super) fn note(icon: icondata_core::Icon, text: String) -> AnyView {
    view! {
        <p class="gb-step gb-note">
            <span class="gb-step-mark">
                <Icon icon />
            </span>
            {t(text)}
        </p>
    }
    .into_any()
}

/// The state that an AG-UI agent shares.
pub(super) fn state_view(state: RwSignal<Option<Arc<Value>>>, is_newest: Memo<bool>) -> impl IntoView {
    let has_state = Memo::new(move |_| state.read().is_some());
    let fold = move || {
        let line =
            view! { <span class="gb-step-mark"><Icon icon=icondata_lu::LuBraces /></span>{t("The agent's state")} };
        view! {
            <Fold class="gb-step gb-reasoning gb-state" open=is_newest summary=line.into_any()>
                <div class="gb-call-body">{move || state.get().map(json::tree)}</div>
            </Fold>
        }
        .into_any()
    };
    move || has_state.get().then(fold)
}

fn card(live: Live, call: Signal<Call>) -> AnyView {
    let id = call.read_untracked().id.clone();
    if call.read_untracked().in_browser {
        errand::attend(live, call);
    }
    let on_command = Callback::new(move |command| {
        if matches!(command, Command::BackgroundCall { .. }) {
            tray::ask_to_notify(|| ());
        }
        live.command(command);
    });
    let can_retry = Signal::derive(move || live.retriable.read().contains(&id));
    let can_background = Signal::derive(move || !live.in_flow.get());
    view! { <ToolCallCard call on_command can_retry can_background /> }.into_any()
}

/// The components stand in the call's place, so it shows only while they are written or if they were refused.
fn components_call(live: Live, call: Signal<Call>) -> AnyView {
    let status = Memo::new(move |_| call.read().status);
    (move || match status.get() {
        CallStatus::Pending => view! { <ComponentSkeleton /> }.into_any(),
        CallStatus::Error => card(live, call),
        _ => ().into_any(),
    })
    .into_any()
}

fn stage_view(Stage { name, step, total_steps, .. }: Stage, status: Signal<StageStatus>) -> AnyView {
    let look = move || match status.get() {
        StageStatus::Running => ("running", "Running", icondata_lu::LuLoaderCircle),
        StageStatus::Completed => ("success", "Done", icondata_lu::LuCircleCheck),
        StageStatus::Failed => ("error", "Not finished", icondata_lu::LuCircleX),
    };
    view! {
        <p class="gb-step gb-stage" data-status=move || look().0>
            <span class="gb-step-mark">{move || view! { <Icon icon=look().2 /> }}</span>
            <span class="gb-call-title">{name}</span>
            <span class="gb-call-key">{format!("{step} / {total_steps}")}</span>
            <span class="gb-call-status" class:gb-unseen=move || status.get() == StageStatus::Completed>{move || t(look().1)}</span>
        </p>
    }
    .into_any()
}

fn fitted_view(Fitted { change, summary }: Fitted) -> AnyView {
    let icon = icondata_lu::LuFoldVertical;
    match change {
        FitChange::Window => note(icon, "The model found the request too long, so it is being made to fit.".into()),
        FitChange::Shortened => {
            note(icon, "To fit its window, the model now gets older tool results cut short.".into())
        }
        FitChange::Summarised if summary.is_empty() => {
            note(icon, "To fit its window, the model no longer gets older turns.".into())
        }
        FitChange::Summarised => {
            let line = view! { <span class="gb-step-mark"><Icon icon /></span>{t("Older turns summarised, to fit the window")} };
            view! {
                <Fold class="gb-step gb-reasoning" summary=line.into_any()><StreamingText text=summary.clone() /></Fold>
            }
            .into_any()
        }
    }
}
