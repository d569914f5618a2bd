//! The passages that a search found.

use leptos::prelude::*;
use serde_json::Value;

use crate::conversation::Call;
use crate::excerpt::excerpt;
use crate::markdown::is_stored_file;
use crate::ui::erase::{Erase, list};
use crate::ui::file_address;
use crate::ui::fold::Fold;
use crate::ui::icon::Icon;
use crate::ui::locale::t;

const MOST_HITS: usize = 50;

/// One list for the partial items and then the result, so a passage that is open stays open.
pub(super) fn card(call: Signal<Call>) -> AnyView {
    let count = Memo::new(move |_| {
        let call = call.read();
        let hits = call.result.as_ref().and_then(|result| result["hits"].as_array());
        hits.map_or(call.partials.len(), Vec::len).min(MOST_HITS)
    });
    let note = Memo::new(move |_| {
        let result = call.read().result.clone()?;
        let nothing = result["hits"].as_array()?.is_empty().then_some("No passage matches.");
        let words: Vec<_> = nothing.into_iter().chain(result["warning"].as_str()).collect();
        Some(words.join(" ")).filter(|note| !note.is_empty())
    });
    let item = move |index: usize| {
        let call = call.read_untracked();
        let hit =
            call.result.as_ref().map(|result| &result["hits"][index]).or(call.partials.get(index).map(|hit| &**hit));
        let query = call.arguments.as_ref().and_then(|arguments| arguments["query"].as_str());
        hit.map(|hit| passage(hit, query.unwrap_or_default())).erase()
    };
    let card = view! {
        <div class="gb-passages" hidden=move || count.get() == 0 && note.read().is_none()>
            <ol aria-label=t("Passages")>{list(move || 0..count.get(), |index| *index, item)}</ol>
            <p class="gb-passages-note" hidden=move || note.read().is_none()>{move || note.get().map(t)}</p>
        </div>
    };
    card.erase()
}

fn passage(hit: &Value, query: &str) -> AnyView {
    let field = |name: &str| hit[name].as_str().unwrap_or_default().to_owned();
    let (text, url) = (field("text"), hit["url"].as_str().filter(|url| is_stored_file(url)).map(file_address));
    let place: Vec<_> = [field("file"), field("place")].into_iter().filter(|part| !part.is_empty()).collect();
    let [before, found, after] = excerpt(&text, query);
    let summary = view! {
        <span class="gb-passage-title"><Icon icon=icondata_lu::LuFileText /><strong>{field("title")}</strong></span>
        <span class="gb-passage-place">{place.join(" · ")}</span>
        <span class="gb-passage-excerpt">{before}<mark>{found}</mark>{after}</span>
    };
    let whole = move || {
        let link = |url| view! { <a href=url target="_blank" rel="noopener">{t("Open in a new tab")}</a> };
        view! { <blockquote>{text.clone()}</blockquote> {url.clone().map(link)} }
    };
    view! { <li><Fold class="gb-passage" summary=summary.erase()>{whole()}</Fold></li> }.erase()
}
