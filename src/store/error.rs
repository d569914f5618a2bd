//! What can go wrong with the database.

use std::borrow::Cow;
use std::path::PathBuf;

use sqlx::error::ErrorKind;

use super::Location;
use crate::protocol::{InvalidId, Problem};

/// Why the database can't be used.
#[derive(Debug, Clone, thiserror::Error)]
#[non_exhaustive]
pub enum StoreError {
    /// Another server holds the file.
    #[error("another Glassbox server is using {0}. Stop it, or give this one its own `database`")]
    InUse(PathBuf),
    /// It can't be opened or brought up to date.
    #[error("can't open the database {0}: {1}")]
    Open(Location, String),
    /// A read or write failed.
    #[error(
        "the database failed ({0}). Check that it is running, that its disk has space and that nothing has locked it"
    )]
    Failed(String),
    /// The database works, and will never take this row.
    #[error("the database refused a row ({0})")]
    Refused(String),
    /// A record is no longer as the step that changes it read it.
    #[error("someone else changed the same record meanwhile. Try again")]
    Outdated,
    /// This node was out of touch for so long that the others went on without it.
    #[error("this server was out of touch, and another has taken over its work. Try again")]
    Replaced,
}

impl StoreError {
    /// Whether the fault is in what was written, so that trying it again is of no use.
    pub(super) fn is_refusal(&self) -> bool {
        matches!(self, Self::Refused(_) | Self::Outdated)
    }
}

macro_rules! failures {
    ($($error:ty),*) => {$(
        impl From<$error> for StoreError {
            fn from(error: $error) -> Self {
                Self::Failed(error.to_string())
            }
        }
    )*};
}

failures!(std::io::Error, InvalidId);

impl From<sqlx::Error> for StoreError {
    fn from(error: sqlx::Error) -> Self {
        // SQLite's "too big", and PostgreSQL's classes "data exception" and "program limit exceeded".
        let is_bad_value =
            |code: Cow<str>| matches!(code.as_bytes(), b"18" | [b'2', b'2', _, _, _] | [b'5', b'4', _, _, _]);
        match error.as_database_error() {
            Some(cause) if cause.kind() != ErrorKind::Other || cause.code().is_some_and(is_bad_value) => {
                Self::Refused(cause.message().into())
            }
            _ => Self::Failed(error.to_string()),
        }
    }
}

/// Not its message, which quotes the value that didn't fit, and would carry a person's text into the server's log.
impl From<serde_json::Error> for StoreError {
    fn from(error: serde_json::Error) -> Self {
        Self::Failed(format!("{:?} error in stored JSON, at column {}", error.classify(), error.column()))
    }
}

impl From<StoreError> for Problem {
    fn from(error: StoreError) -> Self {
        Self::new(503, format!("Nothing was changed: {error}."))
    }
}
