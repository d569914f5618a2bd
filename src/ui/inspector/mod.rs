//! The inspector: one turn's waterfall, events and replay, live or past.

mod details;
mod events;
mod replay;
mod waterfall;

use std::time::Duration;

use gloo_timers::future::sleep;
use leptos::prelude::*;

use super::banner::{banner, loading};
use super::erase::Erase;
use super::icon::Icon;
use super::live::Live;
use super::reactive::{change, task};
use super::route::{Back, Router};
use super::transport::preloaded;
use super::{Page, functions};
use crate::inspection::{Line, Report};
use crate::protocol::{ConversationId, Problem, Seq};
use crate::ui::locale::t;

/// How often it asks for news: while something is under way, and otherwise.
const REFRESH: (Duration, Duration) = (Duration::from_millis(400), Duration::from_secs(2));

#[derive(Clone, Copy)]
struct Inspected {
    id: StoredValue<ConversationId>,
    turn: Seq,
    report: RwSignal<Report>,
    /// Fetched only while a view needs them.
    lines: RwSignal<Vec<Line>>,
    trouble: RwSignal<Option<Problem>>,
}

pub(super) fn page(conversation: ConversationId, turn: Seq, router: Router) -> AnyView {
    let (first, back) = (functions::inspect(conversation.clone(), turn, None, None), conversation.clone());
    let content = move |first: Result<Option<Report>, Problem>| {
        first.map_or_else(banner, |report| report.map(|report| opened(conversation, turn, report)).erase())
    };
    let to = if router.left.get_value() == Some(turn) { Page::At(turn) } else { Page::Chat };
    view! {
        <div class="gb-scroll">
            <section class="gb-sheet gb-inspector">
                <Back conversation=back router to />
                <h1>{t("Inspector")}</h1>
                {preloaded(first, loading, content)}
            </section>
        </div>
    }
    .erase()
}

/// The way in from a turn. A chat that is embedded in another app has no such page, and no link.
pub(super) fn link(live: Live, turn: Seq) -> Option<AnyView> {
    let router = use_context::<Router>()?;
    let address = move || Page::Inspector(turn).address(&live.id.read_value());
    let follow = move |click| {
        router.left.set_value((live.newest.get_untracked() != Some(turn)).then_some(turn));
        router.follow(&click, &address());
    };
    let link = view! {
        <a class="gb-button gb-inspect" data-variant="ghost" aria-label=t("Inspect") title=t("Inspect") href=address() on:click=follow>
            <Icon icon=icondata_lu::LuChartNoAxesGantt />
        </a>
    };
    Some(link.erase())
}

fn opened(id: ConversationId, turn: Seq, report: Report) -> AnyView {
    let title = report.title.clone();
    let (id, report) = (StoredValue::new(id), RwSignal::new(report));
    let inspected = Inspected { id, turn, report, lines: RwSignal::default(), trouble: RwSignal::default() };
    let (tab, selected) = (RwSignal::new(0), RwSignal::new(0));
    Effect::new(move || task(inspected.keep_up(tab.get() > 0)));
    let content = move || match tab.get() {
        0 => waterfall::waterfall(inspected, selected),
        1 => events::events(inspected),
        _ => replay::replay(inspected),
    };
    view! {
        <p>{title}</p>
        {move || inspected.trouble.get().map(banner)}
        {facts("gb-totals", Memo::new(move |_| report.read().totals.clone()))}
        {tabs("Views", &["Waterfall", "Events", "Replay"], tab)}
        {content}
    }
    .erase()
}

impl Inspected {
    async fn keep_up(self, with_lines: bool) {
        let mut seen = None;
        loop {
            let after = with_lines.then(|| self.lines.read_untracked().last().map_or(0, |line| line.seq));
            let news = functions::inspect(self.id.get_value(), self.turn, seen, after).await;
            change(&self.trouble, &news.as_ref().err().cloned());
            if let Ok(Some(mut report)) = news {
                seen = (!report.is_open).then_some(report.seq);
                if !report.lines.is_empty() {
                    self.lines.write().append(&mut report.lines);
                }
                self.report.set(report);
            }
            sleep(if seen.is_none() { REFRESH.0 } else { REFRESH.1 }).await;
            while document().hidden() {
                sleep(REFRESH.0).await;
            }
        }
    }
}

fn hint(text: String) -> AnyView {
    view! { <p class="gb-hint">{t(text)}</p> }.erase()
}

fn tabs(label: &'static str, names: &'static [&'static str], chosen: RwSignal<usize>) -> AnyView {
    let tab = move |(index, name): (usize, &&'static str)| {
        let is_chosen = move || if chosen.get() == index { "true" } else { "false" };
        view! { <button aria-pressed=is_chosen on:click=move |_| change(&chosen, &index)>{t(name)}</button> }.erase()
    };
    view! { <div class="gb-tabs" role="group" aria-label=t(label)>{names.iter().enumerate().map(tab).collect_view()}</div> }
        .erase()
}

fn facts(class: &'static str, facts: Memo<Vec<(String, String)>>) -> AnyView {
    let fact = |(name, value): (String, String)| view! { <div><dt>{t(name)}</dt><dd>{t(value)}</dd></div> }.erase();
    view! { <dl class=class>{move || facts.get().into_iter().map(fact).collect_view()}</dl> }.erase()
}
