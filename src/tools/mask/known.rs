//! Finds given values in text, whole or as it streams.

use std::collections::{BTreeSet, VecDeque};
use std::ops::{Bound, Range};
use std::sync::Arc;

use aho_corasick::Anchored;
use aho_corasick::automaton::{Automaton, StateID};
use aho_corasick::nfa::noncontiguous::NFA;

use super::{MARK, escaped};

/// From this many bytes, copies of each overlapping occurrence would cost far more than the text.
const LONG: usize = 64;

/// Values to look for, each as it is and as JSON may spell it.
#[derive(Clone, Default)]
pub(super) struct Known(Option<Arc<Spellings>>);

struct Spellings {
    sorted: BTreeSet<String>,
    automaton: NFA,
}

impl Known {
    pub(super) fn with<'a>(&self, values: impl IntoIterator<Item = &'a str>) -> Self {
        let mut sorted: BTreeSet<_> = values.into_iter().flat_map(spellings).collect();
        if sorted.iter().all(|spelling| self.has(spelling)) {
            return self.clone();
        }
        sorted.extend(self.0.iter().flat_map(|known| known.sorted.iter().cloned()));
        // Building fails only beyond two thousand million states, far more than any result may hold.
        let automaton = NFA::builder().prefilter(false).build(&sorted);
        automaton.map_or_else(|_| self.clone(), |automaton| Self(Some(Arc::new(Spellings { sorted, automaton }))))
    }

    pub(super) fn has(&self, text: &str) -> bool {
        self.0.as_ref().is_some_and(|known| known.sorted.contains(text))
    }

    /// Every occurrence, but for a long one that its neighbours cover, as in a run of one letter.
    pub(super) fn find(&self, text: &str) -> Vec<Range<usize>> {
        let mut found = Vec::<Range<usize>>::new();
        for next in Search::default().advance(self, text) {
            if let [.., before, last] = &found[..]
                && [before, last, &next].iter().all(|range| range.len() >= LONG)
                && before.start <= last.start
                && next.start < before.end
            {
                found.pop();
            }
            found.push(next);
        }
        found
    }
}

fn spellings(value: &str) -> [String; 5] {
    let once = escaped(value);
    let mut ascii = String::new();
    for unit in once.encode_utf16() {
        match u8::try_from(unit) {
            Ok(byte) if byte.is_ascii() => ascii.push(byte.into()),
            _ => ascii.push_str(&format!("\\u{unit:04x}")),
        }
    }
    [value.to_owned(), escaped(&once), once.replace('/', r"\/"), ascii, once]
}

/// A search through a text that grows. It reads each byte once.
#[derive(Default)]
pub(super) struct Search {
    state: Option<StateID>,
    read: usize,
    settled: usize,
}

impl Search {
    /// The occurrences that end in what `text` has gained since the last time.
    pub(super) fn advance(&mut self, known: &Known, text: &str) -> Vec<Range<usize>> {
        let mut found = Vec::new();
        let Some(Spellings { automaton, .. }) = known.0.as_deref() else { return found };
        let Some(mut state) = self.state.or_else(|| automaton.start_state(Anchored::No).ok()) else { return found };
        for (end, byte) in (self.read + 1..).zip(&text.as_bytes()[self.read..]) {
            state = automaton.next_state(Anchored::No, state, *byte);
            if automaton.is_match(state) {
                let length = |index| automaton.pattern_len(automaton.match_pattern(state, index));
                found.extend((0..automaton.match_len(state)).map(|index| end - length(index)..end));
            }
        }
        (self.state, self.read) = (Some(state), text.len());
        found
    }

    /// Where the end of `text` that might still become a value begins.
    pub(super) fn settled(&mut self, known: &Known, text: &str) -> usize {
        let Some(Spellings { sorted, .. }) = known.0.as_deref() else { return text.len() };
        let may_grow = |start: &str| {
            let mut later = sorted.range::<str, _>((Bound::Excluded(start), Bound::Unbounded));
            later.next().is_some_and(|spelling| spelling.starts_with(start))
        };
        let mut starts = text[self.settled..].char_indices().map(|(offset, _)| self.settled + offset);
        self.settled = starts.find(|start| may_grow(&text[*start..])).unwrap_or(text.len());
        self.settled
    }
}

/// Masks known values in text that comes in pieces.
#[derive(Default)]
pub(crate) struct TextStream {
    known: Known,
    search: Search,
    text: String,
    /// How much of the text has gone out, as itself or as a mark.
    sent: usize,
    /// Occurrences that are yet to go out, in order and apart.
    found: VecDeque<Range<usize>>,
}

impl TextStream {
    pub(super) fn new(known: Known) -> Self {
        Self { known, ..Self::default() }
    }

    /// Takes the next piece, and gives what can now be shown.
    pub(crate) fn push(&mut self, piece: String) -> String {
        if self.known.0.is_none() {
            return piece;
        }
        self.text.push_str(&piece);
        for mut range in self.search.advance(&self.known, &self.text) {
            while let Some(overlapped) = self.found.pop_back_if(|last| last.end > range.start) {
                range.start = range.start.min(overlapped.start);
            }
            self.found.push_back(range);
        }
        let settled = self.search.settled(&self.known, &self.text);
        self.release(settled)
    }

    /// Gives what was held back, and starts afresh.
    pub(crate) fn finish(&mut self) -> String {
        let rest = self.release(self.text.len());
        *self = Self::new(self.known.clone());
        rest
    }

    fn release(&mut self, until: usize) -> String {
        let mut shown = String::new();
        while let Some(range) = self.found.pop_front_if(|range| range.start <= until) {
            // One that overlaps the last to go out shares its mark.
            if range.start >= self.sent {
                shown.extend([&self.text[self.sent..range.start], MARK]);
            }
            self.sent = range.end;
        }
        if until > self.sent {
            shown.push_str(&self.text[self.sent..until]);
            self.sent = until;
        }
        shown
    }
}
