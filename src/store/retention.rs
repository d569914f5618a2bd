//! Finds the conversations that may be too old to keep.

use super::queries::keys;
use super::sql::sql;
use super::{Database, Key, StoreError};

impl Database {
    /// Those that aren't pinned and whose last turn began by this time, oldest first.
    pub(crate) async fn idle_since(&self, time: i64) -> Result<Vec<Key>, StoreError> {
        let query = sql("SELECT owner, id FROM conversations
             WHERE updated_at BETWEEN 1 AND $1 AND pinned = 0 AND deleted_at IS NULL ORDER BY updated_at");
        keys(query.bind(time).all(self).await?)
    }
}
