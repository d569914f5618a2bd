//! The `glassbox` command.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use clap::{Parser, Subcommand};
use glassbox::config::{Config, Listen};
use glassbox::model::ModelConfig;
use glassbox::server;

/// Watch an AI agent think, call tools and answer.
#[derive(Parser)]
#[command(version)]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    /// The settings file [default: glassbox.toml, if there is one]
    #[arg(long, global = true, value_name = "FILE")]
    config: Option<PathBuf>,
    /// The model, such as anthropic/NAME, openai/NAME, gemini/NAME or ollama/NAME. Its key is read from the
    /// service's usual variable
    #[arg(long, global = true, value_name = "SERVICE/NAME")]
    model: Option<ModelConfig>,
    /// The loopback address to serve on [default: 127.0.0.1:3000]
    #[arg(long, global = true, value_name = "ADDRESS")]
    listen: Option<Listen>,
}

#[derive(Subcommand)]
enum Command {
    /// Serve the page and the API (the default)
    Serve,
}

#[tokio::main]
async fn main() -> ExitCode {
    tracing_subscriber::fmt().with_writer(std::io::stderr).with_max_level(tracing::Level::WARN).init();
    let arguments = Arguments::parse();
    let outcome = match arguments.command {
        None | Some(Command::Serve) => serve(arguments).await,
    };
    if let Err(error) = outcome {
        eprintln!("glassbox: {error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

async fn serve(arguments: Arguments) -> Result<(), Box<dyn Error>> {
    let file = arguments.config.as_deref().or(Some(Path::new("glassbox.toml")).filter(|file| file.exists()));
    let mut config = file.map(Config::read).transpose()?.unwrap_or_default();
    config.model = arguments.model.or(config.model);
    let Listen(address) = arguments.listen.unwrap_or(config.listen);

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
