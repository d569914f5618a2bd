//! Views and lists with their types erased, in ways that keep the page's WASM small.

#[cfg(feature = "page")]
mod synchronous;

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::sync::Arc;

use leptos::prelude::*;

/// Takes the place of `into_any` in Glassbox's own views.
pub(super) trait Erase {
    fn erase(self) -> AnyView;
}

impl<V: RenderHtml> Erase for V {
    fn erase(self) -> AnyView {
        #[cfg(feature = "page")]
        return synchronous::Synchronous(self).into_any();
        #[cfg(not(feature = "page"))]
        self.into_any()
    }
}

/// A row for each item, which stays for as long as its key does. `<For>` would compile anew for each list.
pub(super) fn list<T: Send + 'static, I: IntoIterator<Item = T>, K: Hash>(
    items: impl Fn() -> I + Send + 'static,
    key: impl Fn(&T) -> K + Send + 'static,
    view: impl Fn(T) -> AnyView + Send + Sync + 'static,
) -> AnyView {
    let view = Arc::new(view);
    let row = move |item| {
        let view = view.clone();
        Row { key: BuildHasherDefault::<DefaultHasher>::new().hash_one(key(&item)), view: Box::new(move || view(item)) }
    };
    rows(Box::new(move || items().into_iter().map(&row).collect()))
}

struct Row {
    key: u64,
    view: Box<dyn FnOnce() -> AnyView + Send>,
}

fn rows(each: Box<dyn Fn() -> Vec<Row> + Send>) -> AnyView {
    view! { <For each key=|row| row.key children=|row| (row.view)() /> }.erase()
}
