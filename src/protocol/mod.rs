//! The types that the server, the page and API clients share.

mod attachment;
mod catalog;
#[cfg(feature = "ssr")]
mod client;
mod command;
mod component;
mod context;
mod event;
mod filing;
mod flow;
mod ids;
mod models;
mod problem;
mod provider;

pub(crate) use attachment::clean_caption;
pub use attachment::{Attachment, AttachmentKind, FileReference, MAX_ATTACHMENTS, MAX_UPLOAD};
pub(crate) use catalog::Starter;
pub use catalog::{Health, HealthState, SourceListing, ToolListing};
#[cfg(feature = "ssr")]
pub(crate) use client::ClientMessage;
#[cfg(feature = "ssr")]
pub use client::ClientRequest;
pub use command::{Accepted, Command, Decision, MAX_MESSAGE_CHARS, clean_message};
pub use component::*;
pub use context::{Fit, FitChange, Fullness};
pub use event::{Body, CallStatus, Event, Resumable, Retry, RunStatus, Seq, StageStatus, StatusUpdate, Usage};
pub use filing::{Filing, Hit};
pub use flow::{FlowEntry, FlowPosition, Language};
pub use ids::{CallId, ConversationId, InvalidId, RunId};
#[doc(hidden)]
pub use models::{KeyEdit, ModelDraft, ModelEdit, ModelListing, ModelRole, ModelSettings, OfferedModel, ToolUse};
pub use problem::Problem;
pub use provider::{Preset, Provider};
