//! The records that a flow keeps for its user, or for the whole team.

use std::ops::Range;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{FlowContext, FlowError};
use crate::own_json;
use crate::store::{Database, Owner, RecordChange, Write};

/// The collection that holds counters. A flow's own can't have this name.
const COUNTERS: &str = "";
const LONGEST_ID: usize = 1000;
/// Begins the name of a shared collection. Those are all kept under the local owner, whoever wrote them.
const SHARED: &str = "*";

/// A collection. Changes are stored with the step or not at all, and the step's own reads see them.
///
/// A step that reads a record and changes it fails, and can be retried, if another has changed it in between.
pub struct Records<'a> {
    context: &'a FlowContext,
    owner: Owner,
    collection: String,
    /// Whose the shared records are that it adds.
    author: String,
}

impl FlowContext {
    /// The user's records of one kind. Any flow that names the collection shares it.
    pub fn records(&self, collection: &str) -> Records<'_> {
        let owner = self.run.log.key.owner.clone();
        Records { context: self, owner, collection: format!("/{collection}"), author: String::new() }
    }

    /// Records that every user reads. A step fails if it changes another's, unless its user is an administrator.
    pub fn shared_records(&self, collection: &str) -> Records<'_> {
        let collection = format!("{SHARED}/{collection}");
        Records { context: self, owner: Owner::local(), collection, author: self.user().into() }
    }

    /// The next of the user's numbers under this name, from 1. None is given twice; a step that fails leaves a gap.
    pub async fn next_number(&self, counter: &str) -> Result<u64, FlowError> {
        Ok(self.run.agent.0.store.database().count_up(&self.run.log.key.owner, COUNTERS, counter).await?)
    }

    /// The same, from one count for all users.
    pub async fn next_shared_number(&self, counter: &str) -> Result<u64, FlowError> {
        Ok(self.run.agent.0.store.database().count_up(&Owner::local(), SHARED, counter).await?)
    }

    /// The step's changes to records, if its user may make them all.
    pub(super) async fn into_writes(self) -> Result<Vec<Write>, FlowError> {
        let (changes, mut writes) = (std::mem::take(&mut *self.changes.lock()), Vec::new());
        for mut change in changes {
            change.read = self.seen.lock().remove(&(change.collection.clone(), change.id.clone()));
            if change.collection.starts_with(SHARED) {
                let database = self.run.agent.0.store.database();
                let stored = database.author(&change.owner, &change.collection, &change.id).await?;
                change.author = stored.unwrap_or(change.author);
                if !self.acts_for(&change.author).await? {
                    return Err(FlowError::Failed("Only its author or an administrator can change that.".into()));
                }
            }
            writes.push(Write::Record(change));
        }
        Ok(writes)
    }

    async fn acts_for(&self, author: &str) -> Result<bool, FlowError> {
        Ok(author == self.user() || self.profile().await?.is_administrator)
    }
}

impl Records<'_> {
    /// Makes the shared records that it adds another user's, as when an administrator adds to a colleague's entry.
    pub fn by(self, author: String) -> Self {
        if self.is_shared() { Self { author, ..self } } else { self }
    }

    /// The id of the user who added a shared record in an earlier step.
    pub async fn author(&self, id: &str) -> Result<Option<String>, FlowError> {
        Ok(self.database().author(&self.owner, &self.collection, id).await?.filter(|_| self.is_shared()))
    }

    /// Whether the user may replace or remove a record. Ask before offering that, or spending anything on it.
    pub async fn may_change(&self, id: &str) -> Result<bool, FlowError> {
        match self.author(id).await? {
            Some(author) => self.context.acts_for(&author).await,
            None => Ok(true),
        }
    }

    /// The record with this id.
    pub async fn get<T: DeserializeOwned>(&self, id: &str) -> Result<Option<T>, FlowError> {
        let json = match self.changed(id) {
            Some(json) => json,
            None => self.saw(id, self.database().record(&self.owner, &self.collection, id).await?),
        };
        Ok(json.map(|json| own_json::read(&json)).transpose()?)
    }

    /// The records at these places, counting from the most recently created.
    pub async fn list<T: DeserializeOwned>(&self, places: Range<u32>) -> Result<Vec<T>, FlowError> {
        let (added, deleted) = self.added_and_deleted().await?;
        // The database can skip rows only while this step has moved none.
        let skipped = if added.is_empty() && deleted == 0 { places.start } else { 0 };
        let stored =
            self.database().records(&self.owner, &self.collection, skipped..places.end.saturating_add(deleted)).await?;
        let rows = added.into_iter().map(|id| (id, String::new())).chain(stored);
        self.read(rows, places.start - skipped..places.end.saturating_sub(skipped))
    }

    /// How many records there are.
    pub async fn count(&self) -> Result<u32, FlowError> {
        let (added, deleted) = self.added_and_deleted().await?;
        let stored = self.database().count_records(&self.owner, &self.collection).await?;
        Ok((stored + added.len() as u32).saturating_sub(deleted))
    }

    /// Up to `limit` records whose text shares words with `text`, best first. New text is found from the next step on.
    pub async fn search<T: DeserializeOwned>(&self, text: &str, limit: u32) -> Result<Vec<T>, FlowError> {
        self.read(self.database().search_records(&self.owner, &self.collection, text, limit).await?, 0..limit)
    }

    /// Adds or replaces a record, which [`search`](Self::search) will find by `text`.
    pub fn put(&self, id: &str, value: &impl Serialize, text: &str) -> Result<(), FlowError> {
        // PostgreSQL would refuse a much longer key, and both databases should take the same.
        if id.len() > LONGEST_ID {
            return Err(FlowError::Failed(format!("A record's id has at most {LONGEST_ID} bytes.")));
        }
        self.change(id, Some((serde_json::to_string(value)?, text.to_owned())));
        Ok(())
    }

    /// Removes a record, if there is one.
    pub fn delete(&self, id: &str) {
        self.change(id, None);
    }

    fn change(&self, id: &str, content: Option<(String, String)>) {
        let mut changes = self.context.changes.lock();
        changes.retain(|change| !self.is(change, id));
        let (owner, collection, author) = (self.owner.clone(), self.collection.clone(), self.author.clone());
        changes.push(RecordChange { owner, collection, id: id.to_owned(), author, content, read: None });
    }

    /// What this step has made of a record, if it has touched it.
    fn changed(&self, id: &str) -> Option<Option<String>> {
        let changes = self.context.changes.lock();
        Some(changes.iter().find(|change| self.is(change, id))?.content.as_ref().map(|content| content.0.clone()))
    }

    fn saw(&self, id: &str, stored: Option<String>) -> Option<String> {
        self.context.seen.lock().entry((self.collection.clone(), id.to_owned())).or_insert_with(|| stored.clone());
        stored
    }

    fn is(&self, change: &RecordChange, id: &str) -> bool {
        change.collection == self.collection && change.id == id
    }

    /// The ids that this step has added, newest first, and how many stored records it has deleted.
    async fn added_and_deleted(&self) -> Result<(Vec<String>, u32), FlowError> {
        let (changes, mut added, mut deleted) = (self.context.changes.lock().clone(), Vec::new(), 0);
        for change in changes.into_iter().rev().filter(|change| change.collection == self.collection) {
            match (self.database().record(&self.owner, &self.collection, &change.id).await?, change.content) {
                (None, Some(_)) => added.push(change.id),
                (Some(_), None) => deleted += 1,
                _ => {}
            }
        }
        Ok((added, deleted))
    }

    fn read<T: DeserializeOwned>(
        &self,
        rows: impl IntoIterator<Item = (String, String)>,
        places: Range<u32>,
    ) -> Result<Vec<T>, FlowError> {
        let current = rows
            .into_iter()
            .filter_map(|(id, stored)| self.changed(&id).unwrap_or_else(|| self.saw(&id, Some(stored))));
        current.skip(places.start as usize).take(places.len()).map(|json| Ok(own_json::read(&json)?)).collect()
    }

    fn database(&self) -> &Database {
        self.context.run.agent.0.store.database()
    }

    fn is_shared(&self) -> bool {
        self.collection.starts_with(SHARED)
    }
}
