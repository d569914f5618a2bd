//! A turn's raw events, with a filter.

use std::sync::Arc;

use leptos::prelude::*;

use super::Inspected;
use crate::inspection::{Filter, Line};
use crate::own_json;
use crate::ui::call::json;
use crate::ui::erase::{Erase, list};
use crate::ui::fold::Fold;
use crate::ui::locale::t;

/// How many events show at first.
const PAGE: usize = 200;
/// How much of an event's fields shows on its line.
const GIST_BYTES: usize = 240;

pub(super) fn events(Inspected { lines, .. }: Inspected) -> AnyView {
    let (typed, limit) = (RwSignal::new(String::new()), RwSignal::new(PAGE));
    let passing = Memo::new(move |_| {
        let (filter, lines) = (Filter::new(&typed.read()), lines.read());
        (0..lines.len()).filter(|index| filter.passes(&lines[*index])).collect::<Vec<_>>()
    });
    let shown = move || passing.read().iter().copied().take(limit.get()).collect::<Vec<_>>();
    let is_whole = move || passing.read().len() <= limit.get();
    let count = move || match lines.read().len() {
        0 => "Loading…".to_owned(),
        all => format!("{} of {all} events", passing.read().len()),
    };
    view! {
        <div class="gb-toolbar">
            <input
                class="gb-input"
                type="search"
                aria-label=t("Filter events")
                placeholder=t("Filter, such as: tool -running")
                on:input=move |event| typed.set(event_target_value(&event))
            />
            <span>{move || t(count())}</span>
        </div>
        <div class="gb-events">
            {list(shown, |index| *index, move |index| event(index, lines))}
        </div>
        <button class="gb-button gb-more" hidden=is_whole on:click=move |_| *limit.write() *= 4>{t("Show more")}</button>
    }
    .erase()
}

fn event(index: usize, lines: RwSignal<Vec<Line>>) -> AnyView {
    let summary = lines.with_untracked(|lines| {
        let (line, (kind, fields)) = (&lines[index], lines[index].gist());
        let fields = &fields[..fields.floor_char_boundary(GIST_BYTES)];
        let cells = [line.seq.to_string(), line.time.clone(), kind.to_owned(), fields.to_owned()];
        cells.into_iter().map(|text| view! { <span>{text}</span> }.erase()).collect_view().erase()
    });
    let whole = move || json::tree(Arc::new(own_json::read(&lines.read_untracked()[index].json).unwrap_or_default()));
    view! { <Fold class="gb-event" summary>{whole()}</Fold> }.erase()
}
