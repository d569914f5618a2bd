//! The `glassbox` command.

mod backup;
mod check;
mod completions;
mod init;
mod logging;
mod migrate;
mod serve;
mod user;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Args, Parser, Subcommand};
use glassbox::config::{Config, ConfigError, Listen};
use glassbox::model::ModelConfig;

type Outcome = Result<(), Box<dyn std::error::Error>>;

/// Watch an AI agent think, call tools and answer.
#[derive(Parser)]
#[command(version)]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    logging: logging::Logging,
}

#[derive(Subcommand)]
enum Command {
    /// Serve the page and the API (the default)
    Serve,
    /// Write a settings file to start from
    Init,
    /// Try the settings, the database, the models and the tools
    Check,
    /// Copy the database to a new file, even while a server is using it
    Backup { file: PathBuf },
    /// Copy a stopped server's SQLite database to an empty PostgreSQL one, and verify the copy
    MigrateTo {
        /// postgres://USER@HOST/DATABASE. The password can be in it, or in PGPASSWORD
        url: String,
    },
    /// Manage who may sign in, and their API tokens
    #[command(subcommand)]
    User(user::Command),
    /// Print a shell's completions for this command
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
struct Settings {
    /// The settings file [default: glassbox.toml, if there is one]
    #[arg(long, global = true, value_name = "FILE")]
    config: Option<PathBuf>,
    /// The model, such as anthropic/NAME, openai/NAME, gemini/NAME or ollama/NAME. Its key is read from the
    /// service's usual variable
    #[arg(long, global = true, value_name = "SERVICE/NAME")]
    model: Option<ModelConfig>,
    /// The address to serve on [default: 127.0.0.1:3000]
    #[arg(long, global = true, value_name = "ADDRESS")]
    listen: Option<Listen>,
}

#[tokio::main]
async fn main() -> ExitCode {
    let arguments = Arguments::parse();
    // The other commands say all that they have to say themselves.
    if matches!(arguments.command, None | Some(Command::Serve)) {
        arguments.logging.start();
    }
    if let Err(error) = run(arguments).await {
        eprintln!("glassbox: {error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

async fn run(Arguments { command, settings, .. }: Arguments) -> Outcome {
    match command.unwrap_or(Command::Serve) {
        Command::Serve => serve::run(settings.read()?).await,
        Command::Init => init::run(settings.file()),
        Command::Check => check::run(settings).await,
        Command::Backup { file } => backup::run(&settings.read()?, &file).await,
        Command::MigrateTo { url } => migrate::run(&settings.read()?, &url).await,
        Command::User(command) => user::run(command, settings.read()?).await,
        Command::Completions { shell } => completions::run(shell),
    }
}

impl Settings {
    fn file(&self) -> &Path {
        self.config.as_deref().unwrap_or(Path::new("glassbox.toml"))
    }

    /// The file's settings, with the flags laid over them.
    fn read(self) -> Result<Config, ConfigError> {
        let has_file = self.config.is_some() || self.file().exists();
        let mut config = if has_file { Config::read(self.file())? } else { Config::default() };
        config.model = self.model.or(config.model);
        config.listen = self.listen.unwrap_or(config.listen);
        Ok(config)
    }
}
