//! The `Tool` trait, and what a tool says of itself.

use std::time::Duration;

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::Deserialize;
use serde_json::Value;

use super::ToolContext;
use crate::protocol::ComponentKind;

/// Something that the agent can do.
#[async_trait::async_trait]
pub trait Tool: Send + Sync + 'static {
    /// Its name, schema and policies.
    fn spec(&self) -> &ToolSpec;

    /// Runs it on arguments that fit its schema. The future is dropped on a timeout or Stop.
    async fn call(&self, arguments: Value, context: ToolContext) -> Result<Value, ToolError>;

    /// Hears that the question it asked with this state will never be answered.
    async fn withdraw(&self, _state: Value) {}
}

/// What a tool is, and how it is to be run.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct ToolSpec {
    /// The name that the model calls it by: 1 to 64 of `A-Za-z0-9_-`.
    pub name: String,
    /// Tells the model what it does and when to use it.
    pub description: String,
    /// The JSON Schema of its arguments.
    pub parameters: Value,
    /// A few plain words for its card. By default, the name with spaces.
    pub title: String,
    /// Names the view for its result, such as `weather`. By default the result's shape decides.
    pub card: Option<String>,
    /// How long a call may take. 30 s by default.
    pub timeout: Duration,
    /// Whether a person must approve each call. Off by default.
    pub needs_approval: bool,
    /// Whether running a call twice does no harm. Off by default.
    pub safe_to_repeat: bool,
    /// Whether each report of progress starts the timeout again. Off by default.
    pub progress_resets_timeout: bool,
    /// How long one user's identical calls get a stored result. Only for tools that are safe to repeat.
    pub cache_for: Option<Duration>,
    /// The JSON Schema that a result must fit to count as one.
    pub output: Option<Value>,
    /// Whether its calls start in the background, so that the conversation goes on without them.
    pub background: bool,
    /// Whether only flows call it, and neither the model nor `/`.
    pub for_flows_only: bool,
    /// Whether it runs in the page. See [`in_browser`](super::in_browser).
    pub(crate) in_browser: bool,
    /// The servers that it calls, for a check to try.
    pub(crate) upstreams: Vec<Upstream>,
    /// With no model set: gives the arguments if a message asks for this tool.
    pub keyword_rule: Option<fn(&str) -> Option<Value>>,
}

/// Whether a person must approve a tool's calls.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Approval {
    /// Each call waits for Approve or Deny.
    Always,
    /// Calls run at once.
    Never,
}

/// A server that a tool calls.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Upstream {
    /// Its address with no path, query or user, any of which may hold a key.
    pub(crate) root: String,
    /// Where the settings name it.
    pub(crate) setting: &'static str,
    /// Nobody chose it, so a machine that is cut off from it is not at fault.
    pub(crate) is_default: bool,
}

/// Why a call gave no result. The model and the person both read the text.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum ToolError {
    /// It failed, and would fail the same way again.
    #[error("{0}")]
    Failed(String),
    /// It failed without taking effect, for a reason that may pass, such as a refused connection or a rate limit.
    #[error("{0}")]
    Unavailable(String),
    /// Contact was lost after the request went out, so it may have taken effect.
    #[error("{0}")]
    Lost(String),
    /// It needs an answer from the person first. Made by [`ToolError::ask`].
    #[error("the tool is waiting for an answer")]
    Asks(Box<Question>),
}

/// A question that a call waits on. The wait is a fact in the log: it has no timeout, and survives a restart.
#[derive(Debug, Clone, PartialEq)]
pub struct Question {
    /// What to ask with. It must be one that can be answered.
    pub component: ComponentKind,
    /// Comes back in [`ToolContext::answer`]. No client sees it.
    pub state: Value,
}

impl Upstream {
    pub(crate) fn new(url: &url::Url, setting: &'static str) -> Self {
        Self { root: url.origin().ascii_serialization(), setting, is_default: false }
    }
}

impl ToolError {
    /// Asks the person. The tool is then called again with the same arguments, and finds [`ToolContext::answer`].
    pub fn ask(component: impl Into<ComponentKind>, state: Value) -> Self {
        Self::Asks(Box::new(Question { component: component.into(), state }))
    }
}

impl ToolSpec {
    /// A tool whose arguments are an `A`. Doc comments on its fields become their descriptions.
    pub fn of<A: JsonSchema>(name: impl Into<String>, description: impl Into<String>) -> Self {
        Self::new(name, description, schema_of::<A>())
    }

    /// A tool with a schema written by hand.
    pub fn new(name: impl Into<String>, description: impl Into<String>, parameters: Value) -> Self {
        let name: String = name.into();
        let mut title = name.replace(['_', '-'], " ");
        if let Some(first) = title.get_mut(..1) {
            first.make_ascii_uppercase();
        }
        Self {
            name,
            description: description.into(),
            parameters,
            title,
            card: None,
            timeout: Duration::from_secs(30),
            needs_approval: false,
            safe_to_repeat: false,
            progress_resets_timeout: false,
            cache_for: None,
            output: None,
            background: false,
            for_flows_only: false,
            in_browser: false,
            upstreams: Vec::new(),
            keyword_rule: None,
        }
    }
}

/// The JSON Schema of `T` as models read it best: inline, with no title or dialect.
pub(crate) fn schema_of<T: JsonSchema>() -> Value {
    let settings = SchemaSettings::draft2020_12().with(|settings| {
        settings.inline_subschemas = true;
        settings.meta_schema = None;
    });
    let mut schema = settings.into_generator().into_root_schema_for::<T>();
    schema.remove("title");
    schema.remove("description");
    schema.to_value()
}
