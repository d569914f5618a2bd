//! Looks at a database as it is, beside any server. Nothing here creates or upgrades one.

use std::fs;
use std::path::Path;

use super::database::{Cause, NEWER, newest_version};
use super::sql::sql;
use super::{Database, Location, StoreError};

impl Database {
    /// How many migrations it has had. An empty one has had none.
    pub(super) async fn version(&self) -> Result<usize, StoreError> {
        let tables = sql("SELECT count(*) FROM sqlite_schema WHERE name = '_sqlx_migrations'")
            .on_postgres("SELECT count(to_regclass('_sqlx_migrations'))");
        if tables.one::<(i64,)>(self).await?.0 == 0 {
            return Ok(0);
        }
        Ok(sql("SELECT count(*) FROM _sqlx_migrations").one::<(i64,)>(self).await?.0 as usize)
    }

    /// Finds out whether a server could use it, and says what state it is in. Gives it too, if it is up to date.
    pub(crate) async fn check(location: &Location) -> Result<(Option<Self>, &'static str), StoreError> {
        let unusable = |cause: Cause| StoreError::Open(location.clone(), cause.to_string());
        if let Location::File(path) = location
            && matches!(path.try_exists(), Ok(false))
        {
            return can_create(path).map(|()| (None, "is not there yet. The first start makes it")).map_err(unusable);
        }
        let database = Self::as_it_is(location).await?;
        let state = database.state(newest_version(location)).await.map_err(unusable);
        if let Ok(None) = state {
            return Ok((Some(database), "is up to date, and takes writes"));
        }
        database.close().await;
        Ok((None, state?.unwrap_or_default()))
    }

    /// What the next start has to do, if anything.
    async fn state(&self, newest: usize) -> Result<Option<&'static str>, Cause> {
        let version = self.version().await?;
        if version > newest {
            return Err(NEWER.into());
        }
        let sound = sql("PRAGMA quick_check(1)").on_postgres("SELECT 'ok'");
        if !sound.one::<(String,)>(self).await.is_ok_and(|(verdict,)| verdict == "ok") {
            return Err("it is damaged. Restore a backup".into());
        }
        let may_create =
            sql("SELECT 1").on_postgres("SELECT count(*) WHERE has_schema_privilege(current_schema(), 'CREATE')");
        if version < newest && may_create.one::<(i64,)>(self).await?.0 == 0 {
            return Err("its user can't create tables. Make that user the database's owner".into());
        }
        if version == 0 {
            return Ok(Some("is empty. The first start makes its tables"));
        }
        if let Err(error) = sql("UPDATE conversations SET seq = seq WHERE 1 = 0").run(self).await {
            return Err(format!("it takes no writes from this user: {error}").into());
        }
        Ok((version < newest).then_some("is from an older Glassbox. Back it up, since the next start upgrades it"))
    }
}

/// Permissions don't tell all, such as a read-only mount, so this makes a folder and removes it.
fn can_create(path: &Path) -> Result<(), Cause> {
    let path = std::path::absolute(path)?;
    let folder = path.ancestors().find(|folder| folder.exists()).unwrap_or(&path);
    let trial = folder.join(format!(".glassbox-{}", uuid::Uuid::new_v4()));
    let mend = "Give this user that folder, or change `database`";
    let outcome = fs::create_dir(&trial).and_then(|()| fs::remove_dir(&trial));
    Ok(outcome.map_err(|error| format!("{} can't be written to: {error}. {mend}", folder.display()))?)
}
