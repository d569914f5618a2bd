//! Fields to fill in.

mod field;

use field::field_view;
use leptos::prelude::*;
use serde_json::Value;

use super::answering::{AnswerForm, Answering};
use super::draft::Post;
use super::panel::{Panel, fact, facts};
use crate::protocol::{ComponentState, Faults, Field, FieldKind, Form, Payload, plain_text};
use crate::ui::erase::Erase;
use crate::ui::locale::t;

/// A form that checks itself with the server's validator. Once submitted, it lists what was given.
#[component]
pub fn DynamicForm(
    /// The title and fields.
    form: Form,
    /// Starts the ids of its elements. Each form on a page needs its own.
    #[prop(into, default = "form".into())]
    id: String,
    /// How it is answered.
    #[prop(optional)]
    answering: Answering,
) -> impl IntoView {
    let (title, description, state) = (form.title.clone(), form.description.clone(), answering.state);
    let submitted = Memo::new(move |_| match state.get() {
        ComponentState::Answered(Payload::Submit { form_data }) => Some(form_data),
        _ => None,
    });
    let faults = RwSignal::new(Faults::default());
    let initial = initial(&form, &answering.entered);
    let locked = answering.locked();
    let (kind, first) = (form.clone().into(), Some(initial.clone()));
    let body = move || match submitted.get() {
        Some(values) => facts(form.fields.iter().map(|it| (it.label.clone(), fact(shown(it, values.get(&it.name)))))),
        None => fields(&form, &id, &initial, faults, locked),
    };
    view! {
        <Panel title description state>
            <AnswerForm kind answering faults initial=first>{body}</AnswerForm>
        </Panel>
    }
}

fn fields(form: &Form, id: &str, initial: &Post, faults: RwSignal<Faults>, locked: Signal<bool>) -> AnyView {
    let field = |(index, field): (usize, &Field)| {
        let name = field.name.clone();
        let fault = Signal::derive(move || faults.read().get(&name).filter(|_| !locked.get()).map(str::to_owned));
        field_view(field, format!("gb-{id}-{index}"), initial, fault)
    };
    let fields: Vec<_> = form.fields.iter().enumerate().map(field).collect();
    let submit = form.submit_label.clone().unwrap_or(t("Submit"));
    let cancel = form.cancel_label.clone().unwrap_or(t("Cancel"));
    // Enter presses a form's first button, so Submit comes first.
    view! {
        <fieldset class="gb-ui-fields" disabled=locked>{fields}</fieldset>
        <div class="gb-ui-buttons" hidden=locked>
            <button class="gb-button" data-variant="primary">{submit}</button>
            <button class="gb-button" name="cancel" value="true">{cancel}</button>
        </div>
    }
    .erase()
}

/// What the controls hold at first: a refused post if there is one, or else the fields' own values.
fn initial(form: &Form, entered: &Post) -> Post {
    if !entered.is_empty() {
        return entered.clone();
    }
    let inputs = |field: &Field| {
        let inputs = field.inputs(field.value.as_ref().unwrap_or(&Value::Null));
        inputs.into_iter().map(|input| (field.input_name(), input)).collect::<Post>()
    };
    form.fields.iter().flat_map(inputs).collect()
}

/// A submitted value in the form's own words.
fn shown(field: &Field, value: Option<&Value>) -> String {
    match value {
        None => String::new(),
        Some(value) if field.kind == FieldKind::Checkbox => t(if *value == true { "Yes" } else { "No" }),
        Some(Value::Array(ids)) => ids.iter().map(|id| shown(field, Some(id))).collect::<Vec<_>>().join(", "),
        Some(value) => {
            let option = field.options.iter().find(|option| *value == option.id);
            option.map_or_else(|| plain_text(value), |option| option.label.clone())
        }
    }
}
