//! The headings and cells.

use leptos::prelude::*;

use super::{TableView, rows};
use crate::protocol::plain_text;
use crate::ui::erase::Erase;
use crate::ui::icon::Icon;
use crate::ui::locale::t;

pub(super) fn grid(view: TableView) -> AnyView {
    let table = view.table.read_value();
    let numeric: Vec<_> = (0..table.columns.len()).map(|column| rows::is_numeric(&table, column)).collect();
    let headings: Vec<_> =
        table.columns.iter().enumerate().map(|(at, it)| heading(view, at, it, numeric[at])).collect();
    let name = table.title.clone().unwrap_or(t("Table"));
    let rows = move || view.shown().into_iter().map(|index| row(view, index, &numeric)).collect_view();
    let nothing = move || {
        let text = if view.query.read().is_empty() { "No rows" } else { "No rows match the filter" };
        view.order.read().is_empty().then(|| view! { <p class="gb-ui-empty">{t(text)}</p> })
    };
    view! {
        <div class="gb-ui-scroll" tabindex="0" role="group" aria-label=name.clone()>
            <table aria-label=name.clone()>
                <thead><tr>{headings}</tr></thead>
                <tbody>{rows}</tbody>
            </table>
            {nothing}
        </div>
    }
    .erase()
}

fn heading(view: TableView, column: usize, label: &str, numeric: bool) -> AnyView {
    let direction = move || {
        let sort = view.sort.get().filter(|sort| sort.column == column);
        sort.map(|sort| if sort.descending { "descending" } else { "ascending" })
    };
    view! {
        <th scope="col" aria-sort=direction data-numeric=numeric>
            <button type="button" on:click=move |_| view.sort_by(column)>
                {label.to_owned()}
                <Icon icon=icondata_lu::LuArrowUp />
            </button>
        </th>
    }
    .erase()
}

fn row(view: TableView, index: usize, numeric: &[bool]) -> AnyView {
    let table = view.table.read_value();
    let chosen = move || (view.chosen.get() == Some(index)).then_some("true");
    let cell = |(column, numeric): (usize, &bool)| {
        let text = table.rows[index].get(column).map(plain_text).unwrap_or_default();
        let content = if column == 0 && table.selectable {
            let text = if text.is_empty() { format!("Row {}", index + 1) } else { text };
            view! {
                <button name="rowIndex" value=index disabled=view.locked aria-pressed=chosen>
                    <Icon icon=icondata_lu::LuCheck />
                    {text}
                </button>
            }
            .erase()
        } else {
            text.erase()
        };
        view! { <td data-numeric=*numeric>{content}</td> }
    };
    let cells: Vec<_> = numeric.iter().enumerate().map(cell).collect();
    view! { <tr>{cells}</tr> }.erase()
}
