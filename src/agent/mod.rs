//! The agent: it takes commands, and runs the model and the tools, writing all that happens to the log.
//!
//! ```no_run
//! use glassbox::{agent::Agent, model::ModelConfig, tools};
//!
//! # async fn example() -> Result<(), Box<dyn std::error::Error>> {
//! let agent = Agent::builder()
//!     .model(ModelConfig::named("gpt-5-mini").connect()?)
//!     .tool(tools::weather(Default::default()))
//!     .open("glassbox.db")
//!     .await?;
//! # Ok(()) }
//! ```

mod actions;
mod admission;
mod attached;
mod branches;
mod builder;
mod catalog;
mod check;
mod client;
mod closing;
mod commands;
mod components;
mod context;
mod execution;
mod filing;
pub mod flow;
mod history;
mod inspect;
mod limits;
mod loan;
mod models;
mod monitor;
mod nodes;
mod pages;
mod plan;
mod prompt;
mod queue;
mod recall;
mod recovery;
mod relay;
mod remote;
mod reply;
mod retention;
mod run;
mod running;
#[cfg(test)]
mod simulation;
mod spending;
mod steering;
mod step;
mod summary;
mod title;
mod transfer;
mod uploads;
mod veil;

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;

use crate::accounts::Accounts;
pub use crate::inspection::Price;
use crate::store::{Key, Store};
use crate::tools::{Masking, Registry};
pub use builder::{AgentBuilder, OpenError};
pub use check::{Finding, Verdict};
pub use limits::Limits;
pub(crate) use pages::Follower;
pub use transfer::Export;

/// A model, its tools and the conversations that they have. Clones share all of it.
#[derive(Clone)]
pub struct Agent(Arc<Shared>);

struct Shared {
    store: Store,
    models: models::Models,
    monitor: monitor::Monitor,
    tools: Arc<Registry>,
    flows: flow::Flows,
    masking: Masking,
    prompt: prompt::SystemPrompt,
    max_steps: u32,
    auto_titles: bool,
    prices: crate::inspection::Prices,
    limits: limits::Limiter,
    /// The conversations that have a live run. An entry changes only under its log's `deciding` lock.
    live: Mutex<HashMap<Key, Arc<run::Controls>>>,
    running: running::Running,
}

impl Agent {
    /// Starts describing an agent.
    pub fn builder() -> AgentBuilder {
        AgentBuilder::default()
    }

    /// The users of Glassbox's own sign-in.
    pub fn accounts(&self) -> Accounts {
        Accounts::of(self.0.store.clone())
    }

    /// Why nothing can be stored just now, if that is so.
    pub(crate) fn trouble(&self) -> tokio::sync::watch::Receiver<Option<crate::protocol::Problem>> {
        self.0.store.trouble()
    }

    /// Stores what has been written so far and lets go of the database. The next start takes up the live runs.
    pub async fn close(&self) {
        self.0.store.close().await;
        self.0.live.lock().drain().for_each(|(_, controls)| controls.stop.cancel());
        self.0.running.abandon_all();
        self.0.models.close();
        self.0.tools.close().await;
    }
}
