//! Tools that the agent can call: the [`Tool`] trait, the registry that runs them, and the built-in ones.

mod browser;
mod context;
mod http;
mod image;
mod knowledge;
mod mask;
#[cfg(feature = "mcp")]
mod mcp;
mod policy;
mod registered;
mod registry;
mod show;
mod source;
mod tool;
mod weather;

pub(crate) use browser::Errand;
pub use browser::in_browser;
pub use context::{Answer, Report, ToolContext};
pub use http::{Approval, HttpTool, HttpToolConfig, HttpToolError};
pub use image::{ImagesConfig, ImagesConfigError, generate_image};
pub use knowledge::{Knowledge, KnowledgeError};
pub(crate) use knowledge::{KnowledgeConfig, Reading};
pub(crate) use mask::{ArgumentStream, Masking, TextStream, has_mark, restore};
pub use mask::{MaskConfig, MaskError, MaskRule};
#[cfg(feature = "mcp")]
pub use mcp::{McpConfig, McpError, McpServer};
pub(crate) use registered::{Outcome, Registered, Stored, read_arguments};
pub use registry::RegistryError;
pub(crate) use registry::{Named, Registry, acceptable_name};
pub use show::show;
pub use source::{Offer, Source};
pub use tool::{Question, Tool, ToolError, ToolSpec, from_fn};
pub(crate) use tool::{Upstream, schema_of};
pub use weather::{WeatherConfig, weather};

/// Compiles the manual's examples.
#[cfg(doctest)]
#[doc = include_str!("../../docs/tools.md")]
struct Manual;
