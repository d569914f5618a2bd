//! The Leptos components, and the server functions behind them.

// `#[component]` makes a public props type and function for every component, private ones too.
#![allow(unreachable_pub)]

mod announcer;
mod app;
mod asking;
mod attachments;
mod banner;
mod base;
mod browser;
mod call;
mod chat;
mod command;
mod components;
mod composer;
mod errand;
mod feed;
mod focus;
mod fold;
mod functions;
mod gauge;
mod icon;
mod indicator;
mod inspector;
mod keeping;
mod listbox;
mod live;
mod locale;
mod models;
mod paging;
mod palette;
mod part;
mod queue;
mod reasoning;
mod route;
mod scroll;
mod shortcuts;
mod sidebar;
mod size;
mod streaming_text;
mod styles;
mod theme;
mod thread;
mod tools;
mod transport;
mod tray;
mod turn_actions;
mod views;
mod welcome;

pub use app::App;
#[cfg(any(feature = "ssr", feature = "page"))]
pub(crate) use base::Base;
pub use base::file_address;
pub use call::{ImageGenerationCard, ImageShape, ToolCallCard};
pub use chat::Chat;
pub use components::*;
#[cfg(feature = "bundle")]
pub(crate) use functions::Refused;
pub use indicator::ThinkingIndicator;
pub use reasoning::ReasoningBubble;
pub use route::Page;
pub use streaming_text::StreamingText;
pub use styles::STYLES;
pub use theme::Theme;
pub use views::Views;
