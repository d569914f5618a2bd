//! Reads conversations, and the rows that are written with them.

use std::time::Duration;

use super::committed::Committed;
use super::pack::decode_events;
use super::sql::sql;
use super::{Database, Key, Logged, Owner, StoreError};
use crate::conversation::{Conversation, Listing};
use crate::file::File;
use crate::protocol::{Accepted, Seq};

type Result<T> = std::result::Result<T, StoreError>;

impl Database {
    /// An owner's conversations in or out of the archive, pinned and then newest first, from just after `last`.
    pub(crate) async fn listings(
        &self,
        owner: &Owner,
        archived: bool,
        last: Option<&Listing>,
        limit: u32,
    ) -> Result<Vec<Listing>> {
        let (pinned, time, id) =
            last.map_or((true, i64::MAX, ""), |last| (last.pinned, last.updated_at, last.id.as_str()));
        let text = "SELECT id, title, updated_at, pinned FROM conversations WHERE owner = $1 AND archived = $2
                    AND (pinned, updated_at, id) < ($3, $4, $5) AND updated_at > 0 AND deleted_at IS NULL
                    ORDER BY pinned DESC, updated_at DESC, id DESC LIMIT $6";
        let query = sql(text).bind(owner.as_str()).bind(archived).bind(pinned).bind(time).bind(id).bind(limit);
        let listing = |(id, title, updated_at, pinned): (String, String, i64, i64)| {
            Ok(Listing { id: id.try_into()?, title, updated_at, pinned: pinned == 1 })
        };
        query.all(self).await?.into_iter().map(listing).collect()
    }

    pub(crate) async fn title(&self, key: &Key) -> Result<String> {
        Ok(key.sql("SELECT title FROM conversations WHERE owner = $1 AND id = $2").one::<(String,)>(self).await?.0)
    }

    /// The conversations that were deleted at least this long ago.
    pub(crate) async fn deleted(&self, ago: Duration) -> Result<Vec<Key>> {
        let query = sql("SELECT owner, id FROM conversations WHERE deleted_at <= $1");
        keys(query.bind(super::now() - signed(ago.as_millis())).all(self).await?)
    }

    /// Those that aren't pinned and whose last turn began by this time, oldest first.
    pub(crate) async fn idle_since(&self, time: i64) -> Result<Vec<Key>> {
        let text = "SELECT owner, id FROM conversations
                    WHERE updated_at BETWEEN 1 AND $1 AND pinned = 0 AND deleted_at IS NULL ORDER BY updated_at";
        keys(sql(text).bind(time).all(self).await?)
    }

    /// The conversations in which something was under way when the last server stopped.
    pub(crate) async fn at_work(&self) -> Result<Vec<Key>> {
        keys(sql("SELECT owner, id FROM conversations WHERE at_work = 1").all(self).await?)
    }

    /// The first outcome of a command with this request id.
    pub(crate) async fn outcome(&self, key: &Key, request: &str) -> Result<Option<Accepted>> {
        let query = key.sql("SELECT accepted FROM requests WHERE owner = $1 AND conversation = $2 AND id = $3");
        let accepted: Option<(String,)> = query.bind(request).optional(self).await?;
        Ok(accepted.map(|(json,)| serde_json::from_str(&json)).transpose()?)
    }

    /// The tokens that an owner has used on a day.
    pub(crate) async fn spent(&self, owner: &Owner, day: i64) -> Result<u64> {
        let query = sql("SELECT tokens FROM spending WHERE owner = $1 AND day = $2").bind(owner.as_str()).bind(day);
        Ok(query.optional::<(i64,)>(self).await?.map_or(0, |(tokens,)| tokens as u64))
    }

    pub(crate) async fn file(&self, owner: &Owner, hash: &str) -> Result<Option<File>> {
        let query = sql("SELECT media_type, content FROM files WHERE owner = $1 AND hash = $2");
        let row: Option<(String, Vec<u8>)> = query.bind(owner.as_str()).bind(hash).optional(self).await?;
        Ok(row.map(|(media_type, content)| File { hash: hash.to_owned(), media_type, content: content.into() }))
    }

    pub(super) async fn projection(&self, key: &Key) -> Result<Committed> {
        let query = key.sql("SELECT seq, head, window_from, tip FROM conversations WHERE owner = $1 AND id = $2");
        let row: Option<(i64, String, i64, Option<i64>)> = query.optional(self).await?;
        let mut log = Committed::default();
        if let Some((seq, head, window_from, tip)) = row {
            log.state = Conversation { seq: seq as Seq, head: serde_json::from_str(&head)?, ..Conversation::default() };
            for (turn, private) in self.branch(key, tip.map(|tip| tip as Seq), window_from as Seq, usize::MAX).await? {
                log.private.insert(turn.id, private);
                log.state.turns.push(turn);
            }
        }
        Ok(log)
    }

    /// The packed events that follow `after`, up to the end of their pack.
    pub(super) async fn events(&self, key: &Key, after: Seq) -> Result<Vec<Logged>> {
        let text = "SELECT events FROM packs WHERE owner = $1 AND conversation = $2 AND last_seq > $3
                    ORDER BY last_seq LIMIT 1";
        let (pack,): (Vec<u8>,) = key.sql(text).bind(signed(after)).one(self).await?;
        decode_events(&pack, after)
    }

    pub(super) async fn journal(&self) -> Result<Vec<(i64, Vec<u8>)>> {
        sql("SELECT id, entries FROM journal ORDER BY id").all(self).await
    }
}

pub(super) fn keys(rows: Vec<(String, String)>) -> Result<Vec<Key>> {
    rows.into_iter().map(|(owner, id)| Ok(Key { owner: Owner(owner.into()), id: id.try_into()? })).collect()
}

pub(super) fn signed(number: impl TryInto<i64>) -> i64 {
    number.try_into().unwrap_or(i64::MAX)
}
