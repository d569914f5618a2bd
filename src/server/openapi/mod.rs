//! The list of the API's operations, from which come both its routes and `/openapi.json`.

mod operation;
mod schemas;

use std::sync::LazyLock;

use axum::{Json, Router};
use serde_json::{Value, json};

pub(super) use self::operation::Operation;
use self::schemas::{Schemas, standalone};
use super::problem::Titled;
use super::{ag_ui, api, catalog, files, inspector, library, metrics, ui_chat};
use crate::protocol::{Component, Event};

/// Every operation, under its tag.
fn operations() -> impl Iterator<Item = (&'static str, Operation)> {
    let groups = [
        ("Runs", api::operations()),
        ("Runs", ui_chat::operations()),
        ("Runs", ag_ui::operations()),
        ("Conversations", library::operations()),
        ("Files", files::operations()),
        ("Inspector", inspector::operations()),
        ("Tools and models", catalog::operations()),
        ("Server", metrics::operations()),
        ("Server", descriptions()),
    ];
    groups.into_iter().flat_map(|(tag, operations)| operations.into_iter().map(move |operation| (tag, operation)))
}

/// The routes that need a user, and those that are for anyone.
pub(super) fn routes() -> (Router, Router) {
    operations().fold(Default::default(), |(for_users, for_anyone), (_, operation)| match operation.is_open {
        false => (operation.add_to(for_users), for_anyone),
        true => (for_users, operation.add_to(for_anyone)),
    })
}

fn descriptions() -> Vec<Operation> {
    static DOCUMENT: LazyLock<Value> = LazyLock::new(document);
    static EVENT: LazyLock<Value> = LazyLock::new(standalone::<Event>);
    static COMPONENT: LazyLock<Value> = LazyLock::new(standalone::<Component>);
    let serve = |path, json: &'static LazyLock<Value>| {
        Operation::get(path, async move || Json(&**json)).reply::<serde_json::Map<String, Value>>()
    };
    vec![
        serve("/openapi.json", &DOCUMENT).named("getOpenApi", "This description"),
        serve("/schemas/event.json", &EVENT).named("getEventSchema", "The JSON Schema of an event").for_anyone(),
        serve("/schemas/component.json", &COMPONENT)
            .named("getComponentSchema", "The JSON Schema of a component")
            .for_anyone(),
    ]
}

fn document() -> Value {
    let (mut schemas, mut paths) = (Schemas::new(), json!({}));
    for (tag, operation) in operations().chain([("Server", super::health())]) {
        let described = &mut paths[operation.path][operation.method];
        *described = operation.describe(&mut schemas);
        described["tags"] = json!([tag]);
    }
    let problem = json!({
        "description": "The request was refused, or failed.",
        "headers": { "Retry-After": { "description": "Seconds to wait, with 429.", "schema": { "type": "integer" } } },
        "content": { "application/problem+json": { "schema": schemas.written.subschema_for::<Titled>() } },
    });
    let token = json!({ "type": "http", "scheme": "bearer", "description": "A server without sign-in needs none." });
    let mut document = json!({
        "openapi": "3.1.0",
        "info": { "title": "Glassbox", "version": env!("CARGO_PKG_VERSION"), "summary": env!("CARGO_PKG_DESCRIPTION") },
        // Relative to this document, so it holds under whatever path a router or a proxy puts it.
        "servers": [{ "url": "." }],
        "security": [{ "token": [] }],
        "paths": paths,
        "components": { "securitySchemes": { "token": token }, "responses": { "Problem": problem } },
    });
    schemas.add_to(&mut document);
    document
}
