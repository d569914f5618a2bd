//! Bar and line charts. Each series has its own hatching or dashes as well as its colour.

use leptos::prelude::*;
use leptos::svg;

use super::geometry::{Axis, bars, fitting, line, x};
use crate::protocol::{Chart, ChartKind, Series};
use crate::ui::erase::Erase;
use crate::ui::locale::t;

/// Beyond this many points, the bands are too thin to point at.
const MOST_TOOLTIPS: usize = 120;

pub(super) fn plot(chart: &Chart) -> AnyView {
    let is_bar = chart.kind == ChartKind::Bar;
    let values = chart.series.iter().flat_map(|series| &series.values).flatten().copied();
    // A bar's length means nothing unless it starts at zero.
    let axis = Axis::new(values.filter(|value| value.is_finite()).chain(is_bar.then_some(0.0)));
    let ticks = axis.ticks();
    let rules: String = ticks.iter().map(|(value, _)| format!("M0 {:.2}H100", axis.y(*value))).collect();
    let zero = ticks.iter().any(|(value, _)| *value == 0.0).then(|| format!("M0 {:.2}H100", axis.y(0.0)));
    let ticks: Vec<_> = ticks.into_iter().map(|(_, label)| view! { <span>{label}</span> }).collect();
    let marks = |(place, series): (usize, &Series)| {
        if is_bar {
            let paths = bars(&series.values, &axis, place, chart.series.len());
            layer(Some(place), paths.into_iter().map(|path| ("gb-ui-bars", path)).collect())
        } else {
            let (line, dots) = line(&series.values, &axis);
            layer(Some(place), vec![("gb-ui-line", line), ("gb-ui-dots", dots)])
        }
    };
    let marks: Vec<_> = chart.series.iter().enumerate().map(marks).collect();
    let grid = layer(None, vec![("gb-ui-rules", rules), ("gb-ui-zero", zero.unwrap_or_default())]);
    let name = t(format!("{} chart: {}. Its numbers follow.", if is_bar { "Bar" } else { "Line" }, chart.title));
    let (legend, tooltips) = (legend(chart, is_bar), tooltips(chart));
    let labels = [labels(chart, "wide", 76), labels(chart, "narrow", 38)];
    view! {
        {legend}
        <div class="gb-ui-plot" role="img" aria-label=name>
            <div class="gb-ui-y">{ticks}</div>
            <div class="gb-ui-layers">{grid}{marks}{tooltips}</div>
            {labels}
        </div>
    }
    .erase()
}

/// Paths, by class, in a square that stretches to fill its box.
fn layer(series: Option<usize>, paths: Vec<(&'static str, String)>) -> AnyView {
    let paths: Vec<_> = paths.into_iter().map(|(class, path)| view! { <path class=class d=path /> }).collect();
    view! { <svg viewBox="0 0 100 100" preserveAspectRatio="none" aria-hidden="true" data-series=series>{paths}</svg> }
        .erase()
}

fn legend(chart: &Chart, is_bar: bool) -> AnyView {
    let sample = if is_bar { ("gb-ui-bars", "M0 0H100V100H0z") } else { ("gb-ui-line", "M0 50H100") };
    let entry = |(place, series): (usize, &Series)| {
        view! { <li>{layer(Some(place), vec![(sample.0, sample.1.into())])}{series.name.clone()}</li> }
    };
    let entries: Vec<_> = chart.series.iter().enumerate().map(entry).collect();
    view! { <ul class="gb-ui-legend">{entries}</ul> }.erase()
}

/// The server can't know the width, so it writes a set of labels for each and the style sheet picks one.
fn labels(chart: &Chart, width: &'static str, room: usize) -> AnyView {
    let label = |(index, label): (usize, String)| {
        view! { <text x=format!("{:.2}%", x(index, chart.labels.len())) y="18">{label}</text> }
    };
    let labels: Vec<_> = fitting(&chart.labels, room).into_iter().map(label).collect();
    view! { <svg class="gb-ui-x" data-width=width>{labels}</svg> }.erase()
}

fn tooltips(chart: &Chart) -> Option<AnyView> {
    let band = 100.0 / chart.labels.len() as f64;
    let tooltip = |(index, label): (usize, &String)| {
        let values = chart.series.iter().filter_map(|it| Some(format!("\n{}: {}", it.name, (*it.values.get(index)?)?)));
        let title = svg::title().child(format!("{label}{}", values.collect::<String>()));
        view! { <rect x=format!("{:.2}%", band * index as f64) width=format!("{band:.2}%") height="100%">{title}</rect> }
    };
    (chart.labels.len() <= MOST_TOOLTIPS).then(|| {
        let bands: Vec<_> = chart.labels.iter().enumerate().map(tooltip).collect();
        view! { <svg class="gb-ui-bands">{bands}</svg> }.erase()
    })
}
