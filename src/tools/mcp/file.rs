//! The JSON file in which Claude Desktop, Claude Code, Cursor, Windsurf and VS Code list their MCP servers.

use std::path::{MAIN_SEPARATOR_STR, Path, PathBuf};

use jsonc_parser::ParseOptions;
use serde_json::{Map, Value};

use super::config::{KEYS, McpConfig};
use crate::outbound::Environment;

const LISTS: [&str; 3] = ["/mcpservers", "/servers", "/mcp/servers"];

/// A server's name, and its settings or what is wrong with them.
pub(super) type Entry = (String, Result<McpConfig, String>);

/// Each server that is not switched off.
pub(super) fn read(text: &str, workspace: &Path, environment: Environment<'_>) -> Result<Vec<Entry>, String> {
    // JSON5's escapes would read `C:\Users` as `C:Users`.
    let options = ParseOptions { allow_extended_string_escapes: false, ..ParseOptions::default() };
    let file: Value = jsonc_parser::parse_to_serde_value(text, &options).map_err(|error| {
        let has_path = text.lines().nth(error.line_display() - 1).is_some_and(|line| line.contains(":\\"));
        format!("it is not JSON. {error}{}", if has_path { r". Write each \ of a Windows path twice" } else { "" })
    })?;
    let file = with_lowercase_keys(&file);
    let servers = LISTS.iter().find_map(|list| file.pointer(list)?.as_object());
    let servers = servers.ok_or("list them by name in an object called `mcpServers` or `servers`")?;
    let variables = Variables { workspace, environment };
    let entries = servers.iter().map(|(name, entry)| (name, with_lowercase_keys(entry)));
    let enabled = entries.filter(|(_, entry)| entry["disabled"] != true && entry["enabled"] != false);
    Ok(enabled.map(|(name, entry)| (name.clone(), config(&entry, &variables))).collect())
}

/// What `${workspaceFolder}` stands for: editors keep the file in a hidden folder of the project.
pub(super) fn workspace(file: &Path) -> PathBuf {
    let file = std::path::absolute(file).unwrap_or_else(|_| file.to_owned());
    let mut folders = file.ancestors().skip(1);
    folders.find(|folder| !folder.ends_with(".vscode") && !folder.ends_with(".cursor")).unwrap_or(&file).to_owned()
}

/// Unknown keys are passed over, so `Args` would otherwise be lost without a word.
fn with_lowercase_keys(object: &Value) -> Value {
    let lowered = |fields: &Map<_, _>| fields.iter().map(|(key, value)| (key.to_lowercase(), value.clone())).collect();
    object.as_object().map_or(Value::Null, lowered)
}

fn config(entry: &Value, variables: &Variables<'_>) -> Result<McpConfig, String> {
    let fields = entry.as_object().ok_or("write it as an object with a `command` or a `url`")?;
    if let Some(kind @ ("sse" | "ws")) = entry["type"].as_str().map(str::to_lowercase).as_deref() {
        return Err(format!("the transport `{kind}` is not supported: use its streamable HTTP address, with `http`"));
    }
    if entry["envfile"].is_string() {
        return Err("`envFile` is not read: list the variables in `env`".into());
    }
    if ["disabled", "enabled"].iter().any(|key| !matches!(entry[key], Value::Null | Value::Bool(_))) {
        return Err("write `disabled` or `enabled` as true or false, without quotes".into());
    }
    let mut table = Map::new();
    for (key, value) in fields.iter().filter(|(_, value)| !value.is_null() && *value != "") {
        let key = if key == "serverurl" || key == "httpurl" { "url" } else { key };
        match key {
            "command" | "args" | "env" | "cwd" | "url" | "headers" => table.insert(key.into(), variables.texts(value)?),
            _ if KEYS.contains(&key) => table.insert(key.into(), value.clone()),
            _ => None,
        };
    }
    // Other programs pass over the keys of the transport that is not in use.
    let unused: &[&str] = if table.contains_key("command") { &["headers"] } else { &["args", "env", "cwd"] };
    table.retain(|key, _| !unused.contains(&key.as_str()));
    for (key, kind, fits) in [
        ("command", "one string, with its arguments in `args`", Value::is_string as fn(&Value) -> bool),
        ("args", "a list", Value::is_array),
        ("env", "an object", Value::is_object),
        ("headers", "an object", Value::is_object),
    ] {
        // The parser's own message would quote the value, which may be a secret.
        if table.get(key).is_some_and(|value| !fits(value)) {
            return Err(format!("write `{key}` as {kind}"));
        }
    }
    serde_json::from_value(table.into()).map_err(|error| error.to_string())
}

struct Variables<'a> {
    workspace: &'a Path,
    environment: Environment<'a>,
}

impl Variables<'_> {
    /// The value with text at every leaf, and every variable filled in or spelled `${NAME}`.
    fn texts(&self, value: &Value) -> Result<Value, String> {
        match value {
            Value::String(text) => self.respell(text).map(Value::from),
            Value::Array(items) => items.iter().map(|item| self.texts(item)).collect(),
            Value::Object(fields) => {
                let given = fields.iter().filter(|(_, value)| !value.is_null());
                given.map(|(key, value)| Ok((key, self.texts(value)?))).collect()
            }
            other => Ok(other.to_string().into()),
        }
    }

    fn respell(&self, mut rest: &str) -> Result<String, String> {
        let mut text = String::new();
        while let Some((before, after)) = rest.split_once("${")
            && let Some((variable, after)) = after.split_once('}')
        {
            text = text + before + &self.variable(variable)?;
            rest = after;
        }
        Ok(text + rest)
    }

    fn variable(&self, variable: &str) -> Result<String, String> {
        if variable.starts_with("input:") {
            return Err(format!("Glassbox can't prompt for ${{{variable}}}: write ${{env:NAME}}, and set NAME"));
        }
        let name = match variable {
            "workspaceFolder" | "workspaceRoot" => return Ok(self.workspace.display().to_string()),
            "workspaceFolderBasename" => {
                return Ok(self.workspace.file_name().unwrap_or_default().display().to_string());
            }
            "pathSeparator" | "/" => return Ok(MAIN_SEPARATOR_STR.into()),
            "userHome" if cfg!(windows) => "USERPROFILE",
            "userHome" => "HOME",
            other => other.strip_prefix("env:").unwrap_or(other),
        };
        Ok(match name.split_once(":-") {
            Some((name, default)) if (self.environment)(name).is_none() => default.into(),
            Some((name, _)) => format!("${{{name}}}"),
            None => format!("${{{name}}}"),
        })
    }
}
