//! Holds what the server sends against what it publishes.

use jsonschema::Validator;
use reqwest::{Method, RequestBuilder, Url};
use serde_json::{Value, json};
use tokio::sync::OnceCell;

use super::{Server, client, soon};

/// Fails unless an event of this stream fits the published schema. Every event that a test reads comes through here.
pub(super) async fn check_event(stream: &Url, event: &Value) {
    static EVENT: OnceCell<Validator> = OnceCell::const_new();
    let published = async || {
        let root = stream.as_str().split("/api/").next().unwrap().trim_end_matches("/chat/stream");
        jsonschema::validator_for(&read(client().get(format!("{root}/schemas/event.json"))).await).unwrap()
    };
    assert!(EVENT.get_or_init(published).await.is_valid(event), "this event is off its schema: {event:#}");
}

/// The JSON of a reply that must be a success.
async fn read(request: RequestBuilder) -> Value {
    let response = soon("a reply", request.send()).await.unwrap();
    let (status, body) = (response.status(), response.json().await.unwrap());
    assert_eq!(status, 200, "{body}");
    body
}

impl Server {
    /// The reply to a GET, which must fit what `/openapi.json` says of it.
    pub(crate) async fn fetch(&self, path: &str) -> Value {
        self.described(Method::GET, path, Value::Null).await
    }

    /// The same for any method, with a body unless that is null.
    pub(crate) async fn described(&self, method: Method, path: &str, body: Value) -> Value {
        let document = read(self.get("/openapi.json")).await;
        let request = client().request(method.clone(), format!("{}{path}", self.url));
        let reply = read(if body.is_null() { request } else { request.json(&body) }).await;

        let segments: Vec<_> = path.split('?').next().unwrap().split('/').collect();
        let is_meant = |template: &str| {
            template.split('/').count() == segments.len()
                && template.split('/').zip(&segments).all(|(part, segment)| part == *segment || part.starts_with('{'))
        };
        let mut paths = document["paths"].as_object().unwrap().iter().filter(|(template, _)| is_meant(template));
        let operation = paths.find_map(|(_, methods)| methods.get(method.as_str().to_lowercase())).unwrap();
        let check = |described: &Value, value: &Value| {
            let schema = &described["content"]["application/json"]["schema"];
            let schema = json!({ "allOf": [schema], "components": document["components"] });
            assert!(jsonschema::is_valid(&schema, value), "{method} {path} is off its schema: {value:#}");
        };
        check(&operation["responses"]["200"], &reply);
        if !body.is_null() {
            check(&operation["requestBody"], &body);
        }
        reply
    }
}
