//! Picks the view for a component.

use std::sync::Arc;

use leptos::prelude::*;

use super::answering::AnswerForm;
use super::{
    ActionButtons, Answering, Chart, ConfirmationDialog, DataTable, DynamicForm, InfoCard, SelectionCard, StepsProgress,
};
use crate::protocol::{Component, ComponentKind, ComponentState, Faults, Payload, Source};
use crate::ui::StreamingText;
use crate::ui::erase::Erase;
use crate::ui::icon::Icon;
use crate::ui::locale::t;
use crate::ui::views::own_component;

/// Shows any component, and where its data came from.
#[component]
pub fn ComponentRenderer(
    /// What to show. Its id must be unique on the page.
    #[prop(into)]
    component: Arc<Component>,
    /// Whether it is open, answered or closed.
    #[prop(into)]
    state: Signal<ComponentState>,
    /// Takes each answer that the validator accepts.
    #[prop(into)]
    on_action: Callback<Payload>,
    /// Whether an answer is on its way, during which no other is taken.
    #[prop(into, optional)]
    busy: Signal<bool>,
    /// Why the server refused the last answer.
    #[prop(into, optional)]
    faults: Signal<Faults>,
    /// Where the plain HTML form posts until the page is live. The address must identify the component.
    #[prop(into, optional)]
    post_to: Option<String>,
    /// Keeps what is typed in the browser's storage, under this key, while the component is open.
    #[prop(into, optional)]
    draft_key: Option<String>,
    /// A plain form post that was refused, to show again.
    #[prop(optional)]
    entered: Vec<(String, String)>,
) -> impl IntoView {
    let answering = Answering { state, on_action: Some(on_action), busy, faults, post_to, draft_key, entered };
    let Component { id, kind, source } = Arc::unwrap_or_clone(component);
    let (name, interactive) = (kind.type_name().to_owned(), kind.is_interactive());
    let stage = move || {
        interactive.then(|| match *state.read() {
            ComponentState::Open => "open",
            ComponentState::Answered(_) => "answered",
            ComponentState::Closed => "closed",
        })
    };
    let content = content(id.clone(), kind, answering);
    view! {
        <div class="gb-ui" data-component=name data-component-id=id data-state=stage>{content}{source.map(source_note)}</div>
    }
    .erase()
}

/// Holds a component's place while the model writes it.
#[component]
pub fn ComponentSkeleton() -> impl IntoView {
    view! {
        <div class="gb-ui-panel gb-ui-skeleton" role="status">
            <span class="gb-unseen">{t("Preparing a component")}</span>
            <div></div>
            <div></div>
            <div></div>
        </div>
    }
}

/// Stands in for a component that can't be shown.
#[component]
pub fn UnknownPlaceholder(
    /// The component's `type`.
    #[prop(into)]
    name: String,
) -> impl IntoView {
    let name: String = if name.is_empty() { "untyped".into() } else { name.chars().take(60).collect() };
    view! {
        <p class="gb-ui-unknown">
            <Icon icon=icondata_lu::LuPuzzle />
            <span>{t("This component can’t be shown here: ")}<code>{name}</code></span>
        </p>
    }
}

fn content(id: String, kind: ComponentKind, answering: Answering) -> AnyView {
    match kind {
        ComponentKind::Text(text) => view! { <StreamingText text=text.content /> }.erase(),
        ComponentKind::Selection(selection) => view! { <SelectionCard selection answering /> }.erase(),
        ComponentKind::Form(form) => view! { <DynamicForm id form answering /> }.erase(),
        ComponentKind::Confirmation(confirmation) => view! { <ConfirmationDialog confirmation answering /> }.erase(),
        ComponentKind::Card(card) => view! { <InfoCard card answering /> }.erase(),
        ComponentKind::Steps(steps) => view! { <StepsProgress steps /> }.erase(),
        ComponentKind::Table(table) => view! { <DataTable table answering /> }.erase(),
        ComponentKind::ActionButtons(group) => view! { <ActionButtons group answering /> }.erase(),
        ComponentKind::Chart(chart) => view! { <Chart chart /> }.erase(),
        ComponentKind::Unknown(_) => custom(id, &kind, answering),
    }
}

fn custom(id: String, kind: &ComponentKind, answering: Answering) -> AnyView {
    let Some(fallback) = kind.fallback() else {
        return view! { <UnknownPlaceholder name=kind.type_name().to_owned() /> }.erase();
    };
    let locked = answering.locked();
    match own_component(kind, answering.state) {
        None => content(id, fallback, answering),
        Some(own) if !fallback.is_interactive() => own,
        Some(own) => view! {
            <AnswerForm kind=fallback answering has_fields=false><fieldset class="gb-ui-own" disabled=locked>{own}</fieldset></AnswerForm>
        }
        .erase(),
    }
}

fn source_note(source: Source) -> AnyView {
    match source {
        Source::Tool { call_id, path } => view! {
            <a class="gb-ui-source" href=format!("#call-{call_id}")>
                <Icon icon=icondata_lu::LuLink />
                {t("From a tool’s result")}
                {(!path.is_empty()).then(|| view! { <code>{path}</code> })}
            </a>
        }
        .erase(),
        Source::Model => view! {
            <p class="gb-ui-source"><Icon icon=icondata_lu::LuPenLine />{t("Written by the model, not taken from a tool")}</p>
        }
        .erase(),
    }
}
