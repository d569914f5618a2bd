//! Opens a database of either kind, and brings it up to date.

use std::fs::File;

use parking_lot::Mutex;
use sqlx::SqlSafeStr;
use sqlx::migrate::{MigrateError, Migration, MigrationType, Migrator};

use super::sql::{Pool, Transaction};
use super::{Location, StoreError, sqlite};

macro_rules! migrations {
    ($folder:literal: $($name:literal),*) => {
        &[$(($name, include_str!(concat!("../../migrations/", $folder, "/", $name, ".sql")))),*]
    };
}

type Migrations = &'static [(&'static str, &'static str)];

pub(super) const SQLITE: Migrations = migrations!(
    "sqlite": "0001_log", "0002_records", "0003_models", "0004_filing", "0005_uploads", "0006_spending", "0007_users",
    "0008_record_terms", "0009_columns", "0010_jumps"
);
#[cfg(feature = "postgres")]
const POSTGRES: Migrations =
    migrations!("postgres": "0001_log", "0002_nodes", "0003_spending", "0004_users", "0005_columns", "0006_jumps");

pub(super) const NEWER: &str = "a newer Glassbox wrote it. Upgrade this one";
#[cfg(not(feature = "postgres"))]
const NO_POSTGRES: &str = "this build has no PostgreSQL support. Turn on the cargo feature `postgres`";

/// Connections for everything but the log's commits, which have their own.
pub(crate) struct Database {
    pub(super) pool: Pool,
    lock: Mutex<Option<File>>,
}

/// What went wrong in opening, before it is said of a location.
pub(super) type Cause = Box<dyn std::error::Error + Send + Sync>;

impl Database {
    /// Opens the database for a server, and gives the writer's connections too.
    pub(super) async fn open(location: &Location) -> Result<(Self, Pool), StoreError> {
        let lock = match location {
            Location::File(path) => Some(sqlite::lock(path)?),
            Location::Postgres(_) => None,
        };
        let (pool, writing) = connect(location).await?;
        Ok((Self { pool, lock: Mutex::new(lock) }, writing))
    }

    /// Opens or creates the database, whether or not a server is using it.
    pub(crate) async fn beside(location: &Location) -> Result<Self, StoreError> {
        let (pool, writing) = connect(location).await?;
        writing.close().await;
        Ok(Self { pool, lock: Mutex::default() })
    }

    /// Opens a database that is there, and leaves it in whichever version it is.
    pub(super) async fn as_it_is(location: &Location) -> Result<Self, StoreError> {
        let pool = match location {
            Location::File(path) => sqlite::visit(path).await,
            #[cfg(feature = "postgres")]
            Location::Postgres(url) => super::postgres::visit(url).await,
            #[cfg(not(feature = "postgres"))]
            Location::Postgres(_) => Err(NO_POSTGRES.into()),
        };
        let pool = pool.map_err(|cause| StoreError::Open(location.clone(), cause.to_string()))?;
        Ok(Self { pool, lock: Mutex::default() })
    }

    /// Starts a change that is no part of a conversation's log. Keep it short: on SQLite, commits wait for it.
    pub(crate) async fn begin(&self) -> Result<Transaction, StoreError> {
        self.pool.begin().await
    }

    pub(crate) async fn close(&self) {
        self.pool.close().await;
        self.lock.lock().take();
    }
}

/// How many migrations this version has for such a database.
pub(super) fn newest_version(location: &Location) -> usize {
    match location {
        #[cfg(feature = "postgres")]
        Location::Postgres(_) => POSTGRES.len(),
        _ => SQLITE.len(),
    }
}

async fn connect(location: &Location) -> Result<(Pool, Pool), StoreError> {
    let pools = match location {
        Location::File(path) => sqlite::connect(path, migrator(SQLITE)).await,
        #[cfg(feature = "postgres")]
        Location::Postgres(url) => super::postgres::connect(url, migrator(POSTGRES)).await,
        #[cfg(not(feature = "postgres"))]
        Location::Postgres(_) => Err(NO_POSTGRES.into()),
    };
    pools.map_err(|cause| match cause.downcast_ref() {
        Some(MigrateError::VersionMissing(_)) => StoreError::Open(location.clone(), NEWER.into()),
        _ => StoreError::Open(location.clone(), cause.to_string()),
    })
}

pub(super) fn migrator(migrations: Migrations) -> Migrator {
    let migration = |(version, (name, sql)): (i64, &(&'static str, &'static str))| {
        Migration::new(version, (*name).into(), MigrationType::Simple, (*sql).into_sql_str(), false)
    };
    Migrator::with_migrations((1..).zip(migrations).map(migration).collect())
}
