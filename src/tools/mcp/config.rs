//! One `[mcp.*]` table.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::Deserialize;

use crate::outbound::Seconds;
use crate::tools::Approval;
use crate::tools::template::Template;

const TIMEOUT: Duration = Duration::from_secs(60);

/// The keys of a table, which are all that is taken from an entry of an `mcpServers` file.
pub(super) const KEYS: [&str; 10] =
    ["command", "args", "env", "cwd", "url", "headers", "approval", "trusted", "timeout_seconds", "background"];

/// One `[mcp.*]` table, checked but for its environment variables. `docs/mcp.md` describes each key.
#[derive(Debug, Clone, Deserialize)]
#[serde(try_from = "Table")]
pub struct McpConfig {
    pub(super) target: Target,
    pub(super) policy: Policy,
}

#[derive(Clone)]
pub(super) enum Target {
    Command { program: Text, args: Vec<Text>, env: BTreeMap<String, Text>, cwd: Option<Text> },
    Url { url: Text, headers: BTreeMap<String, Text> },
}

/// How the server's tools are run.
#[derive(Debug, Clone)]
pub(super) struct Policy {
    pub(super) approval: Option<Approval>,
    pub(super) trusted: bool,
    pub(super) timeout: Duration,
    pub(super) background: Vec<String>,
}

/// A template that may run over several lines, as a script or a private key does.
#[derive(Clone, Deserialize)]
#[serde(try_from = "String")]
pub(super) struct Text(pub(super) Template);

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Table {
    command: Option<Text>,
    args: Vec<Text>,
    env: BTreeMap<String, Text>,
    cwd: Option<Text>,
    url: Option<Text>,
    headers: BTreeMap<String, Text>,
    approval: Option<Approval>,
    trusted: bool,
    timeout_seconds: Option<Seconds>,
    background: Vec<String>,
}

impl TryFrom<Table> for McpConfig {
    type Error = &'static str;

    fn try_from(table: Table) -> Result<Self, Self::Error> {
        let Table { command, args, env, cwd, url, headers, approval, trusted, timeout_seconds, background } = table;
        let target = match (command, url) {
            (Some(program), None) if headers.is_empty() => Target::Command { program, args, env, cwd },
            (Some(_), None) => return Err("`headers` go with a `url`: give a `command` its secrets in `env`"),
            (None, Some(url)) if args.is_empty() && env.is_empty() && cwd.is_none() => Target::Url { url, headers },
            (None, Some(_)) => return Err("`args`, `env` and `cwd` go with a `command`: remove them"),
            _ => return Err("give an MCP server either a `command` or a `url`"),
        };
        let timeout = timeout_seconds.map_or(TIMEOUT, |seconds| seconds.0);
        Ok(Self { target, policy: Policy { approval, trusted, timeout, background } })
    }
}

impl TryFrom<String> for Text {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        Template::parse(&text).map(Self)
    }
}

/// Shows no values, since people write keys in place.
impl std::fmt::Debug for Target {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(if matches!(self, Self::Url { .. }) { "Url" } else { "Command" })
    }
}
