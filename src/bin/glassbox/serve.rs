//! `glassbox serve`.

use std::time::Duration;

use glassbox::config::{Config, Listen};
use glassbox::server;

pub(crate) async fn run(mut config: Config) -> crate::Outcome {
    let (access, listener) = (config.access()?, server::listen(config.listen.0)?);
    config.listen = Listen(listener.local_addr()?);
    let (site, agent) = (config.site(), config.open().await?);
    let first_link = if access.is_sign_in() { agent.accounts().first_link().await? } else { None };
    println!("Glassbox is at http://{}", listener.local_addr()?);
    if let Some(link) = first_link {
        println!("Open this link, which works once, to become its administrator:\n{site}{link}");
    }
    if access.is_sign_in() && !site.starts_with("https:") {
        tracing::warn!(
            "passwords and cookies travel unencrypted. Put a TLS proxy in front, and set `public_url` to it"
        );
    }
    let outcome = tokio::select! {
        outcome = server::serve(listener, agent.clone(), access) => outcome,
        outcome = told_to_stop() => outcome,
    };
    agent.drain(Duration::from_secs(5)).await;
    agent.close().await;
    Ok(outcome?)
}

pub(crate) async fn told_to_stop() -> std::io::Result<()> {
    #[cfg(unix)]
    {
        use tokio::signal::unix::{SignalKind, signal};
        let mut terminate = signal(SignalKind::terminate())?;
        tokio::select! {
            _ = terminate.recv() => Ok(()),
            outcome = tokio::signal::ctrl_c() => outcome,
        }
    }
    #[cfg(not(unix))]
    tokio::signal::ctrl_c().await
}
