//! Pie charts. A number ties each slice to its line of the legend, as its colour does.

use leptos::prelude::*;

use super::geometry::{polar, slice};
use crate::protocol::Chart;
use crate::ui::erase::Erase;
use crate::ui::locale::t;

const MOST_SLICES: usize = 8;
/// A thinner slice has no room for its number.
const THINNEST_NUMBERED: f64 = 0.03;

pub(super) fn pie(chart: &Chart) -> AnyView {
    let shares = shares(chart);
    let (mut slices, mut legend, mut from) = (Vec::new(), Vec::new(), 0.0);
    for (place, (label, share)) in shares.into_iter().enumerate() {
        let (x, y) = polar(from + share / 2.0, 38.0);
        let number = (share >= THINNEST_NUMBERED)
            .then(|| view! { <text x=format!("{x:.2}") y=format!("{y:.2}")>{place + 1}</text> });
        slices.push(view! { <g data-series=place><path d=slice(from, from + share) />{number}</g> });
        legend.push(view! {
            <li>
                <b data-series=place>{place + 1}</b>
                <span>{label}</span>
                <span class="gb-ui-muted">{format!("{:.1}%", share * 100.0)}</span>
            </li>
        });
        from += share;
    }
    let name = t(format!("Pie chart: {}", chart.title));
    view! {
        <div class="gb-ui-pie">
            <svg viewBox="-50 -50 100 100" role="img" aria-label=name>{slices}</svg>
            <ul>{legend}</ul>
        </div>
    }
    .erase()
}

/// Each slice's label and part of the whole. If there are too many, the smallest become one.
fn shares(chart: &Chart) -> Vec<(String, f64)> {
    let values = chart.series.first().into_iter().flat_map(|series| &series.values);
    let parts = chart.labels.iter().zip(values).filter_map(|(label, value)| Some((label.clone(), (*value)?)));
    let mut parts: Vec<_> = parts.filter(|(_, value)| *value > 0.0).collect();
    if parts.len() > MOST_SLICES {
        parts.sort_by(|a, b| b.1.total_cmp(&a.1));
        let rest = parts.split_off(MOST_SLICES - 1);
        parts.push((t(format!("{} others", rest.len())), rest.iter().map(|(_, value)| value).sum()));
    }
    let total: f64 = parts.iter().map(|(_, value)| value).sum();
    parts.into_iter().map(|(label, value)| (label, value / total)).collect()
}
