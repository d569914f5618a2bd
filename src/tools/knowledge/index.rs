//! The SQLite file that holds the passages and their terms.

use std::collections::HashMap;
use std::fs;
use std::io;
use std::path::Path;

use sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode, SqlitePoolOptions, SqliteSynchronous};
use sqlx::{ConnectOptions, Result, SqliteConnection, SqlitePool, query, query_as, query_scalar};

use super::read::Document;

/// Raise it whenever the schema, the passages or the terms of an unchanged file would differ.
const VERSION: i64 = 2;

const SCHEMA: &str = "
    BEGIN;
    DROP TABLE IF EXISTS terms;
    DROP TABLE IF EXISTS passages;
    DROP TABLE IF EXISTS documents;
    DROP TABLE IF EXISTS format;
    CREATE TABLE format (version INTEGER NOT NULL);
    CREATE TABLE documents (name TEXT PRIMARY KEY, stamp TEXT NOT NULL, title TEXT NOT NULL, problem TEXT);
    CREATE TABLE passages (id INTEGER PRIMARY KEY, document TEXT NOT NULL, place TEXT NOT NULL, text TEXT NOT NULL);
    CREATE INDEX passages_by_document ON passages (document);
    CREATE VIRTUAL TABLE terms USING fts5 (
        heading, body, characters,
        content = '', contentless_delete = 1, tokenize = 'porter unicode61 remove_diacritics 2'
    );
    COMMIT;";

/// What the index knows of a file.
pub(super) struct Known {
    pub(super) stamp: String,
    pub(super) problem: Option<String>,
}

/// Opens the index, or creates it for its user's eyes only. One of another version is emptied.
pub(super) async fn open(path: &Path) -> Result<SqlitePool> {
    crate::private_file::ensure(path)?;
    let options = SqliteConnectOptions::new().filename(path).disable_statement_logging();
    let options = options.journal_mode(SqliteJournalMode::Wal).synchronous(SqliteSynchronous::Normal);
    let pool = SqlitePoolOptions::new().max_connections(4).test_before_acquire(false).connect_with(options).await?;
    let version = query_scalar::<_, i64>("SELECT version FROM format").fetch_optional(&pool).await;
    if version.ok().flatten() != Some(VERSION) {
        sqlx::raw_sql(SCHEMA).execute(&pool).await?;
        query("INSERT INTO format VALUES ($1)").bind(VERSION).execute(&pool).await?;
    }
    Ok(pool)
}

/// Whether SQLite found the file corrupt, or not a database at all.
pub(super) fn is_damage(error: &sqlx::Error) -> bool {
    let code = error.as_database_error().and_then(|error| error.code()?.parse::<i32>().ok());
    code.is_some_and(|extended| matches!(extended & 0xff, 11 | 26))
}

/// Deletes a closed index, with its journal.
pub(super) fn discard(path: &Path) -> io::Result<()> {
    for suffix in ["-wal", "-shm"] {
        let mut journal = path.as_os_str().to_owned();
        journal.push(suffix);
        // A clean close has removed these already.
        let _ = fs::remove_file(journal);
    }
    fs::remove_file(path)
}

pub(super) async fn known(index: &SqlitePool) -> Result<HashMap<String, Known>> {
    let rows: Vec<(String, String, Option<String>)> =
        query_as("SELECT name, stamp, problem FROM documents").fetch_all(index).await?;
    Ok(rows.into_iter().map(|(name, stamp, problem)| (name, Known { stamp, problem })).collect())
}

pub(super) async fn remove(index: &mut SqliteConnection, name: &str) -> Result<()> {
    for sql in [
        "DELETE FROM terms WHERE rowid IN (SELECT id FROM passages WHERE document = $1)",
        "DELETE FROM passages WHERE document = $1",
        "DELETE FROM documents WHERE name = $1",
    ] {
        query(sql).bind(name).execute(&mut *index).await?;
    }
    Ok(())
}

pub(super) async fn add(index: &mut SqliteConnection, name: &str, stamp: &str, document: &Document) -> Result<()> {
    let row = query("INSERT INTO documents VALUES ($1, $2, $3, $4)").bind(name).bind(stamp);
    row.bind(&document.title).bind(&document.problem).execute(&mut *index).await?;
    for passage in &document.passages {
        let row = query("INSERT INTO passages (document, place, text) VALUES ($1, $2, $3)").bind(name);
        let id = row.bind(&passage.place).bind(&passage.text).execute(&mut *index).await?.last_insert_rowid();
        let [heading, body, characters] = &passage.terms;
        let row = query("INSERT INTO terms (rowid, heading, body, characters) VALUES ($1, $2, $3, $4)").bind(id);
        row.bind(heading).bind(body).bind(characters).execute(&mut *index).await?;
    }
    Ok(())
}

/// A passage's title, file, place and text.
pub(super) async fn passage(index: &mut SqliteConnection, id: i64) -> Result<(String, String, String, String)> {
    let sql = "SELECT title, name, place, text FROM passages JOIN documents ON name = document WHERE id = $1";
    query_as(sql).bind(id).fetch_one(index).await
}
