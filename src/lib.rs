//! Glassbox shows each thought, tool call, progress step and result of an AI agent as it happens.
//!
//! To add an agent to a Leptos app, build an [`agent::Agent`] with a [`model`] and [`tools`], give it to
//! [`server::mount`], and place a [`ui::Chat`]. `docs/library.md` is the guide.
//!
//! A conversation is an append-only log of [`protocol::Event`]s. The agent writes them, the store commits them, and
//! one pure fold, [`conversation::Conversation::apply`], turns them into what the page shows.

#![recursion_limit = "256"]

// Lets the apps name this crate as any other user of it does.
extern crate self as glassbox;

pub mod browser_tools;
pub mod conversation;
#[doc(hidden)]
pub mod inspection;
pub mod markdown;
pub mod protocol;
pub mod ui;

#[cfg(feature = "ssr")]
pub mod accounts;
#[cfg(feature = "ssr")]
pub mod agent;
#[cfg(feature = "ssr")]
pub mod apps;
#[cfg(feature = "ssr")]
pub mod config;
#[cfg(feature = "ssr")]
pub mod model;
#[cfg(feature = "ssr")]
pub mod server;
#[cfg(feature = "ssr")]
pub mod store;
#[cfg(feature = "ssr")]
pub mod tools;

#[cfg(feature = "ssr")]
mod ag_ui;
#[cfg(feature = "ssr")]
mod child;
mod duration;
mod excerpt;
#[cfg(feature = "ssr")]
mod file;
#[cfg(all(test, feature = "ssr"))]
mod fuzz;
#[cfg(feature = "ssr")]
mod outbound;
mod own_json;
#[cfg(feature = "ssr")]
mod private_file;
#[cfg(feature = "ssr")]
mod saved;
#[cfg(feature = "ssr")]
mod search;

/// Compiles the manual's examples.
#[cfg(all(doctest, feature = "ssr"))]
#[doc = include_str!("../docs/library.md")]
struct Manual;

/// Brings the server-rendered page to life. The page's script calls it.
#[cfg(feature = "page")]
#[doc(hidden)]
#[wasm_bindgen::prelude::wasm_bindgen]
pub fn hydrate() {
    use leptos::prelude::*;

    console_error_panic_hook::set_once();
    let Some(root) = document().document_element() else { return };
    ui::Base::new(&root.get_attribute("data-base").unwrap_or_default()).adopt();
    let Some(Ok(conversation)) = root.get_attribute("data-conversation").map(protocol::ConversationId::try_from) else {
        return;
    };
    js_sys::futures::spawn_local(async move {
        ui::fetch_rendered(&root).await;
        let (_, page) = ui::Page::here();
        hydrate_body(move || view! { <ui::App conversation page /> });
    });
}
