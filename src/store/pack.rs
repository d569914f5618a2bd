//! The stored forms of events and turns.

use serde::Serialize;
use serde::de::DeserializeOwned;
use zstd::bulk::Compressor;

use super::committed::{Committed, clone_pair};
use super::compression::{compressor, decompress};
use super::search::terms_of;
use super::{Logged, Private, StoreError, columns};
use crate::conversation::{Head, Turn};
use crate::own_json;
use crate::protocol::Seq;

/// A row holds about this much of events' JSON, so that reading one event never decodes much more.
const ROW_BYTES: usize = 256 << 10;
/// An import's turns go into the projection this many at a time, since other conversations' commits wait meanwhile.
const TURNS_AT_ONCE: usize = 64;

/// Turns for the projection, oldest first, and with the last of them the log's tail.
pub(super) struct Pack {
    pub(super) turns: Vec<PackedTurn>,
    pub(super) tail: Option<PackedTail>,
}

/// Events, and the conversation as of the last of them.
pub(super) struct PackedTail {
    pub(super) rows: Vec<PackedEvents>,
    pub(super) last_seq: Seq,
    pub(super) head: String,
    pub(super) window_from: Seq,
    pub(super) tip: Option<Seq>,
    pub(super) at_work: bool,
}

pub(super) struct PackedEvents {
    pub(super) last_seq: Seq,
    pub(super) events: Vec<u8>,
    pub(super) private: Option<Vec<u8>>,
}

pub(super) struct PackedTurn {
    pub(super) id: Seq,
    pub(super) parent: Option<Seq>,
    pub(super) turn: Vec<u8>,
    /// Its search terms, unless it is still being written.
    pub(super) terms: Option<String>,
    pub(super) private: Option<Vec<u8>>,
}

pub(super) struct Packer(Compressor<'static>);

impl Packer {
    pub(super) fn new() -> Result<Self, StoreError> {
        Ok(Self(compressor()?))
    }

    /// Packs all of the tail, or with many new turns and no `hurry`, only some of those.
    pub(super) fn pack(&mut self, log: &Committed, hurry: bool) -> Result<Pack, StoreError> {
        // Only turns that began in the tail may be stored ahead of it: replaying the journal makes those afresh.
        let new: Vec<_> = log.touched.turns.range(log.packed() + 1..).take(TURNS_AT_ONCE + 1).copied().collect();
        let is_whole = hurry || new.len() <= TURNS_AT_ONCE;
        let is_due = |id: &Seq| if is_whole { log.touched.turns.contains(id) } else { new.binary_search(id).is_ok() };
        let due = log.state.held().filter(|turn| is_due(&turn.id));
        let mut turns = due.map(|turn| self.turn(turn, log)).collect::<Result<Vec<_>, _>>()?;
        turns.sort_by_key(|turn| turn.id);
        Ok(Pack { turns, tail: is_whole.then(|| self.tail(log)).transpose()? })
    }

    fn turn(&mut self, turn: &Turn, log: &Committed) -> Result<PackedTurn, StoreError> {
        let (private, terms) =
            (self.private(log.private.get(&turn.id))?, turn.ending.is_some().then(|| terms_of(turn)));
        Ok(PackedTurn { id: turn.id, parent: turn.parent, turn: self.encode(turn)?, terms, private })
    }

    fn tail(&mut self, log: &Committed) -> Result<PackedTail, StoreError> {
        let (mut rows, mut bytes) = (Vec::new(), 0);
        let fills_a_row = |event: &Logged| {
            bytes = if bytes > ROW_BYTES { 0 } else { bytes } + event.json.len();
            bytes > ROW_BYTES
        };
        for events in log.tail.split_inclusive(fills_a_row) {
            let (first, last_seq) = (events[0].seq, events[events.len() - 1].seq);
            let private =
                log.private.values().flat_map(|parts| parts.range(first..=last_seq)).map(clone_pair).collect();
            let (events, private) = (self.compress(&columns::encode(events)?)?, self.private(Some(&private))?);
            rows.push(PackedEvents { last_seq, events, private });
        }
        Ok(PackedTail {
            rows,
            last_seq: log.state.seq,
            head: without_defaults(&log.state.head)?,
            window_from: log.state.window().first().map_or(0, |turn| turn.id),
            tip: log.state.newest(),
            at_work: log.is_at_work(),
        })
    }

    pub(super) fn compress(&mut self, bytes: &[u8]) -> Result<Vec<u8>, StoreError> {
        Ok(self.0.compress(bytes)?)
    }

    fn private(&mut self, private: Option<&Private>) -> Result<Option<Vec<u8>>, StoreError> {
        private.filter(|parts| !parts.is_empty()).map(|parts| self.encode(parts)).transpose()
    }

    fn encode(&mut self, value: &impl Serialize) -> Result<Vec<u8>, StoreError> {
        self.compress(&serde_json::to_vec(value)?)
    }
}

pub(super) fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, StoreError> {
    Ok(own_json::read(decompress(bytes)?)?)
}

pub(super) fn decode_events(bytes: &[u8], after: Seq) -> Result<Vec<Logged>, StoreError> {
    columns::decode(&decompress(bytes)?, after)
}

/// Most of a head is as it began, and reading fills that in again.
fn without_defaults(head: &Head) -> serde_json::Result<String> {
    let (mut head, blank) = (serde_json::to_value(head)?, serde_json::to_value(Head::default())?);
    head.as_object_mut().into_iter().for_each(|fields| fields.retain(|name, value| *value != blank[name]));
    Ok(head.to_string())
}
