//! How long a call has run.

use std::time::Duration;

use leptos::prelude::*;

use crate::conversation::Call;
use crate::duration::duration;
use crate::ui::reactive::every;

/// The time that a replay shows.
#[derive(Clone, Copy)]
pub(crate) struct StoppedClock(pub(crate) i64);

#[component]
pub(super) fn Elapsed(call: Signal<Call>) -> impl IntoView {
    let times = Memo::new(move |_| call.with(|call| (call.ran_ms, call.running_since, call.status.is_final())));
    let stopped = use_context::<StoppedClock>();
    let now = RwSignal::new(stopped.map_or(0, |clock| clock.0));
    Effect::new(move |_| {
        times.read().1.filter(|_| stopped.is_none())?;
        every(Duration::from_millis(500), move || now.set(js_sys::Date::now() as i64));
        Some(())
    });
    let text = Memo::new(move |_| match times.get() {
        (before, Some(since), _) => Some(format!("{} s", (before + (now.get() - since).max(0)) / 1000)),
        (ran @ 1.., None, true) => Some(duration(ran)),
        _ => None,
    });
    view! { <span class="gb-call-time">{text}</span> }
}
