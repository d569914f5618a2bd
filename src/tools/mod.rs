//! Tools that the agent can call: the [`Tool`] trait, the registry that runs them, and the built-in ones.

mod browser;
mod context;
mod function;
mod http;
mod image;
mod knowledge;
mod mask;
#[cfg(feature = "mcp")]
mod mcp;
mod names;
mod policy;
mod registered;
mod registry;
mod show;
mod source;
mod template;
mod tool;
mod weather;

pub(crate) use browser::Errand;
pub use browser::in_browser;
pub use context::{Answer, Report, ToolContext};
pub use function::from_fn;
pub use http::{HttpTool, HttpToolConfig, HttpToolError};
pub use image::{ImagesConfig, ImagesConfigError, generate_image};
pub use knowledge::{Knowledge, KnowledgeError};
pub(crate) use knowledge::{KnowledgeConfig, Reading};
pub(crate) use mask::{ArgumentStream, Masking, TextStream, has_mark, restore};
pub use mask::{MaskConfig, MaskError, MaskRule};
#[cfg(feature = "mcp")]
pub use mcp::{McpConfig, McpError, McpServer};
pub(crate) use names::{Named, acceptable_name};
pub(crate) use registered::{Outcome, Registered, Stored, read_arguments};
pub(crate) use registry::Registry;
pub use registry::RegistryError;
pub use show::show;
pub use source::{Offer, Source};
pub use tool::{Approval, Question, Tool, ToolError, ToolSpec};
pub(crate) use tool::{Upstream, schema_of};
pub use weather::{WeatherConfig, weather};

/// Compiles the manual's examples.
#[cfg(doctest)]
#[doc = include_str!("../../docs/tools.md")]
struct Manual;
