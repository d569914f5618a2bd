//! The path that the agent's router is nested under. The log and the code write addresses as if there were none.

use std::sync::{Arc, LazyLock};

use leptos::prelude::*;

use crate::markdown::FILES;

/// Such as `/agent`, with no slash at its end. It is empty at the root.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Base(Arc<str>);

/// The server has a base in each request's context. The browser has one for the page, since tasks have no context.
static IN_BROWSER: LazyLock<ArcRwSignal<Base>> = LazyLock::new(ArcRwSignal::default);

impl Base {
    pub(crate) fn new(path: &str) -> Self {
        let path = path.trim_matches('/');
        Self(if path.is_empty() { "".into() } else { format!("/{path}").into() })
    }

    /// That of the page that is being rendered, or that is live.
    pub(crate) fn current() -> Self {
        if cfg!(target_arch = "wasm32") { IN_BROWSER.get_untracked() } else { use_context().unwrap_or_default() }
    }

    /// In the browser, sends the page's requests here from now on.
    pub(crate) fn adopt(&self) {
        if cfg!(target_arch = "wasm32") {
            IN_BROWSER.set(self.clone());
        }
    }

    /// Whether the browser has adopted another since. An effect that asks runs again when it does.
    pub(super) fn is_displaced(&self) -> bool {
        *IN_BROWSER.read() != *self
    }

    pub(crate) fn as_str(&self) -> &str {
        &self.0
    }

    /// The address of one of the router's paths.
    pub(crate) fn join(&self, path: &str) -> String {
        [self.as_str(), if path == "/" && !self.0.is_empty() { "" } else { path }].concat()
    }
}

/// The address of one of the router's paths, from this page.
pub(crate) fn under_base(path: &str) -> String {
    Base::current().join(path)
}

/// Where the page finds a file that a tool saved, under the path that the agent is mounted at.
///
/// Any other address comes back as it is. Call it from a view that a [`Chat`](super::Chat) shows.
pub fn file_address(url: &str) -> String {
    if url.starts_with(FILES) { under_base(url) } else { url.to_owned() }
}
