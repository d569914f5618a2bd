//! The fields of a model's form.

use leptos::prelude::*;

use super::editor::Form;
use super::functions;
use super::status::Outcome;
use crate::protocol::{OfferedModel, Preset, Problem};
use crate::ui::erase::{Erase, list};
use crate::ui::locale::t;

/// A labelled input. `mode` is its `inputmode`, or `password`.
pub(super) fn field(
    form: Form,
    id: &'static str,
    label: &'static str,
    text: RwSignal<String>,
    mode: &'static str,
) -> AnyView {
    let is_secret = mode == "password";
    view! {
        <label class="gb-ui-field">
            <span class="gb-ui-label">{t(label)}</span>
            <input
                class="gb-input"
                type=if is_secret { "password" } else { "text" }
                inputmode=(!is_secret).then_some(mode)
                autocomplete=if is_secret { "new-password" } else { "off" }
                autocapitalize="none"
                spellcheck="false"
                aria-invalid=move || form.status.blames(id).then_some("true")
                disabled=move || is_secret && form.drops_key.get()
                value=text.get_untracked()
                prop:value=move || text.get()
                on:input=move |event| {
                    text.set(event_target_value(&event));
                    form.status.clear();
                }
            />
        </label>
    }
    .erase()
}

#[component]
pub(super) fn Service(form: Form) -> impl IntoView {
    let chosen = form.preset.get_untracked();
    let option = move |preset: &Preset| view! { <option value=preset.id selected=chosen == Some(preset)>{t(preset.title)}</option> };
    let choose = move |event| form.choose(Preset::ALL.iter().find(|preset| preset.id == event_target_value(&event)));
    view! {
        <label class="gb-ui-field">
            <span class="gb-ui-label">{t("Service")}</span>
            <select class="gb-input" on:change=choose>
                {Preset::ALL.iter().map(option).collect_view()}
                <option value="" selected=chosen.is_none()>{t("Another OpenAI-compatible server")}</option>
            </select>
        </label>
    }
}

#[component]
pub(super) fn Key(form: Form, has_key: bool) -> impl IntoView {
    let is_usual = move || form.preset.get().is_some_and(|preset| !preset.key_variables.is_empty());
    let hint = move || {
        if has_key {
            "Leave it empty to keep the stored key."
        } else if is_usual() {
            ""
        } else {
            "Only if the server asks for one."
        }
    };
    view! {
        {field(form, "key", "API key", form.key, "password")}
        <p>{move || t(hint())}</p>
        <label class="gb-ui-tick" hidden=!has_key>
            <input type="checkbox" on:change=move |event| form.drops_key.set(event_target_checked(&event)) />
            {t("Use no key")}
        </label>
    }
}

#[component]
pub(super) fn Name(form: Form) -> impl IntoView {
    let ask = move |_| {
        let (draft, asked_of) = (form.draft(), form.base_url.get());
        form.status.follow("Asking the server…", async move {
            let offered = functions::offered_models(draft?).await?;
            if offered.is_empty() {
                return Err(Problem::new(404, "The server lists no models. Type the name instead."));
            }
            if form.base_url.try_get_untracked() == Some(asked_of) {
                form.offered.set(offered);
            }
            Ok(Outcome::Nothing)
        });
    };
    // Typing narrows the list, but a whole name leaves the others in reach.
    let matching = move || {
        let (typed, offered) = (form.name.get().trim().to_lowercase(), form.offered.get());
        let is_whole = offered.iter().any(|model| model.name.to_lowercase() == typed);
        offered.into_iter().filter(|model| is_whole || model.name.to_lowercase().contains(&typed)).collect::<Vec<_>>()
    };
    view! {
        <div>
            <div class="gb-model-name">
                {field(form, "name", "Model name", form.name, "text")}
                <button class="gb-button" type="button" hidden=move || form.is_local() || form.is_agent() on:click=ask>{t("List models")}</button>
            </div>
            <p hidden=move || !form.is_local()>
                {t("A Hugging Face name, which is downloaded on first use, or the path of a .gguf file. It needs llama.cpp installed.")}
            </p>
            <div class="gb-offered">
                {list(matching, |model| model.name.clone(), move |model| choice(form, model))}
            </div>
        </div>
    }
}

fn choice(form: Form, OfferedModel { name, context_window }: OfferedModel) -> AnyView {
    let name = StoredValue::new(name);
    let choose = move |_| {
        form.name.set(name.get_value());
        form.context_window.set(context_window.map(|size| size.to_string()).unwrap_or_default());
        form.status.clear();
    };
    let is_chosen = move || (*form.name.read() == *name.read_value()).to_string();
    view! { <button class="gb-button" type="button" aria-pressed=is_chosen on:click=choose>{name.get_value()}</button> }
        .erase()
}
