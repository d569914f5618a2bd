//! Puts an agent together.

use std::sync::Arc;
use std::time::Duration;

use super::flow::{Flow, Flows};
use super::history::READ_TOOL;
use super::limits::Limiter;
use super::models::{Given, Models};
use super::monitor::Monitor;
use super::prompt::SystemPrompt;
use super::{Agent, Limits, Shared};
use crate::inspection::{Price, Prices};
use crate::model::{Model, UI_TOOL};
use crate::store::{Location, Store, StoreError};
use crate::tools::{MaskConfig, Masking, Registry, RegistryError, Source, Tool};

/// An [`Agent`] that isn't open yet.
#[derive(Default)]
#[must_use]
pub struct AgentBuilder {
    pub(super) models: Given,
    tools: Vec<Box<dyn Tool>>,
    pub(super) sources: Vec<Box<dyn Source>>,
    flows: Flows,
    masking: MaskConfig,
    system_prompt: Option<String>,
    max_steps: Option<u32>,
    auto_titles: bool,
    limits: Limits,
    prices: Prices,
    retention: Option<Duration>,
}

/// Why an agent can't start.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum OpenError {
    /// Its database can't be used.
    #[error(transparent)]
    Store(#[from] StoreError),
    /// One of its tools can't be offered.
    #[error(transparent)]
    Tool(#[from] RegistryError),
}

impl AgentBuilder {
    /// The model that answers in conversations that have chosen no other.
    pub fn model(mut self, model: Arc<dyn Model>) -> Self {
        self.models.model = Some(model);
        self
    }

    /// The model that takes over a run whose own stays down.
    pub fn fallback_model(mut self, model: Arc<dyn Model>) -> Self {
        self.models.fallback = Some(model);
        self
    }

    /// What stored keys are encrypted under: 32 or more random characters. By default, a file beside the database.
    pub fn secret(mut self, secret: impl Into<String>) -> Self {
        self.models.secret = Some(secret.into());
        self
    }

    /// Adds a tool.
    pub fn tool(mut self, tool: impl Tool) -> Self {
        self.tools.push(Box::new(tool));
        self
    }

    /// Adds a source of tools, which starts when the agent opens.
    pub fn source(mut self, source: impl Source) -> Self {
        self.sources.push(Box::new(source));
        self
    }

    /// Adds a flow.
    pub fn flow(mut self, flow: impl Flow) -> Self {
        self.flows.add(flow);
        self
    }

    /// What to mask besides the fields that always are.
    pub fn masking(mut self, masking: MaskConfig) -> Self {
        self.masking = masking;
        self
    }

    /// Replaces the system prompt. `{date}` in it stands for today's date.
    pub fn system_prompt(mut self, prompt: impl Into<String>) -> Self {
        self.system_prompt = Some(prompt.into());
        self
    }

    /// How many model requests a run makes before it asks whether to go on. 25 by default.
    pub fn max_steps(mut self, steps: u32) -> Self {
        self.max_steps = Some(steps);
        self
    }

    /// Whether the model names each conversation after its first answer, which takes one more request. Off by default.
    pub fn auto_titles(mut self, on: bool) -> Self {
        self.auto_titles = on;
        self
    }

    /// What the model of this name costs, for the inspector.
    pub fn price(mut self, model: impl Into<String>, price: Price) -> Self {
        self.prices.insert(model.into(), price);
        self
    }

    /// What each user may use.
    pub fn limits(mut self, limits: Limits) -> Self {
        self.limits = limits;
        self
    }

    /// Calls [`Agent::delete_older_than`] with this age, on opening and every hour. By default everything is kept.
    pub fn retention(mut self, age: Duration) -> Self {
        self.retention = Some(age);
        self
    }

    pub(super) fn registry(&mut self) -> Result<Arc<Registry>, RegistryError> {
        let reserved = [UI_TOOL, READ_TOOL].into_iter().chain(self.flows.names()).map(Into::into).collect();
        Registry::new(std::mem::take(&mut self.tools), reserved)
    }

    /// Opens the database, which is a SQLite file's path or a `postgres://` URL, and takes up the runs that a crash left open.
    pub async fn open(mut self, database: impl Into<Location>) -> Result<Agent, OpenError> {
        let database = database.into();
        let tools = self.registry()?;
        let store = Store::open(&database).await?;
        let models = Models::new(self.models, &database);
        models.refresh(store.database()).await?;
        let agent = Agent(Arc::new(Shared {
            models,
            monitor: Monitor::watching(&store),
            limits: Limiter::new(self.limits, &store),
            store,
            tools,
            flows: self.flows,
            masking: Masking::new(self.masking),
            running: Default::default(),
            prices: self.prices,
            prompt: SystemPrompt::new(self.system_prompt),
            max_steps: self.max_steps.unwrap_or(25),
            auto_titles: self.auto_titles,
            live: Default::default(),
        }));
        self.sources.into_iter().try_for_each(|source| agent.0.tools.serve(source))?;
        if agent.0.store.is_shared() {
            agent.join_nodes();
        } else {
            agent.recover().await?;
        }
        agent.erase_in_time();
        self.retention.inspect(|age| agent.keep_only(*age));
        Ok(agent)
    }
}
