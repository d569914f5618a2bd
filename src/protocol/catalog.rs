//! What there is to call, and how each source of tools is doing.

use serde::{Deserialize, Serialize};

/// A source of tools, such as an MCP server.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct SourceListing {
    /// Its name in the settings.
    pub name: String,
    /// How it is doing.
    pub health: Health,
    /// Its tools.
    pub tools: Vec<ToolListing>,
}

/// A tool or a flow.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct ToolListing {
    /// Names it for good, whichever other tools there are.
    pub id: String,
    /// The name that the model and `/` call it by.
    pub name: String,
    /// A few plain words.
    pub title: String,
    /// What it does.
    pub description: String,
    /// Whether a person must approve each call.
    pub needs_approval: bool,
}

/// A button that begins a conversation.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub(crate) struct Starter {
    pub(crate) label: String,
    /// The message that it sends.
    pub(crate) message: String,
}

/// How a source of tools is doing.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct Health {
    /// Whether its tools can be called.
    pub state: HealthState,
    /// One line on what it is or is doing, such as "Indexing 120 of 800 files".
    pub detail: String,
    /// How far along that is, from 0 to 100.
    pub progress: Option<u8>,
    /// Its last error, which stays after it recovers.
    pub last_error: Option<String>,
    /// What it had to leave out, such as files that it can't read.
    pub problems: Vec<String>,
}

/// Whether a source's tools can be called.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum HealthState {
    /// Not yet.
    #[default]
    Starting,
    /// They can.
    Ready,
    /// Not until it recovers.
    Down,
}
