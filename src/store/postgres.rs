//! Connections to PostgreSQL, and their settings.

use std::time::Duration;

use sqlx::migrate::Migrator;
use sqlx::postgres::{PgConnectOptions, PgListener, PgPoolOptions};
use sqlx::{ConnectOptions, Connection};

use super::Location;
use super::database::Cause;
use super::sql::Pool;

/// The pool for everyone, and the writer's.
pub(super) async fn connect(url: &str, migrator: Migrator) -> Result<(Pool, Pool), Cause> {
    let options = options(url)?;
    let mut first = in_time(options.connect()).await?;
    // It holds an advisory lock meanwhile, so nodes that start together take turns.
    migrator.run_direct(None, &mut first, false).await?;
    first.close().await?;
    // A node that is paused inside a transaction must not keep its locks from the one that takes over.
    let options = options.options([("idle_in_transaction_session_timeout", "5s")]);
    // A plan that is made while a table is empty, as the journal often is, would go on reading all of it as it fills.
    let options = options.options([("enable_seqscan", "off")]);
    let pool = |size| {
        let pool = PgPoolOptions::new().max_connections(size).acquire_timeout(Duration::from_secs(3));
        Pool::Postgres(pool.connect_lazy_with(options.clone()))
    };
    Ok((pool(12), pool(3)))
}

/// One connection, which changes nothing.
pub(super) async fn visit(url: &str) -> Result<Pool, Cause> {
    let options = options(url)?;
    // A pool would try again and again, and then report only that its time was up.
    let mend = "Check that PostgreSQL is running, and the user, password and name in `database`";
    in_time(options.connect()).await.map_err(|error| format!("{error}. {mend}"))?.close().await?;
    Ok(Pool::Postgres(PgPoolOptions::new().max_connections(1).connect_lazy_with(options)))
}

pub(super) async fn listener(location: &Location) -> Result<PgListener, Cause> {
    let Location::Postgres(url) = location else { return Err("only PostgreSQL sends notices".into()) };
    let pool = PgPoolOptions::new().max_connections(1).acquire_timeout(Duration::from_secs(3));
    let mut listener = PgListener::connect_with(&pool.connect_lazy_with(options(url)?)).await?;
    listener.eager_reconnect(false);
    Ok(listener)
}

pub(super) fn options(url: &str) -> Result<PgConnectOptions, Cause> {
    let mend = "write the URL as postgres://USER:PASSWORD@HOST/DATABASE, with any special character %-escaped";
    let options: PgConnectOptions = url.parse().map_err(|_| mend)?;
    // Compiling a statement takes longer than running any of ours.
    let settings = [("jit", "off"), ("default_transaction_isolation", "read committed")];
    Ok(options.application_name("glassbox").options(settings).disable_statement_logging())
}

/// A server that vanishes from the network leaves a connection waiting for many minutes.
pub(super) async fn in_time<T>(work: impl Future<Output = sqlx::Result<T>>) -> sqlx::Result<T> {
    tokio::time::timeout(Duration::from_secs(30), work).await.map_err(std::io::Error::from)?
}
