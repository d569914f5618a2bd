//! The server's log, on standard error.

use std::io::{IsTerminal, stderr};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

#[derive(clap::Args)]
pub(crate) struct Logging {
    /// The least that is worth a line in the log
    #[arg(long, global = true, value_name = "LEVEL", default_value = "info")]
    #[arg(value_parser = PossibleValuesParser::new(["info", "warn", "error", "off"]).try_map(|it| it.parse::<LevelFilter>()))]
    log: LevelFilter,
    /// Write each line of the log as a JSON object
    #[arg(long, global = true)]
    log_json: bool,
}

impl Logging {
    pub(crate) fn start(&self) {
        let lines = tracing_subscriber::fmt::layer().with_writer(stderr).with_target(false);
        let lines = match self.log_json {
            true => lines.json().flatten_event(true).boxed(),
            false if stderr().is_terminal() => lines.boxed(),
            false => lines.with_ansi(false).boxed(),
        };
        // Libraries quote what they send and receive, so only Glassbox's own lines pass.
        tracing_subscriber::registry().with(lines).with(Targets::new().with_target("glassbox", self.log)).init();
        std::panic::set_hook(Box::new(|panic| {
            // A message that was put together at run time may quote a person's text. A literal can't.
            let cause = panic.payload().downcast_ref::<&'static str>().copied();
            tracing::error!(place = panic.location().map(tracing::field::display), cause, "a task panicked");
        }));
    }
}
