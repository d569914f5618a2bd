//! The journal: events that are committed, and not yet packed.

use std::io::Write as _;
use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::Value;
use serde_json::value::RawValue;

use super::log::Committed;
use super::sql::{Sql, sql};
use super::{Database, Key, Logged, StoreError};
use crate::protocol::{Body, Event, Seq};

type Result<T> = std::result::Result<T, StoreError>;

/// One commit's events, as JSON lines.
#[derive(Default)]
pub(super) struct Lines<'a> {
    bytes: Vec<u8>,
    /// Each conversation's last position, and where its lines start and end.
    spans: Vec<(&'a Key, Seq, usize, usize)>,
}

/// A line that has been read back.
pub(super) struct Line<'a> {
    pub(super) key: Key,
    event: &'a RawValue,
    private: Option<Arc<Value>>,
}

impl<'a> Lines<'a> {
    pub(super) fn push(&mut self, key: &'a Key, seq: Seq, event: &RawValue, private: Option<&Value>) -> Result<()> {
        let start = self.bytes.len();
        serde_json::to_writer(&mut self.bytes, &(&key.owner, &key.id, event, private))?;
        writeln!(self.bytes)?;
        let earlier = self.spans.pop_if(|(last, ..)| std::ptr::eq(*last, key));
        self.spans.push((key, seq, earlier.map_or(start, |span| span.2), self.bytes.len()));
        Ok(())
    }

    /// For one server: a single row, since only a restart reads it.
    pub(super) fn in_one_row(&self, id: i64) -> Option<Sql<'_>> {
        let insert = || sql("INSERT INTO journal (id, entries) VALUES ($1, $2)").bind(id).bind(&self.bytes);
        (!self.bytes.is_empty()).then(insert)
    }

    /// For several nodes: a row for each conversation.
    pub(super) fn by_conversation(&self) -> Result<Option<Sql<'_>>> {
        let text = "INSERT INTO journal SELECT span->0->>'owner', span->0->>'id', (span->1)::bigint,
                    substring($1 FROM (span->2)::int + 1 FOR (span->3)::int - (span->2)::int)
                    FROM jsonb_array_elements($2::jsonb) span";
        let spans = serde_json::to_string(&self.spans)?;
        Ok((!self.bytes.is_empty()).then(|| sql(text).bind(&self.bytes).bind(spans)))
    }
}

pub(super) fn read(row: &[u8]) -> impl Iterator<Item = Result<Line<'_>>> {
    serde_json::Deserializer::from_slice(row).into_iter().map(|line| {
        let (owner, id, event, private) = line?;
        Ok(Line { key: Key { owner, id }, event, private })
    })
}

impl Line<'_> {
    /// Folds the event in, unless it has been already. Gives whether it was new.
    pub(super) async fn replay(self, committed: &Mutex<Committed>, database: &Database) -> Result<bool> {
        let event: Event = serde_json::from_str(self.event.get())?;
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
