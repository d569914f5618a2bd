//! How far along something is.

use leptos::prelude::*;

use super::erase::Erase;
use super::locale::t;

/// A bar, which is hidden while the percentage isn't known.
pub(super) fn progress_bar(label: impl AsRef<str>, percent: impl Into<Signal<Option<u8>>>) -> AnyView {
    bar(t(label), percent.into())
}

fn bar(label: String, percent: Signal<Option<u8>>) -> AnyView {
    let is_unknown = move || percent.read().is_none();
    view! { <progress class="gb-progress" max="100" aria-label=label value=percent hidden=is_unknown></progress> }
        .erase()
}
