//! MCP servers as sources of tools.

mod calls;
mod client;
mod config;
mod content;
mod endpoint;
mod failure;
mod file;
mod question;
mod session;
mod supervisor;
mod tool;
mod waiting;

#[cfg(all(test, unix))]
mod tests;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

pub use self::config::McpConfig;
use self::endpoint::Endpoint;
use self::supervisor::Supervisor;
use super::{Offer, Source};
use crate::outbound::{Environment, process_environment};
use crate::protocol::HealthState;

/// An MCP server, which the agent starts or connects to, and keeps running.
///
/// ```
/// use glassbox::{agent::Agent, tools::McpServer};
///
/// let config = toml::from_str(r#"
///     command = "npx"
///     args = ["-y", "@modelcontextprotocol/server-filesystem", "notes"]
/// "#)?;
/// let builder = Agent::builder().source(McpServer::new("files", config, ".".as_ref())?);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct McpServer {
    name: String,
    /// An entry of another program's file may be unusable, which is no reason to keep Glassbox from starting.
    plan: Result<(Endpoint, config::Policy), String>,
}

/// Why configured MCP servers can't be used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum McpError {
    /// A server's settings don't work in this environment.
    #[error("the MCP server `{server}` can't be used: {cause}")]
    Settings {
        /// The server's name.
        server: String,
        /// What is wrong, and how to mend it.
        cause: String,
    },
    /// The `mcpServers` file can't be read, or isn't one.
    #[error("can't take MCP servers from {path}: {cause}")]
    File {
        /// The file.
        path: PathBuf,
        /// What is wrong, and how to mend it.
        cause: String,
    },
}

impl McpServer {
    /// Reads the server's variables from the environment. Relative paths start from `folder`. It starts nothing.
    pub fn new(name: impl Into<String>, config: McpConfig, folder: &Path) -> Result<Self, McpError> {
        Self::with_environment(name.into(), config, folder, &process_environment)
    }

    /// The servers of an `mcpServers` file. One that can't be used shows as down, with the cause.
    pub fn from_file(path: &Path, folder: &Path) -> Result<Vec<Self>, McpError> {
        let failed = |cause| McpError::File { path: path.to_owned(), cause };
        let text = crate::saved::read(path).map_err(|error| failed(error.to_string()))?;
        let workspace = file::workspace(path);
        let entries = file::read(&text, &workspace, &process_environment).map_err(failed)?;
        let server = |(name, config): (String, Result<McpConfig, String>)| Self {
            name,
            plan: config.and_then(|it| Ok((Endpoint::new(it.target, folder, &process_environment)?, it.policy))),
        };
        Ok(entries.into_iter().map(server).collect())
    }

    /// The servers of the settings file. A table replaces the entry of its name in the `mcpServers` file.
    pub(crate) fn configured(
        tables: BTreeMap<String, McpConfig>,
        file: Option<PathBuf>,
        folder: &Path,
    ) -> Result<Vec<Self>, McpError> {
        let read = |path| Self::from_file(&folder.join(path), folder);
        let mut servers = file.map(read).transpose()?.unwrap_or_default();
        servers.retain(|server| !tables.contains_key(&server.name));
        for (name, config) in tables {
            servers.push(Self::new(name, config, folder)?);
        }
        Ok(servers)
    }

    fn with_environment(
        name: String,
        config: McpConfig,
        folder: &Path,
        environment: Environment<'_>,
    ) -> Result<Self, McpError> {
        match Endpoint::new(config.target, folder, environment) {
            Ok(endpoint) => Ok(Self { name, plan: Ok((endpoint, config.policy)) }),
            Err(cause) => Err(McpError::Settings { server: name, cause }),
        }
    }
}

#[async_trait::async_trait]
impl Source for McpServer {
    fn name(&self) -> &str {
        &self.name
    }

    async fn serve(self: Box<Self>, offer: Offer) {
        match self.plan {
            Ok((endpoint, policy)) => Supervisor::new(self.name, endpoint, policy, offer).run().await,
            Err(cause) => {
                tracing::warn!("{}", McpError::Settings { server: self.name, cause: cause.clone() });
                offer.health(|health| {
                    health.state = HealthState::Down;
                    health.detail = "Not started".into();
                    health.last_error = Some(format!("Its settings can't be used: {cause}."));
                });
            }
        }
    }
}
