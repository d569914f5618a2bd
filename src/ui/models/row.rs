//! One model on the Models page.

use leptos::prelude::*;

use super::editor::Editor;
use super::status::{Outcome, Status};
use super::{Editing, Shelf, functions, place};
use crate::protocol::{HealthState, ModelEdit, ModelListing, ModelRole};
use crate::ui::erase::Erase;
use crate::ui::locale::t;
use crate::ui::tools::{health_mark, health_notes};
use crate::ui::viewer::is_administrator;

#[derive(Clone, Copy)]
struct Handle {
    id: StoredValue<String>,
    model: Memo<Option<ModelListing>>,
    shelf: Shelf,
    status: Status,
}

#[component]
pub(super) fn Row(id: String, shelf: Shelf, editing: RwSignal<Editing>) -> impl IntoView {
    let id = StoredValue::new(id);
    let model = Memo::new(move |_| shelf.models.read().iter().find(|model| model.id == *id.read_value()).cloned());
    let handle = Handle { id, model, shelf, status: Status::default() };
    let is_open = Memo::new(move |_| editing.get() == Editing::Model(id.get_value()));
    let content = move || match is_open.get() {
        true => view! { <Editor model=model.get_untracked() shelf editing /> }.erase(),
        false => view! {
            {move || model.get().map(summary)}
            {is_administrator().then(|| view! { <Actions handle editing /> })}
            {handle.status.view()}
        }
        .erase(),
    };
    view! { <li>{content}</li> }
}

fn summary(model: ModelListing) -> AnyView {
    let badge = |role: &ModelRole| view! { <small>{t(if *role == ModelRole::Default { "Default" } else { "Fallback" })}</small> };
    // A remote model's health is known only by testing it.
    let is_watched = !model.health.detail.is_empty() || model.health.state != HealthState::Ready;
    view! {
        <h2>
            <span>{model.name.clone()}</span>
            {model.roles.iter().map(badge).collect_view()}
            {is_watched.then(|| health_mark(model.health.state))}
        </h2>
        <p>{t(place(&model))} {model.has_key.then(|| t(" · Key stored"))}</p>
        {health_notes(model.health)}
    }
    .erase()
}

#[component]
fn Actions(handle: Handle, editing: RwSignal<Editing>) -> impl IntoView {
    let Handle { id, model, shelf, status } = handle;
    let is_stored = model.read_untracked().as_ref().is_some_and(|model| model.settings.is_some());
    let has = move |role| model.read().as_ref().is_some_and(|model| model.roles.contains(&role));
    let is_fixed = move |role| {
        let models = shelf.models.read();
        !is_stored || models.len() < 2 || models.iter().any(|it| it.settings.is_none() && it.roles.contains(&role))
    };
    let edit =
        move |edit| status.follow("Saving…", async move { shelf.read(Some(edit)).await.map(|()| Outcome::Nothing) });
    let test = move |_| {
        let testing = functions::test_model(id.get_value());
        status.follow("Testing…", async { testing.await.map(Outcome::Tested) });
    };
    let open = move |_| {
        status.clear();
        editing.set(Editing::Model(id.get_value()));
    };
    let is_removing = RwSignal::new(false);
    view! {
        <div class="gb-model-actions">
            <button class="gb-button" on:click=test>{t("Test")}</button>
            <button class="gb-button" hidden=!is_stored on:click=open>{t("Edit")}</button>
            <button
                class="gb-button"
                data-variant="ghost"
                hidden=move || is_fixed(ModelRole::Default) || has(ModelRole::Default)
                on:click=move |_| edit(ModelEdit::Appoint(ModelRole::Default, Some(id.get_value())))
            >
                {t("Make default")}
            </button>
            <button
                class="gb-button"
                data-variant="ghost"
                hidden=move || is_fixed(ModelRole::Fallback)
                on:click=move |_| {
                    edit(ModelEdit::Appoint(ModelRole::Fallback, (!has(ModelRole::Fallback)).then(|| id.get_value())));
                }
            >
                {move || t(if has(ModelRole::Fallback) { "Stop using as fallback" } else { "Use as fallback" })}
            </button>
            <button
                class="gb-button"
                data-variant="ghost"
                aria-expanded=move || is_removing.get().to_string()
                hidden=!is_stored
                on:click=move |_| is_removing.update(|is_removing| *is_removing = !*is_removing)
            >
                {t("Remove")}
            </button>
        </div>
        <p class="gb-banner" hidden=move || !is_removing.get()>
            <span>{t("Its key is deleted too. Conversations that chose it will need another model.")}</span>
            <button class="gb-button" on:click=move |_| edit(ModelEdit::Remove(id.get_value()))>{t("Remove it")}</button>
        </p>
    }
}
