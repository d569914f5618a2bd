//! Turns a service's response into a tool's result or error.

use encoding_rs::{Encoding, UTF_8};
use mime::{CHARSET, Mime};
use reqwest::header::CONTENT_TYPE;
use reqwest::{Method, Response, StatusCode};
use serde_json::{Value, json};

use crate::outbound::{self, Capped, NetworkError, Secrets};
use crate::tools::ToolError;

pub(super) struct Reply {
    status: StatusCode,
    content_type: String,
    body: Capped,
}

impl Reply {
    pub(super) async fn read(response: Response, limit: usize) -> Result<Self, NetworkError> {
        let status = response.status();
        let content_type = response.headers().get(CONTENT_TYPE).and_then(|value| value.to_str().ok());
        let content_type = content_type.unwrap_or_default().into();
        Ok(Self { status, content_type, body: outbound::read_capped(response, limit).await? })
    }

    pub(super) fn into_result(self, method: &Method, secrets: &Secrets) -> Result<Value, ToolError> {
        let status = self.status;
        let content = self.content(secrets);
        if status.is_success() {
            return Ok(content.unwrap_or_else(|| json!({ "status": status.as_u16() })));
        }
        let said = match content {
            _ if status.is_redirection() => ": a redirect to another origin, or in a loop, is not followed.".into(),
            Some(Value::String(text)) => format!(": {}", secrets.quote(&text)),
            Some(json) => format!(": {}", secrets.quote(&json.to_string())),
            None => ".".into(),
        };
        let message = format!("The service answered {status}{said}");
        Err(match status.as_u16() {
            408 | 425 | 429 | 503 => ToolError::Unavailable(message),
            500.. if method == Method::GET => ToolError::Unavailable(message),
            // A gateway lost touch with the service behind it, which may have acted.
            502 | 504 | 520 | 524 => ToolError::Lost(message),
            _ => ToolError::Failed(message),
        })
    }

    fn content(&self, secrets: &Secrets) -> Option<Value> {
        let Capped { bytes, cut } = &self.body;
        let media_type = self.content_type.parse::<Mime>().ok();
        let charset = media_type.and_then(|it| Encoding::for_label(it.get_param(CHARSET)?.as_str().as_bytes()));
        let text = &*charset.unwrap_or(UTF_8).decode(bytes).0;
        if text.contains('\0') {
            let note = "The reply is not text, so it is left out.";
            return Some(json!({ "note": note, "content_type": secrets.quote(&self.content_type) }));
        }
        if *cut {
            let note = format!("The reply is longer than {} bytes. This is only its start.", bytes.len());
            return Some(json!({ "truncated": true, "note": note, "text": secrets.redact_cut(text) }));
        }
        let value = || serde_json::from_str(text).unwrap_or_else(|_| text.into());
        (!text.trim().is_empty()).then(|| secrets.redact_json(value()))
    }
}
