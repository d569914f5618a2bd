//! Signals that change only for a reason, and work that ends with the view or effect that began it.

use std::time::Duration;

use futures::FutureExt;
use futures::future::abortable;
use leptos::ev::EventDescriptor;
use leptos::prelude::*;
use leptos::task::spawn_local;
use wasm_bindgen::JsCast;

/// Wakes nothing if the signal has this value already, or is gone.
pub(super) fn change<T: PartialEq + Clone>(signal: &impl Update<Value = T>, value: &T) {
    signal.try_maybe_update(|held| ((held != value).then(|| held.clone_from(value)).is_some(), ()));
}

/// Listens on the window, in the browser.
pub(super) fn listen<E>(event: E, handle: impl Fn(E::EventType) + 'static)
where
    E: EventDescriptor<EventType: JsCast> + 'static,
{
    if cfg!(target_arch = "wasm32") {
        let listener = window_event_listener(event, handle);
        on_cleanup(|| listener.remove());
    }
}

/// Ticks, in the browser.
pub(super) fn every(period: Duration, tick: impl Fn() + 'static) {
    if cfg!(target_arch = "wasm32")
        && let Ok(ticking) = set_interval_with_handle(tick, period)
    {
        on_cleanup(move || ticking.clear());
    }
}

/// Call it from an effect, whose next run drops the work.
pub(super) fn task(work: impl Future + 'static) {
    let (work, handle) = abortable(work);
    spawn_local(work.map(drop));
    on_cleanup(move || handle.abort());
}
