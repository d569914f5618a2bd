//! An empty database for one test. `GLASSBOX_TEST_ON=postgres` runs the same tests on PostgreSQL.

use glassbox::store::Location;
use sqlx::AssertSqlSafe;
use tempfile::TempDir;

pub(crate) struct TestDatabase {
    pub(crate) location: Location,
    pub(crate) folder: TempDir,
}

impl TestDatabase {
    pub(crate) async fn of_this_run() -> Self {
        match std::env::var("GLASSBOX_TEST_ON").as_deref() {
            Ok("postgres") => Self::postgres().await,
            Ok("sqlite") | Err(_) => Self::sqlite(),
            Ok(other) => panic!("GLASSBOX_TEST_ON is sqlite or postgres, not {other}"),
        }
    }

    pub(crate) fn sqlite() -> Self {
        let folder = TempDir::new().unwrap();
        Self { location: folder.path().join("glassbox.db").into(), folder }
    }

    pub(crate) async fn postgres() -> Self {
        let name = format!("test_{}", uuid::Uuid::new_v4().simple());
        administer(format!("CREATE DATABASE {name}")).await;
        let url = format!("{}/{name}", server().rsplit_once('/').unwrap().0);
        Self { location: url.into(), folder: TempDir::new().unwrap() }
    }

    /// As the settings file would name it.
    pub(crate) fn url(&self) -> String {
        match &self.location {
            Location::File(path) => format!("sqlite://{}", path.display()),
            Location::Postgres(url) => url.clone(),
        }
    }
}

impl Drop for TestDatabase {
    fn drop(&mut self) {
        if let Location::Postgres(_) = self.location {
            let statement: String = format!("DROP DATABASE {} WITH (FORCE)", self.url().rsplit_once('/').unwrap().1);
            std::thread::spawn(|| tokio::runtime::Runtime::new().unwrap().block_on(administer(statement)));
        }
    }
}

fn server() -> String {
    std::env::var("GLASSBOX_TEST_POSTGRES").expect("run this test through scripts/with-postgres")
}

#[cfg(feature = "postgres")]
async fn administer(statement: String) {
    let mut connection = <sqlx::PgConnection as sqlx::Connection>::connect(&server()).await.unwrap();
    sqlx::raw_sql(AssertSqlSafe(statement)).execute(&mut connection).await.unwrap();
}

#[cfg(not(feature = "postgres"))]
async fn administer(statement: String) {
    panic!("{} needs the feature `postgres`", AssertSqlSafe(statement).0);
}
