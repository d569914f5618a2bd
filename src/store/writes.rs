//! The rows that a commit writes.

use super::pack::{Pack, PackedEvents, PackedTail};
use super::queries::signed;
use super::sql::{Transaction, sql};
use super::{Key, ModelChange, RecordChange, StoreError, search, unsent};
use crate::file::File;
use crate::protocol::{Accepted, Filing};

/// A row that commits together with a conversation's events.
#[derive(Debug)]
pub(crate) enum Write {
    /// Moves the conversation to the top of its owner's list. The first title stays.
    Listing {
        title: String,
    },
    /// Keeps the outcome of a command, for when it is sent again.
    Request {
        id: String,
        accepted: Accepted,
    },
    /// A file that goes when the conversations that hold it have gone.
    File(File),
    /// A file that belongs to no conversation, such as a prompt.
    LastingFile(File),
    Filing(Filing),
    /// Takes turns out of the search index, by their numbers there, ahead of erasing them.
    Unindex(Vec<i64>),
    /// Removes the conversation. The journal is emptied with it.
    Erase,
    /// Lets go of old uploads that no conversation came of, and of those with this hash.
    Unsent {
        hash: Option<String>,
    },
    /// Adds to the tokens that the owner has used on a day.
    Spent {
        day: i64,
        tokens: u32,
    },
    Record(RecordChange),
    Model(ModelChange),
}

impl Write {
    pub(super) async fn apply(&self, key: &Key, open: &mut Transaction) -> Result<(), StoreError> {
        let owner = key.owner.as_str();
        let query = match self {
            Self::Record(change) => return change.apply(open).await,
            Self::Model(change) => return change.apply(open).await,
            Self::Unsent { hash } => return unsent::release(key, hash.as_deref(), open).await,
            Self::Unindex(numbers) => return search::unindex(numbers, open).await,
            Self::Erase => return erase(key, open).await,
            Self::Filing(Filing { title, pinned, archived, deleted }) => {
                let text = "UPDATE conversations SET title = coalesce($3, title), pinned = coalesce($4, pinned),
                            archived = coalesce($5, archived),
                            deleted_at = CASE WHEN $6 IS NULL THEN deleted_at WHEN $6 = 1 THEN $7 END
                            WHERE owner = $1 AND id = $2";
                key.sql(text).bind(title).bind(*pinned).bind(*archived).bind(*deleted).bind(super::now())
            }
            Self::Listing { title } => {
                let text = "INSERT INTO conversations (owner, id, title, updated_at) VALUES ($1, $2, $3, $4)
                            ON CONFLICT (owner, id) DO UPDATE
                            SET updated_at = $4, title = coalesce(nullif(conversations.title, ''), $3)";
                key.sql(text).bind(title).bind(super::now())
            }
            Self::Spent { day, tokens } => {
                let text = "INSERT INTO spending VALUES ($1, $2, $3) ON CONFLICT (owner) DO UPDATE SET day = $2,
                            tokens = $3 + CASE WHEN spending.day = $2 THEN spending.tokens ELSE 0 END";
                sql(text).bind(owner).bind(*day).bind(*tokens)
            }
            Self::Request { id, accepted } => {
                let text = "INSERT INTO requests (owner, conversation, id, accepted) VALUES ($1, $2, $3, $4)
                            ON CONFLICT DO NOTHING";
                key.sql(text).bind(id).bind(serde_json::to_string(accepted)?)
            }
            Self::File(file) | Self::LastingFile(file) => {
                let (File { hash, media_type, content }, user) =
                    (file, if let Self::File(_) = self { key.id.as_str() } else { "" });
                let text = "INSERT INTO file_uses (owner, conversation, hash, since) VALUES ($1, $2, $3, $4)
                            ON CONFLICT (owner, conversation, hash) DO UPDATE SET since = $4";
                sql(text).bind(owner).bind(user).bind(hash).bind(super::now()).run(&mut *open).await?;
                let text = "INSERT INTO files (owner, hash, media_type, content) VALUES ($1, $2, $3, $4)
                            ON CONFLICT DO NOTHING";
                sql(text).bind(owner).bind(hash).bind(media_type).bind(&content[..])
            }
        };
        query.run(open).await.map(drop)
    }
}

impl Pack {
    pub(super) async fn apply(&self, key: &Key, open: &mut Transaction) -> Result<(), StoreError> {
        if let Some(tail) = &self.tail {
            tail.apply(key, open).await?;
        }
        for turn in &self.turns {
            let text = "INSERT INTO turns (owner, conversation, id, parent, turn, private, jumps)
                        VALUES ($1, $2, $3, $4, $5, $6, CASE WHEN $4 IS DISTINCT FROM
                        (SELECT id FROM turns WHERE owner = $1 AND conversation = $2 AND id < $3 ORDER BY id DESC LIMIT 1)
                        THEN 1 ELSE 0 END) ON CONFLICT (owner, conversation, id) DO UPDATE SET turn = $5, private = $6";
            let row = key.sql(text).bind(signed(turn.id)).bind(turn.parent.map(signed));
            row.bind(&turn.turn).bind(&turn.private).run(&mut *open).await?;
            if let Some(terms) = &turn.terms {
                search::index(key, turn.id, terms, open).await?;
            }
        }
        Ok(())
    }
}

impl PackedTail {
    async fn apply(&self, key: &Key, open: &mut Transaction) -> Result<(), StoreError> {
        for PackedEvents { last_seq, events, private } in &self.rows {
            let text = "INSERT INTO packs (owner, conversation, last_seq, events, private) VALUES ($1, $2, $3, $4, $5)";
            key.sql(text).bind(signed(*last_seq)).bind(events).bind(private).run(&mut *open).await?;
        }
        let text = "INSERT INTO conversations (owner, id, seq, head, window_from, at_work, tip, title, updated_at)
                    VALUES ($1, $2, $3, $4, $5, $6, $7, '', 0) ON CONFLICT (owner, id) DO UPDATE
                    SET seq = $3, head = $4, window_from = $5, at_work = $6, tip = $7";
        let head = key.sql(text).bind(signed(self.last_seq)).bind(&self.head).bind(signed(self.window_from));
        head.bind(self.at_work).bind(self.tip.map(signed)).run(open).await.map(drop)
    }
}

async fn erase(key: &Key, open: &mut Transaction) -> Result<(), StoreError> {
    for text in [
        "DELETE FROM turn_terms WHERE rowid IN (SELECT number FROM indexed_turns WHERE owner = $1 AND conversation = $2)",
        "DELETE FROM files WHERE owner = $1 AND hash IN (SELECT hash FROM file_uses WHERE owner = $1 AND conversation = $2)
         AND NOT EXISTS (SELECT 1 FROM file_uses WHERE owner = $1 AND hash = files.hash AND conversation != $2)",
        "DELETE FROM file_uses WHERE owner = $1 AND conversation = $2",
        "DELETE FROM indexed_turns WHERE owner = $1 AND conversation = $2",
        "DELETE FROM packs WHERE owner = $1 AND conversation = $2",
        "DELETE FROM turns WHERE owner = $1 AND conversation = $2",
        "DELETE FROM requests WHERE owner = $1 AND conversation = $2",
        "DELETE FROM conversations WHERE owner = $1 AND id = $2",
    ] {
        key.sql(text).run(&mut *open).await?;
    }
    Ok(())
}
