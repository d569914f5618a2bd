//! Uploads to a conversation that never began. No deletion will ever reach them, so they are let go here.

use super::sql::{Transaction, sql};
use super::{Key, StoreError};

const KEPT_MS: i64 = 7 * 24 * 3600 * 1000;

/// Lets go of the owner's old ones, and of those of `hash`, which a message is about to take.
pub(super) async fn release(key: &Key, hash: Option<&str>, open: &mut Transaction) -> Result<(), StoreError> {
    let text = "DELETE FROM file_uses WHERE owner = $1 AND conversation != '' AND (hash = $2 OR since < $3)
                AND NOT EXISTS (SELECT 1 FROM conversations
                                WHERE owner = $1 AND id = file_uses.conversation AND updated_at > 0)
                RETURNING hash";
    let released = sql(text).bind(key.owner.as_str()).bind(hash).bind(super::now() - KEPT_MS);
    let released: Vec<(String,)> = released.all(&mut *open).await?;
    for (unused,) in released.iter().filter(|(released,)| Some(released.as_str()) != hash) {
        let text = "DELETE FROM files WHERE owner = $1 AND hash = $2
                    AND NOT EXISTS (SELECT 1 FROM file_uses WHERE owner = $1 AND hash = $2)";
        sql(text).bind(key.owner.as_str()).bind(unused).run(&mut *open).await?;
    }
    Ok(())
}
