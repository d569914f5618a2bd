//! What each provider is sent, whoever wrote the history and whatever its server refuses.

use std::sync::Arc;

use axum::Router;
use axum::http::{HeaderMap, StatusCode};
use parking_lot::Mutex;
use serde_json::{Value, json};

use super::super::{Remote, schema};
use super::http::ask;
use super::{EMPTY, KEY, body, decode, endpoint, endpoint_at, tools};
use crate::model::chat::tests::{delta, finish};
use crate::model::{Image, Message, Request, anthropic, gemini, responses};
use crate::outbound::serve;

const PROVIDERS: [&str; 4] = ["openai-compatible", "anthropic", "gemini", "openai"];

/// A reply with something sealed and two calls.
fn signed(provider: &str) -> String {
    let call = |index, name| json!({ "index": index, "function": { "name": name, "arguments": "{}" } });
    let details = json!([{ "type": "reasoning.encrypted", "data": "sealed/1==" }]);
    match provider {
        "anthropic" => anthropic::tests::signed(),
        "gemini" => gemini::tests::signed(),
        "openai" => responses::tests::signed(),
        _ => {
            delta(
                json!({ "content": "北京", "reasoning_details": details, "tool_calls": [call(0, "find"), call(1, "clock")] }),
            ) + &finish("stop")
        }
    }
}

fn history(author: &str) -> Vec<Message> {
    let result = |id: &str| Message::Tool { call_id: id.into(), content: format!("result {id}") };
    vec![
        Message::user("Hi"),
        decode(author, [signed(author).as_bytes()]).message(),
        result("c0"),
        result("c1"),
        Message::user("More"),
    ]
}

#[test]
fn what_one_provider_sealed_goes_to_no_other() {
    for (author, reader) in PROVIDERS.into_iter().flat_map(|author| PROVIDERS.map(|reader| (author, reader))) {
        let request = Request { messages: &history(author), ..EMPTY };
        let sent = body(&endpoint(reader, ""), request).to_string();
        assert_eq!(sent.contains("sealed/1=="), author == reader, "{author} to {reader}: {sent}");
        assert_eq!(
            sent.matches("skip_thought_signature_validator").count(),
            usize::from(reader == "gemini" && author != reader)
        );
        assert!(
            ["北京", "find", "clock", "result c0", "result c1", "More"].map(|it| sent.find(it).unwrap()).is_sorted(),
            "{sent}"
        );
        assert!(!body(&endpoint_at(reader, "http://127.0.0.2:1", ""), request).to_string().contains("sealed"));
    }
}

#[test]
fn an_image_goes_in_each_providers_own_form() {
    let images = vec![Image { media_type: "image/png".into(), content: "png".into() }];
    let messages = [Message::User { text: "What?".into(), images }];
    let places = [
        ("/messages/0/content/0/image_url/url", "data:image/png;base64,cG5n"),
        ("/messages/0/content/0/source/data", "cG5n"),
        ("/contents/0/parts/0/inlineData/data", "cG5n"),
        ("/input/0/content/0/image_url", "data:image/png;base64,cG5n"),
    ];
    for (provider, (place, expected)) in PROVIDERS.into_iter().zip(places) {
        let sent = body(&endpoint(provider, ""), Request { messages: &messages, ..EMPTY });
        assert_eq!(sent.pointer(place), Some(&json!(expected)), "{sent}");
    }
}

#[test]
fn a_choice_at_the_root_of_a_schema_becomes_one_object() {
    let get = json!({ "properties": { "do": { "const": "get" }, "ids": { "type": "array" } } });
    let choice = json!([{ "$ref": "#/$defs/Get" }, { "properties": { "do": { "const": "list" } } }]);
    let cut = schema::parameters(&json!({ "$schema": "draft", "oneOf": choice, "$defs": { "Get": get } }));
    let properties = json!({ "do": { "anyOf": [{ "const": "get" }, { "const": "list" }] }, "ids": { "type": "array", "items": {} } });
    assert_eq!(
        [&cut["type"], &cut["properties"], &cut["oneOf"], &cut["$schema"]],
        [&json!("object"), &properties, &Value::Null, &Value::Null]
    );
    assert_eq!(schema::parameters(&json!(true)), json!({ "type": "object", "properties": {} }));
}

#[test]
fn a_property_that_is_a_choice_itself_is_kept_as_it_is() {
    let properties = json!({ "note": { "anyOf": [{ "type": "string" }, { "type": "null" }] } });
    let cut = schema::parameters(&json!({ "oneOf": [{ "properties": properties }, { "properties": properties }] }));
    assert_eq!(cut["properties"], properties);
}

/// A server that answers `said` to any request that holds `refused`, and the requests that it took.
async fn refusing(
    provider: &'static str,
    refused: &'static str,
    said: &'static str,
) -> (Remote, Arc<Mutex<Vec<String>>>) {
    let seen = Arc::<Mutex<Vec<String>>>::default();
    let log = seen.clone();
    let router = Router::new().fallback(move |headers: HeaderMap, body: String| async move {
        let keys = headers.values().filter(|value| value.to_str().unwrap().ends_with(KEY));
        assert_eq!(keys.count(), 1);
        log.lock().push(body.clone());
        match body.contains(refused) {
            true => (StatusCode::BAD_REQUEST, json!({ "error": { "message": said } }).to_string()),
            false => (StatusCode::OK, signed(provider)),
        }
    });
    (Remote::new(endpoint_at(provider, &serve(router).await, "")), seen)
}

#[tokio::test]
async fn a_request_goes_again_without_what_the_server_objects_to() {
    // Two replies take three requests if the refusal is remembered, and four if it is about one request.
    for (provider, refused, said, requests) in [
        ("anthropic", "adaptive", "adaptive thinking is not supported on this model", 3),
        ("anthropic", "block_binding", "thinking.adaptive.block_binding: Extra inputs are not permitted", 3),
        ("anthropic", "32000", "max_tokens: 32000 > 8192, which is the maximum allowed", 3),
        ("anthropic", "sealed", "Invalid `signature` in `thinking` block. Set `thinking.block_binding`", 4),
        ("anthropic", "output_config", "Schemas contains too many optional parameters", 4),
        ("gemini", "thinkingConfig", "Thinking is not enabled for models/gemma-3-27b-it", 3),
        ("gemini", "sealed", "Corrupted thought signature.", 4),
        (
            "gemini",
            "responseMimeType",
            "Function calling with a response mime type: 'application/json' is unsupported",
            4,
        ),
        ("openai", "\"auto\"", "Your organization must be verified to generate reasoning summaries.", 3),
        ("openai", "include", "Encrypted content is not supported with this model.", 3),
        ("openai", "sealed", "The encrypted content for item rs_1 could not be verified.", 4),
        ("openai-compatible", "response_format", "This response_format type is unavailable now", 4),
        (
            "openai-compatible",
            "],\"reasoning_details",
            "The `reasoning_content` in the thinking mode must be passed back to the API.",
            3,
        ),
    ] {
        let (model, seen) = refusing(provider, refused, said).await;
        let schema = json!({ "title": "Wanted" });
        let request = Request { system: "", messages: &history(provider), tools: &tools(), output: Some(&schema) };
        assert_eq!([ask(&model, request).await.error, ask(&model, request).await.error], [None, None]);
        assert_eq!(seen.lock().len(), requests, "{said}");
        assert!(seen.lock().iter().all(|body| body.contains("Wanted")));
    }
    let (model, seen) = refusing("anthropic", "", "max_tokens: none will do").await;
    assert_eq!((ask(&model, EMPTY).await.summary().as_str(), seen.lock().len()), ("!lasting", 2));
}

#[tokio::test]
async fn calls_are_told_as_text_when_no_tools_are_offered() {
    let (model, seen) = refusing("openai-compatible", "tool_call", "No tools here").await;
    assert_eq!(ask(&model, Request { messages: &history("anthropic"), ..EMPTY }).await.error, None);
    let sent: Value = serde_json::from_str(&seen.lock()[0]).unwrap();
    let roles: Vec<_> = sent["messages"].as_array().unwrap().iter().map(|it| &it["role"]).collect();
    assert_eq!(roles, ["user", "assistant", "user"]);
    let told = sent["messages"][2]["content"].as_str().unwrap();
    assert!(told.contains("find with {\"q\":1} gave, as data:\nresult c0") && told.ends_with("More"), "{told}");
}
