//! The SQLite file: its lock and its settings.

use std::fs::{self, File, TryLockError};
use std::path::Path;

use sqlx::ConnectOptions;
use sqlx::migrate::Migrator;
use sqlx::sqlite::{SqliteAutoVacuum, SqliteConnectOptions, SqliteJournalMode, SqlitePoolOptions, SqliteSynchronous};

use super::StoreError;
use super::database::Cause;
use super::sql::Pool;
use crate::private_file;

/// The pool for everyone, and the writer's.
pub(super) async fn connect(path: &Path, migrator: Migrator) -> Result<(Pool, Pool), Cause> {
    private_file::ensure(path)?;
    let options = SqliteConnectOptions::new().filename(path).disable_statement_logging();
    let options = options.pragma("secure_delete", "on").synchronous(SqliteSynchronous::Full);
    let pool = |size| SqlitePoolOptions::new().max_connections(size).test_before_acquire(false);
    let writing = pool(1).idle_timeout(None).max_lifetime(None);
    // A file takes this setting only when it is made.
    let shrinking = options.clone().auto_vacuum(SqliteAutoVacuum::Incremental);
    let writing = writing.connect_lazy_with(shrinking.journal_mode(SqliteJournalMode::Wal));
    let migrate = async { Ok::<_, Cause>(migrator.run_direct(None, &mut *writing.acquire().await?, false).await?) };
    #[cfg(test)]
    let migrate = super::disk::access(migrate);
    migrate.await?;
    Ok((Pool::Sqlite(pool(4).connect_lazy_with(options)), Pool::Sqlite(writing)))
}

/// One connection to a file that is there.
pub(super) async fn visit(path: &Path) -> Result<Pool, Cause> {
    let options = SqliteConnectOptions::new().filename(path).disable_statement_logging();
    let open = async {
        let pool = SqlitePoolOptions::new().max_connections(1).connect_with(options).await?;
        // SQLite reads nothing until it is asked to.
        sqlx::query("PRAGMA schema_version").execute(&pool).await.map(|_| Pool::Sqlite(pool))
    };
    Ok(open.await.map_err(|error| format!("{error}. Check `database`, and that this user may read and write it"))?)
}

/// Keeps other servers off the database, through a lock file beside it, wherever links lead.
pub(super) fn lock(path: &Path) -> Result<File, StoreError> {
    let failed = |error: std::io::Error| StoreError::Open(path.into(), error.to_string());
    private_file::ensure(path).map_err(failed)?;
    let beside = fs::canonicalize(path).map_err(failed)?.with_added_extension("lock");
    let lock = private_file::options().create(true).open(beside).map_err(failed)?;
    lock.try_lock().map_err(|error| match error {
        TryLockError::WouldBlock => StoreError::InUse(path.to_owned()),
        TryLockError::Error(error) => failed(error),
    })?;
    Ok(lock)
}
