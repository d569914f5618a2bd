//! The Leptos components: a whole [`Chat`], and its views, which also work alone from signals.
//!
//! ```
//! use glassbox::protocol::{Choice, ComponentState, Selection};
//! use glassbox::ui::{Answering, STYLES, SelectionCard};
//! use leptos::prelude::*;
//!
//! let html = Owner::new().with(|| {
//!     let state = RwSignal::new(ComponentState::Open);
//!     let answering = Answering::new(state, move |answer| state.set(ComponentState::Answered(answer)));
//!     let selection = Selection::new("Size", [Choice::new("s", "Small"), Choice::new("l", "Large")]);
//!     view! { <style inner_html=STYLES></style> <div class="gb"><SelectionCard selection answering /></div> }.to_html()
//! });
//! assert!(html.contains("Large"));
//! ```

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
mod deferred;
mod embedded;
mod erase;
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
mod plain;
mod progress;
mod queue;
mod reactive;
mod reasoning;
mod route;
mod scroll;
mod shortcuts;
mod sidebar;
#[cfg(feature = "ssr")]
pub(crate) mod sign_in;
mod size;
mod streaming_text;
mod styles;
mod theme;
mod thread;
mod tools;
mod transport;
mod tray;
mod turn_actions;
mod viewer;
mod views;
mod welcome;

#[doc(hidden)]
pub use app::App;
#[cfg(any(feature = "ssr", feature = "page"))]
pub(crate) use base::Base;
pub use base::file_address;
pub use call::{ImageGenerationCard, ImageShape, ToolCallCard};
pub use components::*;
#[cfg(feature = "bundle")]
pub(crate) use deferred::Rendered;
#[cfg(feature = "page")]
pub(crate) use deferred::fetch_rendered;
pub use embedded::Chat;
#[cfg(feature = "ssr")]
pub(crate) use functions::Refused;
pub use indicator::ThinkingIndicator;
#[cfg(feature = "ssr")]
pub(crate) use plain::HostPage;
pub use reasoning::ReasoningBubble;
#[doc(hidden)]
pub use route::Page;
pub use streaming_text::StreamingText;
pub use styles::STYLES;
#[doc(hidden)]
pub use theme::Theme;
#[cfg(feature = "ssr")]
pub(crate) use viewer::Viewer;
pub use views::Views;
