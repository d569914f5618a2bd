//! A shop's support agent, over sample data. `README.md` beside this file says what to try.

mod sample;
mod support;

use std::error::Error;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use clap::Parser;
use glassbox::agent::Agent;
use glassbox::config::{Config, Listen};
use glassbox::model::ModelConfig;
use glassbox::server;

use self::sample::Carrier;

/// A shop's support agent, over sample data.
#[derive(Parser)]
#[command(name = "shop")]
struct Arguments {
    /// The model, as for the `glassbox` command
    #[arg(long, value_name = "SERVICE/NAME")]
    model: Option<ModelConfig>,
    /// A settings file, of which only `[model]` and `listen` are used
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

#[tokio::main]
async fn main() -> ExitCode {
    let outcome = run(Arguments::parse()).await.inspect_err(|error| eprintln!("shop: {error}"));
    outcome.map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

async fn run(arguments: Arguments) -> Result<(), Box<dyn Error>> {
    let config = arguments.config.as_deref().map(Config::read).transpose()?.unwrap_or_default();
    let model = arguments.model.or(config.model);
    let model = model.ok_or("give `--model SERVICE/NAME`, or `--config FILE` with a [model] table")?.connect()?;
    let (Listen(address), folder, carrier) = (config.listen, tempfile::tempdir()?, Arc::<Carrier>::default());

    let agent = support::equip(Agent::builder().model(model), carrier.clone())?;
    let agent = agent.open(folder.path().join("shop.db")).await?;
    let listener = server::listen(address)?;
    println!("The sample shop is at http://{}", listener.local_addr()?);
    println!("Ask: The headphones I bought last week haven't shipped.");
    println!("Press Enter here to take the carrier down, and again to bring it back.");
    std::thread::spawn(move || {
        for _ in std::io::stdin().lines().map_while(Result::ok) {
            println!("The carrier is {}.", if carrier.toggle() { "down" } else { "up" });
        }
    });

    let outcome = tokio::select! {
        outcome = server::serve(listener, agent.clone(), server::Access::this_machine()) => outcome,
        outcome = tokio::signal::ctrl_c() => outcome,
    };
    agent.close().await;
    Ok(outcome?)
}
