//! Components: the cards, forms and tables that an agent answers with, and the actions that answer them.
//!
//! ```
//! use glassbox::protocol::{Choice, ComponentKind, Payload, Selection};
//!
//! let question = ComponentKind::from(Selection::new("Size", [Choice::new("s", "Small"), Choice::new("l", "Large")]));
//! let answer = question.accept(Payload::select("l")).unwrap();
//! assert_eq!(question.describe(&answer), "Large");
//! assert!(question.accept(Payload::select("xl")).is_err());
//! ```

mod action;
mod answer;
mod check;
mod custom;
mod data;
mod display;
mod form;
#[cfg(feature = "ssr")]
mod generated;
mod question;
mod reply;
#[cfg(all(test, feature = "ssr"))]
mod tests;

pub use action::{Action, ComponentState, Faults, Payload, Selected};
pub use custom::CustomComponent;
pub(crate) use data::plain_text;
pub use data::{Chart, ChartKind, Series, Table};
pub use display::{Card, CardField, CardFieldKind, Step, StepStatus, Steps, Text};
pub(crate) use form::read_number;
pub use form::{Field, FieldKind, Form, form_arguments};
#[cfg(feature = "ssr")]
pub(crate) use generated::FOR_MODELS;
#[cfg(feature = "ssr")]
#[doc(hidden)]
pub use generated::{COMPONENTS_GUIDE, components_schema, read_components};
pub use question::{ActionButtons, Button, ButtonLayout, ButtonVariant, Choice, Confirmation, Selection, SummaryItem};
pub use reply::{Reply, ReplyContext};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::CallId;

/// One component of a reply. Any JSON reads as one: what is not understood is kept as an unknown kind.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
#[serde(from = "Value")]
pub struct Component {
    /// Given by the server, and empty until then.
    pub id: String,
    /// Its type and content.
    #[serde(flatten)]
    #[cfg_attr(feature = "ssr", schemars(schema_with = "generated::any_kind_schema"))]
    pub kind: ComponentKind,
    /// Where its data came from, if a model asked for it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<Source>,
}

/// What a component is.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum ComponentKind {
    /// Markdown.
    Text(Text),
    /// A choice of one or many options.
    Selection(Selection),
    /// Fields to fill in.
    Form(Form),
    /// A summary to confirm or cancel.
    Confirmation(Confirmation),
    /// One record.
    Card(Card),
    /// The stages of a process.
    Steps(Steps),
    /// Rows of data.
    Table(Table),
    /// What can be done next.
    ActionButtons(ActionButtons),
    /// Numbers as bars, lines or a pie.
    Chart(Chart),
    /// A [`CustomComponent`], a type that this version doesn't know, or a known one that is malformed.
    #[serde(untagged)]
    #[cfg_attr(feature = "ssr", schemars(skip))]
    Unknown(UnknownComponent),
}

/// A component that could not be read, kept whole so that writing it again loses nothing.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct UnknownComponent {
    /// Its `type`.
    #[serde(rename = "type")]
    pub name: String,
    /// Everything else.
    #[serde(flatten)]
    pub fields: Map<String, Value>,
}

/// Where the data in a card, table or chart came from.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Source {
    /// The server filled it in from a tool's result.
    Tool {
        /// The call that gave the result.
        call_id: CallId,
        /// Where in the result; empty for all of it.
        path: String,
    },
    /// The model wrote it.
    Model,
}

impl Component {
    /// A component with no id yet.
    pub fn new(kind: impl Into<ComponentKind>) -> Self {
        Self { id: String::new(), kind: kind.into(), source: None }
    }
}

impl From<Value> for Component {
    fn from(mut value: Value) -> Self {
        let mut take = |key| value.as_object_mut().and_then(|fields| fields.shift_remove(key));
        let id = take("id").as_ref().map(plain_text).unwrap_or_default();
        let source = take("source").and_then(|source| serde_json::from_value(source).ok());
        // serde would take a number for a variant's index, and an array for a tag and its fields.
        let kind = value["type"].is_string().then(|| serde_json::from_value(value).ok()).flatten();
        Self { id, kind: kind.unwrap_or_else(|| ComponentKind::Unknown(UnknownComponent::default())), source }
    }
}

impl ComponentKind {
    /// Its `type` on the wire.
    pub fn type_name(&self) -> &str {
        match self {
            Self::Text(_) => "text",
            Self::Selection(_) => "selection",
            Self::Form(_) => "form",
            Self::Confirmation(_) => "confirmation",
            Self::Card(_) => "card",
            Self::Steps(_) => "steps",
            Self::Table(_) => "table",
            Self::ActionButtons(_) => "action_buttons",
            Self::Chart(_) => "chart",
            Self::Unknown(unknown) => &unknown.name,
        }
    }

    /// Whether a person can answer it.
    pub fn is_interactive(&self) -> bool {
        match self {
            Self::Selection(_) | Self::Form(_) | Self::Confirmation(_) | Self::ActionButtons(_) => true,
            Self::Card(card) => !card.actions.is_empty(),
            Self::Table(table) => table.selectable,
            Self::Text(_) | Self::Steps(_) | Self::Chart(_) => false,
            Self::Unknown(_) => self.fallback().is_some_and(|kind| kind.is_interactive()),
        }
    }
}

macro_rules! conversions {
    ($($kind:ident),*) => {$(
        impl From<$kind> for ComponentKind {
            fn from(content: $kind) -> Self {
                Self::$kind(content)
            }
        }

        impl From<$kind> for Component {
            fn from(content: $kind) -> Self {
                Self::new(content)
            }
        }
    )*};
}

conversions!(Text, Selection, Form, Confirmation, Card, Steps, Table, ActionButtons, Chart);

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
