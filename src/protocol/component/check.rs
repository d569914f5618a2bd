//! Checks that a component makes sense. The faults are worded for its author, who is often a model.

use std::collections::HashSet;
use std::ops::RangeInclusive;

use super::{Button, Chart, ChartKind, Choice, ComponentKind, Field, Table};

pub(super) const MOST_COLUMNS: usize = 30;
pub(super) const MOST_CARD_FIELDS: usize = 40;
pub(super) const MOST_SERIES: usize = 6;
const MOST_ROWS: usize = 10_000;
const MOST_POINTS: usize = 2_000;
const MOST_OPTIONS: usize = 300;
const LONGEST_LABEL: usize = 300;

impl ComponentKind {
    /// Checks that it can be shown and answered: enough options, unique ids, rows that fit the columns and so on.
    pub fn check(&self) -> Result<(), Vec<String>> {
        if let Some(fallback) = self.fallback() {
            return fallback.check();
        }
        let mut check = Check::default();
        match self {
            Self::Text(text) => check.that(!text.content.trim().is_empty(), || "`content` is empty".into()),
            Self::Selection(selection) => {
                check.label("`title`", &selection.title);
                check.options("`options`", &selection.options, 2);
            }
            Self::Form(form) => {
                check.label("`title`", &form.title);
                check.count("`fields`", form.fields.len(), 1..=50);
                check.keys("`fields`", "name", form.fields.iter().map(|field| &field.name));
                form.fields.iter().for_each(|field| check.field(field));
            }
            Self::Confirmation(confirmation) => {
                check.label("`title`", &confirmation.title);
                check.count("`summary`", confirmation.summary.len(), 0..=50);
            }
            Self::Card(card) => {
                check.label("`title`", &card.title);
                check.count("`fields`", card.fields.len(), 0..=MOST_CARD_FIELDS);
                check.buttons("`actions`", &card.actions, 0);
            }
            Self::Steps(steps) => {
                check.count("`steps`", steps.steps.len(), 1..=20);
                steps.steps.iter().for_each(|step| check.label("a step's `label`", &step.label));
                check.that(steps.current_step <= steps.steps.len(), || "`currentStep` is past the last step".into());
            }
            Self::Table(table) => check.table(table),
            Self::ActionButtons(group) => check.buttons("`buttons`", &group.buttons, 1),
            Self::Chart(chart) => check.chart(chart),
            Self::Unknown(_) => check.0.push(
                "`type` must be text, selection, form, confirmation, card, steps, table, action_buttons or chart"
                    .into(),
            ),
        }
        check.0.dedup();
        if check.0.is_empty() { Ok(()) } else { Err(check.0) }
    }
}

#[derive(Default)]
struct Check(Vec<String>);

impl Check {
    fn that(&mut self, holds: bool, fault: impl FnOnce() -> String) {
        self.0.extend((!holds).then(fault));
    }

    fn count(&mut self, what: &str, count: usize, allowed: RangeInclusive<usize>) {
        self.that(count >= *allowed.start(), || format!("{what} needs at least {}, and has {count}", allowed.start()));
        self.that(count <= *allowed.end(), || format!("{what} takes at most {}, and has {count}", allowed.end()));
    }

    fn label(&mut self, what: &str, text: &str) {
        self.that(!text.trim().is_empty(), || format!("{what} is empty"));
        self.that(text.chars().count() <= LONGEST_LABEL, || format!("{what} is over {LONGEST_LABEL} characters"));
    }

    fn keys<'a>(&mut self, what: &str, key: &str, keys: impl Iterator<Item = &'a String>) {
        let mut seen = HashSet::new();
        for text in keys {
            self.label(&format!("one `{key}` in {what}"), text);
            // Browsers rewrite line breaks in what a form posts, so the key would not come back.
            self.that(!text.contains(char::is_control), || format!("one `{key}` in {what} has a control character"));
            self.that(seen.insert(text), || format!("{what} repeats the {key} {text:?}; each must be unique"));
        }
    }

    fn options(&mut self, what: &str, options: &[Choice], least: usize) {
        self.count(what, options.len(), least..=MOST_OPTIONS);
        self.keys(what, "id", options.iter().map(|option| &option.id));
        options.iter().for_each(|option| self.label(&format!("one `label` in {what}"), &option.label));
        let usable = options.is_empty() || options.iter().any(|option| !option.disabled);
        self.that(usable, || format!("all of {what} are disabled"));
    }

    fn buttons(&mut self, what: &str, buttons: &[Button], least: usize) {
        self.count(what, buttons.len(), least..=12);
        self.keys(what, "id", buttons.iter().map(|button| &button.id));
        buttons.iter().for_each(|button| self.label(&format!("one `label` in {what}"), &button.label));
    }

    fn field(&mut self, field: &Field) {
        let what = format!("field {:?}", field.name);
        self.label(&format!("the `label` of {what}"), &field.label);
        if field.kind.has_options() {
            self.options(&format!("`options` of {what}"), &field.options, 1);
        }
        if let Some(Err(error)) = field.regex() {
            self.0.push(format!("the `pattern` of {what} is not valid: {error}"));
        }
        self.0.extend(field.range_fault().map(|fault| format!("in {what}, {fault}")));
        let crossed = field.max_length.is_some() && field.min_length > field.max_length;
        self.that(!crossed, || format!("in {what}, `minLength` is above `maxLength`"));
    }

    fn table(&mut self, table: &Table) {
        let width = table.columns.len();
        self.count("`columns`", width, 1..=MOST_COLUMNS);
        self.count("`rows`", table.rows.len(), 0..=MOST_ROWS);
        if let Some((index, row)) = table.rows.iter().enumerate().find(|(_, row)| row.len() != width) {
            self.0.push(format!("row {} has {} cells for {width} columns", index + 1, row.len()));
        }
    }

    fn chart(&mut self, chart: &Chart) {
        let points = chart.labels.len();
        self.label("`title`", &chart.title);
        self.count("`labels`", points, 1..=MOST_POINTS);
        self.count("`series`", chart.series.len(), 1..=if chart.kind == ChartKind::Pie { 1 } else { MOST_SERIES });
        for series in &chart.series {
            let (name, count) = (&series.name, series.values.len());
            self.that(count == points, || format!("series {name:?} has {count} values for {points} labels"));
        }
        let values = || chart.series.iter().flat_map(|series| &series.values).flatten();
        self.that(values().all(|value| value.abs() < 1e100), || "a value is too large to draw".into());
        if chart.kind == ChartKind::Pie {
            let whole = values().all(|value| *value >= 0.0) && values().any(|value| *value > 0.0);
            self.that(whole, || "a pie needs a value above zero and none below; use a bar chart".into());
        } else {
            self.that(values().next().is_some(), || "`series` holds no numbers".into());
        }
    }
}
