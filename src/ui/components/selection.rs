//! A choice of one or many options.

use leptos::html;
use leptos::prelude::*;

use super::answering::{AnswerForm, Answering};
use super::draft::values;
use super::named_icon::named_icon;
use super::panel::Panel;
use crate::protocol::{Choice, ComponentState, Payload, Selection};
use crate::ui::erase::Erase;
use crate::ui::icon::Icon;
use crate::ui::locale::t;

/// Options to choose from. A single choice takes one press; several are ticked and then sent.
#[component]
pub fn SelectionCard(
    /// The question and its options.
    selection: Selection,
    /// How it is answered.
    #[prop(optional)]
    answering: Answering,
) -> impl IntoView {
    let Selection { title, description, options, allow_multiple } = selection.clone();
    let (state, locked) = (answering.state, answering.locked());
    let entered = values(&answering.entered, "selectedId");
    let option = |option: Choice| {
        let id = option.id.clone();
        let chosen = Signal::derive(move || match &*state.read() {
            ComponentState::Answered(Payload::Select { selected_id }) => selected_id.ids().contains(&id),
            _ => false,
        });
        let ticked = entered.contains(&option.id.as_str());
        if allow_multiple { tick_option(option, ticked, chosen, locked) } else { press_option(option, chosen, locked) }
    };
    let options: Vec<_> = options.into_iter().map(option).collect();
    let initial = allow_multiple.then(|| answering.entered.clone());
    let send = allow_multiple.then(|| {
        view! {
            <div class="gb-ui-buttons" hidden=locked><button class="gb-button" data-variant="primary">{t("Continue")}</button></div>
        }
    });
    view! {
        <Panel title description state>
            <AnswerForm kind=selection.into() answering initial>
                <div class="gb-ui-options">{options}</div>
                {send}
            </AnswerForm>
        </Panel>
    }
}

fn press_option(option: Choice, chosen: Signal<bool>, locked: Signal<bool>) -> AnyView {
    let (id, disabled) = (option.id.clone(), option.disabled);
    view! {
        <button class="gb-ui-option" name="selectedId" value=id disabled=move || disabled || locked.get()
            aria-pressed=move || chosen.get().then_some("true")>
            {option_text(option)}
            <Icon icon=icondata_lu::LuCheck />
        </button>
    }
    .erase()
}

fn tick_option(option: Choice, ticked: bool, chosen: Signal<bool>, locked: Signal<bool>) -> AnyView {
    let (id, disabled) = (option.id.clone(), option.disabled);
    let node = NodeRef::<html::Input>::new();
    // The answer may come from another tab, and differ from what was ticked here.
    Effect::new(move || {
        if let Some(input) = node.get().filter(|_| locked.get()) {
            input.set_checked(chosen.get());
        }
    });
    view! {
        <label class="gb-ui-option">
            {option_text(option)}
            <input type="checkbox" node_ref=node name="selectedId" value=id checked=ticked || chosen.get_untracked()
                disabled=move || disabled || locked.get() />
        </label>
    }
    .erase()
}

fn option_text(option: Choice) -> AnyView {
    view! {
        {named_icon(option.icon).map(|icon| view! { <span class="gb-ui-tile">{icon}</span> })}
        <span class="gb-ui-option-text">
            <span>{option.label}</span>
            {option.description.map(|text| view! { <span class="gb-ui-muted">{text}</span> })}
        </span>
    }
    .erase()
}
