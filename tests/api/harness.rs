//! A real server on loopback, with a model and tools that each test answers by hand, so that nothing rests on timing.

mod chat;
mod database;
mod person;
mod schema;
mod script;
mod server;

use std::time::Duration;

use serde_json::Value;

pub(crate) use self::chat::{Chat, Events};
pub(crate) use self::database::TestDatabase;
pub(crate) use self::person::Person;
pub(crate) use self::script::{Call, Step, guarded, pick, safe, spec, which_slot};
pub(crate) use self::server::{Server, client, refusal, serve};

/// Waits for something that is due, and fails the test if it never comes.
pub(crate) async fn soon<T>(what: &str, future: impl Future<Output = T>) -> T {
    let outcome = tokio::time::timeout(Duration::from_secs(30), future).await;
    outcome.unwrap_or_else(|_| panic!("gave up waiting for {what}"))
}

/// Whether a value has all that a pattern has. A `null` asks for a field to be absent, and `…text…` for a substring.
pub(crate) fn fits(value: &Value, pattern: &Value) -> bool {
    match (value, pattern) {
        (_, Value::Object(fields)) => value.is_object() && fields.iter().all(|(name, field)| fits(&value[name], field)),
        (Value::Array(items), Value::Array(patterns)) => {
            items.len() == patterns.len() && items.iter().zip(patterns).all(|(item, pattern)| fits(item, pattern))
        }
        (Value::String(text), Value::String(part)) if part.starts_with('…') => text.contains(part.trim_matches('…')),
        _ => value == pattern,
    }
}

#[track_caller]
pub(crate) fn check(value: impl serde::Serialize, pattern: Value) {
    let value = serde_json::to_value(value).unwrap();
    assert!(fits(&value, &pattern), "\n{value:#}\ndoes not fit\n{pattern:#}");
}
