//! Copies a SQLite database to PostgreSQL, table by table, and reads it back before committing.

use std::borrow::Cow;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

use futures::TryStreamExt;
use sqlx::{AssertSqlSafe, ColumnIndex, Decode, PgConnection, SqlitePool, Type};

use super::sql::{Pool, Transaction, Value, bound};
use super::{Database, Location, Store, StoreError};

type Result<T> = std::result::Result<T, MoveError>;

/// The most rows and bytes in one statement.
const BATCH: (usize, usize) = (500, 4 << 20);

/// How far [`move_to_postgres`] has come.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Progress<'a> {
    /// The table at hand.
    pub table: &'a str,
    /// Its rows that have been copied.
    pub copied: u64,
    /// All its rows.
    pub rows: u64,
    /// The copy has been read back, and is the same.
    pub verified: bool,
}

/// Why nothing was moved.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum MoveError {
    /// One of the databases can't be used.
    #[error(transparent)]
    Store(#[from] StoreError),
    /// There is no SQLite file to move.
    #[error("there is no SQLite database at {0}. Run this with the settings that the server has used")]
    NoSource(Location),
    /// The target is no PostgreSQL URL.
    #[error("give a URL such as postgres://USER:PASSWORD@HOST/DATABASE")]
    NoTarget,
    /// The target has data of its own, or a server.
    #[error(
        "the PostgreSQL database is in use: its table `{0}` has rows. Give an empty one, and start no server on it yet"
    )]
    NotEmpty(String),
    /// What was read back is not what was written.
    #[error(
        "the copy of `{0}` differs from the original, so nothing was kept. Check that the database's encoding is UTF8"
    )]
    Differs(String),
}

struct Table {
    name: String,
    /// Each column's name and SQLite type.
    columns: Vec<(String, String)>,
}

/// Of some rows, in any order.
#[derive(Default, PartialEq)]
struct Digest {
    rows: u64,
    sum: u64,
}

/// Copies everything in one transaction, so the target has all of it or none. The SQLite file stays as it is.
/// No server may be using either.
pub async fn move_to_postgres(from: &Location, to: &Location, mut report: impl FnMut(Progress)) -> Result<()> {
    if !matches!(from, Location::File(path) if Path::exists(path)) {
        return Err(MoveError::NoSource(from.clone()));
    }
    let Location::Postgres(_) = to else { return Err(MoveError::NoTarget) };
    let target = Database::beside(to).await?;
    // Opening it as a server does keeps servers out, and packs the journal.
    let source = Store::open(from).await?;
    let copy = async {
        let (Pool::Sqlite(source), Transaction::Postgres(mut open)) = (&source.database().pool, target.begin().await?)
        else {
            return Err(MoveError::NoTarget);
        };
        copy_all(source, &mut open, &mut report).await?;
        Ok(open.commit().await?)
    };
    let outcome = copy.await;
    source.close().await;
    target.close().await;
    outcome
}

async fn copy_all(source: &SqlitePool, target: &mut PgConnection, report: &mut impl FnMut(Progress)) -> Result<()> {
    let start = "SET LOCAL idle_in_transaction_session_timeout = 0; LOCK TABLE nodes;
                 DELETE FROM nodes WHERE expires_at < now()";
    sqlx::raw_sql(start).execute(&mut *target).await?;
    let tables = tables(source, target).await?;
    for name in tables.iter().map(|table| table.name.as_str()).chain(["nodes", "journal"]) {
        if sqlx::query(AssertSqlSafe(format!("SELECT FROM {name} LIMIT 1")))
            .fetch_optional(&mut *target)
            .await?
            .is_some()
        {
            return Err(MoveError::NotEmpty(name.into()));
        }
    }
    for table in &tables {
        table.copy(source, target, report).await?;
    }
    let numbered =
        "SELECT format('SELECT setval(%L, max(%I)) FROM %I', pg_get_serial_sequence(table_name, column_name),
                                  column_name, table_name)
                    FROM information_schema.columns WHERE is_identity = 'YES' AND table_schema = current_schema()";
    for advance in sqlx::query_scalar::<_, String>(numbered).fetch_all(&mut *target).await? {
        sqlx::query(AssertSqlSafe(advance)).execute(&mut *target).await?;
    }
    // The first node takes up what was under way, as if another had left it.
    let end = "INSERT INTO holds SELECT owner, id, NULL FROM conversations WHERE at_work = 1";
    sqlx::raw_sql(end).execute(target).await?;
    Ok(())
}

/// In the order in which PostgreSQL's were made, so that each follows those that it refers to.
async fn tables(source: &SqlitePool, target: &mut PgConnection) -> Result<Vec<Table>> {
    let list = r"SELECT name, type = 'virtual' FROM pragma_table_list WHERE type IN ('table', 'virtual')
                 AND name NOT LIKE 'sqlite\_%' ESCAPE '\' AND name NOT IN ('_sqlx_migrations', 'journal')";
    let mut tables = std::collections::BTreeMap::new();
    for (name, is_index) in sqlx::query_as::<_, (String, bool)>(list).fetch_all(source).await? {
        let columns = sqlx::query_as("SELECT name, type FROM pragma_table_info($1)").bind(&name);
        let mut columns = columns.fetch_all(source).await?;
        columns.extend(is_index.then(|| ("rowid".into(), "INTEGER".into())));
        let made = sqlx::query_scalar::<_, i64>("SELECT $1::regclass::oid::bigint").bind(&name);
        tables.insert(made.fetch_one(&mut *target).await?, Table { name, columns });
    }
    Ok(tables.into_values().collect())
}

impl Table {
    async fn copy(
        &self,
        source: &SqlitePool,
        target: &mut PgConnection,
        report: &mut impl FnMut(Progress),
    ) -> Result<()> {
        let (table, names) = (self.name.as_str(), self.names());
        let select = || AssertSqlSafe(format!("SELECT {names} FROM {table}"));
        let rows = sqlx::query_scalar(AssertSqlSafe(format!("SELECT count(*) FROM {table}"))).fetch_one(source).await?;
        let (mut original, mut batch, mut bytes) = (Digest::default(), Vec::new(), 0);
        let mut reading = sqlx::query(select()).fetch(source);
        while let Some(row) = reading.try_next().await? {
            let values = self.values(&row)?;
            original.add(&values);
            bytes += values.iter().map(size).sum::<usize>();
            batch.push(values);
            if batch.len() == BATCH.0 || bytes > BATCH.1 || original.rows == rows {
                self.insert(std::mem::take(&mut batch), target).await?;
                bytes = 0;
                report(Progress { table, copied: original.rows, rows, verified: false });
            }
        }
        sqlx::query(AssertSqlSafe(format!("ANALYZE {table}"))).execute(&mut *target).await?;
        let (mut copy, mut reading) = (Digest::default(), sqlx::query(select()).fetch(target));
        while let Some(row) = reading.try_next().await? {
            copy.add(&self.values(&row)?);
        }
        if copy != original {
            return Err(MoveError::Differs(table.into()));
        }
        report(Progress { table, copied: copy.rows, rows, verified: true });
        Ok(())
    }

    async fn insert(&self, rows: Vec<Vec<Value<'_>>>, target: &mut PgConnection) -> Result<()> {
        let width = self.columns.len();
        let places = |row: usize| (1..=width).map(|at| format!("${}", row * width + at)).collect::<Vec<_>>().join(",");
        let places = (0..rows.len()).map(places).collect::<Vec<_>>().join("),(");
        let insert = AssertSqlSafe(format!("INSERT INTO {} ({}) VALUES ({places})", self.name, self.names()));
        bound(sqlx::query(insert), rows.into_iter().flatten().collect()).execute(target).await?;
        Ok(())
    }

    fn names(&self) -> String {
        self.columns.iter().map(|(name, _)| format!("\"{name}\"")).collect::<Vec<_>>().join(", ")
    }

    fn values<'r, R: sqlx::Row>(&self, row: &'r R) -> sqlx::Result<Vec<Value<'static>>>
    where
        usize: ColumnIndex<R>,
        i64: Decode<'r, R::Database> + Type<R::Database>,
        String: Decode<'r, R::Database> + Type<R::Database>,
        Vec<u8>: Decode<'r, R::Database> + Type<R::Database>,
    {
        let value = |(at, (_, kind)): (usize, &(String, String))| match kind.as_str() {
            "INTEGER" => row.try_get(at).map(Value::Integer),
            "BLOB" => row.try_get(at).map(|bytes: Option<Vec<u8>>| Value::Bytes(bytes.map(Cow::Owned))),
            _ => row.try_get(at).map(|text: Option<String>| Value::Text(text.map(Cow::Owned))),
        };
        self.columns.iter().enumerate().map(value).collect()
    }
}

impl Digest {
    fn add(&mut self, row: &[Value]) {
        let mut hasher = DefaultHasher::new();
        row.hash(&mut hasher);
        (self.rows, self.sum) = (self.rows + 1, self.sum.wrapping_add(hasher.finish()));
    }
}

fn size(value: &Value) -> usize {
    match value {
        Value::Text(Some(text)) => text.len(),
        Value::Bytes(Some(bytes)) => bytes.len(),
        _ => 8,
    }
}

impl From<sqlx::Error> for MoveError {
    fn from(error: sqlx::Error) -> Self {
        Self::Store(error.into())
    }
}
