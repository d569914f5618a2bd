//! `glassbox serve`.

use std::time::Duration;

use glassbox::config::{Config, Listen};
use glassbox::server;

pub(crate) async fn run(config: Config) -> crate::Outcome {
    let Listen(address) = config.listen;
    let agent = config.open().await?;
    let listener = server::listen(address)?;
    println!("Glassbox is at http://{}", listener.local_addr()?);
    let outcome = tokio::select! {
        outcome = server::serve(listener, agent.clone(), server::Access::this_machine()) => outcome,
        outcome = told_to_stop() => outcome,
    };
    agent.drain(Duration::from_secs(5)).await;
    agent.close().await;
    Ok(outcome?)
}

async fn told_to_stop() -> std::io::Result<()> {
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
