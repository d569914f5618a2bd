//! The JSON API's answer.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{Component, plain_text};

/// A message and its components. One of an unknown version reads as its message alone.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
#[serde(from = "Map<String, Value>")]
pub struct Reply {
    /// The protocol's version.
    pub version: String,
    /// What the agent said.
    pub message: String,
    /// What it showed.
    pub components: Vec<Component>,
    /// Where the conversation stands.
    pub context: ReplyContext,
}

/// The state of the flow under way.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct ReplyContext {
    /// The flow's stage, if there is a flow.
    pub session_stage: Option<String>,
    /// What the flow has collected.
    pub collected_data: Map<String, Value>,
}

impl Reply {
    /// The version that this crate writes. It reads any `1.x`.
    pub const VERSION: &str = "1.0";

    /// A reply outside any flow.
    pub fn new(message: impl Into<String>, components: Vec<Component>) -> Self {
        Self { version: Self::VERSION.into(), message: message.into(), components, context: ReplyContext::default() }
    }
}

impl From<Map<String, Value>> for Reply {
    fn from(mut fields: Map<String, Value>) -> Self {
        let mut take = |key| fields.remove(key).unwrap_or_default();
        let mut reply = Self::new(plain_text(&take("message")), Vec::new());
        reply.version = plain_text(&take("version"));
        if reply.version.split('.').next() == Some("1") {
            if let Value::Array(components) = take("components") {
                reply.components = components.into_iter().map(Component::from).collect();
            }
            reply.context = serde_json::from_value(take("context")).unwrap_or_default();
        }
        reply
    }
}
