//! Copies a database as it was at one moment, beside any server.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::process::Stdio;

use percent_encoding::{percent_decode_str, utf8_percent_encode};
use tokio::process::Command;

use super::database::Cause;
use super::sql::sql;
use super::{Database, Location, StoreError};
use crate::outbound::RESERVED;
use crate::private_file;

/// Why there is no backup.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum BackupError {
    /// Something has the backup's name.
    #[error("{0} is already there. Choose another name")]
    Exists(PathBuf),
    /// The database has no tables of Glassbox's.
    #[error("{0} holds nothing of Glassbox's. Check `database`")]
    Empty(Location),
    /// The database can't be opened.
    #[error(transparent)]
    Store(#[from] StoreError),
    /// The copy can't be made.
    #[error("can't write {0}: {1}")]
    Failed(PathBuf, String),
}

/// A backup on its way, under a name that nobody takes for a whole one.
struct Partial(PathBuf);

/// Writes a backup that only this user can read: a SQLite file, or an archive for `pg_restore`.
///
/// It leaves the database as it is, whichever version of Glassbox wrote it. PostgreSQL needs `pg_dump` on the path.
pub async fn back_up(location: &Location, to: &Path) -> Result<(), BackupError> {
    if to.symlink_metadata().is_ok() {
        return Err(BackupError::Exists(to.into()));
    }
    let database = Database::as_it_is(location).await?;
    let outcome = match database.version().await {
        Ok(0) => Err(BackupError::Empty(location.clone())),
        Ok(_) => copy(&database, location, to).await.map_err(|cause| match cause.downcast_ref::<io::Error>() {
            Some(error) if error.kind() == ErrorKind::AlreadyExists => BackupError::Exists(to.into()),
            _ => BackupError::Failed(to.into(), cause.to_string()),
        }),
        Err(error) => Err(error.into()),
    };
    database.close().await;
    outcome
}

async fn copy(database: &Database, location: &Location, to: &Path) -> Result<(), Cause> {
    let to = std::path::absolute(to)?;
    let partial = Partial(to.with_added_extension(format!("{}.part", uuid::Uuid::new_v4().simple())));
    let file = create(&partial.0)?;
    match location {
        Location::File(_) => {
            sql("VACUUM INTO $1").bind(partial.0.to_str().ok_or("its path is not UTF-8")?).run(database).await?;
        }
        Location::Postgres(url) => dump(url, file.try_clone()?).await?,
    }
    // A rename replaces whatever is there, so the name is claimed first, for as short a time as can be.
    file.sync_all()?;
    create(&to)?;
    Ok(private_file::publish(&file, &partial.0, &to)?)
}

fn create(path: &Path) -> io::Result<File> {
    private_file::options().create_new(true).open(path)
}

async fn dump(url: &str, to: File) -> Result<(), Cause> {
    let (url, password) = for_libpq(url).ok_or("the database's URL has a special character that isn't %-escaped")?;
    let mut command = Command::new("pg_dump");
    command.args(["--format=custom", "--no-password", "--dbname", &url]).envs(password.map(|it| ("PGPASSWORD", it)));
    let dumping = command.stdin(Stdio::null()).stdout(to).stderr(Stdio::piped()).kill_on_drop(true).spawn();
    let mend = "Install PostgreSQL's client programs, in the server's version or a later one";
    let ended = dumping.map_err(|error| format!("pg_dump can't be run: {error}. {mend}"))?.wait_with_output().await?;
    let said = String::from_utf8_lossy(&ended.stderr);
    if ended.status.success() {
        Ok(())
    } else {
        Err(format!("pg_dump ended with {}. {}", ended.status, said.trim()).into())
    }
}

/// The URL in libpq's spelling, and apart from it the password, since any user can read a program's arguments.
fn for_libpq(url: &str) -> Option<(String, Option<String>)> {
    let mut url = url::Url::parse(url).ok().filter(|url| !url.path().contains('@') && url.fragment().is_none())?;
    let mut password = url.password().map(|text| percent_decode_str(text).decode_utf8_lossy().into_owned());
    if password.is_some() {
        url.set_password(None).ok()?;
    }
    let mut query = Vec::new();
    for (name, value) in url.query_pairs() {
        let name = match &*name {
            "password" => {
                password = Some(value.into_owned());
                continue;
            }
            "host" | "hostaddr" | "port" | "dbname" | "user" | "options" => &name,
            "sslmode" | "ssl-mode" => "sslmode",
            "sslrootcert" | "ssl-root-cert" | "ssl-ca" => "sslrootcert",
            "sslcert" | "ssl-cert" => "sslcert",
            "sslkey" | "ssl-key" => "sslkey",
            _ => continue,
        };
        query.push(format!("{name}={}", utf8_percent_encode(&value, RESERVED)));
    }
    url.set_query((!query.is_empty()).then(|| query.join("&")).as_deref());
    Some((url.into(), password))
}

impl Drop for Partial {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.0);
    }
}

#[cfg(test)]
mod tests {
    use super::for_libpq;

    #[test]
    fn the_password_is_never_an_argument() {
        for (url, expected) in [
            ("postgres://app:p%40ss@db:5433/chat", Some(("postgres://app@db:5433/chat", Some("p@ss")))),
            (
                "postgres://db/chat?password=a+b&ssl-mode=require&statement-cache-capacity=9",
                Some(("postgres://db/chat?sslmode=require", Some("a b"))),
            ),
            ("postgres:///chat?host=/run/pg", Some(("postgres:///chat?host=%2Frun%2Fpg", None))),
            ("postgres://app:12/ss@db/chat", None),
        ] {
            let split = for_libpq(url);
            assert_eq!(split.as_ref().map(|(url, password)| (url.as_str(), password.as_deref())), expected);
        }
    }
}
