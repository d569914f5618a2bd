//! Tools that are one HTTP request, declared in the config file.

mod config;
mod reply;
mod url;

#[cfg(test)]
mod tests;

use reqwest::Method;
use reqwest::header::{HeaderMap, HeaderValue};
use serde_json::Value;

pub use self::config::HttpToolConfig;
use self::url::Address;
use super::{Tool, ToolContext, ToolError, ToolSpec, Upstream};
use crate::outbound::{self, Environment, NetworkError, Secrets, process_environment};

/// A tool that sends its arguments to a URL and returns the reply.
///
/// ```
/// use glassbox::tools::HttpTool;
///
/// let tool = HttpTool::new(toml::from_str(r#"
///     name = "get_order"
///     description = "Gets an order by its number."
///     url = "https://shop.example/orders/{number}"
///     parameters = { type = "object", properties = { number = { type = "integer" } }, required = ["number"] }
/// "#)?)?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct HttpTool {
    spec: ToolSpec,
    method: Method,
    address: Address,
    headers: HeaderMap,
    secrets: Secrets,
    max_reply_bytes: usize,
}

/// Why a configured HTTP tool can't be used.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum HttpToolError {
    /// A `${VARIABLE}` is unset or blank.
    #[error("the tool `{tool}` needs the environment variable {variable}: set it, or remove the tool")]
    MissingVariable {
        /// The tool's name.
        tool: String,
        /// The variable's name.
        variable: String,
    },
    /// A variable's value doesn't fit where it is used.
    #[error("the `{setting}` of the tool `{tool}` is not valid once its variables are filled in: check their values")]
    InvalidValue {
        /// The tool's name.
        tool: String,
        /// `url`, or a header's name.
        setting: String,
    },
}

impl HttpTool {
    /// Reads the tool's secrets from the environment. It contacts nothing.
    pub fn new(config: HttpToolConfig) -> Result<Self, HttpToolError> {
        Self::with_environment(config, &process_environment)
    }

    fn with_environment(config: HttpToolConfig, environment: Environment<'_>) -> Result<Self, HttpToolError> {
        let HttpToolConfig { mut spec, method, url, headers: templates, max_reply_bytes } = config;
        let invalid = |setting: &str| HttpToolError::InvalidValue { tool: spec.name.clone(), setting: setting.into() };
        let mut secrets = Secrets::default();
        let mut look_up = |variable: &str| {
            let missing = || HttpToolError::MissingVariable { tool: spec.name.clone(), variable: variable.into() };
            environment(variable).inspect(|value| secrets.add(value)).ok_or_else(missing)
        };
        let address = Address::new(url.fill(&mut look_up)?).map_err(|_| invalid("url"))?;
        let mut headers = HeaderMap::new();
        for (name, template) in templates {
            let mut value = HeaderValue::try_from(template.fill(&mut look_up)?).map_err(|_| invalid(name.as_str()))?;
            value.set_sensitive(true);
            headers.insert(name, value);
        }
        spec.upstreams.push(Upstream::new(&address.start, "its `url`"));
        Ok(Self { spec, method, address, headers, secrets, max_reply_bytes })
    }

    fn network_failure(&self, error: NetworkError) -> ToolError {
        let cause = self.secrets.quote(&error.to_string());
        match error {
            NetworkError::Unreachable(_) => ToolError::Unavailable(format!("Could not reach the service: {cause}.")),
            NetworkError::Lost(_) => ToolError::Lost(format!("The connection to the service was lost: {cause}.")),
        }
    }
}

#[async_trait::async_trait]
impl Tool for HttpTool {
    fn spec(&self) -> &ToolSpec {
        &self.spec
    }

    async fn call(&self, arguments: Value, _: ToolContext) -> Result<Value, ToolError> {
        let Value::Object(mut arguments) = arguments else {
            return Err(ToolError::Failed("The arguments must be a JSON object.".into()));
        };
        let mut url = self.address.take_from(&mut arguments).map_err(ToolError::Failed)?;
        if self.method == Method::GET {
            self.address.add_query(&mut url, &arguments).map_err(ToolError::Failed)?;
        }
        let has_body = self.method != Method::GET && !(self.method == Method::DELETE && arguments.is_empty());
        let exchange = async {
            let request = outbound::request(self.method.clone(), url)?.headers(self.headers.clone());
            let response = if has_body { request.json(&arguments) } else { request }.send().await?;
            reply::Reply::read(response, self.max_reply_bytes).await
        };
        let reply = exchange.await.map_err(|error| self.network_failure(error))?;
        reply.into_result(&self.method, &self.secrets)
    }
}
