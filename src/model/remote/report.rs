//! Errors that a server reports, by status or inside a reply, in any of their shapes.

use std::time::Duration;

use jiff::Timestamp;
use jiff::fmt::rfc2822::DateTimeParser;
use reqwest::Response;
use reqwest::header::HeaderMap;
use serde_json::Value;

use super::{Endpoint, KeySource};
use crate::model::ModelError;
use crate::outbound;

const MAX_REPORT_BYTES: usize = 64 << 10;
/// The status says most of it, so an error's body isn't worth a long wait.
const REPORT_TIMEOUT: Duration = Duration::from_secs(5);

/// An error in the server's own words.
#[derive(Debug)]
pub(crate) struct Report {
    /// Absent for an error inside a 200 response.
    status: Option<u16>,
    retry_after: Option<Duration>,
    body: String,
}

#[derive(Debug, Clone, Copy)]
enum Cause {
    RateLimit,
    Overload,
    Outage,
    Filter,
    Quota,
    TooLong,
    NoTools,
    Key,
    NoModel,
    NoRoute,
    Redirect,
    Other,
}

impl Report {
    pub(crate) async fn read(response: Response) -> Self {
        let status = Some(response.status().as_u16());
        let retry_after = retry_after(response.headers(), Timestamp::now());
        let body = tokio::time::timeout(REPORT_TIMEOUT, outbound::read_capped(response, MAX_REPORT_BYTES)).await;
        let bytes = body.ok().and_then(Result::ok).map(|body| body.bytes).unwrap_or_default();
        Self { status, retry_after, body: String::from_utf8_lossy(&bytes).into() }
    }

    pub(crate) fn inside_reply(body: &str) -> Self {
        Self { status: None, retry_after: None, body: body.into() }
    }

    /// Whether a frame with no choices is an error, rather than usage or a ping.
    pub(crate) fn is_in(data: &str) -> bool {
        let Ok(json) = serde_json::from_str::<Value>(data) else { return false };
        let json = json.get(0).unwrap_or(&json);
        ["error", "errors", "detail"].iter().any(|key| is_error(&json[key]))
            || ["object", "type", "status"].iter().any(|key| json[key] == "error")
            || (is_error(&json["code"]) && json["code"] != 200 && words(json).is_some())
            || status_in(json).is_some()
    }

    /// Whether it objects to a part of the request, in one of these phrases.
    pub(crate) fn blames(&self, phrases: &[&str]) -> bool {
        matches!(self.status, Some(400 | 404 | 422))
            && !matches!(Cause::of(self.status, &self.body), Cause::TooLong | Cause::NoTools | Cause::Quota)
            && mentions(&self.body)(phrases)
    }

    pub(crate) fn explain(self, endpoint: &Endpoint) -> ModelError {
        let json = serde_json::from_str::<Value>(&self.body).unwrap_or_default();
        let json = json.get(0).unwrap_or(&json);
        let status = self.status.or_else(|| status_in(&json["error"])).or_else(|| status_in(json));
        let cause = Cause::of(status, &self.body);
        tracing::warn!(model = endpoint.model, status, ?cause, "a model's server reported an error");
        let advice = cause.advice(endpoint);
        let is_page = self.body.trim_start().starts_with('<');
        let said = endpoint.secrets.quote(words(json).unwrap_or(if is_page { "" } else { &self.body }));
        let message = match (status, said.is_empty()) {
            (Some(status), false) => format!("{advice} It said ({status}): {said}"),
            (Some(status), true) => format!("{advice} Its status was {status}."),
            (None, false) => format!("{advice} It said: {said}"),
            (None, true) => advice,
        };
        match cause {
            Cause::RateLimit | Cause::Overload | Cause::Outage => {
                ModelError::Passing { message, retry_after: self.retry_after.or_else(|| retry_delay(json)) }
            }
            Cause::TooLong => ModelError::TooLong(message),
            Cause::NoTools => ModelError::NoTools(message),
            _ => ModelError::Lasting(message),
        }
    }
}

impl Cause {
    /// Words come before the status where it misleads: a used-up quota is a 429, and a long prompt may be a 500.
    fn of(status: Option<u16>, body: &str) -> Self {
        const QUOTA: &[&str] =
            &["insufficient quota", "insufficient balance", "credit balance", "exceeded current quota"];
        const TOO_LONG: &[&str] = &[
            "context length",
            "context size",
            "context window",
            "context limit",
            "prompt is too long",
            "input is too long",
            "maximum number of tokens allowed",
            "maximum prompt length",
            "maximum model length",
            "range of input length",
            "reduce the length of the messages",
            "model token limit",
        ];
        const NO_TOOLS: &[&str] = &[
            "not support tools",
            "not support function call",
            "that support tool use",
            "tool choice requires",
            "tools param requires",
            "function calling is not enabled",
            "tool calling is not supported",
            "tool use is not supported",
            "tools is not supported",
            "tools are not supported",
        ];
        const RATE_LIMIT: &[&str] = &["rate limit", "too many requests", "resource exhausted"];
        const OUTAGE: &[&str] = &["server error", "internal error", "api error", "unavailable", "timeout", "timed out"];
        const NO_MODEL: &[&str] = &["model not found", "unknown model", "model not exist", "valid model"];
        const OVERLOAD: &[&str] = &["overloaded", "high demand"];
        const FILTER: &[&str] =
            &["content filter", "content policy", "usage policy", "bio policy", "data inspection failed"];

        let has = mentions(body);
        match status {
            Some(300..400) => Self::Redirect,
            _ if status == Some(402) || has(QUOTA) => Self::Quota,
            Some(429) => Self::RateLimit,
            _ if status == Some(413) || has(TOO_LONG) => Self::TooLong,
            _ if has(NO_TOOLS) => Self::NoTools,
            None | Some(500..) if status == Some(529) || has(OVERLOAD) => Self::Overload,
            Some(408 | 500..) => Self::Outage,
            None if has(RATE_LIMIT) => Self::RateLimit,
            None if has(OUTAGE) => Self::Outage,
            _ if has(FILTER) => Self::Filter,
            _ if matches!(status, Some(401 | 403)) || has(&["api key"]) => Self::Key,
            _ if has(NO_MODEL) || (status == Some(404) && has(&["model", "deployment"])) => Self::NoModel,
            Some(404 | 405) => Self::NoRoute,
            _ => Self::Other,
        }
    }

    fn advice(self, endpoint: &Endpoint) -> String {
        let refused = "The model's server refused access.";
        let address = endpoint.address_setting();
        match (self, &endpoint.key_source) {
            (Self::RateLimit, _) => "The model's provider is limiting requests.".into(),
            (Self::Overload, _) => "The model's provider is overloaded.".into(),
            (Self::Filter, _) => "The provider's content filter refused the request.".into(),
            (Self::Outage, _) => "The model's server had a problem.".into(),
            (Self::Quota, _) => "The account's credit or quota is used up. Add to it with the provider.".into(),
            (Self::TooLong, _) => "The conversation is too long for this model's context. Start a new one.".into(),
            (Self::NoTools, _) => "This model can't use tools.".into(),
            (Self::Key, KeySource::Page) => format!("{refused} Check its API key."),
            (Self::Key, KeySource::Variable(variable)) => format!("{refused} Check the API key in {variable}."),
            (Self::Key, KeySource::None) => {
                format!("{refused} Put an API key in a variable, and name it in `api_key_env`.")
            }
            (Self::NoRoute, _) => {
                format!("The model's server has no such route. Check {address}: it often ends in /v1.")
            }
            (Self::NoModel, KeySource::Page) => format!("No model \"{}\" was found. Check its name.", endpoint.model),
            (Self::NoModel, _) => format!("No model \"{}\" was found. Check `name` and `base_url`.", endpoint.model),
            (Self::Redirect, _) => format!("The model's server redirects elsewhere. Change {address} to that."),
            (Self::Other, _) => "The model's server refused the request.".into(),
        }
    }
}

/// Finds phrases whatever their case, quotes and joining characters.
fn mentions(body: &str) -> impl Fn(&[&str]) -> bool {
    let body = body.to_lowercase().replace(['_', '-'], " ").replace(['`', '\''], "");
    move |phrases| phrases.iter().any(|phrase| body.contains(phrase))
}

/// Whether an `error` field says anything: some servers put an empty one in every frame.
pub(crate) fn is_error(error: &Value) -> bool {
    match error {
        Value::Null => false,
        Value::Bool(failed) => *failed,
        Value::Number(code) => code.as_u64() != Some(0),
        Value::String(text) => !text.is_empty(),
        Value::Array(errors) => errors.iter().any(is_error),
        Value::Object(fields) => fields.values().any(is_error),
    }
}

/// The message in an error, however deep it is wrapped.
fn words(error: &Value) -> Option<&str> {
    match error {
        Value::String(text) => Some(text.as_str()).filter(|text| !text.is_empty()),
        Value::Array(errors) => errors.iter().find_map(words),
        _ => ["error", "errors", "message", "detail", "msg"].iter().find_map(|key| words(error.get(key)?)),
    }
}

fn status_in(error: &Value) -> Option<u16> {
    ["code", "status", "status_code", "statusCode", "http_status_code"].iter().find_map(|key| {
        let status = error[key].as_u64().or_else(|| error[key].as_str()?.parse().ok())?;
        u16::try_from(status).ok().filter(|status| (400..600).contains(status))
    })
}

/// Google puts the wait in the body.
fn retry_delay(json: &Value) -> Option<Duration> {
    let delay = json["error"]["details"].as_array()?.iter().find_map(|detail| detail["retryDelay"].as_str())?;
    Duration::try_from_secs_f64(delay.strip_suffix('s')?.parse().ok()?).ok()
}

/// The wait that a response asks for: in milliseconds, in seconds, or until a date.
pub(crate) fn retry_after(headers: &HeaderMap, now: Timestamp) -> Option<Duration> {
    let header = |name: &str| headers.get(name)?.to_str().ok().map(str::trim);
    let number = |name| header(name)?.parse::<f64>().ok();
    let until =
        || Some(now.duration_until(DateTimeParser::new().parse_timestamp(header("retry-after")?).ok()?).as_secs_f64());
    let seconds = number("retry-after-ms").map(|ms| ms / 1000.0).or_else(|| number("retry-after")).or_else(until)?;
    Duration::try_from_secs_f64(seconds.clamp(0.0, 86_400.0)).ok()
}
