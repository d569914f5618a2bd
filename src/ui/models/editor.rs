//! The form that adds or edits a model.

use leptos::ev::SubmitEvent;
use leptos::prelude::*;

use super::fields::{Key, Name, Service, field};
use super::status::{Outcome, Status};
use super::{Editing, Shelf, functions, preset};
use crate::protocol::{
    KeyEdit, ModelDraft, ModelEdit, ModelListing, ModelSettings, OfferedModel, Preset, Problem, Provider,
};
use crate::ui::locale::t;

/// What has been typed.
#[derive(Clone, Copy, Default)]
pub(super) struct Form {
    id: StoredValue<Option<String>>,
    /// None for a compatible server that has no preset.
    pub(super) preset: RwSignal<Option<&'static Preset>>,
    pub(super) base_url: RwSignal<String>,
    pub(super) key: RwSignal<String>,
    pub(super) drops_key: RwSignal<bool>,
    pub(super) name: RwSignal<String>,
    pub(super) context_window: RwSignal<String>,
    pub(super) offered: RwSignal<Vec<OfferedModel>>,
    pub(super) status: Status,
}

#[component]
pub(super) fn Editor(model: Option<ModelListing>, shelf: Shelf, editing: RwSignal<Editing>) -> impl IntoView {
    let (has_key, title) =
        model.as_ref().map_or((false, t("Add a model")), |it| (it.has_key, t(format!("Edit {}", it.name))));
    let form = Form::new(model);
    // A second Enter must not add the model twice.
    let is_saving = StoredValue::new(false);
    let save = move |event: SubmitEvent| {
        event.prevent_default();
        if std::mem::replace(&mut *is_saving.write_value(), true) {
            return;
        }
        let draft = form.draft();
        form.status.follow("Saving…", async move {
            let saved = async { shelf.read(Some(ModelEdit::Save(draft?))).await }.await;
            is_saving.try_set_value(false);
            saved.map(|()| editing.try_set(Editing::Nothing)).map(|_| Outcome::Nothing)
        });
    };
    let test = move |_| {
        let draft = form.draft();
        form.status.follow("Testing…", async { functions::test_draft(draft?).await.map(Outcome::Tested) });
    };
    view! {
        // Without the script it must not put the key in an address, so no input has a name.
        <form class="gb-model-form" aria-label=title.clone() on:submit=save>
            <h2>{title.clone()}</h2>
            <Service form />
            <div hidden=move || form.is_local()>{field(form, "base_url", "Address", form.base_url, "url")}</div>
            <div hidden=move || form.is_local()><Key form has_key /></div>
            <Name form />
            <div hidden=move || form.is_agent()>
                {field(form, "context_window", "Context window, in tokens (optional)", form.context_window, "numeric")}
            </div>
            {form.status.view()}
            <div class="gb-model-actions">
                <button class="gb-button" data-variant="primary">{t("Save")}</button>
                <button class="gb-button" type="button" hidden=move || form.is_local() || form.is_agent() on:click=test>{t("Test")}</button>
                <button class="gb-button" type="button" data-variant="ghost" on:click=move |_| editing.set(Editing::Nothing)>
                    {t("Cancel")}
                </button>
            </div>
        </form>
    }
}

impl Form {
    fn new(model: Option<ModelListing>) -> Self {
        let Some(ModelListing { id, settings: Some(settings), .. }) = model else {
            let first = &Preset::ALL[0];
            return Self {
                preset: RwSignal::new(Some(first)),
                base_url: RwSignal::new(first.base_url.into()),
                ..Self::default()
            };
        };
        Self {
            id: StoredValue::new(Some(id)),
            preset: RwSignal::new(preset(settings.provider, &settings.base_url)),
            base_url: RwSignal::new(settings.base_url),
            name: RwSignal::new(settings.name),
            context_window: RwSignal::new(settings.context_window.map(|size| size.to_string()).unwrap_or_default()),
            ..Self::default()
        }
    }

    /// Starts afresh for another service, so that a key typed for one doesn't go to the next.
    pub(super) fn choose(self, preset: Option<&'static Preset>) {
        self.preset.set(preset);
        self.base_url.set(preset.map(|preset| preset.base_url.into()).unwrap_or_default());
        self.name.set(if self.is_local() { Preset::SUGGESTED.into() } else { String::new() });
        [self.key, self.context_window].iter().for_each(|text| text.set(String::new()));
        self.offered.set(Vec::new());
        self.status.clear();
    }

    pub(super) fn is_local(self) -> bool {
        self.provider() == Provider::LlamaCpp
    }

    pub(super) fn is_agent(self) -> bool {
        self.provider() == Provider::AgUi
    }

    pub(super) fn draft(self) -> Result<ModelDraft, Problem> {
        let window = self.context_window.get().replace([',', ' ', '_'], "");
        let context_window = (!window.is_empty()).then(|| window.parse()).transpose();
        let context_window = context_window
            .map_err(|_| Problem::invalid("context_window", "Write a whole number of tokens, or leave it empty."))?;
        let key = match self.key.get() {
            _ if self.drops_key.get() => KeyEdit::Remove,
            key if key.trim().is_empty() => KeyEdit::Keep,
            key => KeyEdit::Set(key),
        };
        let settings = ModelSettings {
            provider: self.provider(),
            base_url: self.base_url.get(),
            name: self.name.get(),
            context_window,
        };
        Ok(ModelDraft { id: self.id.get_value(), settings, key })
    }

    fn provider(self) -> Provider {
        self.preset.get().map_or(Provider::OpenaiCompatible, |preset| preset.provider)
    }
}
