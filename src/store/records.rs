//! The records that apps keep, and their search.

use std::ops::Range;

use super::sql::{Transaction, sql};
use super::{Database, Owner, StoreError};
use crate::search;

/// A change to one record.
#[derive(Debug, Clone)]
pub(crate) struct RecordChange {
    /// Whom the collection is kept under.
    pub(crate) owner: Owner,
    pub(crate) collection: String,
    pub(crate) id: String,
    /// Whose shared record it is, or empty. The change is refused if the stored record turns out to be another's.
    pub(crate) author: String,
    /// Its JSON and the text to find it by, or nothing to delete it.
    pub(crate) content: Option<(String, String)>,
    /// What the step read of it, if it did: its JSON, or that there was none. The change is refused if that is past.
    pub(crate) read: Option<Option<String>>,
}

impl Database {
    pub(crate) async fn record(&self, owner: &Owner, collection: &str, id: &str) -> Result<Option<String>, StoreError> {
        let query = sql("SELECT value FROM records WHERE owner = $1 AND collection = $2 AND id = $3");
        Ok(query.bind(owner.as_str()).bind(collection).bind(id).optional(self).await?.map(|(value,)| value))
    }

    pub(crate) async fn author(&self, owner: &Owner, collection: &str, id: &str) -> Result<Option<String>, StoreError> {
        let query = sql("SELECT author FROM records WHERE owner = $1 AND collection = $2 AND id = $3");
        Ok(query.bind(owner.as_str()).bind(collection).bind(id).optional(self).await?.map(|(author,)| author))
    }

    /// Adds one to the record, which is a number, and gives the sum.
    pub(crate) async fn count_up(&self, owner: &Owner, collection: &str, id: &str) -> Result<u64, StoreError> {
        let text = "INSERT INTO records (owner, collection, id, value) VALUES ($1, $2, $3, '1')
                    ON CONFLICT (owner, collection, id) DO UPDATE
                    SET value = CAST(CAST(records.value AS BIGINT) + 1 AS TEXT) RETURNING CAST(value AS BIGINT)";
        Ok(sql(text).bind(owner.as_str()).bind(collection).bind(id).one::<(i64,)>(self).await?.0 as u64)
    }

    /// The ids and values of the records at these places, counting from the newest.
    pub(crate) async fn records(
        &self,
        owner: &Owner,
        collection: &str,
        places: Range<u32>,
    ) -> Result<Vec<(String, String)>, StoreError> {
        let text = "SELECT id, value FROM records WHERE owner = $1 AND collection = $2
                    ORDER BY number DESC LIMIT $3 OFFSET $4";
        sql(text).bind(owner.as_str()).bind(collection).bind(places.len() as u32).bind(places.start).all(self).await
    }

    pub(crate) async fn count_records(&self, owner: &Owner, collection: &str) -> Result<u32, StoreError> {
        let query = sql("SELECT count(*) FROM records WHERE owner = $1 AND collection = $2");
        Ok(query.bind(owner.as_str()).bind(collection).one::<(i64,)>(self).await?.0 as u32)
    }

    /// The records that share terms with `text`, best first.
    pub(crate) async fn search_records(
        &self,
        owner: &Owner,
        collection: &str,
        text: &str,
        limit: u32,
    ) -> Result<Vec<(String, String)>, StoreError> {
        let Some(terms) = search::any_term(text) else { return Ok(Vec::new()) };
        let query = sql("SELECT id, value FROM record_terms CROSS JOIN records ON number = record_terms.rowid
             WHERE record_terms MATCH $1 AND owner = $2 AND collection = $3 ORDER BY rank LIMIT $4")
        .on_postgres(
            "SELECT id, value FROM websearch_to_tsquery('english', $1) terms_asked, record_terms, records
             WHERE number = rowid AND vector @@ terms_asked AND owner = $2 AND collection = $3
             ORDER BY ts_rank(vector, terms_asked, 1) DESC, number LIMIT $4",
        );
        query.bind(terms).bind(owner.as_str()).bind(collection).bind(limit).all(self).await
    }
}

impl RecordChange {
    pub(super) async fn apply(&self, open: &mut Transaction) -> Result<(), StoreError> {
        let record =
            |text| sql(text).bind(self.owner.as_str()).bind(&self.collection).bind(&self.id).bind(&self.author);
        // These write, so that on PostgreSQL another node's change waits for this one.
        let lock = self.read.as_ref().map(|read| match read {
            Some(value) => record(
                "UPDATE records SET author = $4
                 WHERE owner = $1 AND collection = $2 AND id = $3 AND author = $4 AND value = $5",
            )
            .bind(value),
            None => record(
                "INSERT INTO records (owner, collection, id, author, value) VALUES ($1, $2, $3, $4, 'null')
                 ON CONFLICT DO NOTHING",
            ),
        });
        if let Some(lock) = lock
            && lock.run(&mut *open).await? == 0
        {
            return Err(StoreError::Outdated);
        }
        let Some((value, text)) = &self.content else {
            record("DELETE FROM records WHERE owner = $1 AND collection = $2 AND id = $3 AND author = $4")
                .run(open)
                .await?;
            return Ok(());
        };
        let put = "INSERT INTO records (owner, collection, id, author, value) VALUES ($1, $2, $3, $4, $5)
                   ON CONFLICT (owner, collection, id) DO UPDATE SET value = $5 WHERE records.author = $4
                   RETURNING number";
        let (number,): (i64,) = record(put).bind(value).optional(&mut *open).await?.ok_or(StoreError::Outdated)?;
        let index = sql("INSERT OR REPLACE INTO record_terms (rowid, terms) VALUES ($1, $2)")
            .on_postgres("INSERT INTO record_terms VALUES ($1, $2) ON CONFLICT (rowid) DO UPDATE SET terms = $2");
        index.bind(number).bind(search::terms(text).join(" ")).run(open).await?;
        Ok(())
    }
}
