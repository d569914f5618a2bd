//! The stored forms of events and turns: JSON, compressed with zstd.

use serde::Serialize;
use serde::de::DeserializeOwned;
use zstd::bulk::Compressor;

use super::log::{Committed, clone_pair};
use super::search::terms_of;
use super::{Logged, Private, StoreError};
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

/// Keeps one compressor, which costs more to set up than a small pack does to compress.
pub(super) struct Packer(Compressor<'static>);

impl Packer {
    pub(super) fn new() -> Result<Self, StoreError> {
        Ok(Self(Compressor::new(1)?))
    }

    pub(super) fn pack(&mut self, log: &Committed) -> Result<Pack, StoreError> {
        let lines: String = log.tail.iter().flat_map(|event| [&event.json, "\n"]).collect();
        let private = log.private.values().flat_map(|parts| parts.range(log.packed() + 1..)).map(clone_pair).collect();
        let mut turns = Vec::new();
        for turn in log.state.held().filter(|turn| log.touched.turns.contains(&turn.id)) {
            let private = self.private(log.private.get(&turn.id))?;
            let terms = turn.ending.is_some().then(|| terms_of(turn));
            turns.push(PackedTurn { id: turn.id, parent: turn.parent, turn: self.encode(turn)?, terms, private });
        }
        Ok(Pack {
            last_seq: log.state.seq,
            events: self.0.compress(lines.as_bytes())?,
            private: self.private(Some(&private))?,
            head: serde_json::to_string(&log.state.head)?,
            window_from: log.state.window().first().map_or(0, |turn| turn.id),
            tip: log.state.newest(),
            at_work: log.is_at_work(),
            turns,
        })
    }

    fn private(&mut self, private: Option<&Private>) -> Result<Option<Vec<u8>>, StoreError> {
        private.filter(|parts| !parts.is_empty()).map(|parts| self.encode(parts)).transpose()
    }

    fn encode(&mut self, value: &impl Serialize) -> Result<Vec<u8>, StoreError> {
        Ok(self.0.compress(&serde_json::to_vec(value)?)?)
    }
}

pub(super) fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, StoreError> {
    Ok(serde_json::from_slice(&decompress(bytes)?)?)
}

pub(super) fn decode_events(bytes: &[u8]) -> Result<Vec<Logged>, StoreError> {
    let lines = String::from_utf8(decompress(bytes)?).map_err(std::io::Error::other)?;
    lines.lines().map(|json| Ok(Logged::new(&serde_json::from_str(json)?, json))).collect()
}

fn decompress(bytes: &[u8]) -> std::io::Result<Vec<u8>> {
    let size = zstd::zstd_safe::get_frame_content_size(bytes).ok().flatten().unwrap_or(0);
    zstd::bulk::decompress(bytes, size as usize)
}
