//! Buttons for what to do next.

use leptos::prelude::*;

use super::answering::{AnswerForm, Answering};
use super::named_icon::named_icon;
use crate::protocol::{self, Button, ButtonLayout, ButtonVariant, Payload};
use crate::ui::erase::Erase;
use crate::ui::icon::Icon;

/// A group of buttons, of which one can be pressed.
#[component]
pub fn ActionButtons(
    /// The buttons.
    group: protocol::ActionButtons,
    /// How it is answered.
    #[prop(optional)]
    answering: Answering,
) -> impl IntoView {
    let protocol::ActionButtons { title, buttons, layout } = group.clone();
    let buttons: Vec<_> = buttons.into_iter().map(|it| button(it, &answering)).collect();
    let layout = match layout {
        ButtonLayout::Horizontal => "horizontal",
        ButtonLayout::Vertical => "vertical",
        ButtonLayout::Grid => "grid",
    };
    let heading = title.clone().map(|title| view! { <p class="gb-ui-muted">{title}</p> });
    view! {
        <AnswerForm kind=group.into() answering>
            {heading}
            <div class="gb-ui-buttons" role="group" aria-label=title data-layout=layout>{buttons}</div>
        </AnswerForm>
    }
}

fn button(button: Button, answering: &Answering) -> AnyView {
    let Button { id, label, icon, variant } = button;
    let chosen = answering.answered_with(Payload::click(&id));
    let variant = match variant {
        ButtonVariant::Primary => "primary",
        ButtonVariant::Secondary => "secondary",
        ButtonVariant::Ghost => "ghost",
    };
    let icon = move || {
        if chosen.get() { Some(view! { <Icon icon=icondata_lu::LuCheck /> }.erase()) } else { named_icon(icon.clone()) }
    };
    view! {
        <button class="gb-button" data-variant=variant name="actionId" value=id disabled=answering.locked()
            aria-pressed=move || chosen.get().then_some("true")>
            {icon}
            {label}
        </button>
    }
    .erase()
}
