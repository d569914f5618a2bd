//! Reading conversations: a page of state, or the events from a position.

use super::Agent;
use super::limits::Slot;
use super::monitor::OpenStream;
use crate::conversation::{Conversation, Head, Listing, Turn};
use crate::file::File;
use crate::protocol::{Hit, Problem, Seq};
use crate::store::{Key, Owner, Subscription};

/// A subscription that counts as one of its owner's open streams.
pub(crate) struct Follower {
    pub(crate) events: Subscription,
    _slot: Slot,
    _open: OpenStream,
}

impl Agent {
    /// The committed state, with the newest page of turns.
    pub async fn snapshot(&self, key: &Key) -> Result<Conversation, Problem> {
        let page = |state: &Conversation| Conversation {
            seq: state.seq,
            head: state.head.clone(),
            turns: state.window().to_vec(),
            ..Conversation::default()
        };
        Ok(self.0.store.log(key).await?.read(page))
    }

    /// The same without its turns, which may be large.
    pub(crate) async fn head(&self, key: &Key) -> Result<Head, Problem> {
        Ok(self.0.store.log(key).await?.read(|state| state.head.clone()))
    }

    /// The page of the current branch's turns that ends `ahead` turns after `turn`, or at the newest.
    pub async fn page(&self, key: &Key, turn: Seq, ahead: usize) -> Result<Vec<Turn>, Problem> {
        let log = self.0.store.log(key).await?;
        let path = if ahead == 0 { vec![turn] } else { log.path_from(turn, ahead.saturating_add(1)).await? };
        if path.first() != Some(&turn) {
            return Err(Problem::conflict("That message is on another branch of the conversation."));
        }
        Ok(log.page(path[path.len() - 1]).await?)
    }

    /// Up to `limit` of an owner's conversations, pinned and then newest first, from just after `last`.
    pub async fn listings(
        &self,
        owner: &Owner,
        archived: bool,
        last: Option<&Listing>,
        limit: u32,
    ) -> Result<Vec<Listing>, Problem> {
        Ok(self.0.store.database().listings(owner, archived, last, limit).await?)
    }

    /// The titles that hold `text`, then the 30 newest turns that have all its words.
    pub async fn search(&self, owner: &Owner, text: &str) -> Result<Vec<Hit>, Problem> {
        if text.len() > 1000 {
            return Err(Problem::invalid("q", "A search has at most 1,000 bytes."));
        }
        let _turn = self.0.limits.heavy_work(owner).await;
        Ok(self.0.store.database().search(owner, text, 30).await?)
    }

    pub(crate) async fn file(&self, owner: &Owner, hash: &str) -> Result<File, Problem> {
        self.0.store.database().file(owner, hash).await?.ok_or_else(|| Problem::new(404, "There is no such file."))
    }

    pub(crate) async fn follow(&self, key: &Key, after: Seq) -> Result<Follower, Problem> {
        let _slot = self.0.limits.open_streams.take(&key.owner).await?;
        let _open = self.0.monitor.stream_opened();
        Ok(Follower { events: Subscription::new(self.0.store.log(key).await?, after), _slot, _open })
    }
}
