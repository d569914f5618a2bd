//! JSON Schemas of the Rust types, as they are published.

use std::sync::LazyLock;

use regex::Regex;
use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde_json::{Map, Value};

use crate::protocol::FOR_MODELS;

const NAMED: &str = "#/components/schemas/";
/// Where references to what is read point, until those schemas have their names.
const UNNAMED: &str = "#/read/";

/// A type has two schemas, since a field that a request may leave out is often one that a reply always has.
pub(super) struct Schemas {
    pub(super) read: SchemaGenerator,
    pub(super) written: SchemaGenerator,
}

impl Schemas {
    pub(super) fn new() -> Self {
        let under = |path: &'static str| settings().with(|settings| settings.definitions_path = path.into());
        Self { read: under(UNNAMED).into_generator(), written: under(NAMED).for_serialize().into_generator() }
    }

    /// Adds the schemas to the document that refers to them. A type that is also written is read as `NameInput`.
    pub(super) fn add_to(mut self, document: &mut Value) {
        let written = self.written.take_definitions(true);
        let rename = |name: &str| if written.contains_key(name) { format!("{name}Input") } else { name.into() };
        let read = self.read.take_definitions(true).into_iter().map(|(name, schema)| (rename(&name), schema));
        let mut all: Map<_, _> = read.chain(written.clone()).collect();
        all.sort_keys();
        document["components"]["schemas"] = all.into();
        redirect(document, &rename);
    }
}

/// The schema of a type that the server writes, as a document of its own.
pub(super) fn standalone<T: JsonSchema>() -> Value {
    settings().for_serialize().into_generator().into_root_schema_for::<T>().into()
}

/// A type's schema, with no references.
pub(super) fn inline<T: JsonSchema>() -> Value {
    settings().with(|settings| settings.inline_subschemas = true).into_generator().subschema_for::<T>().into()
}

fn settings() -> SchemaSettings {
    SchemaSettings::draft2020_12().with_transform(RecursiveTransform(tidy))
}

/// Takes out what only this crate can use: its marks for models, and rustdoc's links.
fn tidy(schema: &mut Schema) {
    static LINK: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\[(`[^`]+`)\](\([^)]*\))?").expect("it is valid"));
    schema.remove(FOR_MODELS);
    if let Some(Value::String(description)) = schema.get_mut("description") {
        *description = LINK.replace_all(description, "$1").into_owned();
    }
}

fn redirect(value: &mut Value, rename: &impl Fn(&str) -> String) {
    match value {
        Value::String(text) => {
            if let Some(name) = text.strip_prefix(UNNAMED) {
                *text = format!("{NAMED}{}", rename(name));
            }
        }
        Value::Array(items) => items.iter_mut().for_each(|item| redirect(item, rename)),
        Value::Object(fields) => fields.values_mut().for_each(|field| redirect(field, rename)),
        _ => {}
    }
}
