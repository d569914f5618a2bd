//! One field: its label, control, help and fault.

use leptos::prelude::*;

use crate::protocol::{Choice, Field, FieldKind};
use crate::ui::components::draft::{Post, values};
use crate::ui::erase::Erase;
use crate::ui::icon::Icon;
use crate::ui::locale::t;

/// What every kind of control needs.
struct Control<'a> {
    field: &'a Field,
    id: String,
    /// The id of the help and fault that describe it.
    notes: String,
    values: Vec<&'a str>,
    invalid: Signal<Option<&'static str>>,
}

pub(super) fn field_view(field: &Field, id: String, initial: &Post, fault: Signal<Option<String>>) -> AnyView {
    let invalid = Signal::derive(move || fault.read().is_some().then_some("true"));
    let values = values(initial, &field.input_name());
    let control = Control { field, notes: format!("{id}-notes"), id, values, invalid };
    let help = field.description.clone().map(|text| view! { <p class="gb-ui-muted">{text}</p> });
    let fault = move || {
        fault.get().map(|text| view! { <p class="gb-ui-fault"><Icon icon=icondata_lu::LuCircleAlert />{t(text)}</p> })
    };
    let notes = view! { <div class="gb-ui-notes" id=control.notes.clone()>{help}{fault}</div> };
    let short = matches!(field.kind, FieldKind::Number | FieldKind::Date | FieldKind::Select);
    let body = match field.kind {
        FieldKind::Radio | FieldKind::MultiSelect => control.group(),
        FieldKind::Checkbox => control.tick("true", field.label.clone(), false),
        FieldKind::Select => control.labelled(control.select()),
        FieldKind::Textarea => control.labelled(control.textarea()),
        FieldKind::Text | FieldKind::Number | FieldKind::Date | FieldKind::Email => control.labelled(control.input()),
    };
    view! { <div class="gb-ui-field" data-short=short>{body}{notes}</div> }.erase()
}

impl Control<'_> {
    fn value(&self) -> &str {
        self.values.first().copied().unwrap_or_default()
    }

    /// The control says that it is required itself, so this mark is only for the eye.
    fn mark(&self) -> Option<&'static str> {
        self.field.required.then_some("")
    }

    fn labelled(&self, control: AnyView) -> AnyView {
        let label = self.field.label.clone();
        view! { <label class="gb-ui-label" for=self.id.clone() data-required=self.mark()>{label}</label>{control} }
            .erase()
    }

    /// Numbers and dates are text inputs too: the browser's own types drop what they can't read, without a word.
    fn input(&self) -> AnyView {
        let field = self.field;
        // A phone's decimal keypad has no minus sign.
        let unsigned = field.min.as_ref().and_then(|min| min.as_f64()).is_some_and(|min| min >= 0.0);
        let (mode, example) = match field.kind {
            FieldKind::Number if unsigned => (Some("decimal"), None),
            FieldKind::Date => (None, Some("YYYY-MM-DD")),
            FieldKind::Email => (Some("email"), Some("name@example.com")),
            _ => (None, None),
        };
        view! {
            <input class="gb-input" type="text" id=self.id.clone() name=field.input_name() value=self.value().to_owned()
                inputmode=mode autocomplete=if field.kind == FieldKind::Email { "email" } else { "off" }
                placeholder=field.placeholder.clone().or(example.map(str::to_owned)) required=field.required
                aria-invalid=self.invalid aria-describedby=self.notes.clone() />
        }
        .erase()
    }

    fn textarea(&self) -> AnyView {
        let field = self.field;
        // Leptos writes a textarea's children unescaped on the server, so the text goes in as HTML that we escape.
        let escaped = self.value().replace('&', "&amp;").replace('<', "&lt;");
        view! {
            <textarea class="gb-input" id=self.id.clone() name=field.input_name() rows="3" data-json=field.json
                placeholder=field.placeholder.clone() required=field.required
                aria-invalid=self.invalid aria-describedby=self.notes.clone() inner_html=escaped></textarea>
        }
        .erase()
    }

    fn select(&self) -> AnyView {
        let field = self.field;
        let none = Choice::new("", field.placeholder.clone().unwrap_or(t("Choose…")));
        let option = |Choice { id, label, disabled, .. }| {
            let selected = id == self.value();
            view! { <option value=id selected=selected disabled=disabled>{label}</option> }
        };
        let options: Vec<_> = std::iter::once(none).chain(field.options.clone()).map(option).collect();
        view! {
            <select class="gb-input" id=self.id.clone() name=field.input_name() required=field.required
                aria-invalid=self.invalid aria-describedby=self.notes.clone()>
                {options}
            </select>
        }
        .erase()
    }

    fn group(&self) -> AnyView {
        let field = self.field;
        let mut ticks: Vec<_> =
            field.options.iter().map(|it| self.tick(&it.id, it.label.clone(), it.disabled)).collect();
        // A radio button can't be unticked, so an optional group needs a way back to no answer.
        if field.kind == FieldKind::Radio && !field.required {
            ticks.push(self.tick("", t("No answer"), false));
        }
        view! {
            <fieldset>
                <legend class="gb-ui-label" data-required=self.mark()>{field.label.clone()}</legend>
                <div class="gb-ui-ticks">{ticks}</div>
            </fieldset>
        }
        .erase()
    }

    fn tick(&self, value: &str, label: String, disabled: bool) -> AnyView {
        let field = self.field;
        let kind = if field.kind == FieldKind::Radio { "radio" } else { "checkbox" };
        let mark = self.mark().filter(|_| field.kind == FieldKind::Checkbox);
        view! {
            <label class="gb-ui-tick">
                <input type=kind name=field.input_name() value=value.to_owned() checked=self.values.contains(&value)
                    disabled=disabled required=field.required && field.kind != FieldKind::MultiSelect
                    aria-invalid=self.invalid aria-describedby=self.notes.clone() />
                <span data-required=mark>{label}</span>
            </label>
        }
        .erase()
    }
}
