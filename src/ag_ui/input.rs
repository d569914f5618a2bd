//! What an application sends to start a run.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// AG-UI's `RunAgentInput`.
#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "RunAgentInput")]
pub(crate) struct RunInput {
    #[schemars(length(min = 1))]
    pub(crate) thread_id: String,
    #[schemars(length(min = 1))]
    pub(crate) run_id: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) protocol_version: Option<String>,
    pub(crate) messages: Vec<Message>,
    #[serde(default)]
    pub(crate) tools: Vec<Tool>,
    #[serde(default)]
    pub(crate) context: Vec<Context>,
    #[serde(default)]
    pub(crate) state: Value,
    #[serde(default)]
    pub(crate) forwarded_props: Value,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) resume: Vec<ResumeEntry>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(inline)]
pub(crate) struct Message {
    pub(crate) id: String,
    #[schemars(with = "String")]
    pub(crate) role: Role,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) content: Option<Content>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) tool_calls: Option<Vec<ToolCall>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) tool_call_id: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) error: Option<String>,
    /// Such as `encryptedValue`, which an agent needs back.
    #[serde(flatten)]
    pub(crate) rest: Map<String, Value>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Role {
    User,
    Assistant,
    Tool,
    System,
    Developer,
    Reasoning,
    Activity,
    #[serde(other)]
    Other,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "`content` must be text or a list of parts")]
#[schemars(inline)]
pub(crate) enum Content {
    Text(String),
    Parts(Vec<Value>),
    Activity(Map<String, Value>),
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[schemars(inline)]
pub(crate) struct ToolCall {
    pub(crate) id: String,
    pub(crate) function: Function,
    #[serde(flatten)]
    pub(crate) rest: Map<String, Value>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[schemars(inline)]
pub(crate) struct Function {
    pub(crate) name: String,
    /// JSON text.
    pub(crate) arguments: String,
}

/// A tool that the application runs.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[schemars(inline)]
pub(crate) struct Tool {
    pub(crate) name: String,
    pub(crate) description: String,
    #[serde(default)]
    pub(crate) parameters: Value,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[schemars(inline)]
pub(crate) struct Context {
    pub(crate) description: String,
    pub(crate) value: String,
}

/// The answer to an interrupt.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(inline)]
pub(crate) struct ResumeEntry {
    pub(crate) interrupt_id: String,
    pub(crate) status: Resolution,
    #[serde(default, skip_serializing_if = "Value::is_null")]
    pub(crate) payload: Value,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(inline)]
pub(crate) enum Resolution {
    Resolved,
    Cancelled,
}

/// Whether a call may run.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Approval {
    pub(crate) approved: bool,
    /// Arguments to run it with, in place of all that the model gave.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) edited_args: Option<Map<String, Value>>,
    /// Why not, for the model.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) reason: Option<String>,
}

impl ToolCall {
    pub(crate) fn new(id: String, name: String, arguments: String) -> Self {
        Self { id, function: Function { name, arguments }, rest: Map::from_iter([("type".into(), "function".into())]) }
    }
}

impl Message {
    pub(crate) fn new(id: String, role: Role, text: impl Into<String>) -> Self {
        let content = Some(Content::Text(text.into()));
        Self { id, role, content, tool_calls: None, tool_call_id: None, error: None, rest: Map::new() }
    }

    /// Its text, without any media.
    pub(crate) fn text(&self) -> String {
        self.content.as_ref().map(Content::text).unwrap_or_default()
    }

    pub(crate) fn calls(&self) -> &[ToolCall] {
        self.tool_calls.as_deref().unwrap_or_default()
    }
}

impl Content {
    pub(crate) fn text(&self) -> String {
        match self {
            Self::Text(text) => text.clone(),
            Self::Parts(parts) => parts.iter().filter_map(|part| part["text"].as_str()).collect::<Vec<_>>().join("\n"),
            Self::Activity(_) => String::new(),
        }
    }

    /// Its parts that aren't text.
    pub(crate) fn media(&self) -> impl Iterator<Item = &Value> {
        let parts = if let Self::Parts(parts) = self { parts.as_slice() } else { &[] };
        parts.iter().filter(|part| part["type"] != "text")
    }

    /// A tool's result. The protocol has no JSON part, so structured data comes as its text.
    pub(crate) fn result(&self) -> Value {
        let text = self.text();
        serde_json::from_str(&text).ok().filter(|it: &Value| it.is_object() || it.is_array()).unwrap_or(text.into())
    }
}
