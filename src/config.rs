//! The settings file, and the agent that it describes.

mod addresses;
mod reading;

use std::num::NonZeroU32;
use std::path::PathBuf;
use std::time::Duration;

use etcetera::BaseStrategy;
use serde::Deserialize;

use self::addresses::Database;
pub use self::addresses::Listen;
use crate::agent::{Agent, AgentBuilder, Limits};
use crate::apps::requirements::RequirementsConfig;
use crate::browser_tools::{LocalTime, Location};
use crate::inspection::Prices;
use crate::model::ModelConfig;
use crate::outbound::process_environment;
use crate::server::{Access, PublicUrl, SignInConfig};
use crate::store;
use crate::tools::{
    self, HttpTool, HttpToolConfig, ImagesConfig, Knowledge, KnowledgeConfig, MaskConfig, WeatherConfig,
};

/// `glassbox.toml`. `docs/configuration.md` describes each key.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[allow(missing_docs)]
pub struct Config {
    pub listen: Listen,
    pub public_url: Option<PublicUrl>,
    sign_in: Option<SignInConfig>,
    pub model: Option<ModelConfig>,
    fallback_model: Option<ModelConfig>,
    database: Option<Database>,
    system_prompt: Option<String>,
    max_steps: Option<NonZeroU32>,
    auto_titles: Option<bool>,
    retention_days: Option<NonZeroU32>,
    limits: Limits,
    masking: MaskConfig,
    prices: Prices,
    weather: WeatherConfig,
    knowledge: Option<KnowledgeConfig>,
    images: Option<ImagesConfig>,
    requirements: RequirementsConfig,
    http_tools: Vec<HttpToolConfig>,
    #[cfg(feature = "mcp")]
    mcp: std::collections::BTreeMap<String, tools::McpConfig>,
    #[cfg(feature = "mcp")]
    mcp_file: Option<crate::saved::TypedPath>,
    #[cfg(not(feature = "mcp"))]
    #[serde(rename = "mcp", alias = "mcp_file", deserialize_with = "needs_mcp")]
    _mcp: (),
    /// The file's folder, which relative paths start from.
    #[serde(skip)]
    folder: PathBuf,
}

/// Why the settings can't be used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ConfigError {
    /// The file can't be read.
    #[error("can't read {0}: {1}")]
    Read(PathBuf, std::io::Error),
    /// A key or value in it is wrong.
    #[error("{0}, line {1}: {2}")]
    Invalid(PathBuf, usize, String),
    /// What it describes can't be started.
    #[error(transparent)]
    Start(Box<dyn std::error::Error + Send + Sync>),
}

impl Config {
    /// Where the conversations are kept.
    pub fn database(&self) -> Result<store::Location, ConfigError> {
        Ok(match &self.database {
            Some(Database(store::Location::File(path))) => self.folder.join(path).into(),
            Some(Database(url)) => url.clone(),
            None => data_file("glassbox.db")?.into(),
        })
    }

    /// Whether people must sign in, as they do once others can reach the server.
    pub fn has_sign_in(&self) -> bool {
        self.public_url.is_some() || !self.listen.0.ip().is_loopback()
    }

    /// Who may use the server.
    pub fn access(&self) -> Result<Access, ConfigError> {
        match (self.has_sign_in(), self.sign_in.clone()) {
            (true, table) => Access::sign_in(self.public_url.clone(), table.unwrap_or_default()).map_err(start),
            (false, None) => Ok(Access::this_machine()),
            (false, Some(_)) => Err(ConfigError::Start("[sign_in] needs `public_url`, which turns sign-in on".into())),
        }
    }

    /// What a link to the server begins with.
    pub fn site(&self) -> String {
        match (&self.public_url, self.listen.0) {
            (Some(url), _) => url.to_string(),
            (None, address) if address.ip().is_unspecified() => format!("http://localhost:{}", address.port()),
            (None, address) => format!("http://{address}"),
        }
    }

    /// Opens the agent. Nothing is contacted but the MCP servers and the local model that the settings name.
    pub async fn open(self) -> Result<Agent, ConfigError> {
        let database = self.database()?;
        self.builder()?.open(database).await.map_err(start)
    }

    /// The agent before it opens, to add to or to check. Nothing is contacted.
    pub fn builder(self) -> Result<AgentBuilder, ConfigError> {
        let database = self.database()?;
        let mut agent = Agent::builder().limits(self.limits).masking(self.masking).tool(tools::weather(self.weather));
        agent = agent.tool(tools::in_browser::<LocalTime>()).tool(tools::in_browser::<Location>());
        if let Some(model) = &self.model {
            agent = agent.model(model.connect().map_err(start)?);
        }
        if let Some(model) = self.fallback_model {
            let model = model.in_folder(&self.folder).connect().map_err(start)?;
            if model.remote_agent().is_some() {
                return Err(ConfigError::Start(crate::model::AGENT_AS_FALLBACK.into()));
            }
            agent = agent.fallback_model(model);
        }
        if let Some(secret) = process_environment("GLASSBOX_SECRET") {
            agent = agent.secret(secret);
        }
        if let Some(prompt) = self.system_prompt {
            agent = agent.system_prompt(prompt);
        }
        agent = agent.auto_titles(self.auto_titles.unwrap_or(true));
        if let Some(steps) = self.max_steps {
            agent = agent.max_steps(steps.get());
        }
        if let Some(days) = self.retention_days {
            agent = agent.retention(Duration::from_hours(24) * days.get());
        }
        for (model, price) in self.prices {
            agent = agent.price(model, price);
        }
        for tool in self.http_tools {
            agent = agent.tool(HttpTool::new(tool).map_err(start)?);
        }
        #[cfg(feature = "mcp")]
        for server in
            tools::McpServer::configured(self.mcp, self.mcp_file.map(|it| it.0), &self.folder).map_err(start)?
        {
            agent = agent.source(server);
        }
        if let Some(KnowledgeConfig { folder }) = self.knowledge {
            let index = match &database {
                store::Location::File(path) => path.with_added_extension("knowledge"),
                store::Location::Postgres(_) => data_file("node.knowledge")?,
            };
            agent = agent.source(Knowledge::new(self.folder.join(folder.0), index).map_err(start)?);
        }
        if let Some(images) = self.images {
            agent = agent.tool(tools::generate_image(images).map_err(start)?);
        }
        self.requirements.add_to(agent).map_err(start)
    }
}

fn data_file(name: &str) -> Result<PathBuf, ConfigError> {
    Ok(etcetera::choose_base_strategy().map_err(start)?.data_dir().join("glassbox").join(name))
}

#[cfg(not(feature = "mcp"))]
fn needs_mcp<'de, D: serde::Deserializer<'de>>(_: D) -> Result<(), D::Error> {
    Err(serde::de::Error::custom("this build can't use MCP servers. Turn on glassbox's cargo feature `mcp`"))
}

fn start(error: impl std::error::Error + Send + Sync + 'static) -> ConfigError {
    ConfigError::Start(Box::new(error))
}

#[cfg(all(test, not(feature = "mcp"), not(feature = "oidc")))]
mod tests {
    #[test]
    fn a_setting_names_the_feature_that_it_lacks() {
        for (feature, setting) in [("mcp", "[mcp.files]"), ("mcp", "mcp_file = 'mcp.json'"), ("oidc", "[sign_in.oidc]")]
        {
            let error = toml::from_str::<super::Config>(setting).unwrap_err();
            assert!(error.message().contains(&format!("cargo feature `{feature}`")), "{error}");
        }
    }
}
