//! The stored forms of events and turns.

use serde::Serialize;
use serde::de::DeserializeOwned;
use zstd::bulk::Compressor;

use super::compression::{compressor, decompress};
use super::log::{Committed, clone_pair};
use super::search::terms_of;
use super::{Logged, Private, StoreError, columns};
use crate::conversation::Head;
use crate::protocol::Seq;

/// A log's tail, and the projection as of its last event.
pub(super) struct Pack {
    pub(super) last_seq: Seq,
    pub(super) events: Vec<u8>,
    pub(super) private: Option<Vec<u8>>,
    pub(super) head: String,
    pub(super) window_from: Seq,
    pub(super) tip: Option<Seq>,
    pub(super) at_work: bool,
    pub(super) turns: Vec<PackedTurn>,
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

    pub(super) fn pack(&mut self, log: &Committed) -> Result<Pack, StoreError> {
        let private = log.private.values().flat_map(|parts| parts.range(log.packed() + 1..)).map(clone_pair).collect();
        let mut turns = Vec::new();
        for turn in log.state.held().filter(|turn| log.touched.turns.contains(&turn.id)) {
            let private = self.private(log.private.get(&turn.id))?;
            let terms = turn.ending.is_some().then(|| terms_of(turn));
            turns.push(PackedTurn { id: turn.id, parent: turn.parent, turn: self.encode(turn)?, terms, private });
        }
        Ok(Pack {
            last_seq: log.state.seq,
            events: self.compress(&columns::encode(&log.tail)?)?,
            private: self.private(Some(&private))?,
            head: without_defaults(&log.state.head)?,
            window_from: log.state.window().first().map_or(0, |turn| turn.id),
            tip: log.state.newest(),
            at_work: log.is_at_work(),
            turns,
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
    Ok(serde_json::from_slice(&decompress(bytes)?)?)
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
