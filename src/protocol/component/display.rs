//! Components that show a text, a record or a process.

use serde::{Deserialize, Serialize};

use super::{Button, is_default};

/// Markdown between other components.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct Text {
    /// The Markdown.
    pub content: String,
}

/// One record.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct Card {
    /// Its name.
    pub title: String,
    /// A line under the name.
    #[serde(default, skip_serializing_if = "is_default")]
    pub subtitle: Option<String>,
    /// An emoji or an icon's name.
    #[serde(default, skip_serializing_if = "is_default")]
    #[cfg_attr(feature = "ssr", schemars(extend("x-for-models" = false)))]
    pub icon: Option<String>,
    /// Its values.
    #[serde(default)]
    pub fields: Vec<CardField>,
    /// What can be done with it.
    #[serde(default, skip_serializing_if = "is_default")]
    #[cfg_attr(feature = "ssr", schemars(extend("x-for-models" = false)))]
    pub actions: Vec<Button>,
}

/// One value of a card.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct CardField {
    /// What the value is.
    pub label: String,
    /// The value.
    #[serde(default)]
    pub value: String,
    /// How to show it.
    #[serde(default, rename = "type")]
    pub kind: CardFieldKind,
}

/// How a card shows a value.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum CardFieldKind {
    /// As a badge.
    Status,
    /// As a date.
    Date,
    /// As a link, if it is an `http` or `https` address.
    Link,
    /// In a monospaced font.
    Code,
    /// As it is. A type that this version doesn't know is shown so too.
    #[default]
    #[serde(other)]
    Text,
}

/// The stages of a process.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Steps {
    /// The stages, in order.
    pub steps: Vec<Step>,
    /// The stage that the process is at, from 0. One past the last means that it is over.
    #[serde(default)]
    #[cfg_attr(feature = "ssr", schemars(extend("x-for-models" = false)))]
    pub current_step: usize,
}

/// One stage of a process.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct Step {
    /// Its name.
    pub label: String,
    /// How far it is.
    pub status: StepStatus,
}

/// How far a stage is.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum StepStatus {
    /// Not begun.
    #[default]
    #[serde(alias = "todo", alias = "waiting", alias = "upcoming")]
    Pending,
    /// Under way.
    #[serde(alias = "current", alias = "in_progress", alias = "running")]
    Active,
    /// Done.
    #[serde(alias = "complete", alias = "done", alias = "success")]
    Completed,
    /// Failed.
    #[serde(alias = "failed")]
    Error,
}

impl Text {
    /// Some Markdown.
    pub fn new(content: impl Into<String>) -> Self {
        Self { content: content.into() }
    }
}

impl Card {
    /// A card with no values yet.
    pub fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), ..Self::default() }
    }

    /// Adds a line under the name.
    pub fn subtitle(self, subtitle: impl Into<String>) -> Self {
        Self { subtitle: Some(subtitle.into()), ..self }
    }

    /// Adds an emoji or a named icon.
    pub fn icon(self, icon: impl Into<String>) -> Self {
        Self { icon: Some(icon.into()), ..self }
    }

    /// Adds a value.
    pub fn field(mut self, kind: CardFieldKind, label: impl Into<String>, value: impl Into<String>) -> Self {
        self.fields.push(CardField { label: label.into(), value: value.into(), kind });
        self
    }

    /// Adds a button.
    pub fn action(mut self, button: Button) -> Self {
        self.actions.push(button);
        self
    }
}

impl Steps {
    /// A process in which the stages before `current_step` are completed and those after it are pending.
    pub fn new(labels: impl IntoIterator<Item = impl Into<String>>, current_step: usize) -> Self {
        let status = |index: usize| match index.cmp(&current_step) {
            std::cmp::Ordering::Less => StepStatus::Completed,
            std::cmp::Ordering::Equal => StepStatus::Active,
            std::cmp::Ordering::Greater => StepStatus::Pending,
        };
        let steps = labels.into_iter().enumerate().map(|(at, label)| Step { label: label.into(), status: status(at) });
        Self { steps: steps.collect(), current_step }
    }
}
