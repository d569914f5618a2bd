//! In the binary's page, each module is fetched.

use std::sync::{LazyLock, Once, OnceLock};
use std::time::Duration;

use futures::future::{LocalBoxFuture, join_all};
use gloo_timers::future::sleep;
use leptos::prelude::*;
use leptos::task::spawn_local;
use leptos::wasm_split::SplitLoaderError;

use crate::protocol::Problem;
use crate::ui::banner::{banner, loading};
use crate::ui::browser::find;
use crate::ui::erase::Erase;

const RETRY: Duration = Duration::from_secs(2);

type Loader<T> = fn() -> LocalBoxFuture<'static, Result<T, SplitLoaderError>>;

pub(in crate::ui) struct Deferred<T> {
    load: Loader<T>,
    asked: Once,
    value: OnceLock<T>,
    /// Set after each attempt.
    has_failed: LazyLock<ArcRwSignal<bool>>,
}

/// Waits for the modules that the server has listed at the page's end.
pub(crate) async fn fetch_rendered(root: &web_sys::Element) {
    let links = find(root, "link[data-module]");
    join_all(links.iter().filter_map(|link| link.get_attribute("data-module")).map(super::fetch)).await;
}

impl<T: Copy + Send + Sync> Deferred<T> {
    pub(super) const fn new(load: Loader<T>) -> Self {
        Self { load, asked: Once::new(), value: OnceLock::new(), has_failed: LazyLock::new(ArcRwSignal::default) }
    }

    /// If it hasn't come, it is sent for, and the effect that asked runs again when there is news.
    pub(in crate::ui) fn get(&'static self) -> Option<T> {
        if self.value.get().is_none() {
            self.has_failed.track();
            self.asked.call_once(|| spawn_local(self.fetch()));
        }
        self.value.get().copied()
    }

    pub(in crate::ui) fn view(&'static self, view: impl FnOnce(T) -> AnyView + Send + 'static) -> AnyView {
        if let Some(value) = self.value.get() {
            return view(*value);
        }
        let mut view = Some(view);
        let ready = move || self.get().and_then(|value| untrack(|| Some(view.take()?(value))));
        awaited(Box::new(ready), self.has_failed.clone())
    }

    pub(super) async fn fetch(&self) {
        while self.value.get().is_none() {
            let loaded = (self.load)().await.map(|value| self.value.get_or_init(|| value));
            self.has_failed.set(loaded.is_err());
            if loaded.is_err() {
                sleep(RETRY).await;
            }
        }
    }
}

fn awaited(mut ready: Box<dyn FnMut() -> Option<AnyView> + Send>, has_failed: ArcRwSignal<bool>) -> AnyView {
    // A server that has been upgraded no longer has this page's modules.
    let failure = || banner(Problem::new(0, "This part of the page didn't load. Check the connection, or reload."));
    (move || ready().unwrap_or_else(|| if has_failed.get() { failure() } else { loading() })).erase()
}
