//! Creates a requirement's issue in Jira, as a tool that needs approval.

use glassbox::agent::flow::{FlowContext, FlowError, async_trait};
use glassbox::tools::{HttpTool, HttpToolError, Tool, ToolContext, ToolError, ToolSpec};
use serde::Deserialize;
use serde_json::{Value, json};
use url::Url;

use super::requirement::{Issue, Requirement};

pub(super) const TOOL: &str = "sync_to_jira";

/// The `[requirements.jira]` table.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct JiraConfig {
    url: Site,
    project: String,
    issue_type: Option<String>,
    /// Jira Cloud takes a token with its account's address. Data Center takes a token alone.
    email: Option<String>,
    token_env: Option<String>,
}

#[derive(Debug, Deserialize)]
#[serde(try_from = "String")]
struct Site(String);

struct Jira {
    spec: ToolSpec,
    config: JiraConfig,
    request: HttpTool,
}

pub(super) async fn create_issue(requirement: &Requirement, context: &FlowContext) -> Result<Issue, FlowError> {
    let (Requirement { id, draft, .. }, language) = (requirement, context.language());
    let facts = draft.facts(language).map(|(label, value)| format!("{label}: {value}")).join("\n");
    let passages = draft.passages(language).map(|(label, text)| format!("\n\n{label}:\n{text}"));
    let description = format!("{id}\n{facts}{}", passages.collect::<String>());
    let created = context.call(TOOL, json!({ "summary": draft.title, "description": description })).await?;
    Ok(serde_json::from_value(created)?)
}

impl JiraConfig {
    pub(super) fn tool(self) -> Result<impl Tool, HttpToolError> {
        let (site, token) = (&self.url.0, format!("${{{}}}", self.token_env.as_deref().unwrap_or("JIRA_API_TOKEN")));
        let (url, headers) = match &self.email {
            // The HTTP client moves a URL's credentials into a Basic header.
            Some(email) => {
                let user: String = url::form_urlencoded::byte_serialize(email.as_bytes()).collect();
                (site.replacen("://", &format!("://{user}:{token}@"), 1) + "/rest/api/3/issue", json!({}))
            }
            None => (format!("{site}/rest/api/2/issue"), json!({ "Authorization": format!("Bearer {token}") })),
        };
        let request = json!({ "name": TOOL, "description": "", "method": "POST", "url": url, "headers": headers });
        let invalid = |_| HttpToolError::InvalidValue { tool: TOOL.into(), setting: "token_env".into() };
        let request = HttpTool::new(serde_json::from_value(request).map_err(invalid)?)?;

        // The project is no argument, since whoever approves a call can edit those.
        let summary = json!({ "type": "string", "minLength": 1, "maxLength": 255 });
        let properties = json!({ "summary": summary, "description": { "type": "string" } });
        let parameters = json!({ "type": "object", "properties": properties, "required": ["summary", "description"] });
        let mut spec = request.spec().clone();
        (spec.description, spec.parameters) = ("Creates a Jira issue for a requirement.".into(), parameters);
        spec.title = format!("Create an issue in Jira project {}", self.project);
        (spec.needs_approval, spec.for_flows_only) = (true, true);
        Ok(Jira { spec, config: self, request })
    }
}

#[async_trait]
impl Tool for Jira {
    fn spec(&self) -> &ToolSpec {
        &self.spec
    }

    async fn call(&self, arguments: Value, context: ToolContext) -> Result<Value, ToolError> {
        let JiraConfig { url: Site(site), project, issue_type, email, .. } = &self.config;
        let text = arguments["description"].as_str().unwrap_or_default();
        let fields = json!({
            "project": { "key": project },
            "issuetype": { "name": issue_type.as_deref().unwrap_or("Task") },
            "summary": arguments["summary"],
            "description": if email.is_some() { document(text) } else { wiki_text(text) },
        });
        let created = self.request.call(json!({ "fields": fields }), context).await?;
        let is_key = |key: &&str| !key.is_empty() && key.chars().all(|c| c.is_alphanumeric() || "-_".contains(c));
        let no_key = || ToolError::Lost("The reply names no issue. Check that `url` is the address of Jira.".into());
        let key = created["key"].as_str().filter(is_key).ok_or_else(no_key)?;
        Ok(json!(Issue { key: key.into(), url: format!("{site}/browse/{key}") }))
    }
}

/// Atlassian Document Format, which has no empty text nodes.
fn document(text: &str) -> Value {
    let paragraph = |line| json!({ "type": "paragraph", "content": [{ "type": "text", "text": line }] });
    let content: Vec<_> = text.lines().filter(|line| !line.trim().is_empty()).map(paragraph).collect();
    json!({ "type": "doc", "version": 1, "content": content })
}

/// Version 2 reads wiki markup, except in a `noformat` block. Nothing in the text may close the block.
fn wiki_text(text: &str) -> Value {
    let inner = regex::Regex::new(r"(?i)\{(noformat)").expect("the pattern is valid").replace_all(text, "{ $1");
    format!("{{noformat}}\n{inner}\n{{noformat}}").into()
}

impl TryFrom<String> for Site {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let is_plain = |url: &Url| matches!(url.scheme(), "http" | "https") && !text.contains(['?', '#', '@', '{']);
        let site = Url::parse(&text).ok().filter(is_plain).map(|url| Self(url.as_str().trim_end_matches('/').into()));
        site.ok_or("write the address of your Jira, such as \"https://example.atlassian.net\"")
    }
}
