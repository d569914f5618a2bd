//! A chart's scales and shapes. Positions are percentages of the plot, so that it can stretch while its text doesn't.

use std::f64::consts::TAU;

/// The time that a browser takes to fill a path grows faster than its edges do.
const BARS_IN_A_PATH: usize = 50;

/// A value axis with round ticks.
pub(super) struct Axis {
    /// The lowest and highest tick, in steps.
    ends: (f64, f64),
    step: f64,
}

impl Axis {
    pub(super) fn new(values: impl Iterator<Item = f64>) -> Self {
        let (low, high) = values.fold((f64::MAX, f64::MIN), |(low, high), value| (low.min(value), high.max(value)));
        // Values that are all but equal give no scale of their own, so they are measured from zero.
        let flat = |low: f64, high: f64| high - low <= high.abs() * 1e-9 + 1e-100;
        let ranges = [(low, high), (low.min(0.0), high.max(0.0))];
        let (low, high) = ranges.into_iter().find(|(low, high)| !flat(*low, *high)).unwrap_or((0.0, 1.0));
        let rough = (high - low) / 5.0;
        let power = 10_f64.powf(rough.log10().floor());
        let step = [1.0, 2.0, 5.0].into_iter().map(|it| it * power).find(|step| *step >= rough).unwrap_or(10.0 * power);
        Self { ends: ((low / step).floor(), (high / step).ceil()), step }
    }

    /// How far down the plot `value` is.
    pub(super) fn y(&self, value: f64) -> f64 {
        100.0 * (self.ends.1 - value / self.step) / (self.ends.1 - self.ends.0)
    }

    /// Each tick's value and label, from the top.
    pub(super) fn ticks(&self) -> Vec<(f64, String)> {
        let units = [(1e12, "T"), (1e9, "B"), (1e6, "M"), (1e3, "k")];
        let largest = self.ends.0.abs().max(self.ends.1.abs()) * self.step;
        let (unit, suffix) =
            units.into_iter().find(|(unit, _)| largest >= *unit && self.step >= unit / 2.0).unwrap_or((1.0, ""));
        let decimals = (-(self.step / unit).log10() - 1e-9).ceil().max(0.0) as usize;
        let label = |value: f64| match value {
            0.0 => "0".into(),
            _ if !(1e-6..1e16).contains(&largest) => format!("{value:.2e}"),
            _ => format!("{:.decimals$}{suffix}", value / unit),
        };
        let values =
            (0..=((self.ends.1 - self.ends.0) as u8).min(10)).map(|down| (self.ends.1 - f64::from(down)) * self.step);
        values.map(|value| (value, label(value))).collect()
    }
}

/// How far across the plot the middle of a point's band is.
pub(super) fn x(index: usize, count: usize) -> f64 {
    100.0 * (index as f64 + 0.5) / count as f64
}

/// The paths for the bars of a series, which is number `place` of `of` side by side.
pub(super) fn bars(values: &[Option<f64>], axis: &Axis, place: usize, of: usize) -> Vec<String> {
    let group = (70.0 / values.len() as f64).min(9.0 * of as f64);
    let (slot, zero) = (group / of as f64, axis.y(0.0));
    let bar = |(index, value): (usize, &Option<f64>)| {
        let left = x(index, values.len()) - group / 2.0 + slot * (place as f64 + 0.04);
        Some(format!("M{left:.3} {zero:.2}V{:.2}h{:.3}V{zero:.2}z", axis.y((*value)?), slot * 0.92))
    };
    let bars: Vec<String> = values.iter().enumerate().filter_map(bar).collect();
    bars.chunks(BARS_IN_A_PATH).map(|bars| bars.concat()).collect()
}

/// The path of a line that breaks at gaps, and the path of its dots. Among many points, only lone ones get a dot.
pub(super) fn line(values: &[Option<f64>], axis: &Axis) -> (String, String) {
    let (mut line, mut dots) = (String::new(), String::new());
    for (index, value) in values.iter().enumerate() {
        let Some(value) = value else { continue };
        let point = format!("{:.2} {:.2}", x(index, values.len()), axis.y(*value));
        let joined = index > 0 && values[index - 1].is_some();
        line += &format!("{}{point}", if joined { 'L' } else { 'M' });
        if values.len() <= 31 || !joined && values.get(index + 1).is_none_or(Option::is_none) {
            dots += &format!("M{point}h0");
        }
    }
    (line, dots)
}

/// The point at `radius` from the origin, `turn` of the way round from the top.
pub(super) fn polar(turn: f64, radius: f64) -> (f64, f64) {
    (radius * (turn * TAU).sin(), -radius * (turn * TAU).cos())
}

/// The path of a ring's part between two turns. Each edge is two arcs, as a single one can't make a full circle.
pub(super) fn slice(from: f64, to: f64) -> String {
    let at = |turn, radius| {
        let (x, y) = polar(turn, radius);
        format!("{x:.2} {y:.2}")
    };
    let middle = f64::midpoint(from, to);
    let outer = format!("M{}A49 49 0 0 1 {}A49 49 0 0 1 {}", at(from, 49.0), at(middle, 49.0), at(to, 49.0));
    format!("{outer}L{}A27 27 0 0 0 {}A27 27 0 0 0 {}z", at(to, 27.0), at(middle, 27.0), at(from, 27.0))
}

/// The labels that fit an axis `room` Latin letters wide, with their indexes: all if they are few, else every nth.
pub(super) fn fitting(labels: &[String], room: usize) -> Vec<(usize, String)> {
    let width = |c: char| if c < '\u{2e80}' { 1 } else { 2 };
    let longest = labels.iter().map(|label| label.chars().map(width).sum::<usize>()).max().unwrap_or(0);
    let every = if labels.len() * 6 <= room { 1 } else { (labels.len() * (longest.min(16) + 1)).div_ceil(room) };
    let each = room * every / labels.len().max(1);
    let shorten = |label: &String| {
        let mut used = 0;
        let fits = |c: &char| {
            used += width(*c);
            used <= each
        };
        let mut kept: String = label.chars().take_while(fits).collect();
        if kept.len() < label.len() {
            kept.pop();
            kept.push('…');
        }
        kept
    };
    // Labels sit in the middle of whole strides, so that none hangs over an end.
    let whole = labels.len() / every * every;
    labels.iter().take(whole).map(shorten).enumerate().skip(every / 2).step_by(every).collect()
}

#[cfg(all(test, feature = "ssr"))]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[track_caller]
    fn check(values: &[f64], ticks: &str) {
        let labels: Vec<_> = Axis::new(values.iter().copied()).ticks().into_iter().map(|(_, label)| label).collect();
        assert_eq!(labels.join(" "), ticks);
    }

    #[test]
    fn ticks_are_round() {
        check(&[0.0, 87.0], "100 80 60 40 20 0");
        check(&[-12.0, 7.0], "10 5 0 -5 -10 -15");
        check(&[0.0, 0.42], "0.5 0.4 0.3 0.2 0.1 0");
        check(&[0.0, 1_900_000.0], "2.0M 1.5M 1.0M 0.5M 0");
        check(&[4.0, 4.0], "4 3 2 1 0");
        check(&[], "1.0 0.8 0.6 0.4 0.2 0");
    }

    #[test]
    fn a_line_breaks_at_a_gap() {
        let axis = Axis::new([0.0, 10.0].into_iter());
        assert_eq!(line(&[Some(0.0), Some(10.0), None, Some(5.0)], &axis).0, "M12.50 100.00L37.50 0.00M87.50 50.00");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn every_value_is_inside_the_plot(digits in prop::collection::vec(-999..999, 1..5), power in -120..90) {
            let values: Vec<_> = digits.iter().map(|it| f64::from(*it) * 10_f64.powi(power)).collect();
            let axis = Axis::new(values.iter().copied());
            prop_assert!(values.iter().all(|value| (-0.01..100.01).contains(&axis.y(*value))));
        }
    }
}
