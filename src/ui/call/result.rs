//! Picks the view that suits a result.

use std::sync::Arc;

use leptos::prelude::*;
use serde_json::Value;

use super::{content, image, json, passages, weather};
use crate::conversation::Call;
use crate::protocol::Component;
use crate::ui::StreamingText;
use crate::ui::deferred::RESULT;
use crate::ui::erase::{Erase, list};
use crate::ui::locale::t;

/// How many of the newest partial results are listed.
const PARTIALS: usize = 100;

/// A view that says more at a glance than the data does, and so stays on show when the call folds.
pub(super) fn picture_of(call: &Call) -> Option<AnyView> {
    let result = call.result.as_deref()?;
    match call.card.as_deref() {
        Some("component") => {
            let component = Component::from(result.get("shown")?.clone());
            Some(RESULT.view(|view| view(component)))
        }
        Some("content") => content::picture(result),
        Some("weather") => weather::card(result),
        Some("image" | "passages") => None,
        _ => {
            plain_image(["image_url", "image", "url"].iter().find_map(|key| result[key].as_str()).or(result.as_str())?)
        }
    }
}

/// The same, for a result that takes shape while the call runs.
pub(super) fn live_picture(call: Signal<Call>) -> Option<AnyView> {
    let card = call.read_untracked().card.clone()?;
    match card.as_str() {
        "image" => Some(image::card(call)),
        "passages" => Some(passages::card(call)),
        _ => None,
    }
}

pub(super) fn value_view(value: Arc<Value>) -> AnyView {
    if value.is_string() { json::text(value) } else { json::tree(value) }
}

#[component]
pub(super) fn Partials(call: Signal<Call>) -> impl IntoView {
    let count = Memo::new(move |_| call.read().partials.len());
    let item = move |index: usize| {
        view! { <li value=index + 1>{call.read_untracked().partials.get(index).cloned().map(value_view)}</li> }.erase()
    };
    view! {
        <ol class="gb-partials" hidden=move || count.get() == 0>
            {list(move || count.get().saturating_sub(PARTIALS)..count.get(), |index| *index, item)}
        </ol>
    }
}

fn plain_image(source: &str) -> Option<AnyView> {
    const KINDS: [&str; 5] = ["png", "jpeg", "jpg", "gif", "webp"];
    let inline = source.strip_prefix("data:image/").and_then(|rest| rest.split_once(';'));
    if inline.is_some_and(|(kind, _)| KINDS.contains(&kind)) {
        return Some(view! { <img class="gb-result-image" alt=t("The tool's image") src=source.to_owned() /> }.erase());
    }
    // An outside image goes through Markdown, which loads it only on a click.
    let extension = source.split(['?', '#']).next()?.rsplit('.').next()?.to_ascii_lowercase();
    let is_address = source.starts_with("http") && !source.contains(['<', '>', '\n', '\\']);
    (is_address && KINDS.contains(&extension.as_str()))
        .then(|| view! { <StreamingText text=format!("![The tool's image](<{source}>)") /> }.erase())
}
