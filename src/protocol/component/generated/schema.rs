//! What a model is told about components, and how that differs from their whole schema.

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde_json::{Map, Value, json};

use super::MOST_COMPONENTS;
use crate::protocol::ComponentKind;

/// Tells a model which component suits what. It goes with [`components_schema`], which has no descriptions.
pub const COMPONENTS_GUIDE: &str = "Components: selection to choose among 2 or more options; form to collect values; \
confirmation before a consequential act; card for one record; table for many; chart for numbers; steps for progress; \
action_buttons for what to do next. To show a tool's result in a card, table or chart, don't copy it: set bind to its \
call_id and a path such as \"items\", and name the keys to show in fields, columns or series.";

/// Marks a property that models aren't told of (`false`), or are given a simpler schema for.
pub(crate) const FOR_MODELS: &str = "x-for-models";

/// The JSON Schema of an array of components, for a model to fill.
///
/// It is derived from [`ComponentKind`], less the rarer properties, and keeps to the keywords that every provider
/// takes: no `$ref`, `oneOf`, `const` or lists of types.
pub fn components_schema() -> Value {
    let settings = SchemaSettings::draft2020_12().with(|settings| settings.inline_subschemas = true);
    let derived = settings.into_generator().into_root_schema_for::<ComponentKind>().to_value();
    let kinds: Vec<_> = branches(&derived).iter().map(component).collect();
    json!({ "type": "array", "maxItems": MOST_COMPONENTS, "items": { "anyOf": kinds } })
}

/// The schema of each known kind, or else of an object with any other `type`.
pub(in crate::protocol::component) fn any_kind_schema(generator: &mut SchemaGenerator) -> Schema {
    let derived = ComponentKind::json_schema(generator).to_value();
    let mut kinds = branches(&derived).to_vec();
    let known: Vec<_> = kinds.iter().map(|kind| &kind["properties"]["type"]["const"]).collect();
    kinds.push(json!({
        "description": "A type that a later version adds, or an app's own, with its `data` and a built-in `fallback`.",
        "type": "object",
        "properties": { "type": { "type": "string", "not": { "enum": known } } },
        "required": ["type"],
    }));
    json_schema!({ "oneOf": kinds })
}

fn branches(derived: &Value) -> &[Value] {
    derived["oneOf"].as_array().or(derived["anyOf"].as_array()).map_or(&[], Vec::as_slice)
}

fn component(derived: &Value) -> Value {
    let mut schema = compact(derived);
    if let Some(properties) = schema["properties"].as_object_mut()
        && let Some(tag) = properties.shift_remove("type")
    {
        if matches!(tag["enum"][0].as_str(), Some("card" | "table" | "chart")) {
            let keys = json!({ "call_id": { "type": "string" }, "path": { "type": "string" } });
            properties.insert("bind".into(), json!({ "type": "object", "properties": keys }));
        }
        // Constrained decoding writes properties in this order, and the type must be chosen before the rest.
        properties.shift_insert(0, "type".into(), tag);
    }
    schema
}

fn compact(derived: &Value) -> Value {
    let derived = derived.get(FOR_MODELS).unwrap_or(derived);
    let constants: Vec<_> = constants(derived);
    if !constants.is_empty() {
        return json!({ "type": "string", "enum": constants });
    }
    // A list of types is one type or null, and no type at all is any value, which text can stand for.
    let name = derived["type"].as_str().or(derived["type"][0].as_str()).unwrap_or("string");
    let mut schema = json!({ "type": name });
    if let Some(properties) = derived["properties"].as_object() {
        let told = properties.iter().filter(|(_, property)| property[FOR_MODELS] != false);
        schema["properties"] = Map::from_iter(told.map(|(key, it)| (key.clone(), compact(it)))).into();
    }
    if let Some(required) = derived.get("required") {
        schema["required"] = required.clone();
    }
    if name == "array" {
        schema["items"] = compact(&derived["items"]);
    }
    schema
}

fn constants(derived: &Value) -> Vec<&Value> {
    let listed = derived["enum"].as_array().into_iter().flatten();
    let branches = derived["oneOf"].as_array().into_iter().flatten().flat_map(constants);
    derived.get("const").into_iter().chain(listed).chain(branches).collect()
}
