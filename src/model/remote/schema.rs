//! Cuts JSON Schemas down to what providers accept. One schema that is refused fails the whole request, and the
//! agent checks arguments against the uncut one anyway.

use serde_json::{Map, Value, json};

type Schema = Map<String, Value>;

/// A tool's parameters as a plain object at the root, which every provider insists on.
pub(crate) fn parameters(schema: &Value) -> Value {
    let mut root = resolved(schema, schema).as_object().cloned().unwrap_or_default();
    root.extend(
        ["$defs", "definitions"].into_iter().filter_map(|key| Some((key.to_owned(), schema.get(key)?.clone()))),
    );
    let mut properties = root.get("properties").and_then(Value::as_object).cloned().unwrap_or_default();
    for keyword in ["allOf", "anyOf", "oneOf", "not", "enum"] {
        let Some(rule) = root.shift_remove(keyword) else { continue };
        let branches = rule.as_array().into_iter().flatten().map(|branch| resolved(branch, schema));
        for (name, property) in branches.filter_map(|branch| branch["properties"].as_object()).flatten() {
            let known = properties.entry(name).or_insert_with(|| property.clone());
            let is_new = known != property;
            match known.get_mut("anyOf").and_then(Value::as_array_mut) {
                Some(choices) if is_new && !choices.contains(property) => choices.push(property.clone()),
                None if is_new => *known = json!({ "anyOf": [known.take(), property] }),
                _ => {}
            }
        }
        describe(&mut root, json!({ keyword: rule }));
    }
    root.extend([("type".into(), "object".into()), ("properties".into(), properties.into())]);
    let mut root = Value::Object(root);
    visit(&mut root, &|schema| {
        schema.shift_remove("$schema");
        if has_type(schema, "array") {
            schema.entry("items").or_insert(json!({}));
        }
    });
    root
}

/// Calls `change` on a schema and on each one inside it.
pub(crate) fn visit(schema: &mut Value, change: &impl Fn(&mut Schema)) {
    let Value::Object(schema) = schema else { return };
    change(schema);
    for (keyword, inner) in schema {
        match (keyword.as_str(), inner) {
            ("properties" | "$defs" | "definitions", Value::Object(all)) => {
                all.values_mut().for_each(|schema| visit(schema, change));
            }
            ("anyOf" | "oneOf" | "allOf" | "prefixItems", Value::Array(all)) => {
                all.iter_mut().for_each(|schema| visit(schema, change));
            }
            ("items" | "additionalProperties", schema) => visit(schema, change),
            _ => {}
        }
    }
}

/// Puts rules that were cut where the model still reads them.
pub(crate) fn describe(schema: &mut Schema, rules: Value) {
    let said = schema.get("description").and_then(Value::as_str).unwrap_or_default();
    schema.insert("description".into(), format!("{said} It must also fit {rules}").trim_start().into());
}

pub(crate) fn has_type(schema: &Schema, name: &str) -> bool {
    schema.get("type").is_some_and(|kind| kind == name || kind.as_array().is_some_and(|all| all.contains(&name.into())))
}

fn resolved<'a>(schema: &'a Value, root: &'a Value) -> &'a Value {
    schema["$ref"].as_str().and_then(|to| root.pointer(to.strip_prefix('#')?)).unwrap_or(schema)
}
