//! A route together with its description, so that the two can't drift apart.

use axum::Router;
use axum::handler::Handler;
use axum::routing::{self, MethodRouter};
use schemars::{JsonSchema, SchemaGenerator};
use serde_json::{Value, json};

use super::schemas::{Schemas, inline};

/// Writes one more fact into an OpenAPI operation object. None runs until the document is asked for.
type Fact = Box<dyn FnOnce(&mut Value, &mut Schemas)>;

/// One method at one path. The types that it is given are those of its handler's extractors and reply.
pub(crate) struct Operation {
    pub(super) method: &'static str,
    pub(super) path: &'static str,
    pub(super) is_open: bool,
    route: MethodRouter,
    facts: Vec<Fact>,
}

macro_rules! methods {
    ($($method:ident),*) => {$(
        pub(crate) fn $method<T: 'static>(path: &'static str, handler: impl Handler<T, ()>) -> Self {
            let route = routing::$method(handler);
            Self { method: stringify!($method), path, is_open: false, route, facts: Vec::new() }
        }
    )*};
}

impl Operation {
    methods!(get, post, put, delete);

    /// The name that generated clients give it, and what it does in a few words.
    pub(crate) fn named(self, id: &'static str, summary: &'static str) -> Self {
        self.fact(move |it, _| (it["operationId"], it["summary"]) = (id.into(), summary.into()))
    }

    /// One more paragraph about it, in Markdown.
    pub(crate) fn note(self, text: &'static str) -> Self {
        self.fact(move |it, _| {
            let earlier = it["description"].as_str().unwrap_or_default();
            it["description"] = format!("{earlier}\n\n{text}").trim().into();
        })
    }

    /// Serves it to strangers too. Its handler gets no [`Door`](crate::server::Door).
    pub(crate) fn for_anyone(self) -> Self {
        Self { is_open: true, ..self }.fact(|it, _| it["security"] = json!([]))
    }

    /// The type of the path's one parameter, or a tuple of several.
    pub(crate) fn path<T: JsonSchema>(self) -> Self {
        let names = self.path.split('/').filter_map(|segment| segment.strip_prefix('{')?.strip_suffix('}'));
        self.fact(|it, _| {
            let whole = inline::<T>();
            let schemas = whole["prefixItems"].as_array().map_or(std::slice::from_ref(&whole), Vec::as_slice);
            names.zip(schemas).for_each(|(name, schema)| parameter(it, "path", name, schema, true));
        })
    }

    /// A struct whose fields are the query's parameters.
    pub(crate) fn query<T: JsonSchema>(self) -> Self {
        self.fact(|it, _| {
            let whole = inline::<T>();
            for (name, schema) in whole["properties"].as_object().into_iter().flatten() {
                let required = whole["required"].as_array().is_some_and(|names| names.contains(&json!(name)));
                parameter(it, "query", name, schema, required);
            }
        })
    }

    /// A header that a request may carry.
    pub(crate) fn header<T: JsonSchema>(self, name: &'static str) -> Self {
        self.fact(move |it, _| parameter(it, "header", name, &inline::<T>(), false))
    }

    /// A JSON body.
    pub(crate) fn body<T: JsonSchema>(self) -> Self {
        self.takes("application/json", |schemas| schemas.read.subschema_for::<T>().into())
    }

    /// A JSON body that an earlier reply gave.
    pub(crate) fn body_as_given<T: JsonSchema>(self) -> Self {
        self.takes("application/json", |schemas| schemas.written.subschema_for::<T>().into())
    }

    /// A body that is a file's bytes.
    pub(crate) fn body_of_bytes(self) -> Self {
        self.takes("application/octet-stream", |_| json!({ "type": "string", "format": "binary" }))
    }

    /// A JSON reply.
    pub(crate) fn reply<T: JsonSchema>(self) -> Self {
        self.gives("application/json", |written| json!({ "schema": written.subschema_for::<T>() }))
    }

    /// A reply, or one more, that is text or bytes.
    pub(crate) fn reply_in(self, media_type: &'static str) -> Self {
        self.gives(media_type, |_| json!({}))
    }

    /// A reply of server-sent events, each with a `T` as its data, and at the end the text `last`, if any.
    pub(crate) fn reply_of_events<T: JsonSchema>(self, last: Option<&'static str>) -> Self {
        self.gives("text/event-stream", move |written| {
            let content = written.subschema_for::<T>();
            let data = json!({ "type": "string", "contentMediaType": "application/json", "contentSchema": content });
            let data = last.map_or(data.clone(), |last| json!({ "anyOf": [{ "const": last }, data] }));
            // OpenAPI 3.1 has no way to describe a stream. By custom, its schema is that of one frame.
            json!({ "schema": { "type": "object", "properties": { "data": data }, "required": ["data"] } })
        })
    }

    /// A header that every successful reply has.
    pub(crate) fn reply_header<T: JsonSchema>(self, name: &'static str) -> Self {
        self.fact(move |it, _| {
            it["responses"]["200"]["headers"][name] = json!({ "required": true, "schema": inline::<T>() });
        })
    }

    pub(in crate::server) fn add_to(self, router: Router) -> Router {
        router.route(self.path, self.route)
    }

    pub(super) fn describe(self, schemas: &mut Schemas) -> Value {
        let mut described = json!({});
        self.facts.into_iter().for_each(|fact| fact(&mut described, schemas));
        for statuses in ["4XX", "5XX"] {
            described["responses"][statuses] = json!({ "$ref": "#/components/responses/Problem" });
        }
        described
    }

    fn takes(self, media_type: &'static str, schema: fn(&mut Schemas) -> Value) -> Self {
        self.fact(move |it, schemas| {
            it["requestBody"] = json!({ "required": true, "content": { media_type: { "schema": schema(schemas) } } });
        })
    }

    fn gives(self, media_type: &'static str, content: impl FnOnce(&mut SchemaGenerator) -> Value + 'static) -> Self {
        self.fact(move |it, schemas| {
            it["responses"]["200"]["description"] = "Success.".into();
            it["responses"]["200"]["content"][media_type] = content(&mut schemas.written);
        })
    }

    fn fact(mut self, fact: impl FnOnce(&mut Value, &mut Schemas) + 'static) -> Self {
        self.facts.push(Box::new(fact));
        self
    }
}

fn parameter(operation: &mut Value, place: &str, name: &str, schema: &Value, required: bool) {
    let mut schema = schema.clone();
    // An `Option` is left out of an address, where JSON would have it null.
    if schema["type"][1] == "null" {
        schema["type"] = schema["type"][0].take();
    }
    let mut parameter = json!({ "name": name, "in": place, "required": required });
    if let Some(description) = schema.as_object_mut().and_then(|schema| schema.shift_remove("description")) {
        parameter["description"] = description;
    }
    parameter["schema"] = schema;
    match &mut operation["parameters"] {
        Value::Array(parameters) => parameters.push(parameter),
        none => *none = json!([parameter]),
    }
}
