//! The table of requests, calls and waits, each with its bars.

use leptos::prelude::*;

use super::details::details;
use super::{Inspected, hint};
use crate::inspection::{Bar, Row};
use crate::ui::call::look;
use crate::ui::erase::{Erase, list};
use crate::ui::icon::Icon;
use crate::ui::locale::t;
use crate::ui::reactive::change;

pub(super) fn waterfall(inspected: Inspected, selected: RwSignal<usize>) -> AnyView {
    let report = inspected.report;
    let count = Memo::new(move |_| report.read().rows.len());
    let is_empty = Memo::new(move |_| count.get() == 0);
    let row = move |index: usize| Memo::new(move |_| report.read().rows.get(index).cloned().unwrap_or_default());
    let heading = |name: &String| view! { <th class="gb-figure">{t(name)}</th> }.erase();
    let tick = |time: &String| view! { <span>{time.clone()}</span> }.erase();
    let tab = RwSignal::new(0);
    view! {
        <div class="gb-waterfall">
            <table>
                <thead>
                    <tr>
                        <th>{t("Name")}</th>
                        <th>{t("Status")}</th>
                        {move || report.read().columns.iter().map(heading).collect_view()}
                        <th><div class="gb-ticks">{move || report.read().ticks.iter().map(tick).collect_view()}</div></th>
                    </tr>
                </thead>
                <tbody>
                    {list(move || 0..count.get(), |index| *index, move |index| line(row(index), index, selected))}
                </tbody>
            </table>
        </div>
        {move || report.read().is_squeezed.then(|| hint("Long waits are drawn shorter than they were.".into()))}
        {move || match is_empty.get() {
            true => hint("This turn has made no request or call. Events shows all that happened.".into()),
            false => details(inspected, selected.get(), row(selected.get()), tab),
        }}
    }
    .erase()
}

fn line(row: Memo<Row>, index: usize, selected: RwSignal<usize>) -> AnyView {
    let (name, depth) = row.with_untracked(|row| (row.name.clone(), row.depth.to_string()));
    let status = Memo::new(move |_| row.read().status);
    let label = move || t(row.read().label.as_deref().unwrap_or(look(status.get()).1));
    let cell = |text: &String| view! { <td class="gb-figure">{t(text)}</td> }.erase();
    let is_selected = move || (selected.get() == index).then_some("true");
    view! {
        <tr data-status=move || look(status.get()).0 on:click=move |_| change(&selected, &index)>
            <td data-depth=depth>
                <button aria-current=is_selected>
                    {move || view! { <Icon icon=look(status.get()).2 /> }}
                    <span>{t(name)}</span>
                </button>
            </td>
            <td>{label}</td>
            {move || row.read().cells.iter().map(cell).collect_view()}
            <td>{move || bars(&row.read().bars)}</td>
        </tr>
    }
    .erase()
}

/// Drawn in SVG, since the page's security policy allows no inline styles.
pub(super) fn bars(bars: &[Bar]) -> AnyView {
    let bar =
        |Bar { look, x, width, .. }: Bar| view! { <rect data-look=look x=x width=width height="100%"></rect> }.erase();
    view! { <svg class="gb-bars" aria-hidden="true">{bars.iter().cloned().map(bar).collect_view()}</svg> }.erase()
}
