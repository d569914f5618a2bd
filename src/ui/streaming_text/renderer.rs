//! Puts Markdown on the page.

use web_sys::Element;

use super::{dom, typeset};
use crate::markdown::{self, Progress, Stream, Wording};
use crate::ui::base::Base;
use crate::ui::locale::t;

const WORDING: Wording = Wording(|label| t(label));

pub(in crate::ui) const RENDERER: Renderer = Renderer { html, follow };

#[derive(Clone, Copy)]
pub(in crate::ui) struct Renderer {
    pub(super) html: fn(&str, Progress) -> String,
    /// Takes over an element's nodes.
    pub(super) follow: fn(Element) -> Follower,
}

/// Shows each new state of a text that streams.
pub(super) type Follower = Box<dyn FnMut(&str, Progress)>;

pub(super) fn html(text: &str, progress: Progress) -> String {
    markdown::html(text, progress, WORDING, Base::current().as_str())
}

fn follow(root: Element) -> Follower {
    let _ = root.set_attribute("data-streamed", "");
    let (base, mut stream, mut mirror) = (Base::current(), Stream::new(WORDING), dom::mirror(root.clone().into()));
    Box::new(move |text, progress| {
        let mut change = stream.update(text, progress);
        markdown::relocate(&mut change.tokens, base.as_str());
        let replaces = change.replaces;
        // Colouring swaps the nodes of ended code behind the mirror's back, and only another text changes that code.
        if replaces {
            mirror = dom::mirror(root.clone().into());
        }
        mirror.apply(change);
        if replaces || progress == Progress::Finished {
            typeset::watch_within(&root, progress == Progress::Streaming);
        }
    })
}
