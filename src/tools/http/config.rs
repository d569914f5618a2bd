//! One `[[http_tools]]` entry.

use std::collections::HashMap;
use std::num::NonZeroUsize;

use reqwest::Method;
use reqwest::header::HeaderName;
use serde::Deserialize;
use serde_json::{Value, json};

use super::url::UrlTemplate;
use crate::outbound::{Seconds, checked_table};
use crate::tools::template::Template;
use crate::tools::{Approval, ToolSpec};

const MAX_REPLY_BYTES: usize = 256 << 10;

/// One `[[http_tools]]` entry, checked but for its environment variables.
#[derive(Debug, Clone)]
pub struct HttpToolConfig {
    pub(super) spec: ToolSpec,
    pub(super) method: Method,
    pub(super) url: UrlTemplate,
    pub(super) headers: Vec<(HeaderName, Template)>,
    pub(super) max_reply_bytes: usize,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Table {
    name: Name,
    description: String,
    title: Option<String>,
    method: Option<Verb>,
    url: UrlTemplate,
    #[serde(default)]
    headers: HashMap<Header, Template>,
    parameters: Option<Parameters>,
    approval: Option<Approval>,
    safe_to_repeat: Option<bool>,
    timeout_seconds: Option<Seconds>,
    cache_seconds: Option<Seconds>,
    output: Option<Schema>,
    #[serde(default)]
    background: bool,
    max_reply_bytes: Option<NonZeroUsize>,
}

#[derive(Deserialize)]
#[serde(try_from = "String")]
struct Name(String);

#[derive(Deserialize)]
#[serde(try_from = "String")]
struct Verb(Method);

#[derive(PartialEq, Eq, Hash, Deserialize)]
#[serde(try_from = "String")]
struct Header(HeaderName);

#[derive(Deserialize)]
#[serde(try_from = "Value")]
struct Parameters(Value);

#[derive(Deserialize)]
#[serde(try_from = "Value")]
struct Schema(Value);

impl<'de> Deserialize<'de> for HttpToolConfig {
    fn deserialize<D: serde::Deserializer<'de>>(table: D) -> Result<Self, D::Error> {
        checked_table::<Table, _, _>(table)
    }
}

impl TryFrom<Table> for HttpToolConfig {
    type Error = String;

    fn try_from(table: Table) -> Result<Self, String> {
        let parameters =
            table.parameters.map_or_else(|| json!({ "type": "object", "properties": {} }), |schema| schema.0);
        if let Some(name) = table.url.placeholders.iter().find(|name| parameters["properties"].get(name).is_none()) {
            return Err(format!(
                "the url of `{}` holds {{{name}}}: add `{name}` to the properties of its `parameters`",
                table.name.0
            ));
        }
        let method = table.method.map_or(Method::GET, |verb| verb.0);
        let only_reads = method == Method::GET;
        let mut spec = ToolSpec::new(table.name.0, table.description, parameters);
        spec.title = table.title.unwrap_or(spec.title);
        spec.timeout = table.timeout_seconds.map_or(spec.timeout, |seconds| seconds.0);
        spec.needs_approval = table.approval.map_or(!only_reads, |approval| approval == Approval::Always);
        spec.safe_to_repeat = table.safe_to_repeat.unwrap_or(only_reads);
        spec.cache_for = table.cache_seconds.map(|seconds| seconds.0);
        spec.output = table.output.map(|schema| schema.0);
        spec.background = table.background;
        if spec.cache_for.is_some() && !spec.safe_to_repeat {
            return Err(format!(
                "`{}` is not safe to repeat, so it can't be cached: remove `cache_seconds`, or add `safe_to_repeat = true`",
                spec.name
            ));
        }
        Ok(Self {
            spec,
            method,
            url: table.url,
            headers: table.headers.into_iter().map(|(name, value)| (name.0, value)).collect(),
            max_reply_bytes: table.max_reply_bytes.map_or(MAX_REPLY_BYTES, NonZeroUsize::get),
        })
    }
}

impl TryFrom<String> for Name {
    type Error = &'static str;

    fn try_from(name: String) -> Result<Self, Self::Error> {
        let allowed = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-';
        let valid = (1..=64).contains(&name.len()) && name.bytes().all(allowed);
        valid.then_some(Self(name)).ok_or("write a name of 1 to 64 letters, digits, `_` or `-`")
    }
}

impl TryFrom<String> for Verb {
    type Error = &'static str;

    fn try_from(name: String) -> Result<Self, Self::Error> {
        let methods = [Method::GET, Method::POST, Method::PUT, Method::PATCH, Method::DELETE];
        let method = methods.into_iter().find(|method| method.as_str().eq_ignore_ascii_case(&name));
        method.map(Self).ok_or("write GET, POST, PUT, PATCH or DELETE")
    }
}

impl TryFrom<String> for Header {
    type Error = &'static str;

    fn try_from(name: String) -> Result<Self, Self::Error> {
        name.parse().map(Self).map_err(|_| "write a header's name with letters, digits and `-`, such as X-Api-Key")
    }
}

impl TryFrom<Value> for Parameters {
    type Error = String;

    fn try_from(schema: Value) -> Result<Self, String> {
        if schema["type"] != "object" {
            return Err(r#"write the JSON Schema of an object: { type = "object", properties = { … } }"#.into());
        }
        Schema::try_from(schema).map(|schema| Self(schema.0))
    }
}

impl TryFrom<Value> for Schema {
    type Error = String;

    fn try_from(schema: Value) -> Result<Self, String> {
        jsonschema::validator_for(&schema).map_err(|error| format!("correct this JSON Schema: {error}"))?;
        Ok(Self(schema))
    }
}
