//! How a conversation is fitted to a model's window.

use serde::{Deserialize, Serialize};

use super::Seq;

/// What the model gets in place of the whole history. It changes only when the window fills, so that requests keep
/// the same beginning for providers' caches.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Fit {
    /// Tool results from before this position are cut short.
    pub shortened_before: Seq,
    /// The turns before this one are replaced by `summary`.
    pub summarised_before: Seq,
    /// What the model made of those turns.
    pub summary: String,
    /// A model that refused a request as too long, and the window that it is taken to have.
    pub learned_window: Option<(String, u32)>,
}

/// The most that a new [`Fit`] changed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum FitChange {
    /// The model refused a request as too long, so its window is taken to be smaller.
    Window,
    /// Older tool results were cut short.
    Shortened,
    /// Older turns were summarised.
    Summarised,
}

/// How much of the model's window a request takes, in tokens.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Fullness {
    /// Reckoned from its text.
    pub estimate: u32,
    /// As the provider counted it, once it has said.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub counted: Option<u32>,
    /// The window, if it is known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub window: Option<u32>,
}
