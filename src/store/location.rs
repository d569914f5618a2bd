//! Where the database is.

use std::fmt;
use std::path::{Path, PathBuf};

/// A SQLite file or a PostgreSQL server. It is made from a path, or from text that is a path or a URL.
#[derive(Clone, PartialEq, Eq)]
pub enum Location {
    /// A SQLite file, for one server.
    File(PathBuf),
    /// A `postgres://` URL, which several servers can share.
    Postgres(String),
}

impl From<&str> for Location {
    fn from(text: &str) -> Self {
        match text.split_once("://") {
            Some(("postgres" | "postgresql", _)) => Self::Postgres(text.into()),
            Some(("sqlite", path)) => Self::File(path.into()),
            _ => Self::File(text.into()),
        }
    }
}

impl From<String> for Location {
    fn from(text: String) -> Self {
        text.as_str().into()
    }
}

impl From<PathBuf> for Location {
    fn from(path: PathBuf) -> Self {
        Self::File(path)
    }
}

impl From<&Path> for Location {
    fn from(path: &Path) -> Self {
        Self::File(path.into())
    }
}

/// Leaves out a URL's password, and its query, which may hold one.
impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File(path) => path.display().fmt(f),
            Self::Postgres(url) => match url::Url::parse(url) {
                // A password with an unescaped `/` or `?` would pass for a path or a query.
                Ok(url) if !url[url::Position::BeforePath..].contains('@') => {
                    write!(f, "postgres://{}", &url[url::Position::BeforeHost..url::Position::AfterPath])
                }
                _ => f.write_str("postgres://…"),
            },
        }
    }
}

impl fmt::Debug for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_password_is_never_shown() {
        for (url, shown) in [
            ("postgres://app:hunter2@db:5432/chat?password=hunter2", "postgres://db:5432/chat"),
            ("postgresql://app:12/hunter2@db/chat", "postgres://…"),
            ("postgres://app:hun#ter2@db/chat", "postgres://…"),
            ("sqlite://data/glassbox.db", "data/glassbox.db"),
        ] {
            assert_eq!(format!("{:?}", Location::from(url)), shown);
        }
    }
}
