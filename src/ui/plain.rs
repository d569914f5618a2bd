//! Where a chat's forms and links lead in a browser with no scripts.

use leptos::prelude::use_context;

use super::Page;
use super::base::under_base;
use crate::protocol::{ConversationId, Seq};

/// The query parameter of another app's page that opens its chat at a turn.
const AT: &str = "glassbox_at=";

/// The other app's page that the server is rendering.
#[derive(Clone)]
pub(crate) struct HostPage {
    /// Its path and query, without [`AT`].
    address: String,
    #[cfg(feature = "ssr")]
    pub(crate) at: Option<Seq>,
}

#[cfg(feature = "ssr")]
impl HostPage {
    pub(crate) fn new(path: &str, query: &str) -> Self {
        let (ours, others): (Vec<_>, Vec<_>) = query.split('&').partition(|pair| pair.starts_with(AT));
        let (path, query) = (format!("/{}", path.trim_start_matches(['/', '\\'])), others.join("&"));
        let address = if query.is_empty() { path } else { format!("{path}?{query}") };
        Self { address, at: ours.first().and_then(|pair| pair[AT.len()..].parse().ok()) }
    }
}

/// Takes a message, a command, or the answer to a component.
pub(super) fn form_address(conversation: &ConversationId, component: Option<&str>) -> String {
    let (path, component) = (under_base(&Page::Chat.path(conversation)), component.map(|id| format!("component={id}")));
    #[cfg(feature = "ssr")]
    if let Some(page) = use_context::<HostPage>() {
        let back: String = url::form_urlencoded::byte_serialize(page.address.as_bytes()).collect();
        return format!("{path}/form?back={back}&{}", component.unwrap_or_default()).trim_end_matches('&').into();
    }
    component.map_or(path.clone(), |component| format!("{path}?{component}"))
}

/// The page, with its chat open at a turn.
pub(super) fn turn_address(conversation: &ConversationId, turn: Seq) -> String {
    match use_context::<HostPage>() {
        Some(HostPage { address, .. }) => {
            format!("{address}{}{AT}{turn}", if address.contains('?') { '&' } else { '?' })
        }
        None if super::embedded::is_embedded() => format!("?{AT}{turn}"),
        None => Page::At(turn).address(conversation),
    }
}
