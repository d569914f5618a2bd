//! What a person does with a component, and what can be wrong with it.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// An answer to a component.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Action {
    /// The component's `type`.
    pub component_type: String,
    /// The component's id. Without it, the action goes to the newest open component of its type.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub component_id: Option<String>,
    /// What the person did.
    pub payload: Payload,
}

/// What a person did. [`ComponentKind::accept`](super::ComponentKind::accept) checks it against what was offered.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
#[serde(tag = "type", rename_all = "snake_case", rename_all_fields = "camelCase")]
pub enum Payload {
    /// Chose from a selection.
    Select {
        /// The option or options.
        selected_id: Selected,
    },
    /// Submitted a form.
    Submit {
        /// The values by field name. Once accepted, it leaves out the fields that were left empty.
        form_data: Map<String, Value>,
    },
    /// Cancelled a form.
    Cancel,
    /// Answered a confirmation.
    Confirm {
        /// Whether to go ahead.
        confirmed: bool,
    },
    /// Pressed one of a card's or a group's buttons.
    Click {
        /// The button's id.
        action_id: String,
    },
    /// Chose a table's row.
    RowSelect {
        /// The row's place in `rows`, from 0, however the view was sorted or filtered.
        row_index: usize,
    },
}

/// The ids chosen from a selection. Once accepted, it is `Many` exactly when the selection allows many.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
#[serde(untagged)]
pub enum Selected {
    /// One id.
    One(String),
    /// A list of ids.
    Many(Vec<String>),
}

/// Whether a component can still be answered.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum ComponentState {
    /// It awaits an answer.
    #[default]
    Open,
    /// It has had its one answer.
    Answered(Payload),
    /// The conversation went on without an answer.
    Closed,
}

/// Why a payload was refused: a message for each field at fault, in the order of the fields.
///
/// The keys are a form's field names, or else `selectedId`, `actionId`, `rowIndex` or `payload`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Faults(Map<String, Value>);

impl Payload {
    /// The choice of one option.
    pub fn select(id: impl Into<String>) -> Self {
        Self::Select { selected_id: Selected::One(id.into()) }
    }

    /// The press of a button.
    pub fn click(id: impl Into<String>) -> Self {
        Self::Click { action_id: id.into() }
    }
}

impl Selected {
    /// The ids, whether one or many.
    pub fn ids(&self) -> &[String] {
        match self {
            Self::One(id) => std::slice::from_ref(id),
            Self::Many(ids) => ids,
        }
    }
}

impl Faults {
    /// A single fault.
    pub fn one(field: impl Into<String>, message: impl Into<String>) -> Self {
        let mut faults = Self::default();
        faults.insert(field, message);
        faults
    }

    /// Sets a field's message.
    pub fn insert(&mut self, field: impl Into<String>, message: impl Into<String>) {
        self.0.insert(field.into(), Value::String(message.into()));
    }

    /// Forgets a field's message.
    pub fn remove(&mut self, field: &str) {
        self.0.shift_remove(field);
    }

    /// A field's message.
    pub fn get(&self, field: &str) -> Option<&str> {
        self.0.get(field)?.as_str()
    }

    /// Whether nothing is at fault.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Each field's name and message.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().filter_map(|(field, message)| Some((field.as_str(), message.as_str()?)))
    }
}

impl fmt::Display for Faults {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines: Vec<_> = self.iter().map(|(field, message)| format!("{field}: {message}")).collect();
        f.write_str(&lines.join(" "))
    }
}

impl std::error::Error for Faults {}
