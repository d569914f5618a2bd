//! Emphasis, code spans, links and images.

use comrak::nodes::{NodeLink, NodeValue};
use comrak::{Node, node_matches};

use super::{MAX_DEPTH, Writer};
use crate::markdown::address::{Address, is_stored_file};
use crate::markdown::formula::unmask;

/// A reference repeats its title at each use, so a long one would multiply the size of the page.
const MAX_TITLE: usize = 512;

impl<'a, 's> Writer<'a, 's> {
    pub(super) fn inlines(&mut self, parent: Node<'a>, depth: usize) {
        parent.children().for_each(|child| self.inline(child, depth));
    }

    pub(super) fn inline(&mut self, node: Node<'a>, depth: usize) {
        match &node.data().value {
            NodeValue::Text(text) => self.text(text),
            NodeValue::HtmlInline(html) => self.text(html),
            // In a chat, a writer who breaks a line means it.
            NodeValue::SoftBreak | NodeValue::LineBreak => self.element("br", &[], node, depth),
            NodeValue::Code(code) => {
                self.open("code", &[]);
                self.text(&code.literal);
                self.close();
            }
            NodeValue::Math(math) => self.math(math),
            _ if depth > MAX_DEPTH => self.text(&plain_text(node)),
            NodeValue::Emph(_) => self.element("em", &[], node, depth),
            NodeValue::Strong(_) => self.element("strong", &[], node, depth),
            NodeValue::Strikethrough(_) => self.element("del", &[], node, depth),
            NodeValue::Link(link) if !is_in_link(node) => self.link(node, link, depth),
            NodeValue::Image(link) => self.image(node, link),
            _ => self.inlines(node, depth + 1),
        }
    }

    fn element(&mut self, tag: &'static str, attributes: &[(&'static str, &str)], node: Node<'a>, depth: usize) {
        self.open(tag, attributes);
        self.inlines(node, depth + 1);
        self.close();
    }

    /// A link with a refused address, or none yet, is an `<a>` that leads nowhere.
    fn link(&mut self, node: Node<'a>, link: &NodeLink, depth: usize) {
        let (url, title) = self.target(link);
        let mut attributes = match Address::of(url) {
            Address::Outside { .. } => vec![("target", "_blank"), ("rel", "noopener noreferrer"), ("href", url)],
            Address::Local if is_stored_file(url) => vec![("target", "_blank"), ("href", url)],
            Address::Local | Address::Mail => vec![("href", url)],
            Address::Refused => vec![],
        };
        if !title.is_empty() {
            attributes.push(("title", &title[..title.floor_char_boundary(MAX_TITLE)]));
        }
        self.element("a", &attributes, node, depth);
    }

    /// Fetching an image sends its address, and whatever a model hid in it, so all but stored files wait for a click.
    fn image(&mut self, node: Node<'a>, link: &NodeLink) {
        let (url, _) = self.target(link);
        let alt = plain_text(node);
        let label = match Address::of(url) {
            Address::Local if is_stored_file(url) => {
                self.open("img", &[("src", url), ("alt", &alt), ("loading", "lazy")]);
                return self.close();
            }
            Address::Local => "Load image from this site".to_owned(),
            Address::Outside { host } => format!("Load image from {host}"),
            Address::Mail | Address::Refused => return self.text(&alt),
        };
        self.open("button", &[("type", "button"), ("class", "gb-image"), ("data-src", url), ("data-alt", &alt)]);
        self.text(&alt);
        self.open("small", &[]);
        self.text(&self.wording.0(&label));
        self.close();
        self.close();
    }

    /// The address and title. A definition before the checkpoint wins over one that the parser saw.
    fn target<'l>(&self, link: &'l NodeLink) -> (&'l str, &'l str)
    where
        's: 'l,
    {
        match link.reference.as_ref().and_then(|label| self.earlier.get(label)) {
            Some(target) => (&target.url, &target.title),
            None => (&link.url, &link.title),
        }
    }
}

/// The words in `node`, without its structure.
pub(super) fn plain_text(node: Node<'_>) -> String {
    let mut plain = String::new();
    for node in node.descendants() {
        match &node.data().value {
            NodeValue::Text(text) => plain.push_str(&unmask(text)),
            NodeValue::HtmlInline(html) => plain.push_str(html),
            NodeValue::Code(code) => plain.push_str(&code.literal),
            NodeValue::Math(math) => plain.push_str(&math.literal),
            NodeValue::MathBlock(math) => plain.push_str(&math.literal),
            NodeValue::CodeBlock(code) => plain.push_str(&code.literal),
            NodeValue::HtmlBlock(html) => plain.push_str(&html.literal),
            NodeValue::SoftBreak | NodeValue::LineBreak => plain.push(' '),
            value if value.contains_inlines() && !plain.is_empty() => plain.push(' '),
            _ => {}
        }
    }
    plain
}

/// HTML has no link within a link.
fn is_in_link(node: Node<'_>) -> bool {
    node.ancestors().skip(1).any(|ancestor| node_matches!(ancestor, NodeValue::Link(_)))
}
