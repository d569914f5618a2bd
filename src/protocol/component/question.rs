//! Components that are answered by picking: selections, confirmations and buttons.

use serde::{Deserialize, Serialize};

use super::is_default;

/// A choice of one or many options.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Selection {
    /// The question.
    pub title: String,
    /// A line under it.
    #[serde(default, skip_serializing_if = "is_default")]
    #[cfg_attr(feature = "ssr", schemars(extend("x-for-models" = false)))]
    pub description: Option<String>,
    /// Two or more options.
    pub options: Vec<Choice>,
    /// Whether several can be chosen.
    #[serde(default, skip_serializing_if = "is_default")]
    pub allow_multiple: bool,
}

/// An option of a selection or a form field.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct Choice {
    /// What the answer carries.
    #[serde(alias = "value")]
    pub id: String,
    /// What the person reads.
    pub label: String,
    /// A line under the label.
    #[serde(default, skip_serializing_if = "is_default")]
    pub description: Option<String>,
    /// An emoji or an icon's name.
    #[serde(default, skip_serializing_if = "is_default")]
    pub icon: Option<String>,
    /// Whether it is shown but can't be chosen.
    #[serde(default, skip_serializing_if = "is_default")]
    #[cfg_attr(feature = "ssr", schemars(extend("x-for-models" = false)))]
    pub disabled: bool,
}

/// A summary to confirm or cancel.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Confirmation {
    /// The question.
    pub title: String,
    /// What will happen.
    #[serde(default)]
    pub summary: Vec<SummaryItem>,
    /// What to know before confirming.
    #[serde(default, skip_serializing_if = "is_default")]
    pub warning: Option<String>,
    /// Replaces "Confirm".
    #[serde(default, skip_serializing_if = "is_default")]
    #[cfg_attr(feature = "ssr", schemars(extend("x-for-models" = false)))]
    pub confirm_label: Option<String>,
    /// Replaces "Cancel".
    #[serde(default, skip_serializing_if = "is_default")]
    #[cfg_attr(feature = "ssr", schemars(extend("x-for-models" = false)))]
    pub cancel_label: Option<String>,
}

/// One line of a confirmation.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct SummaryItem {
    /// What the value is.
    pub label: String,
    /// The value.
    pub value: String,
}

/// What can be done next.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct ActionButtons {
    /// A line above the buttons.
    #[serde(default, skip_serializing_if = "is_default")]
    #[cfg_attr(feature = "ssr", schemars(extend("x-for-models" = false)))]
    pub title: Option<String>,
    /// One or more buttons.
    pub buttons: Vec<Button>,
    /// How they are arranged.
    #[serde(default, skip_serializing_if = "is_default")]
    #[cfg_attr(feature = "ssr", schemars(extend("x-for-models" = false)))]
    pub layout: ButtonLayout,
}

/// A button of a group or a card.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct Button {
    /// What the answer carries.
    pub id: String,
    /// What the person reads.
    pub label: String,
    /// An emoji or an icon's name.
    #[serde(default, skip_serializing_if = "is_default")]
    #[cfg_attr(feature = "ssr", schemars(extend("x-for-models" = false)))]
    pub icon: Option<String>,
    /// How much it stands out.
    #[serde(default)]
    pub variant: ButtonVariant,
}

/// How much a button stands out.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum ButtonVariant {
    /// Filled with the accent colour.
    Primary,
    /// Outlined.
    #[default]
    Secondary,
    /// Text alone.
    Ghost,
}

/// How buttons are arranged.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum ButtonLayout {
    /// In a row that wraps.
    #[default]
    Horizontal,
    /// One under another.
    Vertical,
    /// In equal columns.
    Grid,
}

impl Selection {
    /// A choice of one option.
    pub fn new(title: impl Into<String>, options: impl IntoIterator<Item = Choice>) -> Self {
        Self { title: title.into(), options: options.into_iter().collect(), ..Self::default() }
    }

    /// Adds a line under the question.
    pub fn description(self, description: impl Into<String>) -> Self {
        Self { description: Some(description.into()), ..self }
    }

    /// Lets several options be chosen.
    pub fn multiple(self) -> Self {
        Self { allow_multiple: true, ..self }
    }
}

impl Choice {
    /// An option that can be chosen.
    pub fn new(id: impl Into<String>, label: impl Into<String>) -> Self {
        Self { id: id.into(), label: label.into(), ..Self::default() }
    }

    /// Adds a line under the label.
    pub fn description(self, description: impl Into<String>) -> Self {
        Self { description: Some(description.into()), ..self }
    }

    /// Adds an emoji or a named icon.
    pub fn icon(self, icon: impl Into<String>) -> Self {
        Self { icon: Some(icon.into()), ..self }
    }

    /// Shows it without letting it be chosen.
    pub fn disabled(self) -> Self {
        Self { disabled: true, ..self }
    }
}

impl Confirmation {
    /// A question with no summary yet.
    pub fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), ..Self::default() }
    }

    /// Adds a line to the summary.
    pub fn item(mut self, label: impl Into<String>, value: impl Into<String>) -> Self {
        self.summary.push(SummaryItem { label: label.into(), value: value.into() });
        self
    }

    /// Adds a warning.
    pub fn warning(self, warning: impl Into<String>) -> Self {
        Self { warning: Some(warning.into()), ..self }
    }

    /// Names its two buttons.
    pub fn labels(self, confirm: impl Into<String>, cancel: impl Into<String>) -> Self {
        Self { confirm_label: Some(confirm.into()), cancel_label: Some(cancel.into()), ..self }
    }
}

impl ActionButtons {
    /// A row of buttons.
    pub fn new(buttons: impl IntoIterator<Item = Button>) -> Self {
        Self { buttons: buttons.into_iter().collect(), ..Self::default() }
    }

    /// Adds a line above them.
    pub fn title(self, title: impl Into<String>) -> Self {
        Self { title: Some(title.into()), ..self }
    }
}

impl Button {
    /// A secondary button.
    pub fn new(id: impl Into<String>, label: impl Into<String>) -> Self {
        Self { id: id.into(), label: label.into(), ..Self::default() }
    }

    /// Adds an emoji or a named icon.
    pub fn icon(self, icon: impl Into<String>) -> Self {
        Self { icon: Some(icon.into()), ..self }
    }

    /// Sets how much it stands out.
    pub fn variant(self, variant: ButtonVariant) -> Self {
        Self { variant, ..self }
    }
}
