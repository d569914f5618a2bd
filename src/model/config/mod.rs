//! The `[model]` table.

mod flag;
mod local;
mod page;

use std::num::NonZeroU32;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Deserialize;
use serde_json::{Map, Value};
use url::Url;

use super::remote::{Endpoint, Format, KeySource, Remote};
use super::{Model, RemoteAgent, UiMode, ag_ui, anthropic, chat, gemini, responses};
use crate::outbound::{Environment, Seconds, VariableName, WebUrl, process_environment};
use crate::protocol::{Preset, Provider};
use crate::saved::TypedPath;

/// Which model to use, and how to reach it. It also parses from `SERVICE/NAME`, as in `ollama/qwen3.5:4b`.
#[derive(Debug, Clone, Deserialize)]
#[serde(try_from = "Table")]
pub struct ModelConfig(Table);

/// Why a configured model can't be used.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ModelConfigError {
    /// The named variable is unset or blank.
    #[error("the environment variable {0} is not set: set it to the model's API key")]
    MissingKey(String),
    /// The named variable's value can't go in a header.
    #[error("the environment variable {0} holds a line break or a control character: set it to the API key alone")]
    InvalidKey(String),
    /// What a local model needs is missing or wrong.
    #[error("the local model can't be set up: {0}")]
    Local(String),
}

impl ModelConfig {
    /// OpenAI's model of that name, with the key in `OPENAI_API_KEY`.
    pub fn named(name: impl Into<String>) -> Self {
        Self(Table::named(Name(name.into())))
    }

    /// Makes its relative paths start from this folder.
    #[must_use]
    pub fn in_folder(mut self, folder: &Path) -> Self {
        self.0.folder = folder.into();
        self
    }

    /// Reads the key from the environment and returns the model. It contacts nothing.
    pub fn connect(&self) -> Result<Arc<dyn Model>, ModelConfigError> {
        Ok(self.0.ui.apply_to(match self.0.provider() {
            Provider::LlamaCpp => Arc::new(self.0.local(&process_environment)?),
            _ => self.0.behind(self.endpoint(&process_environment)?),
        }))
    }

    pub(super) fn endpoint(&self, environment: Environment<'_>) -> Result<Endpoint, ModelConfigError> {
        let table = &self.0;
        let own = || Preset::ALL.iter().find(|preset| preset.provider == table.provider()).and_then(address);
        let base = table.base_url.clone().map(|url| url.0).or_else(own).expect("each provider has a preset");
        let mut endpoint = table.endpoint(base);
        // A service's usual variable goes to that service alone.
        let usual =
            Preset::ALL.iter().filter(|preset| address(preset).is_some_and(|it| it.origin() == endpoint.base.origin()));
        let variables: Vec<&str> = match &table.api_key_env {
            Some(variable) => vec![&variable.0],
            None => usual.flat_map(|preset| preset.key_variables).copied().collect(),
        };
        if let Some(first) = variables.first() {
            let found = variables.iter().find_map(|variable| Some((variable.to_string(), environment(variable)?)));
            let (variable, key) = found.ok_or_else(|| ModelConfigError::MissingKey(first.to_string()))?;
            endpoint.set_key(&key).map_err(|_| ModelConfigError::InvalidKey(variable.clone()))?;
            endpoint.key_source = KeySource::Variable(variable);
        }
        Ok(endpoint)
    }
}

fn address(preset: &Preset) -> Option<Url> {
    Url::parse(preset.base_url).ok()
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Table {
    provider: Option<Provider>,
    base_url: Option<WebUrl>,
    name: Name,
    api_key_env: Option<VariableName>,
    stall_timeout_seconds: Option<Seconds>,
    context_window: Option<NonZeroU32>,
    images: Option<bool>,
    ui: UiMode,
    extra: Map<String, Value>,
    command: Option<TypedPath>,
    args: Vec<String>,
    #[serde(skip)]
    folder: PathBuf,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(try_from = "String")]
struct Name(String);

impl Table {
    fn named(name: Name) -> Self {
        Self { name, ..Self::default() }
    }

    fn provider(&self) -> Provider {
        self.provider.unwrap_or(if self.base_url.is_some() { Provider::OpenaiCompatible } else { Provider::Openai })
    }

    fn endpoint(&self, base: Url) -> Endpoint {
        let mut endpoint = Endpoint::new(format(self.provider()), base, &self.name.0);
        endpoint.extra = self.extra.clone();
        endpoint.stall_timeout = self.stall_timeout_seconds.map_or(endpoint.stall_timeout, |seconds| seconds.0);
        endpoint.images = self.images;
        endpoint.context_window = self.context_window.map(NonZeroU32::get);
        endpoint
    }

    /// The model that answers there.
    fn behind(&self, mut endpoint: Endpoint) -> Arc<dyn Model> {
        let Some(WebUrl(url)) = self.base_url.clone().filter(|_| self.provider() == Provider::AgUi) else {
            return Arc::new(Remote::new(endpoint));
        };
        endpoint.stall_timeout = self.stall_timeout_seconds.map_or(ag_ui::STALL_TIMEOUT, |seconds| seconds.0);
        Arc::new(RemoteAgent { url, endpoint })
    }
}

fn format(provider: Provider) -> &'static Format {
    match provider {
        Provider::Openai => &responses::FORMAT,
        Provider::OpenaiCompatible | Provider::LlamaCpp => &chat::FORMAT,
        // Only for how the key is sent.
        Provider::AgUi => &chat::FORMAT,
        Provider::Anthropic => &anthropic::FORMAT,
        Provider::Gemini => &gemini::FORMAT,
    }
}

impl TryFrom<Table> for ModelConfig {
    type Error = String;

    fn try_from(mut table: Table) -> Result<Self, String> {
        let is_agent = table.provider() == Provider::AgUi;
        if table.name.0.is_empty() {
            table.name.0 = is_agent.then_some("Agent").ok_or("missing field `name`")?.into();
        }
        if is_agent && table.base_url.is_none() {
            return Err(
                r#"an agent needs an address: add one, such as base_url = "http://127.0.0.1:8000/agent""#.into()
            );
        }
        if table.provider() == Provider::OpenaiCompatible && table.base_url.is_none() {
            return Err(
                r#"this provider needs an address: add one, such as base_url = "http://127.0.0.1:8080/v1""#.into()
            );
        }
        if table.provider() == Provider::LlamaCpp {
            table.check_local()?;
        } else if table.command.is_some() || !table.args.is_empty() {
            return Err(r#"`command` and `args` need provider = "llama-cpp""#.into());
        }
        match format(table.provider()).reserved.iter().find(|name| !is_agent && table.extra.contains_key(**name)) {
            Some(name) => Err(format!("Glassbox decides `{name}` itself: remove it from `extra`")),
            None => Ok(Self(table)),
        }
    }
}

impl TryFrom<String> for Name {
    type Error = &'static str;

    fn try_from(name: String) -> Result<Self, Self::Error> {
        (!name.trim().is_empty()).then_some(Self(name)).ok_or("write the model's name as its server knows it")
    }
}

#[cfg(test)]
mod tests;
