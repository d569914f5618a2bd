//! The journal: events that are committed, and not yet packed.

use std::io::Write as _;
use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::Value;
use serde_json::value::RawValue;

use super::committed::Committed;
use super::compression::decompress;
use super::pack::Packer;
use super::share::Share;
use super::sql::{Transaction, sql};
use super::{Database, Key, Logged, StoreError};
use crate::own_json;
use crate::protocol::{Body, Event};

type Result<T> = std::result::Result<T, StoreError>;

const WELL_WITHIN_A_PAGE: usize = 1024;

/// A line that has been read back.
pub(super) struct Line<'a> {
    pub(super) key: Key,
    event: &'a RawValue,
    private: Option<Arc<Value>>,
}

/// For one server: a single row, since only a restart reads it. A long one is compressed, to write fewer pages.
pub(super) fn in_one_row(shares: &[Share], packer: &mut Packer) -> Result<Option<Vec<u8>>> {
    let mut lines = Vec::new();
    shares.iter().try_for_each(|share| write(share, &mut lines))?;
    Ok(match lines.len() {
        0 => None,
        1..=WELL_WITHIN_A_PAGE => Some(lines),
        _ => Some(packer.compress(&lines)?),
    })
}

/// The lines in such a row.
pub(super) fn expand(row: Vec<u8>) -> Result<Vec<u8>> {
    Ok(if row.starts_with(b"[") { row } else { decompress(&row)? })
}

/// For several nodes: a row for each conversation.
pub(super) async fn add_by_conversation(shares: &[Share], open: &mut Transaction) -> Result<()> {
    let (mut lines, mut spans) = (Vec::new(), Vec::new());
    for share in shares {
        let start = lines.len();
        write(share, &mut lines)?;
        spans.extend(share.events.last().map(|(last, ..)| (&share.log.key, last.seq, start, lines.len())));
    }
    if !spans.is_empty() {
        let text = "INSERT INTO journal SELECT span->0->>'owner', span->0->>'id', (span->1)::bigint,
                    substring($1 FROM (span->2)::int + 1 FOR (span->3)::int - (span->2)::int)
                    FROM jsonb_array_elements($2::jsonb) span";
        sql(text).bind(&lines).bind(serde_json::to_string(&spans)?).run(open).await?;
    }
    Ok(())
}

/// A line is a JSON array of the owner, the conversation, the event and its private part.
fn write(Share { log, events, .. }: &Share, lines: &mut Vec<u8>) -> Result<()> {
    for (_, event, private) in events {
        lines.push(b'[');
        serde_json::to_writer(&mut *lines, &log.key.owner)?;
        write!(lines, r#","{}",{},"#, log.key.id, event.json)?;
        serde_json::to_writer(&mut *lines, private)?;
        lines.extend(b"]\n");
    }
    Ok(())
}

pub(super) fn read(row: &[u8]) -> impl Iterator<Item = Result<Line<'_>>> {
    own_json::reader(row).into_iter().map(|line| {
        let (owner, id, event, private) = line?;
        Ok(Line { key: Key { owner, id }, event, private })
    })
}

impl Line<'_> {
    /// Folds the event in, unless it has been already. Gives whether it was new.
    pub(super) async fn replay(self, committed: &Mutex<Committed>, database: &Database) -> Result<bool> {
        let event: Event = own_json::read(self.event.get())?;
        if committed.lock().state.seq >= event.seq {
            return Ok(false);
        }
        if let Body::Branched { tip, .. } = event.body {
            database.lend_branch(&self.key, tip, committed).await?;
        }
        committed.lock().absorb(&event, Logged::new(&event, self.event.get()), self.private);
        Ok(true)
    }
}
