//! The API's description of itself.

use std::collections::HashSet;

use glassbox::server::Access;
use serde_json::{Value, json};

use crate::harness::{Server, client, serve};

/// Each operation, with its path.
fn operations(document: &Value) -> impl Iterator<Item = (&str, &Value)> {
    let paths = document["paths"].as_object().unwrap().iter();
    paths.flat_map(|(path, methods)| methods.as_object().unwrap().values().map(move |it| (path.as_str(), it)))
}

#[tokio::test]
async fn every_operation_is_described_in_full() {
    let document = Server::start([]).await.fetch("/openapi.json").await;
    let mut ids = HashSet::new();
    for (path, operation) in operations(&document) {
        assert!(ids.insert(operation["operationId"].as_str().expect(path)), "{path} has another's name");
        assert!(operation["responses"]["200"].is_object(), "{path} has no reply");
        let parameters = operation["parameters"].as_array().into_iter().flatten();
        assert_eq!(parameters.filter(|it| it["in"] == "path").count(), path.matches('{').count(), "{path}");
    }
    for name in document["components"]["schemas"].as_object().unwrap().keys() {
        assert!(!name.ends_with(char::is_numeric), "{name}: two types have one name, so rename one's schema");
    }
    let text = document.to_string();
    for reference in text.split(r##""$ref":"#"##).skip(1).map(|rest| rest.split('"').next().unwrap()) {
        assert!(document.pointer(reference).is_some(), "nothing is at {reference}");
    }
    assert!(!text.contains("x-for-models") && !text.contains("[`"));
}

#[tokio::test]
async fn the_component_schema_has_every_property_and_leaves_room_for_other_types() {
    let schema = jsonschema::validator_for(&Server::start([]).await.fetch("/schemas/component.json").await).unwrap();
    let form = |field: Value| json!({ "id": "1", "type": "form", "title": "T", "fields": [field] });
    for (component, is_valid) in [
        (form(json!({ "name": "n", "label": "N", "type": "date", "min": "2030-01-01", "placeholder": "Day" })), true),
        (form(json!({ "name": "n", "label": "N", "type": "date", "placeholder": 1 })), false),
        (form(json!({ "name": "n", "label": "N", "type": "radio", "options": [{ "id": "a", "label": "A" }] })), true),
        (form(json!({ "name": "n", "label": "N", "type": "radio", "options": ["a"] })), false),
        (json!({ "id": "1", "type": "map", "zoom": 3 }), true),
        (json!({ "id": "1", "type": "selection", "options": 7 }), false),
        (json!({ "type": "text", "content": "It has no id." }), false),
    ] {
        assert_eq!(schema.is_valid(&component), is_valid, "{component}");
    }
}

#[tokio::test]
async fn the_event_schema_refuses_what_no_event_is() {
    let schema = jsonschema::validator_for(&Server::start([]).await.fetch("/schemas/event.json").await).unwrap();
    let event = |kind, content| json!({ "seq": 1, "at": 0, "run_id": "r", "type": kind, "content": content });
    assert!(schema.is_valid(&event("text_delta", json!("Hi"))));
    assert!(!schema.is_valid(&event("text_delta", json!(1))));
    assert!(!schema.is_valid(&event("unknown", json!("Hi"))));
}

/// The operation that does for a script what each of the page's server functions does.
const PARITY: &[(&str, &[&str])] = &[
    ("open", &["getConversation", "listStarters"]),
    ("toolbox", &["listTools", "getConversation"]),
    ("page", &["listTurns"]),
    ("list", &["listConversations"]),
    ("search", &["search"]),
    ("inspect", &["inspectTurn"]),
    ("exchange", &["inspectExchange"]),
    ("command", &["sendCommand"]),
    ("feed", &["streamEvents"]),
    ("models", &["listModels", "saveModel", "removeModel", "appointModel"]),
    ("test-model", &["testModel"]),
    ("test-draft", &["testDraft"]),
    ("offered-models", &["listOfferedModels"]),
    // It only draws code and formulas that the page already has.
    ("typeset", &[]),
];

#[tokio::test]
async fn a_script_can_do_all_that_the_page_can() {
    let document = Server::start([]).await.fetch("/openapi.json").await;
    let functions = Vec::from_iter(leptos::server_fn::axum::server_fn_paths().map(|(path, _)| path));
    assert!(functions.len() >= PARITY.len());
    for path in functions {
        let row = PARITY.iter().find(|(name, _)| path.rsplit('/').next() == Some(name));
        for id in row.unwrap_or_else(|| panic!("give {path} an operation, and a row in PARITY")).1 {
            assert!(operations(&document).any(|(_, it)| it["operationId"] == *id), "{id} is missing");
        }
    }
}

#[tokio::test]
async fn its_addresses_hold_under_any_path() {
    let server = Server::start([]).await;
    let router = glassbox::server::router(server.agent().clone(), Access::this_machine());
    let address = serve(axum::Router::new().nest("/help/desk", router)).await + "/help/desk/openapi.json";
    let response = client().get(address).send().await.unwrap();
    let (address, document) = (response.url().clone(), response.json::<Value>().await.unwrap());
    let root = address.join(document["servers"][0]["url"].as_str().unwrap()).unwrap();
    let plain = operations(&document).filter(|(_, it)| it["operationId"] == "listTools" || it["security"] == json!([]));
    for (path, _) in plain {
        let address = format!("{}{path}", root.as_str().trim_end_matches('/'));
        assert_eq!(client().get(&address).send().await.unwrap().status(), 200, "{address}");
    }
}
