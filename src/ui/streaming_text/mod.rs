//! Markdown that grows as it is written.

mod buttons;
mod dom;
pub(super) mod renderer;
mod snippet;
pub(super) mod typeset;

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use leptos::html::Div;
use leptos::prelude::*;

use self::renderer::Follower;
use super::browser::is_hydrating;
use super::deferred::MARKDOWN;
use super::scroll::Scroll;
use crate::markdown::Progress;

/// Shows Markdown while it streams in, changing only the nodes that new text affects.
#[component]
pub fn StreamingText(
    /// The Markdown so far. Adding to its end is cheap; any other change renders it again.
    #[prop(into)]
    text: Signal<String>,
    /// Whether more text may follow. While it may, half-written syntax at the end is hidden or closed.
    #[prop(into, optional)]
    streaming: Signal<bool>,
) -> impl IntoView {
    let progress = move || if streaming.get() { Progress::Streaming } else { Progress::Finished };
    let root = NodeRef::<Div>::new();
    let scroll = use_context::<Scroll>();

    let first = untrack(progress);
    let html = text.with_untracked(|text| first_html(text, first));
    let mut finished = html.as_ref().and_then(|_| text.with_untracked(|text| fingerprint(text, first)));

    Effect::new(move |follower: Option<Option<Follower>>| {
        buttons::listen();
        let (progress, root) = (progress(), root.get()?);
        if follower.is_none() {
            typeset::watch_within(&root, progress == Progress::Streaming);
        }
        text.with(|text| {
            let fingerprint = fingerprint(text, progress);
            if fingerprint.is_some() && fingerprint == finished {
                return None;
            }
            let Some(renderer) = MARKDOWN.get() else {
                // It can be read while the renderer is on its way.
                root.set_text_content(Some(text));
                return None;
            };
            let mut follower = follower.flatten().unwrap_or_else(|| (renderer.follow)(root.into()));
            match scroll {
                Some(scroll) => scroll.keep_up(progress, || follower(text, progress)),
                None => follower(text, progress),
            }
            finished = fingerprint;
            finished.is_none().then_some(follower)
        })
    });

    view! { <div class="gb-markdown" node_ref=root inner_html=html.unwrap_or_default()></div> }
}

fn first_html(text: &str, progress: Progress) -> Option<String> {
    match progress {
        // A page of finished texts needs no renderer in the browser.
        Progress::Finished if !cfg!(target_arch = "wasm32") => Some(renderer::html(text, progress)),
        // Hydration keeps the server's nodes, and ignores the HTML given here.
        _ if is_hydrating() => Some(String::new()),
        // The effect is about to render it.
        Progress::Streaming if cfg!(target_arch = "wasm32") => None,
        _ => untrack(|| MARKDOWN.get()).map(|renderer| (renderer.html)(text, progress)),
    }
}

/// Tells whether a finished text is the one on the page, without parsing it or keeping a copy.
fn fingerprint(text: &str, progress: Progress) -> Option<u64> {
    (progress == Progress::Finished).then(|| BuildHasherDefault::<DefaultHasher>::new().hash_one(text))
}
