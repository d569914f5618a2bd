//! The Models page, and each conversation's picker.

mod editor;
mod fields;
mod functions;
mod picker;
mod row;
mod status;

use std::time::Duration;

use leptos::ev;
use leptos::prelude::*;
use leptos::task::spawn_local;

use self::editor::Editor;
pub(super) use self::picker::{ModelsLink, Picker};
use self::row::Row;
use super::banner::{banner, loading};
use super::erase::{Erase, list};
use super::icon::Icon;
use super::reactive::{change, every, listen};
use super::route::{Back, Router};
use super::transport::preloaded;
use super::viewer::is_administrator;
use crate::protocol::{ConversationId, HealthState, ModelEdit, ModelListing, Preset, Problem, Provider};
use crate::ui::locale::t;

const REFRESH: Duration = Duration::from_secs(1);

/// The server's models, kept fresh.
#[derive(Clone, Copy)]
struct Shelf {
    models: RwSignal<Vec<ModelListing>>,
    /// Counts edits, so that a late list can't undo a newer one.
    edits: StoredValue<u64>,
}

/// Which form is open.
#[derive(Clone, PartialEq)]
enum Editing {
    Nothing,
    New,
    Model(String),
}

pub(super) fn page(conversation: ConversationId, router: Router) -> AnyView {
    let opened = |first: Result<_, _>| first.map_or_else(banner, |first| view! { <List first /> }.erase());
    let about = match is_administrator() {
        true => "Each conversation can choose among these. Keys are stored encrypted, and never shown again.",
        false => "Each conversation can choose among these. An administrator adds and changes them.",
    };
    view! {
        <div class="gb-scroll">
            <section class="gb-column gb-sheet">
                <Back conversation router />
                <h1>{t("Models")}</h1>
                <p>{t(about)}</p>
                {preloaded(functions::models(None), loading, opened)}
            </section>
        </div>
    }
    .erase()
}

#[component]
fn List(first: Vec<ModelListing>) -> impl IntoView {
    let may_add = is_administrator();
    let editing = RwSignal::new(if first.is_empty() && may_add { Editing::New } else { Editing::Nothing });
    let shelf = Shelf::new(first, |models| models.iter().any(|model| !model.health.detail.is_empty()));
    let ids = move || shelf.models.read().iter().map(|model| model.id.clone()).collect::<Vec<_>>();
    let is_adding = Memo::new(move |_| editing.get() == Editing::New);
    view! {
        <ul class="gb-models">
            {list(ids, String::clone, move |id| view! { <Row id shelf editing /> }.erase())}
            {move || is_adding.get().then(|| view! { <li><Editor model=None shelf editing /></li> })}
        </ul>
        <button class="gb-button" hidden=move || is_adding.get() || !may_add on:click=move |_| editing.set(Editing::New)>
            <Icon icon=icondata_lu::LuPlus />
            {t("Add a model")}
        </button>
    }
}

impl Shelf {
    /// It is read again when the window gains focus, and all the time while a model starts or `may_change` holds.
    fn new(first: Vec<ModelListing>, may_change: impl Fn(&[ModelListing]) -> bool + Copy + 'static) -> Self {
        let shelf = Self { models: RwSignal::new(first), edits: StoredValue::new(0) };
        let refresh = move || spawn_local(async move { _ = shelf.read(None).await });
        let tick = move || {
            let is_starting = |model: &ModelListing| model.health.state == HealthState::Starting;
            if untrack(|| shelf.models.with(|models| models.iter().any(is_starting) || may_change(models))) {
                refresh();
            }
        };
        every(REFRESH, tick);
        listen(ev::focus, move |_| refresh());
        shelf
    }

    async fn read(self, edit: Option<ModelEdit>) -> Result<(), Problem> {
        let (is_edit, before) = (edit.is_some(), self.edits.try_get_value());
        let models = functions::models(edit).await?;
        if is_edit || self.edits.try_get_value() == before {
            self.edits.try_update_value(|edits| *edits += u64::from(is_edit));
            change(&self.models, &models);
        }
        Ok(())
    }
}

/// The service at an address, or else the provider's own.
fn preset(provider: Provider, base_url: &str) -> Option<&'static Preset> {
    let mut speaking = Preset::ALL.iter().filter(|preset| preset.provider == provider);
    speaking.find(|preset| preset.base_url == base_url || provider != Provider::OpenaiCompatible)
}

/// Where a model is, in a word or two.
fn place(model: &ModelListing) -> String {
    let Some(settings) = &model.settings else { return "From the server's settings".into() };
    match preset(settings.provider, &settings.base_url).filter(|preset| preset.base_url == settings.base_url) {
        Some(preset) => preset.title.into(),
        None => settings.base_url.split('/').nth(2).unwrap_or_default().into(),
    }
}
