//! On the server, and in another app's page, each module is there from the start.

use std::collections::BTreeSet;

use leptos::prelude::*;

/// The modules that the server has rendered a page with, which the browser needs before it hydrates.
#[derive(Clone, Default)]
pub(crate) struct Rendered(pub(crate) ArcStoredValue<BTreeSet<&'static str>>);

pub(in crate::ui) struct Deferred<T> {
    module: &'static str,
    value: T,
}

impl<T: Copy> Deferred<T> {
    pub(super) const fn new(module: &'static str, value: T) -> Self {
        Self { module, value }
    }

    pub(in crate::ui) fn get(&self) -> Option<T> {
        Some(self.used())
    }

    pub(in crate::ui) fn view(&self, view: impl FnOnce(T) -> AnyView) -> AnyView {
        view(self.used())
    }

    fn used(&self) -> T {
        with_context(|rendered: &Rendered| rendered.0.write_value().insert(self.module));
        self.value
    }
}
