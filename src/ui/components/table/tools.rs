//! The filter, the download and the pager.

use std::time::Duration;

use leptos::html;
use leptos::prelude::*;
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{Blob, BlobPropertyBag, HtmlAnchorElement, Url};

use super::{PAGE, PLAIN_PAGE, TableView, rows};
use crate::ui::erase::Erase;
use crate::ui::icon::Icon;
use crate::ui::locale::t;

pub(super) fn toolbar(view: TableView) -> AnyView {
    let title = view.table.read_value().title.clone().map(|title| view! { <p class="gb-ui-title">{title}</p> });
    let input = NodeRef::<html::Input>::new();
    let filter = move |query: String| {
        view.page.set(0);
        view.query.set(query);
    };
    // Takes up what was typed before the page was live.
    Effect::new(move || {
        if let Some(query) = input.get().map(|input| input.value()).filter(|query| !query.is_empty()) {
            filter(query);
        }
    });
    let save = move |_| {
        let table = view.table.read_value();
        let name = format!("{}.csv", table.title.as_deref().unwrap_or("table"));
        if let Ok(csv) = rows::to_csv(&table, &view.order.read_untracked())
            && let Err(error) = download(&name, &csv)
        {
            web_sys::console::error_1(&error);
        }
    };
    view! {
        <div class="gb-ui-toolbar">
            {title}
            <input class="gb-input" type="search" node_ref=input placeholder=t("Filter") aria-label=t("Filter rows")
                on:input=move |event| filter(event_target_value(&event)) />
            <button class="gb-button" type="button" data-variant="ghost" aria-label=t("Download CSV") on:click=save>
                <Icon icon=icondata_lu::LuDownload />
                "CSV"
            </button>
        </div>
    }
    .erase()
}

pub(super) fn pager(view: TableView) -> AnyView {
    let total = view.table.read_value().rows.len();
    let count = move || view.order.read().len();
    let range = move || match (view.page.get() * PAGE, count()) {
        (_, 0) => "0 rows".into(),
        (start, count) => t(format!("{}–{} of {count}", start + 1, count.min(start + PAGE))),
    };
    // `aria-disabled`, since `disabled` would drop the focus on reaching the last page.
    let turn = |label: &'static str, icon, step: isize| {
        let target = move || view.page.get().checked_add_signed(step).filter(|page| page * PAGE < count());
        view! {
            <button class="gb-button" type="button" data-variant="ghost" aria-label=t(label)
                aria-disabled=move || target().is_none().then_some("true")
                on:click=move |_| target().into_iter().for_each(|page| view.page.set(page))>
                <Icon icon />
            </button>
        }
    };
    let cut =
        (total > PLAIN_PAGE).then(|| format!("The first {PLAIN_PAGE} of {total} rows. The rest need JavaScript."));
    view! {
        <div class="gb-ui-pager" hidden={total <= PAGE}>
            <span role="status">{range}</span>
            {turn("Previous page", icondata_lu::LuChevronLeft, -1)}
            {turn("Next page", icondata_lu::LuChevronRight, 1)}
        </div>
        {cut.map(|text| view! { <p class="gb-ui-empty gb-ui-plain">{t(text)}</p> })}
    }
    .erase()
}

fn download(name: &str, csv: &str) -> Result<(), JsValue> {
    let options = BlobPropertyBag::new();
    options.set_type("text/csv;charset=utf-8");
    let blob = Blob::new_with_str_sequence_and_options(&js_sys::Array::of1(&csv.into()), &options)?;
    let url = Url::create_object_url_with_blob(&blob)?;
    let link: HtmlAnchorElement = document().create_element("a")?.unchecked_into();
    link.set_href(&url);
    link.set_download(name);
    link.click();
    // Safari reads the blob only after the click has returned.
    set_timeout(move || drop(Url::revoke_object_url(&url)), Duration::from_secs(60));
    Ok(())
}
