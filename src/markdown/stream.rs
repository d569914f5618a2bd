//! Renders a growing text by parsing only what follows the last checkpoint.

use comrak::Arena;

use super::checkpoint::Checkpoint;
use super::source::{Definitions, Source, collect_definitions};
use super::token::Token;
use super::{Progress, Wording, render, unfinished};

/// An update may always do this much work, counted in bytes parsed and nodes made.
const FREE_WORK: usize = 16 * 1024;
/// Work beyond that is paid for by the text: each byte earns this much.
const WORK_PER_BYTE: usize = 64;

/// The rendering is now the first `keep` tokens of the last one, and then `tokens`.
pub(crate) struct Change {
    pub(crate) keep: usize,
    pub(crate) tokens: Vec<Token>,
    /// The text is another one, not the last with more at its end.
    pub(crate) replaces: bool,
}

#[derive(Default)]
pub(crate) struct Stream {
    wording: Wording,
    /// The text at the last parse.
    seen: String,
    checkpoint: Checkpoint,
    /// The definitions before the checkpoint.
    earlier: Definitions,
    /// Those after it, as the final tokens assume them to be.
    later: Definitions,
    /// The work of the last parse, and of all those that weren't free.
    last_work: usize,
    paid_work: usize,
    /// Where the last parse's text ends: the index of the token after it, and how many elements are open there.
    end: (usize, usize),
    #[cfg(test)]
    pub(super) total_work: usize,
}

impl Stream {
    pub(crate) fn new(wording: Wording) -> Self {
        Self { wording, ..Self::default() }
    }

    /// Takes the whole text so far. It is cheap when that starts with the text of the last call.
    pub(crate) fn update(&mut self, text: &str, progress: Progress) -> Change {
        if !starts_with(text, &self.seen) {
            *self = Self::new(self.wording);
            return Change { replaces: true, ..self.update(text, progress) };
        }
        let new = &text[self.seen.len()..];
        let in_debt = self.last_work > FREE_WORK && self.paid_work > text.len().saturating_mul(WORK_PER_BYTE);
        if in_debt && progress == Progress::Streaming {
            return self.append_unparsed(new);
        }
        self.seen.push_str(new);

        self.last_work = 0;
        let change = loop {
            match self.resume(text, progress) {
                Some(change) => break change,
                None => (self.checkpoint, self.earlier) = Default::default(),
            }
        };
        if self.last_work > FREE_WORK {
            self.paid_work = self.paid_work.saturating_add(self.last_work);
        }
        #[cfg(test)]
        {
            self.total_work += self.last_work;
        }

        let closes = change.tokens.iter().rev().take_while(|token| **token == Token::Close).count();
        let ends_in_text = matches!(change.tokens.iter().rev().nth(closes), Some(Token::Text(_)));
        let open = if ends_in_text { closes } else { 0 };
        self.end = (change.keep + change.tokens.len() - open, open);
        change
    }

    /// Renders from the checkpoint and moves it on. Gives `None` if the new text changes what stands before it, which
    /// can't be at the start.
    fn resume(&mut self, text: &str, progress: Progress) -> Option<Change> {
        let from = &self.checkpoint;
        let window = [&from.context, &text[from.offset..]].concat();
        let source = Source::new(if progress == Progress::Streaming { unfinished::settled(&window) } else { &window });
        let arena = Arena::new();
        let root = source.parse(&arena, &self.earlier);
        self.last_work += window.len() + arena.len();

        let mut later = Definitions::new();
        collect_definitions(root, usize::MAX, &mut later);
        later.retain(|label, _| !self.earlier.contains_key(label));
        if from.offset > 0 && later != self.later {
            return None;
        }
        if progress == Progress::Streaming {
            unfinished::complete(&arena, root, &source);
        }

        let rendered = render::render(root, &source, from, &self.earlier, self.wording)?;
        let change = Change { keep: from.tokens, tokens: rendered.tokens, replaces: false };
        if let Some((line, checkpoint)) = rendered.checkpoint {
            self.checkpoint = checkpoint;
            collect_definitions(root, line, &mut self.earlier);
            later.retain(|label, _| !self.earlier.contains_key(label));
        }
        self.later = later;
        Some(change)
    }

    /// Shows new text as it is, for a block so large and tangled that parsing it at each update would be quadratic.
    fn append_unparsed(&self, new: &str) -> Change {
        let (keep, open) = self.end;
        let text = Token::Text(new.into());
        let mut tokens = if open == 0 { vec![Token::open("p", &[]), text] } else { vec![text] };
        tokens.extend(vec![Token::Close; open.max(1)]);
        Change { keep, tokens, replaces: false }
    }
}

/// `str::starts_with` compares a byte at a time in WASM, and this is the one step that reads the whole text.
fn starts_with(text: &str, start: &str) -> bool {
    let Some(text) = text.as_bytes().get(..start.len()) else { return false };
    let ((words, rest), (start_words, start_rest)) = (text.as_chunks::<16>(), start.as_bytes().as_chunks::<16>());
    rest == start_rest && words.iter().zip(start_words).all(|(a, b)| u128::from_ne_bytes(*a) == u128::from_ne_bytes(*b))
}
