//! The view of each thing that can happen in a turn.

use std::sync::Arc;

use leptos::prelude::*;
use serde_json::Value;

use super::call::duration;
use super::deferred::{CALL, COMPONENT, JSON};
use super::erase::Erase;
use super::fold::Fold;
use super::icon::step_mark;
use super::live::{Live, LivePart, LiveProse};
use super::locale::t;
use super::{ComponentSkeleton, ReasoningBubble, StreamingText, errand};
use crate::conversation::{Call, Fitted, Notice, Stage};
use crate::protocol::{CallStatus, FitChange, StageStatus};

pub(super) fn part_view(live: Live, part: LivePart) -> AnyView {
    match part {
        LivePart::Unseen => ().erase(),
        LivePart::Text(LiveProse { text, open, abandoned, .. }) => {
            let abandoned = RwSignal::from(abandoned);
            let mark = || view! { <p class="gb-abandoned">{t("This attempt broke off or was replaced. The model won't see it.")}</p> };
            view! {
                <div class="gb-answer" data-abandoned=move || abandoned.get()>
                    <StreamingText text streaming=open />
                    {move || abandoned.get().then(mark)}
                </div>
            }
            .erase()
        }
        LivePart::Reasoning(LiveProse { text, open, took_ms, abandoned }) => {
            view! { <ReasoningBubble text streaming=open took_ms abandoned /> }.erase()
        }
        LivePart::Call(call) if call.read_untracked().is_ui() => components_call(live, call.into()),
        LivePart::Call(call) => card(live, call.into()),
        LivePart::Component(shown, state) => COMPONENT.view(move |view| view(live, shown, state.into())),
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
            {step_mark(icon.into())}
            {t(text)}
        </p>
    }
    .erase()
}

/// The state that an AG-UI agent shares.
pub(super) fn state_view(state: RwSignal<Option<Arc<Value>>>, is_newest: Memo<bool>) -> impl IntoView {
    let has_state = Memo::new(move |_| state.read().is_some());
    let fold = move || {
        let line = view! { {step_mark(icondata_lu::LuBraces.into())}{t("The agent's state")} };
        view! {
            <Fold class="gb-step gb-reasoning gb-state" open=is_newest summary=line.erase()>
                <div class="gb-call-body">{move || state.get().map(|state| JSON.view(|tree| tree(state)))}</div>
            </Fold>
        }
        .erase()
    };
    move || has_state.get().then(fold)
}

fn card(live: Live, call: Signal<Call>) -> AnyView {
    if call.read_untracked().in_browser {
        errand::attend(live, call);
    }
    CALL.view(move |card| card(live, call))
}

/// The components stand in the call's place, so it shows only while they are written or if they were refused.
fn components_call(live: Live, call: Signal<Call>) -> AnyView {
    let status = Memo::new(move |_| call.read().status);
    (move || match status.get() {
        CallStatus::Pending => view! { <ComponentSkeleton /> }.erase(),
        CallStatus::Error => card(live, call),
        _ => ().erase(),
    })
    .erase()
}

fn stage_view(Stage { name, step, total_steps, .. }: Stage, status: Signal<StageStatus>) -> AnyView {
    let look = move || match status.get() {
        StageStatus::Running => ("running", "Running", icondata_lu::LuLoaderCircle),
        StageStatus::Completed => ("success", "Done", icondata_lu::LuCircleCheck),
        StageStatus::Failed => ("error", "Not finished", icondata_lu::LuCircleX),
    };
    view! {
        <p class="gb-step gb-stage" data-status=move || look().0>
            {step_mark(Signal::derive(move || look().2))}
            <span class="gb-call-title">{name}</span>
            <span class="gb-call-key">{format!("{step} / {total_steps}")}</span>
            <span class="gb-call-status" class:gb-unseen=move || status.get() == StageStatus::Completed>{move || t(look().1)}</span>
        </p>
    }
    .erase()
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
            let line = view! { {step_mark(icon.into())}{t("Older turns summarised, to fit the window")} };
            view! {
                <Fold class="gb-step gb-reasoning" summary=line.erase()><StreamingText text=summary.clone() /></Fold>
            }
            .erase()
        }
    }
}
