//! A flow's state, as the log holds it.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::ReplyContext;

/// Where a flow stands.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct FlowPosition {
    /// Its stage.
    pub stage: Value,
    /// What it has collected.
    pub data: Value,
    /// The stages that going back returns to, the nearest last.
    pub trail: Vec<Value>,
    /// The language that it was addressed in.
    pub language: Language,
}

/// A language that the built-in flows speak.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub enum Language {
    /// English, and any language that isn't Chinese.
    #[default]
    #[serde(rename = "en")]
    English,
    /// Chinese.
    #[serde(rename = "zh")]
    Chinese,
}

impl Language {
    /// Whichever of the two is in this language.
    pub fn pick<T>(self, english: T, chinese: T) -> T {
        match self {
            Self::English => english,
            Self::Chinese => chinese,
        }
    }
}

/// How a flow is entered.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum FlowEntry {
    /// From the start, with what was typed.
    Start(String),
    /// With the turn's action, from the position at which its component was shown.
    Answer(Arc<FlowPosition>),
}

impl From<&FlowPosition> for ReplyContext {
    fn from(FlowPosition { stage, data, .. }: &FlowPosition) -> Self {
        // serde writes a variant with no fields as its name, and any other as an object with the name as its key.
        let name = stage.as_str().or_else(|| stage.as_object()?.keys().next().map(String::as_str));
        Self { session_stage: name.map(Into::into), collected_data: data.as_object().cloned().unwrap_or_default() }
    }
}
