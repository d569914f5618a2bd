//! Blocks that are shown as they were written: code, and raw HTML.

use comrak::Node;
use comrak::nodes::NodeCodeBlock;

use super::{GROUP, Writer};
use crate::markdown::checkpoint::Within;
use crate::markdown::source::first_line;

impl<'a> Writer<'a, '_> {
    pub(super) fn code(&mut self, node: Node<'a>, code: &NodeCodeBlock, resumed: bool) {
        if !resumed {
            self.open("div", &[("class", "gb-code-head")]);
            self.open("span", &[]);
            self.text(code.info.split_whitespace().next().unwrap_or_default());
            self.close();
            self.open("button", &[("type", "button"), ("class", "gb-code-copy")]);
            self.text(&self.wording.0("Copy"));
            self.close();
            self.close();
            self.open("pre", &[("tabindex", "0")]);
            self.open("code", &[]);
        }
        self.lines(node, &code.literal, first_line(node) + usize::from(code.fenced), resumed);
        self.close();
        self.close();
        // Tells the page that the block can be coloured.
        if code.fenced && code.closed {
            self.open("span", &[("data-end", "")]);
            self.close();
        }
    }

    /// Writes `text`, which starts on the source's line `first`, in groups of lines.
    pub(super) fn lines(&mut self, node: Node<'a>, text: &str, first: usize, resumed: bool) {
        if resumed {
            self.close();
        }
        self.open("span", &[("class", "gb-group")]);
        // Without the last line break, a growing line only ever appends to its text node.
        let lines = text.strip_suffix('\n').unwrap_or(text).split_inclusive('\n');
        let mut count = 0;
        for (line, text) in (first..).zip(lines).skip(usize::from(resumed)) {
            // A blank line may turn out to lie after the block's end.
            if count >= GROUP && !text.trim().is_empty() {
                if line < self.source.open_line() {
                    self.offer(node, line, self.source.line_start(line), Within::Lines);
                }
                self.close();
                self.open("span", &[("class", "gb-group")]);
                count = 0;
            }
            self.text(text);
            count += 1;
        }
        self.close();
    }
}
