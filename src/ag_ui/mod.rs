//! The wire types of AG-UI 1.0, for the route that serves it and the provider that consumes it.
//!
//! They hold what Glassbox reads or writes. Reading passes over any other field or event, as the protocol asks, and
//! writing leaves out what is absent, since clients warn of a `null`.

mod event;
mod input;
pub(crate) mod interrupts;

pub(crate) use event::{Event, Interrupt, Outcome, TokenUsage};
pub(crate) use input::{Approval, Content, Message, Resolution, ResumeEntry, Role, RunInput, ToolCall};

pub(crate) const VERSION: &str = "1.0";
