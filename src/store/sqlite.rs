//! The SQLite file: its lock and its settings.

use std::fs::{self, File, OpenOptions, TryLockError};
use std::path::Path;

use sqlx::ConnectOptions;
use sqlx::migrate::Migrator;
use sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode, SqlitePoolOptions, SqliteSynchronous};

use super::StoreError;
use super::database::Cause;
use super::sql::Pool;

/// The pool for everyone, and the writer's.
pub(super) async fn connect(path: &Path, migrator: Migrator) -> Result<(Pool, Pool), Cause> {
    create(path)?;
    let options = SqliteConnectOptions::new().filename(path).disable_statement_logging();
    let options = options.pragma("secure_delete", "on").synchronous(SqliteSynchronous::Full);
    let pool = |size| SqlitePoolOptions::new().max_connections(size).test_before_acquire(false);
    let writing = pool(1).idle_timeout(None).max_lifetime(None);
    let writing = writing.connect_lazy_with(options.clone().journal_mode(SqliteJournalMode::Wal));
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
    let lock = create(path).and_then(|()| private().open(fs::canonicalize(path)?.with_added_extension("lock")));
    let lock = lock.map_err(failed)?;
    lock.try_lock().map_err(|error| match error {
        TryLockError::WouldBlock => StoreError::InUse(path.to_owned()),
        TryLockError::Error(error) => failed(error),
    })?;
    Ok(lock)
}

fn create(path: &Path) -> std::io::Result<()> {
    if !path.exists() {
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        private().open(path)?;
    }
    Ok(())
}

/// Makes a file for its user's eyes only.
fn private() -> OpenOptions {
    let mut options = OpenOptions::new();
    options.create(true).append(true);
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options
}

#[cfg(test)]
mod tests {
    use sqlx::Connection;

    use crate::store::Database;
    use crate::store::database::{SQLITE, migrator};
    use crate::store::sql::sql;

    #[tokio::test]
    async fn records_from_before_their_index_kept_its_terms_are_still_found() {
        let folder = tempfile::TempDir::new().unwrap();
        let path = folder.path().join("glassbox.db");
        let options = super::SqliteConnectOptions::new().filename(&path).create_if_missing(true);
        let mut old = sqlx::SqliteConnection::connect_with(&options).await.unwrap();
        migrator(&SQLITE[..5]).run_direct(None, &mut old, false).await.unwrap();
        let record = "INSERT INTO records VALUES (7, 'local', '/notes', 'a', '{}');
                      INSERT INTO record_terms (rowid, terms) VALUES (7, 'importing 导入 files')";
        sqlx::raw_sql(record).execute(&mut old).await.unwrap();
        old.close().await.unwrap();

        let database = Database::beside(&path.into()).await.unwrap();
        let find = || sql("SELECT rowid FROM record_terms WHERE record_terms MATCH 'imports 导入 file'");
        assert_eq!(find().all::<(i64,)>(&database).await.unwrap(), [(7,)]);
        sql("DELETE FROM records").run(&database).await.unwrap();
        assert_eq!(find().all::<(i64,)>(&database).await.unwrap(), []);
    }
}
