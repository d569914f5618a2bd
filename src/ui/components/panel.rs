//! The frame and the small parts that the views share.

use leptos::prelude::*;

use super::named_icon::named_icon;
use crate::protocol::{ComponentState, Payload};
use crate::ui::erase::Erase;
use crate::ui::icon::Icon;
use crate::ui::locale::t;

/// A bordered box with a title, and a badge once it is no longer open.
#[component]
pub(super) fn Panel(
    title: String,
    #[prop(optional_no_strip)] description: Option<String>,
    #[prop(optional_no_strip)] icon: Option<String>,
    #[prop(optional)] state: Signal<ComponentState>,
    children: Children,
) -> impl IntoView {
    view! {
        <div class="gb-ui-panel" role="group" aria-label=title.clone()>
            <div class="gb-ui-head">
                {named_icon(icon).map(|icon| view! { <span class="gb-ui-tile">{icon}</span> })}
                <div>
                    <p class="gb-ui-title">{title.clone()}</p>
                    {description.map(|text| view! { <p class="gb-ui-muted">{text}</p> })}
                </div>
                <span role="status">{move || state.with(outcome)}</span>
            </div>
            {children()}
        </div>
    }
    .erase()
}

/// Labels and their values.
pub(super) fn facts(facts: impl Iterator<Item = (String, AnyView)>) -> AnyView {
    let rows: Vec<_> = facts.map(|(label, value)| view! { <div><dt>{label}</dt><dd>{value}</dd></div> }).collect();
    (!rows.is_empty()).then(|| view! { <dl class="gb-ui-facts">{rows}</dl> }).erase()
}

/// A value among [`facts`], or a dash for none.
pub(super) fn fact(value: String) -> AnyView {
    if value.is_empty() { view! { <span class="gb-ui-muted">"–"</span> }.erase() } else { value.erase() }
}

fn outcome(state: &ComponentState) -> Option<AnyView> {
    let (icon, text, tone) = match state {
        ComponentState::Open => return None,
        ComponentState::Closed => (icondata_lu::LuLock, "Closed", None),
        ComponentState::Answered(Payload::Cancel | Payload::Confirm { confirmed: false }) => {
            (icondata_lu::LuX, "Cancelled", None)
        }
        ComponentState::Answered(Payload::Confirm { .. }) => (icondata_lu::LuCheck, "Confirmed", Some("success")),
        ComponentState::Answered(Payload::Submit { .. }) => (icondata_lu::LuCheck, "Submitted", Some("success")),
        ComponentState::Answered(_) => (icondata_lu::LuCheck, "Answered", Some("success")),
    };
    Some(view! { <span class="gb-ui-badge" data-tone=tone><Icon icon />{t(text)}</span> }.erase())
}
