//! Statements that run on SQLite and on PostgreSQL alike. Integers and flags are 64-bit, and parameters are `$n`.

use std::borrow::Cow;

#[cfg(feature = "postgres")]
use sqlx::postgres::{PgRow, Postgres};
use sqlx::query::Query;
use sqlx::sqlite::{Sqlite, SqliteRow};
use sqlx::{Encode, Executor, FromRow, Type};

use super::{Database, StoreError};

type Result<T> = std::result::Result<T, StoreError>;

#[must_use]
pub(crate) struct Sql<'a> {
    text: &'static str,
    #[cfg_attr(not(feature = "postgres"), expect(dead_code))]
    on_postgres: Option<&'static str>,
    values: Vec<Value<'a>>,
}

/// PostgreSQL needs the type of a NULL too.
#[derive(Debug, Clone, Hash)]
pub(crate) enum Value<'a> {
    Integer(Option<i64>),
    Text(Option<Cow<'a, str>>),
    Bytes(Option<Cow<'a, [u8]>>),
}

pub(crate) enum Pool {
    Sqlite(sqlx::SqlitePool),
    #[cfg(feature = "postgres")]
    Postgres(sqlx::PgPool),
}

/// Dropping it rolls it back.
pub(crate) enum Transaction {
    Sqlite(sqlx::Transaction<'static, Sqlite>),
    #[cfg(feature = "postgres")]
    Postgres(sqlx::Transaction<'static, Postgres>),
}

/// Where a statement runs.
pub(crate) enum Target<'a> {
    Database(&'a Database),
    Pool(&'a Pool),
    Transaction(&'a mut Transaction),
}

/// A tuple of `i64`, `String`, `Vec<u8>` and options of those.
#[cfg(feature = "postgres")]
pub(crate) trait Row: for<'r> FromRow<'r, SqliteRow> + for<'r> FromRow<'r, PgRow> {}
#[cfg(feature = "postgres")]
impl<T: for<'r> FromRow<'r, SqliteRow> + for<'r> FromRow<'r, PgRow>> Row for T {}
#[cfg(not(feature = "postgres"))]
pub(crate) trait Row: for<'r> FromRow<'r, SqliteRow> {}
#[cfg(not(feature = "postgres"))]
impl<T: for<'r> FromRow<'r, SqliteRow>> Row for T {}

enum Outcome {
    Changed(u64),
    Sqlite(Vec<SqliteRow>),
    #[cfg(feature = "postgres")]
    Postgres(Vec<PgRow>),
}

pub(crate) fn sql<'a>(text: &'static str) -> Sql<'a> {
    Sql { text, on_postgres: None, values: Vec::new() }
}

impl<'a> Sql<'a> {
    /// Another wording, with the same parameters, for the few statements that the two can't share.
    pub(crate) fn on_postgres(self, text: &'static str) -> Self {
        Self { on_postgres: Some(text), ..self }
    }

    pub(crate) fn bind(mut self, value: impl Into<Value<'a>>) -> Self {
        self.values.push(value.into());
        self
    }

    /// Gives the number of rows changed.
    pub(crate) async fn run<'t>(self, target: impl Into<Target<'t>>) -> Result<u64> {
        Ok(if let Outcome::Changed(count) = Box::pin(self.send(target.into(), false)).await? { count } else { 0 })
    }

    pub(crate) async fn all<'t, R: Row>(self, target: impl Into<Target<'t>>) -> Result<Vec<R>> {
        let rows: sqlx::Result<_> = match Box::pin(self.send(target.into(), true)).await? {
            Outcome::Changed(_) => Ok(Vec::new()),
            Outcome::Sqlite(rows) => rows.iter().map(R::from_row).collect(),
            #[cfg(feature = "postgres")]
            Outcome::Postgres(rows) => rows.iter().map(R::from_row).collect(),
        };
        Ok(rows?)
    }

    pub(crate) async fn optional<'t, R: Row>(self, target: impl Into<Target<'t>>) -> Result<Option<R>> {
        Ok(self.all(target).await?.pop())
    }

    pub(crate) async fn one<'t, R: Row>(self, target: impl Into<Target<'t>>) -> Result<R> {
        Ok(self.optional(target).await?.ok_or(sqlx::Error::RowNotFound)?)
    }

    async fn send(self, target: Target<'_>, fetch: bool) -> Result<Outcome> {
        match target {
            Target::Database(database) => {
                let outcome = self.on_pool(&database.pool, fetch);
                #[cfg(test)]
                let outcome = super::disk::access(outcome);
                outcome.await
            }
            Target::Pool(pool) => self.on_pool(pool, fetch).await,
            Target::Transaction(Transaction::Sqlite(open)) => self.sqlite(&mut **open, fetch).await,
            #[cfg(feature = "postgres")]
            Target::Transaction(Transaction::Postgres(open)) => self.postgres(&mut **open, fetch).await,
        }
    }

    async fn on_pool(self, pool: &Pool, fetch: bool) -> Result<Outcome> {
        match pool {
            Pool::Sqlite(pool) => self.sqlite(pool, fetch).await,
            #[cfg(feature = "postgres")]
            Pool::Postgres(pool) => self.postgres(pool, fetch).await,
        }
    }

    async fn sqlite(self, on: impl Executor<'_, Database = Sqlite>, fetch: bool) -> Result<Outcome> {
        let query = bound(sqlx::query(self.text), self.values);
        Ok(match fetch {
            true => Outcome::Sqlite(query.fetch_all(on).await?),
            false => Outcome::Changed(query.execute(on).await?.rows_affected()),
        })
    }

    #[cfg(feature = "postgres")]
    async fn postgres(self, on: impl Executor<'_, Database = Postgres>, fetch: bool) -> Result<Outcome> {
        let query = bound(sqlx::query(self.on_postgres.unwrap_or(self.text)), self.values);
        Ok(match fetch {
            true => Outcome::Postgres(super::postgres::in_time(query.fetch_all(on)).await?),
            false => Outcome::Changed(super::postgres::in_time(query.execute(on)).await?.rows_affected()),
        })
    }
}

pub(super) fn bound<'q, D: sqlx::Database>(
    query: Query<'q, D, D::Arguments>,
    values: Vec<Value>,
) -> Query<'q, D, D::Arguments>
where
    for<'t> Option<i64>: Encode<'t, D> + Type<D>,
    for<'t> Option<&'t str>: Encode<'t, D> + Type<D>,
    for<'t> Option<&'t [u8]>: Encode<'t, D> + Type<D>,
{
    values.into_iter().fold(query, |query, value| match value {
        Value::Integer(number) => query.bind(number),
        Value::Text(text) => query.bind(text.as_deref()),
        Value::Bytes(bytes) => query.bind(bytes.as_deref()),
    })
}

impl Pool {
    pub(super) async fn begin(&self) -> Result<Transaction> {
        Ok(match self {
            Self::Sqlite(pool) => Transaction::Sqlite(pool.begin_with("BEGIN IMMEDIATE").await?),
            #[cfg(feature = "postgres")]
            Self::Postgres(pool) => Transaction::Postgres(super::postgres::in_time(pool.begin()).await?),
        })
    }

    pub(super) async fn close(&self) {
        let close = async {
            match self {
                Self::Sqlite(pool) => pool.close().await,
                #[cfg(feature = "postgres")]
                Self::Postgres(pool) => pool.close().await,
            }
        };
        #[cfg(test)]
        let close = super::disk::access(close);
        close.await;
    }
}

impl Transaction {
    pub(crate) async fn commit(self) -> Result<()> {
        Ok(match self {
            Self::Sqlite(open) => open.commit().await,
            #[cfg(feature = "postgres")]
            Self::Postgres(open) => super::postgres::in_time(open.commit()).await,
        }?)
    }
}

macro_rules! conversions {
    ($($into:ident { $($from:ty => $convert:expr;)* })*) => {$($(
        impl<'a> From<$from> for $into<'a> {
            fn from(value: $from) -> Self {
                let convert: fn($from) -> Self = $convert;
                convert(value)
            }
        }
    )*)*};
}

conversions! {
    Target {
        &'a Database => Target::Database;
        &'a Pool => Target::Pool;
        &'a mut Transaction => Target::Transaction;
    }
    Value {
        Option<i64> => Value::Integer;
        i64 => |number| Some(number).into();
        u32 => |number| i64::from(number).into();
        Option<bool> => |flag| flag.map(i64::from).into();
        bool => |flag| Some(flag).into();
        Option<&'a str> => |text| Value::Text(text.map(without_nul));
        &'a str => |text| Some(text).into();
        Option<&'a String> => |text| text.map(String::as_str).into();
        &'a Option<String> => |text| text.as_deref().into();
        &'a String => |text| text.as_str().into();
        String => |text| Value::Text(Some(without_nul(&text).into_owned().into()));
        Option<&'a [u8]> => |bytes| Value::Bytes(bytes.map(Into::into));
        &'a [u8] => |bytes| Some(bytes).into();
        Option<&'a Vec<u8>> => |bytes| bytes.map(Vec::as_slice).into();
        &'a Option<Vec<u8>> => |bytes| bytes.as_deref().into();
        &'a Vec<u8> => |bytes| bytes.as_slice().into();
    }
}

/// PostgreSQL's text can't hold a NUL. What people and tools wrote keeps theirs, since it is stored as JSON.
fn without_nul(text: &str) -> Cow<'_, str> {
    if text.contains('\0') { text.replace('\0', "\u{fffd}").into() } else { text.into() }
}
