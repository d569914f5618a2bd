//! Finds masked fields in text that isn't JSON: `password=…`, `"password": "…"`, `Authorization: Bearer …`.

use std::ops::Range;

use super::config::Rules;
use super::{MARK, Span, plain_name};

/// How far before its `:` or `=` a name is looked for.
const REACH: usize = 128;
/// How much of a doubtful value is read to judge it. One that is let pass is read again from each sign inside it.
const JUDGED: usize = 512;
/// What may follow a word without being part of it.
const TRAILING: [char; 6] = [',', ';', '.', ')', '}', '\\'];
const SCHEMES: [&str; 4] = ["bearer", "basic", "token", "digest"];

/// What sort of text it is, which decides how readily a word after a name is taken for its value.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Setting {
    /// A progress or error message.
    Message,
    /// Arguments or a result, which may be prose or source code: `password: String` is left alone.
    Content,
    /// JSON that doesn't parse. Paths can't be followed in it, so their last names count.
    BrokenJson,
}

pub(super) fn find(rules: &Rules, text: &str, setting: Setting) -> Vec<Span> {
    let mut spans = Vec::<Span>::new();
    let last_digit = text.bytes().rposition(|byte| byte.is_ascii_digit());
    for sign in signs(text, 0) {
        if spans.last().is_some_and(|last| sign < last.range.end) {
            continue;
        }
        let Some(model_sees) = name_before(rules, &text[..sign], setting) else { continue };
        let start = &text[..text.ceil_char_boundary(sign + JUDGED)];
        let is_prose = |(range, is_evident): (Range<usize>, bool)| {
            // One that runs on past what is read may hold a digit there.
            let may_run_on = start[range.end..].trim_start_matches(TRAILING).is_empty();
            let may_hold_digit = may_run_on && last_digit >= Some(start.len());
            !is_evident && !may_hold_digit && !text[range].contains(|c: char| c.is_ascii_digit())
        };
        if setting == Setting::Content && value_after(start, sign).is_some_and(is_prose) {
            continue;
        }
        let Some((range, _)) = value_after(text, sign) else { continue };
        let value = &text[range.clone()];
        // `password=password` passes a variable on.
        let is_name = value.len() < REACH && rules.field(&[plain_name(value)]).is_some();
        if !is_name && !["", "null", "true", "false", MARK].contains(&value) {
            // A value that the model may see is kept from it if it could hold further fields.
            spans.push(Span { range, model_sees: model_sees && !value.contains([':', '=']) });
        }
    }
    spans
}

/// Whether a masked field's value may begin after `from`.
pub(super) fn begins(rules: &Rules, text: &str, from: usize) -> bool {
    signs(text, from).any(|sign| name_before(rules, &text[..sign], Setting::Content).is_some())
}

/// Whether it is a word such as `Bearer`, which comes before a credential.
pub(super) fn is_scheme(word: &str) -> bool {
    SCHEMES.iter().any(|scheme| word.eq_ignore_ascii_case(scheme))
}

fn signs(text: &str, from: usize) -> impl Iterator<Item = usize> {
    memchr::memchr2_iter(b':', b'=', &text.as_bytes()[from..]).map(move |offset| from + offset)
}

/// If the text ends with a masked field's whole name: whether the model sees its value.
fn name_before(rules: &Rules, text: &str, setting: Setting) -> Option<bool> {
    let text = &text[text.ceil_char_boundary(text.len().saturating_sub(REACH))..];
    let text = text.trim_end_matches([' ', '\t', '"', '\'', '\\', '`', '*']);
    let usable = rules.paths.iter().filter(|(names, _)| names.len() == 1 || setting == Setting::BrokenJson);
    let named = usable.filter(|(names, _)| names.last().is_some_and(|name| ends_with_name(text, name)));
    named.map(|(_, model_sees)| *model_sees).min()
}

fn ends_with_name(mut text: &str, name: &str) -> bool {
    for letter in name.chars().rev() {
        text = text.strip_suffix(['_', '-', ' ']).unwrap_or(text);
        match text.strip_suffix(|c: char| c.to_lowercase().eq([letter])) {
            Some(before) => text = before,
            None => return false,
        }
    }
    let before = text.trim_end_matches(['_', '-']);
    !before.ends_with(|c: char| c.is_ascii_alphanumeric()) || before.ends_with(r"\n") || before.ends_with(r"\t")
}

/// The value after a `:` or `=`, and whether its form alone shows that it is one.
fn value_after(text: &str, sign: usize) -> Option<(Range<usize>, bool)> {
    let after = &text[sign + 1..];
    if after.starts_with([':', '=']) {
        return None;
    }
    let is_quoted_name = text[..sign].ends_with(['"', '\'']);
    let rest = after.strip_prefix('>').or_else(|| after.strip_prefix("** ")).unwrap_or(after);
    let rest = if is_quoted_name { rest.trim_start() } else { rest.trim_start_matches([' ', '\t']) };
    let start = text.len() - rest.len();
    let unescaped = rest.trim_start_matches('\\');
    let escapes = rest.len() - unescaped.len();
    match unescaped.bytes().next()? {
        quote @ (b'"' | b'\'' | b'`') => {
            let start = start + escapes + 1;
            Some((start..start + quoted_length(&text[start..], quote, escapes), true))
        }
        b'{' | b'[' => Some((start..start + bracketed_length(rest), is_quoted_name)),
        _ => {
            let word = word_length(rest);
            if is_scheme(&rest[..word]) && rest[word..].starts_with(' ') {
                return Some((start..start + word + 1 + word_length(&rest[word + 1..]), true));
            }
            let is_assigned = text[sign..].starts_with('=') && rest.len() == after.len();
            Some((start..start + word, is_quoted_name || is_assigned))
        }
    }
}

fn word_length(text: &str) -> usize {
    let word = text.split(|c: char| c.is_whitespace() || "&\"'，。".contains(c)).next().unwrap_or_default();
    word.trim_end_matches(TRAILING).len()
}

/// Up to the closing quote, which is escaped as often as the opening one was, or else to the end.
fn quoted_length(text: &str, quote: u8, escapes: usize) -> usize {
    let closes = |at: &usize| (at - text[..*at].trim_end_matches('\\').len()) % (2 * escapes + 2) == escapes;
    memchr::memchr_iter(quote, text.as_bytes()).find(closes).map_or(text.len(), |at| at - escapes)
}

fn bracketed_length(text: &str) -> usize {
    let (mut depth, mut at) = (0, 0);
    while let Some(byte) = text.as_bytes().get(at) {
        at += 1;
        match byte {
            b'"' => at += quoted_length(&text[at..], b'"', 0) + 1,
            b'{' | b'[' => depth += 1,
            b'}' | b']' if depth <= 1 => return at,
            b'}' | b']' => depth -= 1,
            _ => {}
        }
    }
    text.len()
}
