//! Language models: the [`Model`] trait and its providers.
//!
//! ```no_run
//! let model = glassbox::model::ModelConfig::named("gpt-5-mini").connect()?;
//! # Ok::<(), glassbox::model::ModelConfigError>(())
//! ```

// The formats are read here and not by the `genai` crate, which drops the `phase` of a Responses message and puts no
// limit on an event's size.
mod ag_ui;
mod anthropic;
mod chat;
mod config;
mod contract;
mod gemini;
mod llama;
mod remote;
mod responses;
mod scanner;
mod sight;
mod ui;

#[doc(hidden)]
pub use ag_ui::RemoteAgent;
pub(crate) use ag_ui::{AGENT_AS_FALLBACK, Refusal};
pub use async_trait::async_trait;
pub use config::{ModelConfig, ModelConfigError};
pub use contract::{Chunk, Ending, Image, Message, Model, ModelError, OfferedTool, Reply, Request, ToolCall};
#[cfg(test)]
pub(crate) use remote::tests::{body, cases, decode, endpoint};
pub use ui::{UI_TOOL, UiMode};
