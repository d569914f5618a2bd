//! The turn as it was after any one of its events, from the thread's own fold and views.

use leptos::prelude::*;

use super::{Inspected, hint};
use crate::conversation::{Part, Touched};
use crate::inspection::Line;
use crate::own_json;
use crate::protocol::Event;
use crate::ui::ThinkingIndicator;
use crate::ui::call::StoppedClock;
use crate::ui::erase::Erase;
use crate::ui::functions::Opening;
use crate::ui::live::Live;
use crate::ui::locale::t;
use crate::ui::thread::TurnView;

pub(super) fn replay(inspected: Inspected) -> AnyView {
    let lines = inspected.lines;
    let last = Memo::new(move |_| lines.read().len().checked_sub(1));
    // At the end, it stays at the end as a live run goes on.
    let chosen = RwSignal::new(None::<usize>);
    let position = Memo::new(move |_| chosen.get().or(last.get()));
    let drag = move |event: leptos::ev::Event| {
        chosen.set(event_target_value(&event).parse().ok().filter(|index| Some(*index) < last.get_untracked()));
    };
    let caption = move || {
        let line = position.get().and_then(|index| lines.read_untracked().get(index).cloned());
        line.map(|line| format!("{} · {} · {}", line.time, line.seq, line.gist().0)).unwrap_or_default()
    };
    // The range comes first, or the browser would clamp the value to the old one.
    let slider = NodeRef::<leptos::html::Input>::new();
    Effect::new(move |_| {
        let slider = slider.get()?;
        slider.set_max(&last.get()?.to_string());
        slider.set_value(&position.get()?.to_string());
        Some(())
    });
    let scene = move || match position.get() {
        Some(index) => untrack(|| scene(inspected, &lines.read()[..=index])),
        None => hint("Loading…".into()),
    };
    view! {
        <div class="gb-toolbar gb-scrubber">
            <input type="range" aria-label=t("Moment in the turn") aria-valuetext=caption node_ref=slider on:input=drag />
            <span>{caption}</span>
        </div>
        <div class="gb-replay gb-column" inert>{scene}</div>
    }
    .erase()
}

fn scene(inspected: Inspected, lines: &[Line]) -> AnyView {
    let (mut state, mut touched, mut now) = (inspected.report.read().start.clone(), Touched::default(), 0);
    for event in lines.iter().filter_map(|line| own_json::read::<Event>(&line.json).ok()) {
        state.apply(&event, &mut touched);
        now = event.at;
    }
    // Or its card would offer to run the call in this tab.
    for part in state.turns.iter_mut().flat_map(|turn| &mut turn.parts) {
        if let Part::Call(call) = part {
            call.in_browser = false;
        }
    }
    provide_context(StoppedClock(now));
    let mut opening = Opening { state, at: None, models: Vec::new(), starters: Vec::new(), refused: None };
    let live = Live::new(inspected.id.get_value(), &mut opening);
    let turn = live.turns.read().last().cloned();
    view! {
        {turn.map(|turn| view! { <TurnView live is_marked=false turn /> })}
        <ThinkingIndicator activity=live.activity />
    }
    .erase()
}
