//! A server's result as the value that the model reads and the page shows.

use std::collections::HashSet;

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use jsonschema::Validator;
use percent_encoding::percent_decode_str;
use rmcp::model::CallToolResult;
use serde_json::{Map, Value, json};

use crate::outbound::Secrets;
use crate::tools::registered::faults;
use crate::tools::{ToolContext, ToolError};

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);
/// What is kept of a block, besides its data. Icons and `_meta` may hold more base64.
const KEPT: [&str; 7] = ["type", "text", "name", "title", "description", "uri", "mimeType"];
const LONGEST_ERROR: usize = 4000;

/// Text as a string, structured content as it is, and a result with other blocks as `{"content": [blocks]}`.
pub(super) fn value(result: CallToolResult, secrets: &Secrets, context: &ToolContext) -> Result<Value, ToolError> {
    let blocks: Vec<_> = result.content.iter().map(|block| json!(block)).collect();
    let text = || blocks.iter().filter_map(|block| block["text"].as_str()).collect::<Vec<_>>().join("\n\n");
    let structured = result.structured_content.filter(|value| !value.is_null());
    if result.is_error == Some(true) {
        let said = Some(text()).filter(|text| !text.trim().is_empty()).or(structured.map(|value| value.to_string()));
        let said = secrets.redact(said.as_deref().unwrap_or("The tool failed, and gave no reason."));
        return Err(ToolError::Failed(said.chars().take(LONGEST_ERROR).collect()));
    }
    if blocks.iter().all(|block| block["type"] == "text") {
        return Ok(secrets.redact_json(said_once(text(), structured)));
    }
    let content: Vec<_> = blocks.iter().map(|block| stored(block, secrets, context)).collect();
    let mut value = json!({ "content": content });
    if let Some(structured) = structured {
        // Some servers repeat their blocks here, base64 and all.
        if !holds_any(&structured, &blocks.iter().filter_map(data).collect()) {
            value["structuredContent"] = secrets.redact_json(structured);
        }
    }
    Ok(value)
}

/// How a successful result misses the tool's output schema, if it does.
pub(super) fn fault(result: &CallToolResult, schema: &Validator) -> Option<String> {
    match &result.structured_content {
        _ if result.is_error == Some(true) => None,
        Some(structured) => faults(schema, structured).err(),
        None => Some("it has no structured content".into()),
    }
}

/// Most servers say the same thing as text and as structure, and one of the two is then enough.
fn said_once(text: String, structured: Option<Value>) -> Value {
    let Some(structured) = structured else { return text.into() };
    // SDKs wrap whatever is not an object in one with a single field, and write a list as a block for each item.
    let wrapped = structured.as_object().filter(|fields| fields.len() == 1).and_then(|fields| fields.values().next());
    if wrapped.and_then(Value::as_str) == Some(&text) {
        return text.into();
    }
    let is_structure = |written: &Value| *written == structured || Some(written) == wrapped;
    let written: Result<Vec<Value>, _> = serde_json::Deserializer::from_str(&text).into_iter().collect();
    let repeats = written.is_ok_and(|written| written.iter().all(is_structure) || is_structure(&written.into()));
    if repeats { structured } else { json!({ "text": text, "structuredContent": structured }) }
}

fn holds_any(value: &Value, texts: &HashSet<&str>) -> bool {
    match value {
        Value::String(text) => texts.contains(text.as_str()),
        Value::Array(items) => items.iter().any(|item| holds_any(item, texts)),
        Value::Object(fields) => fields.values().any(|field| holds_any(field, texts)),
        _ => false,
    }
}

fn data(block: &Value) -> Option<&str> {
    block["data"].as_str().or(block["resource"]["blob"].as_str())
}

/// The block, flat, with its binary data stored and replaced by a `url`.
fn stored(block: &Value, secrets: &Secrets, context: &ToolContext) -> Value {
    let field = |key: &str| Some((key.to_owned(), block.get(key).or(block["resource"].get(key))?.clone()));
    let mut flat = secrets.redact_json(KEPT.into_iter().filter_map(field).collect::<Map<_, _>>().into());
    let Some(data) = data(block) else { return flat };
    match BASE64.decode(data.split_ascii_whitespace().collect::<String>()) {
        Ok(bytes) => {
            let is_word = |word: &str| word.chars().all(|c| c.is_ascii_alphanumeric() || "+-.".contains(c));
            let media_type = flat["mimeType"].as_str().and_then(|text| text.split(';').next()?.trim().split_once('/'));
            let media_type = media_type.filter(|(kind, format)| is_word(kind) && is_word(format));
            let (kind, format) = media_type.unwrap_or(("application", "octet-stream"));
            let name = match flat["uri"].as_str().and_then(|uri| uri.split(['?', '#']).next()?.rsplit('/').next()) {
                Some(name) => percent_decode_str(name).decode_utf8_lossy().into_owned(),
                None => format!("{kind}.{}", format.split('+').next().unwrap_or(format)),
            };
            let media_type = format!("{kind}/{format}").to_ascii_lowercase();
            flat["size"] = bytes.len().into();
            flat["url"] = context.save(&name, &media_type, bytes).into();
            flat["mimeType"] = media_type.into();
        }
        Err(_) => flat["description"] = "Its data is not valid base64, and was left out.".into(),
    }
    flat
}
