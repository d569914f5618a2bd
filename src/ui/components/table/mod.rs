//! Rows of data. Only one page of them is ever in the document, so size costs only when sorting and filtering.

mod grid;
mod rows;
mod tools;

use grid::grid;
use leptos::prelude::*;
use rows::Sort;
use tools::{pager, toolbar};

use super::answering::{AnswerForm, Answering};
use crate::protocol::{ComponentKind, ComponentState, Payload, Table};
use crate::ui::erase::Erase;

const PAGE: usize = 10;
/// The rows that the server writes. Without JavaScript there are no pages, and the style sheet shows all of these.
const PLAIN_PAGE: usize = 100;

/// A table that sorts, filters, turns pages, downloads as CSV and lets a row be chosen.
#[component]
pub fn DataTable(
    /// The columns and rows.
    table: Table,
    /// How the choice of a row is answered.
    #[prop(optional)]
    answering: Answering,
) -> impl IntoView {
    let kind = table.selectable.then(|| ComponentKind::from(table.clone()));
    let view = TableView::new(table, &answering);
    let grid = match kind {
        Some(kind) => view! { <AnswerForm kind answering>{grid(view)}</AnswerForm> }.erase(),
        None => grid(view),
    };
    view! { <div class="gb-ui-panel gb-ui-table">{toolbar(view)}{grid}{pager(view)}</div> }
}

/// What a table's parts share.
#[derive(Clone, Copy)]
struct TableView {
    table: StoredValue<Table>,
    sort: RwSignal<Option<Sort>>,
    query: RwSignal<String>,
    page: RwSignal<usize>,
    /// False on the server and during hydration.
    live: RwSignal<bool>,
    /// The indexes of the rows that pass the filter, in order.
    order: Memo<Vec<usize>>,
    chosen: Memo<Option<usize>>,
    locked: Signal<bool>,
}

impl TableView {
    fn new(table: Table, answering: &Answering) -> Self {
        let (table, state) = (StoredValue::new(table), answering.state);
        let (sort, query, live) = (RwSignal::new(None), RwSignal::new(String::new()), RwSignal::new(false));
        let sorted = Memo::new(move |_| rows::sorted(&table.read_value(), sort.get()));
        let searchable = Memo::new(move |_| rows::searchable(&table.read_value()));
        let order = Memo::new(move |_| match query.get().trim() {
            "" => sorted.get(),
            query => rows::filtered(&sorted.read(), &searchable.read(), query),
        });
        let chosen = Memo::new(move |_| match *state.read() {
            ComponentState::Answered(Payload::RowSelect { row_index }) => Some(row_index),
            _ => None,
        });
        let page = RwSignal::new(0);
        // Turns to the answer, which may have come from another tab.
        Effect::new(move || {
            live.set(true);
            if let Some(place) = chosen.get().and_then(|row| order.read_untracked().iter().position(|it| *it == row)) {
                page.set(place / PAGE);
            }
        });
        Self { table, sort, query, page, live, order, chosen, locked: answering.locked() }
    }

    /// The indexes of the rows in the document.
    fn shown(self) -> Vec<usize> {
        let size = if self.live.get() { PAGE } else { PLAIN_PAGE };
        self.order.read().iter().copied().skip(self.page.get() * PAGE).take(size).collect()
    }

    /// Goes from ascending to descending to the original order.
    fn sort_by(self, column: usize) {
        self.page.set(0);
        self.sort.set(match self.sort.get_untracked().filter(|sort| sort.column == column) {
            None => Some(Sort { column, descending: false }),
            Some(sort) => (!sort.descending).then_some(Sort { column, descending: true }),
        });
    }
}
