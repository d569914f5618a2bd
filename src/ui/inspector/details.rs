//! One row of the waterfall: why it happened, its phases, what was sent and what came back.

use futures::FutureExt;
use leptos::prelude::*;

use super::waterfall::bars;
use super::{Inspected, facts, hint, tabs};
use crate::inspection::{Bar, Block, Exchange, Row, Side};
use crate::ui::call::json;
use crate::ui::erase::Erase;
use crate::ui::fold::Fold;
use crate::ui::functions;
use crate::ui::locale::t;
use crate::ui::reactive::task;

/// How many of a request's messages show at first.
const MESSAGES: usize = 20;

pub(super) fn details(inspected: Inspected, index: usize, row: Memo<Row>, tab: RwSignal<usize>) -> AnyView {
    let (name, has_exchange) = row.with_untracked(|row| (row.name.clone(), row.has_exchange));
    let content = move || match tab.get() {
        1 if has_exchange => exchange(inspected, index, row, Side::Sent),
        2 if has_exchange => exchange(inspected, index, row, Side::Received),
        _ => overview(row),
    };
    view! {
        <section class="gb-details">
            <header>
                <h2>{t(name)}</h2>
                {has_exchange.then(|| tabs("Details", &["Overview", "Sent", "Received"], tab))}
            </header>
            {content}
        </section>
    }
    .erase()
}

fn overview(row: Memo<Row>) -> AnyView {
    let phase = |bar: &Bar| {
        let drawn = bars(std::slice::from_ref(bar));
        view! { <li><span>{t(&bar.label)}</span>{drawn}<span>{bar.time.clone()}</span></li> }.erase()
    };
    view! {
        <div class="gb-overview">
            {facts("gb-facts", Memo::new(move |_| row.read().facts.clone()))}
            <ol class="gb-phases" aria-label=t("Timing")>{move || row.read().bars.iter().map(phase).collect_view()}</ol>
        </div>
    }
    .erase()
}

fn exchange(inspected: Inspected, index: usize, row: Memo<Row>, side: Side) -> AnyView {
    let limit = RwSignal::new(MESSAGES);
    let fetched = RwSignal::new(only("Loading…".into()));
    // A reply grows with the log until its row is over. What was sent changes with the row's status at most.
    let version = Memo::new(move |_| {
        let status = row.read().status;
        (status, (side == Side::Received && !status.is_final()).then(|| inspected.report.read().seq))
    });
    Effect::new(move || {
        // Read and not just tracked, since a memo follows nothing until it is first read.
        version.with(|_| ());
        let asking = functions::exchange(inspected.id.get_value(), inspected.turn, index, side, limit.get());
        task(asking.map(move |answer| fetched.set(answer.unwrap_or_else(|it| only(it.detail)))));
    });
    // Built again only when they change, so that what the person has opened stays open.
    let list = |pick: fn(&Exchange) -> &Vec<Block>, open: bool| {
        let blocks = Memo::new(move |_| pick(&fetched.read()).clone());
        move || blocks.get().into_iter().map(|it| block(it, open)).collect_view()
    };
    view! {
        <div class="gb-exchange">
            {move || fetched.read().note.clone().map(hint)}
            {list(|it| &it.preamble, false)}
            <button class="gb-button gb-more" hidden=move || fetched.read().earlier == 0 on:click=move |_| *limit.write() *= 4>
                {move || t(format!("Show earlier messages ({})", fetched.read().earlier))}
            </button>
            {list(|it| &it.blocks, true)}
        </div>
    }
    .erase()
}

fn only(note: String) -> Exchange {
    Exchange { note: Some(note), ..Exchange::default() }
}

fn block(Block { label, value }: Block, open: bool) -> AnyView {
    let show = if value.is_string() { json::text } else { json::tree };
    view! { <Fold class="gb-block" open summary=t(label).erase()>{show(value.clone())}</Fold> }.erase()
}
