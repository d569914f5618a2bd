//! What the page keeps in the browser. Call these from effects and event handlers, which never run on the server.

use leptos::prelude::{Owner, document, window};
use wasm_bindgen::JsCast;
use web_sys::Element;

/// What [`remember`] stored under `key`.
pub(crate) fn recall(key: &str) -> Option<String> {
    storage()?.get_item(&scoped(key)).ok()?
}

/// Keeps `value` across reloads, or forgets the key if it is empty. With storage off or full, it lasts for this page.
pub(crate) fn remember(key: &str, value: &str) {
    let key = scoped(key);
    if let Some(storage) = storage() {
        let _ = if value.is_empty() { storage.remove_item(&key) } else { storage.set_item(&key, value) };
    }
}

/// Keeps a choice that the server must know before it renders the page.
pub(super) fn set_cookie(name: &str, value: &str) {
    let cookie = format!("{name}={value}; Path=/; Max-Age=31536000; SameSite=Lax");
    let _ = document().unchecked_into::<web_sys::HtmlDocument>().set_cookie(&cookie);
}

/// What [`set_cookie`] stored, from a request's `Cookie` header. This one is for the server.
pub(super) fn cookie<'a>(header: &'a str, name: &str) -> Option<&'a str> {
    header.split(';').find_map(|cookie| cookie.trim().strip_prefix(name)?.strip_prefix('='))
}

/// Starts copying at once, as browsers require of a click, and then says whether it worked.
pub(super) fn copy(text: &str) -> impl Future<Output = bool> + use<> {
    // Only a secure page has a clipboard.
    let written = window().is_secure_context().then(|| window().navigator().clipboard().write_text(text));
    async {
        match written {
            Some(written) => written.await.is_ok(),
            None => false,
        }
    }
}

/// Whether the view being built takes over the server's nodes. This one is for a component's body.
pub(super) fn is_hydrating() -> bool {
    Owner::current_shared_context().is_some_and(|context| context.during_hydration())
}

/// The elements within `root` that match a selector.
pub(super) fn find(root: &Element, selector: &str) -> Vec<Element> {
    let Ok(found) = root.query_selector_all(selector) else { return Vec::new() };
    (0..found.length()).filter_map(|index| found.get(index)).map(JsCast::unchecked_into).collect()
}

/// People may take turns at one browser, and each has their own drafts.
fn scoped(key: &str) -> String {
    let user = document().document_element().and_then(|root| root.get_attribute("data-user"));
    format!("glassbox{}:{key}", user.unwrap_or_default())
}

fn storage() -> Option<web_sys::Storage> {
    window().local_storage().ok()?
}
