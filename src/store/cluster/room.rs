//! Gives back the room that live answers took. PostgreSQL's own vacuum shrinks the journal, but never its index.

use std::sync::Weak;
use std::time::Duration;

use crate::store::sql::sql;
use crate::store::{Database, Shared, StoreError};

const EVERY: Duration = Duration::from_secs(10);

pub(super) async fn keep_giving_back(store: Weak<Shared>) {
    loop {
        tokio::time::sleep(EVERY).await;
        let Some(store) = store.upgrade() else { return };
        if let Err(error) = give_back(&store.database).await {
            tracing::debug!("the journal keeps its room for now: {error}");
        }
    }
}

/// Commits wait while a table is rewritten, so that is done only once the journal has next to nothing to copy.
/// A table that is in use, as by a backup, is left for the next time.
pub(in crate::store) async fn give_back(database: &Database) -> Result<(), StoreError> {
    let is_due = sql("SELECT 1::bigint WHERE pg_relation_size('journal') < $1 AND pg_indexes_size('journal') > $1");
    if is_due.bind(64_i64 << 10).optional::<(i64,)>(database).await?.is_some() {
        sql("VACUUM (FULL, SKIP_LOCKED) journal, holds, slots").run(database).await?;
    }
    Ok(())
}
