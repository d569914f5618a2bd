//! A pack's events without what each repeats. Their JSON comes back byte for byte.
//!
//! A delta of a few letters has ten times as much JSON around it. Here it costs its text and two small numbers.

use std::io::{Error, ErrorKind};

use serde::{Deserialize, Serialize};

use super::{Logged, StoreError};
use crate::own_json;
use crate::protocol::Seq;

/// The first byte. Earlier packs are JSON lines, and begin with `{`.
const FORMAT: u8 = 1;
const CONTENT: &str = r#""content":""#;
const CLOSING: &str = r#""}"#;

#[derive(Default, Serialize, Deserialize)]
struct Columns {
    format: u8,
    first: Seq,
    /// The milliseconds from the event before to each.
    gaps: Vec<i64>,
    /// For an event that differs from the one before only in its content, the length of that. For any other, 0.
    lengths: Vec<usize>,
    /// Those contents, and for each other event a line: its JSON from after its position and time.
    text: String,
}

pub(super) fn encode(events: &[Logged]) -> Result<Vec<u8>, StoreError> {
    let first = events.first().map_or(0, |event| event.seq);
    let (mut columns, mut time, mut opening) = (Columns { format: FORMAT, first, ..Columns::default() }, 0, None);
    for event in events {
        let (at, rest) = without_stamp(&event.json).ok_or(Error::from(ErrorKind::InvalidInput))?;
        columns.gaps.push(at.wrapping_sub(std::mem::replace(&mut time, at)));
        let content = opening.and_then(|opening: &str| rest.strip_prefix(opening)?.strip_suffix(CLOSING));
        let content = content.unwrap_or_default();
        columns.lengths.push(content.len());
        if content.is_empty() {
            columns.text.extend([rest, "\n"]);
            opening = before_content(rest);
        } else {
            columns.text.push_str(content);
        }
    }
    Ok(postcard::to_vec(&columns).map_err(Error::other)?)
}

/// The events that follow `after`.
pub(super) fn decode(bytes: &[u8], after: Seq) -> Result<Vec<Logged>, StoreError> {
    let (read, damaged) = (|json: &str| own_json::read(json).map(|it| Logged::new(&it, json)), ErrorKind::InvalidData);
    if bytes.first() != Some(&FORMAT) {
        let mut events =
            str::from_utf8(bytes).map_err(Error::other)?.lines().map(read).collect::<Result<Vec<_>, _>>()?;
        events.retain(|event| event.seq > after);
        return Ok(events);
    }
    let Columns { first, gaps, lengths, text, .. } = postcard::from_bytes(bytes).map_err(Error::other)?;
    let (mut events, mut text, mut at, mut opening) = (Vec::<Logged>::new(), text.as_str(), 0_i64, "");
    for ((seq, gap), length) in (first..).zip(gaps).zip(lengths) {
        let is_whole = length == 0;
        let split = if is_whole { text.split_once('\n') } else { text.split_at_checked(length) };
        let (piece, later) = split.ok_or(Error::from(damaged))?;
        (text, at) = (later, at.wrapping_add(gap));
        if is_whole {
            opening = before_content(piece).unwrap_or_default();
        }
        if seq > after {
            let (opening, closing) = if is_whole { ("", "") } else { (opening, CLOSING) };
            let json = format!(r#"{{"seq":{seq},"at":{at}{opening}{piece}{closing}"#);
            events.push(match events.last() {
                // It has the run and the type of the one before, and needs no parsing.
                Some(last) if !is_whole => Logged { seq, json: json.into(), ..last.clone() },
                _ => read(&json)?,
            });
        }
    }
    Ok(events)
}

/// An event's time, and what follows it in its JSON.
fn without_stamp(json: &str) -> Option<(i64, &str)> {
    let rest = json.strip_prefix(r#"{"seq":"#)?.trim_start_matches(char::is_numeric).strip_prefix(r#","at":"#)?;
    let (at, rest) = rest.split_at(rest.find(',')?);
    Some((at.parse().ok()?, rest))
}

fn before_content(json: &str) -> Option<&str> {
    json.find(CONTENT).map(|start| &json[..start + CONTENT.len()])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::conversation::tests::logs::samples;
    use crate::protocol::{Body, Event};

    fn logged(events: &[Event]) -> Vec<Logged> {
        events.iter().map(|event| Logged::new(event, &serde_json::to_string(event).unwrap())).collect()
    }

    fn deltas(contents: &[&str]) -> Vec<Event> {
        let delta = |(seq, content): (Seq, &&str)| {
            let body = Body::TextDelta { content: (*content).into() };
            Event { seq, at: [i64::MAX, -5, 0, i64::MIN][seq as usize % 4], run_id: "r".into(), body }
        };
        (7..).zip(contents).map(delta).collect()
    }

    #[test]
    fn events_come_back_as_they_were_from_any_position_and_either_format() {
        let awkward = deltas(&["", "a", "", "\n", "\"}", "\\", "导入", "\"content\":\"", "\0"]);
        for events in samples(4).into_iter().chain([awkward]).map(|events| logged(&events)) {
            let lines: String = events.iter().flat_map(|event| [&event.json, "\n"]).collect();
            for bytes in [encode(&events).unwrap(), lines.into_bytes()] {
                for skipped in [0, 1, events.len() / 2, events.len()] {
                    let after = events.first().map_or(0, |first| first.seq - 1) + skipped as Seq;
                    assert_eq!(decode(&bytes, after).unwrap(), events.get(skipped..).unwrap_or_default());
                }
            }
        }
    }

    #[test]
    fn a_delta_costs_its_text_and_two_bytes() {
        let size = |count| {
            let timed = |event: Event| Event { at: event.seq as i64 * 50, ..event };
            encode(&logged(&deltas(&vec!["word"; count]).into_iter().map(timed).collect::<Vec<_>>())).unwrap().len()
        };
        assert_eq!(size(100) - size(50), 50 * 6);
    }
}
