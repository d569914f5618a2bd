//! A model's reasoning.

use leptos::prelude::*;

use super::StreamingText;
use super::call::duration;
use super::erase::Erase;
use super::fold::Fold;
use super::icon::step_mark;
use super::locale::t;

/// Reasoning on the timeline: open while it streams, then folded to one line.
#[component]
pub fn ReasoningBubble(
    /// The reasoning so far, in Markdown.
    #[prop(into)]
    text: Signal<String>,
    /// Whether more may come.
    #[prop(into, optional)]
    streaming: Signal<bool>,
    /// How long it took.
    #[prop(into, optional)]
    took_ms: Signal<i64>,
    /// Whether it belongs to a reply that broke off.
    #[prop(into, optional)]
    abandoned: Signal<bool>,
) -> impl IntoView {
    let title = move || match took_ms.get() {
        _ if streaming.get() => "Thinking".to_owned(),
        _ if abandoned.get() => "Thought, in an attempt that broke off".to_owned(),
        ..1000 => "Thought".to_owned(),
        took => format!("Thought for {}", duration(took)),
    };
    let summary = view! {
        {step_mark(icondata_lu::LuLightbulb.into())}
        <span>{move || t(title())}</span>
    };
    view! {
        <Fold class="gb-step gb-reasoning" open=streaming summary=summary.erase()>
            <StreamingText text streaming />
        </Fold>
    }
}
