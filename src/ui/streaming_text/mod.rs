//! Markdown that grows as it is written.

mod buttons;
mod dom;
mod snippet;
pub(super) mod typeset;

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use leptos::html::Div;
use leptos::prelude::*;
use web_sys::Element;

use super::base::Base;
use super::browser::is_hydrating;
use super::locale::t;
use super::scroll::Scroll;
use crate::markdown::{self, Mirror, Progress, Stream, Wording};

const WORDING: Wording = Wording(|label| t(label));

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

    // Hydration keeps the server's nodes, and ignores the HTML given here.
    let hydrating = is_hydrating();
    let (html, mut finished) = text.with_untracked(|text| {
        let progress = untrack(progress);
        let html = || markdown::html(text, progress, WORDING, Base::current().as_str());
        (if hydrating { String::new() } else { html() }, fingerprint(text, progress))
    });

    Effect::new(move |live: Option<Option<Live>>| {
        buttons::listen();
        let (progress, root) = (progress(), root.get()?);
        if live.is_none() {
            typeset::watch_within(&root, progress == Progress::Streaming);
        }
        text.with(|text| {
            let fingerprint = fingerprint(text, progress);
            if fingerprint.is_some() && fingerprint == finished {
                return None;
            }
            let mut live = live.flatten().unwrap_or_else(|| Live::new(&root));
            live.show(&root, text, progress);
            if let Some(scroll) = scroll.filter(|_| progress == Progress::Streaming) {
                scroll.keep_up();
            }
            finished = fingerprint;
            finished.is_none().then_some(live)
        })
    });

    view! { <div class="gb-markdown" node_ref=root inner_html=html></div> }
}

/// Tells whether a finished text is the one on the page, without parsing it or keeping a copy.
fn fingerprint(text: &str, progress: Progress) -> Option<u64> {
    (progress == Progress::Finished).then(|| BuildHasherDefault::<DefaultHasher>::new().hash_one(text))
}

/// What is kept only while the text streams.
struct Live {
    base: Base,
    stream: Stream,
    mirror: Mirror<web_sys::Node>,
}

impl Live {
    fn new(root: &Element) -> Self {
        Self { base: Base::current(), stream: Stream::new(WORDING), mirror: dom::mirror(root.clone().into()) }
    }

    fn show(&mut self, root: &Element, text: &str, progress: Progress) {
        let mut change = self.stream.update(text, progress);
        markdown::relocate(&mut change.tokens, self.base.as_str());
        let replaces = change.replaces;
        // Colouring swaps the nodes of ended code behind the mirror's back, and only another text changes that code.
        if replaces {
            self.mirror = dom::mirror(root.clone().into());
        }
        self.mirror.apply(change);
        if replaces || progress == Progress::Finished {
            typeset::watch_within(root, progress == Progress::Streaming);
        }
    }
}
