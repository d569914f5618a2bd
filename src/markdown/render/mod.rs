//! Turns comrak's tree into tokens, and finds the last checkpoint on the way.
//!
//! Long runs of blocks, items, rows and lines are written in groups. The styles make each group a layout and paint
//! boundary, so the browser's work for an update doesn't grow with the text.

mod inline;
mod lines;
mod math;
mod paragraph;
mod table;

use comrak::nodes::{ListType, NodeValue};
use comrak::{Node, node_matches};

use super::Wording;
use super::checkpoint::{self, Checkpoint, Within};
use super::formula::unmask;
use super::source::{Definitions, Source, first_line, is_item};
use super::token::Token;

/// How many blocks, items, rows or lines make a group.
const GROUP: usize = 16;
/// Anything nested deeper shows as plain text, which bounds the recursion.
const MAX_DEPTH: usize = 32;

pub(super) struct Rendered {
    /// What follows the checkpoint that rendering started from.
    pub(super) tokens: Vec<Token>,
    /// The last checkpoint passed, and its line in the source.
    pub(super) checkpoint: Option<(usize, Checkpoint)>,
}

/// Renders a source that starts with `from`'s context. Gives `None` if the block that `from` is within has changed
/// its kind, as a paragraph does when it is underlined.
pub(super) fn render(
    root: Node<'_>,
    source: &Source,
    from: &Checkpoint,
    earlier: &Definitions,
    wording: Wording,
) -> Option<Rendered> {
    let mut writer = Writer {
        source,
        from,
        earlier,
        wording,
        context_lines: from.context.matches('\n').count(),
        tokens: Vec::new(),
        written: 0,
        counts: Vec::new(),
        latest: None,
    };
    writer.container(root, !from.counts.is_empty())?;
    let checkpoint = writer.latest.map(|(node, line, checkpoint)| {
        (line, Checkpoint { context: checkpoint::context(node, &checkpoint.within), ..checkpoint })
    });
    Some(Rendered { tokens: writer.tokens, checkpoint })
}

struct Writer<'a, 's> {
    source: &'s Source<'s>,
    from: &'s Checkpoint,
    earlier: &'s Definitions,
    wording: Wording,
    context_lines: usize,
    tokens: Vec<Token>,
    /// Bytes of text so far.
    written: usize,
    /// As in a [`Checkpoint`]. An ordered list counts from its first number.
    counts: Vec<usize>,
    /// The last checkpoint, with its node and line. Only the one that stays the last is given a context.
    latest: Option<(Node<'a>, usize, Checkpoint)>,
}

impl<'a> Writer<'a, '_> {
    /// Writes the children of the document, a quote, a list or an item. A `resumed` one began before the checkpoint.
    fn container(&mut self, node: Node<'a>, resumed: bool) -> Option<()> {
        let depth = self.counts.len();
        let list = if let NodeValue::List(list) = &node.data().value { Some(list.clone()) } else { None };
        let ordered = list.as_ref().filter(|list| list.list_type == ListType::Ordered);
        let mut count = if resumed { *self.from.counts.get(depth)? } else { ordered.map_or(0, |list| list.start) };
        // A list's items are always in a group; other containers need none for their first few blocks.
        let mut in_group = resumed && (list.is_some() || count > GROUP);
        self.counts.push(count);

        for child in node.children().filter(|child| !node_matches!(child, NodeValue::LinkReferenceDefinition(_))) {
            let line = first_line(child);
            if line <= self.context_lines {
                let is_innermost = depth + 1 == self.from.counts.len();
                let is_filler = node_matches!(child, NodeValue::Heading(_)) && !is_underlined(child)
                    || is_innermost && list.is_some();
                if !is_filler {
                    self.block(child, count, true)?;
                }
                continue;
            }
            if line < self.source.open_line() && checkpoint::stands_alone(child) {
                self.offer(child, line, self.source.line_start(line), Within::Container);
            }
            if count > 0 && count.is_multiple_of(GROUP) || list.is_some() && !in_group {
                if in_group {
                    self.close();
                }
                match (&list, ordered) {
                    (_, Some(_)) => self.open("ol", &[("role", "none"), ("start", &count.to_string())]),
                    (Some(_), _) => self.open("ul", &[("role", "none")]),
                    _ => self.open("div", &[("class", "gb-group")]),
                }
                in_group = true;
            }
            count += 1;
            self.counts[depth] = count;
            self.block(child, count, false)?;
        }

        if in_group {
            self.close();
        }
        self.counts.pop();
        Some(())
    }

    /// Writes a container's `number`th child. A `resumed` one has its element open already.
    fn block(&mut self, node: Node<'a>, number: usize, resumed: bool) -> Option<()> {
        let open = |writer: &mut Self, tag, attributes: &[(&'static str, &str)]| {
            if !resumed {
                writer.open(tag, attributes);
            }
        };
        match &node.data().value {
            NodeValue::BlockQuote | NodeValue::List(_) if self.counts.len() > MAX_DEPTH => {
                self.open("p", &[]);
                self.text(&inline::plain_text(node));
            }
            NodeValue::BlockQuote => {
                open(self, "blockquote", &[]);
                self.container(node, resumed)?;
            }
            // The roles make one list of all its groups.
            NodeValue::List(_) => {
                open(self, "div", &[("class", "gb-list"), ("role", "list")]);
                self.container(node, resumed)?;
            }
            NodeValue::Item(_) => {
                if !resumed {
                    self.open_item(node);
                }
                self.container(node, resumed)?;
            }
            NodeValue::Paragraph if resumed && node.children().nth(2).is_none() => return None,
            // Tight and loose lists are written alike, so a blank line changes no earlier item.
            NodeValue::Paragraph if number == 1 && node.parent().is_some_and(is_item) => {
                self.paragraph(node, resumed);
                return Some(());
            }
            NodeValue::Paragraph => {
                open(self, "p", &[]);
                self.paragraph(node, resumed);
            }
            NodeValue::Heading(_) if resumed => return None,
            NodeValue::Heading(heading) => {
                self.open(["h1", "h2", "h3", "h4", "h5", "h6"][usize::from(heading.level.clamp(1, 6)) - 1], &[]);
                self.inlines(node, 0);
            }
            NodeValue::CodeBlock(code) => {
                open(self, "div", &[("class", "gb-code")]);
                self.code(node, code, resumed);
            }
            NodeValue::MathBlock(math) => {
                self.open("p", &[]);
                self.math_block(math);
            }
            NodeValue::HtmlBlock(html) => {
                open(self, "p", &[("class", "gb-raw")]);
                self.lines(node, &html.literal, first_line(node), resumed);
            }
            NodeValue::Table(table) => {
                open(self, "div", &[("class", "gb-table"), ("tabindex", "0")]);
                self.table(node, &table.alignments, resumed);
            }
            _ => self.open("hr", &[]),
        }
        self.close();
        Some(())
    }

    /// Opens an item, and turns a `[ ]` or `[x]` at its start into a checkbox.
    fn open_item(&mut self, item: Node<'a>) {
        let paragraph = item.first_child().filter(|child| node_matches!(child, NodeValue::Paragraph));
        let done = paragraph.and_then(|paragraph| paragraph.first_child()).and_then(|first| {
            let mut data = first.data_mut();
            let text = data.value.text_mut()?;
            let mark = ["[ ] ", "[x] ", "[X] "].iter().position(|mark| text.starts_with(mark))?;
            text.to_mut().drain(..4);
            Some(mark > 0)
        });
        let Some(done) = done else { return self.open("li", &[("role", "listitem")]) };
        self.open("li", &[("role", "listitem"), ("class", "gb-task")]);
        let label = self.wording.0("Done");
        let attributes = [("type", "checkbox"), ("disabled", ""), ("aria-label", &label), ("checked", "")];
        self.open("input", &attributes[..if done { 4 } else { 3 }]);
        self.close();
    }

    /// Notes that everything written so far is final, and that the source goes on at `offset`, on `line`.
    fn offer(&mut self, node: Node<'a>, line: usize, offset: usize, within: Within) {
        let checkpoint = Checkpoint {
            offset: self.from.offset + offset - self.from.context.len(),
            tokens: self.from.tokens + self.tokens.len(),
            context: String::new(),
            counts: self.counts.clone(),
            within,
        };
        self.latest = Some((node, line, checkpoint));
    }

    fn open(&mut self, tag: &'static str, attributes: &[(&'static str, &str)]) {
        self.tokens.push(Token::open(tag, attributes));
    }

    fn close(&mut self) {
        self.tokens.push(Token::Close);
    }

    /// Joins neighbouring texts and drops empty ones, as a browser's parser does.
    fn text(&mut self, text: &str) {
        self.written += text.len();
        let text = unmask(text);
        match self.tokens.last_mut() {
            Some(Token::Text(last)) => last.push_str(&text),
            _ if text.is_empty() => {}
            _ => self.tokens.push(Token::Text(text.into())),
        }
    }
}

fn is_underlined(node: Node<'_>) -> bool {
    matches!(&node.data().value, NodeValue::Heading(heading) if heading.setext)
}
