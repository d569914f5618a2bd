//! Forms and their fields.

mod date;
mod number;
mod schema;
mod value;

pub(crate) use number::read_number;
pub use schema::form_arguments;
#[cfg(feature = "ssr")]
pub(super) use schema::words;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Choice, is_default};

/// Fields to fill in. It can always be cancelled.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Form {
    /// What it is for.
    pub title: String,
    /// A line under the title.
    #[serde(default, skip_serializing_if = "is_default")]
    #[cfg_attr(feature = "ssr", schemars(extend("x-for-models" = false)))]
    pub description: Option<String>,
    /// The fields, in order.
    pub fields: Vec<Field>,
    /// Replaces "Submit".
    #[serde(default, skip_serializing_if = "is_default")]
    #[cfg_attr(feature = "ssr", schemars(extend("x-for-models" = false)))]
    pub submit_label: Option<String>,
    /// Replaces "Cancel".
    #[serde(default, skip_serializing_if = "is_default")]
    #[cfg_attr(feature = "ssr", schemars(extend("x-for-models" = false)))]
    pub cancel_label: Option<String>,
}

/// One field of a form.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Field {
    /// Its key in the answer.
    pub name: String,
    /// What the person reads.
    pub label: String,
    /// What it takes.
    #[serde(default, rename = "type")]
    pub kind: FieldKind,
    /// Whether it must be filled in; a checkbox must then be ticked.
    #[serde(default, skip_serializing_if = "is_default")]
    pub required: bool,
    /// What a select, multi-select or radio field offers.
    #[serde(default, skip_serializing_if = "is_default")]
    #[cfg_attr(feature = "ssr", schemars(extend("x-for-models" = { "type": "array", "items": { "type": "string" } })))]
    pub options: Vec<Choice>,
    /// What it holds at first.
    #[serde(default, skip_serializing_if = "is_default")]
    pub value: Option<Value>,
    /// An example, shown while it is empty.
    #[serde(default, skip_serializing_if = "is_default")]
    #[cfg_attr(feature = "ssr", schemars(extend("x-for-models" = false)))]
    pub placeholder: Option<String>,
    /// A line of help.
    #[serde(default, skip_serializing_if = "is_default")]
    #[cfg_attr(feature = "ssr", schemars(extend("x-for-models" = false)))]
    pub description: Option<String>,
    /// The least number or the earliest date.
    #[serde(default, skip_serializing_if = "is_default")]
    #[cfg_attr(feature = "ssr", schemars(extend("x-for-models" = { "type": "number" })))]
    pub min: Option<Value>,
    /// The greatest number or the latest date.
    #[serde(default, skip_serializing_if = "is_default")]
    #[cfg_attr(feature = "ssr", schemars(extend("x-for-models" = { "type": "number" })))]
    pub max: Option<Value>,
    /// The fewest characters, or choices of a multi-select.
    #[serde(default, skip_serializing_if = "is_default")]
    #[cfg_attr(feature = "ssr", schemars(extend("x-for-models" = false)))]
    pub min_length: Option<usize>,
    /// The most characters, or choices of a multi-select.
    #[serde(default, skip_serializing_if = "is_default")]
    #[cfg_attr(feature = "ssr", schemars(extend("x-for-models" = false)))]
    pub max_length: Option<usize>,
    /// A regular expression that the whole text must match.
    #[serde(default, skip_serializing_if = "is_default")]
    pub pattern: Option<String>,
    /// Whether a number must be whole.
    #[serde(default, skip_serializing_if = "is_default")]
    #[cfg_attr(feature = "ssr", schemars(extend("x-for-models" = false)))]
    pub integer: bool,
    /// Whether the text must be JSON.
    #[serde(default, skip_serializing_if = "is_default")]
    #[cfg_attr(feature = "ssr", schemars(extend("x-for-models" = false)))]
    pub json: bool,
}

/// What a field takes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum FieldKind {
    /// One line.
    #[default]
    #[serde(alias = "string", alias = "tel", alias = "url")]
    Text,
    /// Several lines.
    Textarea,
    /// A number.
    Number,
    /// A day.
    Date,
    /// One option, from a menu.
    Select,
    /// Any number of options.
    #[serde(alias = "multiselect", alias = "multi-select")]
    MultiSelect,
    /// One option, with all in view.
    Radio,
    /// Yes or no.
    #[serde(alias = "boolean")]
    Checkbox,
    /// An email address.
    Email,
}

impl Form {
    /// A form with the usual buttons.
    pub fn new(title: impl Into<String>, fields: impl IntoIterator<Item = Field>) -> Self {
        Self { title: title.into(), fields: fields.into_iter().collect(), ..Self::default() }
    }

    /// Names its two buttons.
    pub fn labels(self, submit: impl Into<String>, cancel: impl Into<String>) -> Self {
        Self { submit_label: Some(submit.into()), cancel_label: Some(cancel.into()), ..self }
    }

    /// Fills in the fields that `values` names, as when going back to a form that was submitted.
    pub fn filled(mut self, values: &serde_json::Map<String, Value>) -> Self {
        for field in &mut self.fields {
            field.value = values.get(&field.name).cloned().or(field.value.take());
        }
        self
    }
}

impl Field {
    /// An optional, empty field.
    pub fn new(kind: FieldKind, name: impl Into<String>, label: impl Into<String>) -> Self {
        Self { kind, name: name.into(), label: label.into(), ..Self::default() }
    }

    /// Makes it required.
    pub fn required(self) -> Self {
        Self { required: true, ..self }
    }

    /// Sets what it offers.
    pub fn options(self, options: impl IntoIterator<Item = Choice>) -> Self {
        Self { options: options.into_iter().collect(), ..self }
    }

    /// Sets what it holds at first.
    pub fn value(self, value: impl Into<Value>) -> Self {
        Self { value: Some(value.into()), ..self }
    }

    /// Sets the example shown while it is empty.
    pub fn placeholder(self, placeholder: impl Into<String>) -> Self {
        Self { placeholder: Some(placeholder.into()), ..self }
    }

    /// Limits a number or a date, ends included.
    pub fn range(self, min: impl Into<Value>, max: impl Into<Value>) -> Self {
        Self { min: Some(min.into()), max: Some(max.into()), ..self }
    }

    /// The `name` of its control in an HTML form. The prefix keeps it apart from buttons and the form's own properties.
    pub fn input_name(&self) -> String {
        format!("field.{}", self.name)
    }
}

impl FieldKind {
    pub(super) fn has_options(self) -> bool {
        matches!(self, Self::Select | Self::MultiSelect | Self::Radio)
    }
}
