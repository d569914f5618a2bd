//! Keeps a bounded stretch of a long thread on the page, and moves it as the person scrolls.

use leptos::ev::MouseEvent;
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::deferred::MARKDOWN;
use super::functions;
use super::live::Live;
use super::locale::t;
use super::plain::turn_address;
use super::scroll::{Edge, Scroll};
use crate::conversation::WINDOW;

/// The most turns on the page.
pub(super) const MOST_SHOWN: usize = 4 * WINDOW;

/// Loads the page beyond one edge when that comes near. It is also a link, for a browser with no scripts.
#[component]
pub(super) fn Beyond(live: Live, scroll: Scroll, edge: Edge) -> impl IntoView {
    // The turn to count from, while there is more that way.
    let from = Memo::new(move |_| match edge {
        Edge::Start => live.turns.read().first()?.parent,
        Edge::End => live.turns.read().last().map(|turn| turn.id).filter(|id| Some(*id) != live.newest.get()),
    });
    let asked = StoredValue::new(None);
    let load = move || {
        let turn = from.get_untracked().filter(|turn| asked.write_value().replace(*turn) != Some(*turn))?;
        let id = live.id.get_value();
        spawn_local(async move {
            let page = functions::page(id, turn, if edge == Edge::End { WINDOW } else { 0 }).await;
            asked.try_set_value(None);
            match page {
                Ok(turns) if from.try_get_untracked() == Some(Some(turn)) => {
                    scroll.hold();
                    live.extend(edge, &turns);
                }
                Ok(_) => {}
                Err(problem) => _ = live.refusal.try_set(Some(problem)),
            }
        });
        Some(())
    };
    // Texts that came before their renderer would change their height after the scroll had been held.
    Effect::new(move |_| (scroll.nearing.get() == Some(edge) && MARKDOWN.get().is_some()).then(load));
    let click = move |click: MouseEvent| {
        click.prevent_default();
        load();
    };
    view! {
        <a class="gb-button gb-earlier" hidden=move || from.read().is_none() on:click=click
            href=move || from.get().map(|turn| turn_address(&live.id.read_value(), turn))>
            {t(if edge == Edge::Start { "Show earlier messages" } else { "Show later messages" })}
        </a>
    }
}
