//! Chooses a conversation's model, and shows how one that Glassbox runs is getting on.

use leptos::html::Select;
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::{Shelf, place};
use crate::protocol::{Command, HealthState, ModelListing};
use crate::ui::erase::Erase;
use crate::ui::live::Live;
use crate::ui::locale::t;
use crate::ui::progress::progress_bar;
use crate::ui::route::Router;
use crate::ui::viewer::is_administrator;
use crate::ui::{Page, functions};

#[component]
pub(in crate::ui) fn Picker(live: Live, models: Vec<ModelListing>) -> impl IntoView {
    let is_watched = |model: &ModelListing| !model.health.detail.is_empty();
    let shelf = Shelf::new(models, move |models| live.head.read().run.is_some() && models.iter().any(is_watched));
    let chosen = Memo::new(move |_| live.head.read().model.clone());
    let current =
        Memo::new(move |_| shelf.models.read().iter().find(|it| it.serves(chosen.read().as_deref())).cloned());
    let id = Memo::new(move |_| current.get().map(|model| model.id).unwrap_or_default());
    let labels = Memo::new(move |_| {
        shelf.models.with(|models| models.iter().map(|it| (it.id.clone(), label(it, models))).collect::<Vec<_>>())
    });
    let option = move |(value, label): (String, String)| {
        let is_selected = value == id.get();
        view! { <option value=value selected=is_selected>{label}</option> }
    };
    let select = NodeRef::<Select>::new();
    let show_stored = move || {
        if let (Some(Some(select)), Some(id)) = (select.try_get_untracked(), id.try_get_untracked()) {
            select.set_value(&id);
        }
    };
    Effect::watch(move || (id.track(), labels.track()), move |_, _, _| show_stored(), false);
    let choose = move |event| {
        let (conversation, command) = (live.id.get_value(), Command::ChooseModel { model: event_target_value(&event) });
        spawn_local(async move {
            let refusal = functions::command(conversation, command, None).await.err();
            if refusal.is_some() {
                show_stored();
            }
            live.refusal.try_set(refusal);
        });
    };
    let starting = move || {
        let health = current.get().map(|model| model.health).filter(|health| health.state == HealthState::Starting)?;
        Some(view! { <span>{t(health.detail)}</span> {progress_bar("Progress", health.progress)} })
    };
    let is_empty = move || labels.read().is_empty();
    view! {
        <span class="gb-model">
            <select aria-label=t("Model") hidden=is_empty node_ref=select on:change=choose>
                {move || labels.get().into_iter().map(option).collect_view()}
                <option value="" disabled hidden selected=move || id.read().is_empty()>{t("Choose a model")}</option>
            </select>
            {move || is_empty().then(|| view! { <ModelsLink live text="No model" /> })}
            {starting}
        </span>
    }
}

/// Plain text where there is no Models page to go to, as in another app.
#[component]
pub(in crate::ui) fn ModelsLink(live: Live, text: &'static str) -> impl IntoView {
    let Some(router) = use_context::<Router>().filter(|_| is_administrator()) else { return t(text).erase() };
    let address = Page::Models.address(&live.id.read_value());
    let href = address.clone();
    view! { <a href=href on:click=move |click| router.follow(&click, &address)>{t(text)}</a> }.erase()
}

fn label(model: &ModelListing, all: &[ModelListing]) -> String {
    let has_namesake = all.iter().any(|other| other.name == model.name && other.id != model.id);
    if has_namesake { format!("{} ({})", model.name, place(model)) } else { model.name.clone() }
}
