//! The terms that a passage is indexed under, and those that a query asks for.

use std::collections::{BTreeSet, HashSet};

use unicode_normalization::UnicodeNormalization;

use crate::search::{is_han, terms};

const MOST_TERMS: usize = 32;

/// Words that would match nearly every passage, whatever the question is about.
const FILLER: &str = "a about an and are as at be by can did do does for from how i in is it me my of on or our s \
                      that the this to was we what when where which who why with you your 什么 怎么 如何 哪些 请问";

/// Whoever asks how to "back up" also wants the passage on "backups".
const PARTICLES: [&str; 6] = ["up", "in", "out", "on", "off", "over"];

/// The terms of a text, with spaces between them for SQLite's tokenizer, which stems them.
pub(super) fn indexed(text: &str) -> String {
    terms(&normalized(text)).join(" ")
}

/// Each Chinese character of the texts once. Terms are pairs, which a query of one character would miss.
pub(super) fn characters(texts: [&str; 2]) -> String {
    let distinct: BTreeSet<char> = texts.map(normalized).concat().chars().filter(|c| is_han(*c)).collect();
    distinct.into_iter().flat_map(|character| [character, ' ']).collect()
}

/// The distinct terms of a query, quoted so that none acts as FTS5 syntax.
pub(super) fn asked(query: &str) -> Vec<String> {
    let is_filler = |term: &String| FILLER.split(' ').any(|word| word == term);
    let mut terms = terms(&normalized(query));
    let phrasal = terms.windows(2).filter(|pair| !is_filler(&pair[0]) && PARTICLES.contains(&pair[1].as_str()));
    let joined: Vec<_> = phrasal.map(|pair| pair.concat()).collect();
    terms.extend(joined);
    if !terms.iter().all(is_filler) {
        terms.retain(|term| !is_filler(term));
    }
    let mut seen = HashSet::new();
    terms.iter().filter(|term| seen.insert(*term)).take(MOST_TERMS).map(|term| format!("\"{term}\"")).collect()
}

/// Unifies ligatures, full-width letters and accents, and mends Chinese words that a line break cut in two.
fn normalized(text: &str) -> String {
    if text.is_ascii() {
        return text.into();
    }
    let mut joined = String::with_capacity(text.len());
    let mut characters = text.nfkc().filter(|character| *character != '\u{ad}').peekable();
    while let Some(character) = characters.next() {
        if !(character == '\n' && joined.ends_with(is_han) && characters.peek().copied().is_some_and(is_han)) {
            joined.push(character);
        }
    }
    joined
}
