//! Safe Markdown, rendered whole or as it streams.
//!
//! ```
//! let html = glassbox::markdown::to_html("**Hello** <script>");
//! assert_eq!(html, "<p><strong>Hello</strong> &lt;script&gt;</p>");
//! ```

mod address;
mod checkpoint;
mod formula;
#[cfg(feature = "ssr")]
mod highlight;
#[cfg(feature = "ssr")]
mod mathml;
mod mirror;
mod render;
mod source;
mod stream;
#[cfg(all(test, not(target_arch = "wasm32")))]
mod tests;
mod token;
mod unfinished;

pub(crate) use address::{FILES, is_stored_file};
pub(crate) use formula::TEX;
pub(crate) use mirror::{DomNode, Mirror};
pub(crate) use stream::Stream;
pub(crate) use token::{Token, relocate};
#[cfg(feature = "ssr")]
pub(crate) use {highlight::highlight, mathml::mathml};

/// Renders finished GitHub-flavoured Markdown.
///
/// Raw HTML shows as text, a link keeps only a safe address, and an outside image becomes a button that loads it.
/// With the `ssr` feature, formulas are MathML.
pub fn to_html(text: &str) -> String {
    html(text, Progress::Finished, Wording::default(), "")
}

/// Whether more text may follow, in which case half-written syntax at the end is hidden or closed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Progress {
    Streaming,
    Finished,
}

/// Translates the few labels that the renderer adds. By default they stay English.
#[derive(Clone, Copy)]
pub(crate) struct Wording(pub(crate) fn(&str) -> String);

impl Default for Wording {
    fn default() -> Self {
        Self(str::to_owned)
    }
}

pub(crate) fn html(text: &str, progress: Progress, wording: Wording, base: &str) -> String {
    let mut tokens = Stream::new(wording).update(text, progress).tokens;
    relocate(&mut tokens, base);
    token::html(&tokens)
}
