//! Components that a model writes: what it is told, and how its output is read.

mod bind;
mod schema;
mod tidy;

use std::sync::Arc;

pub(crate) use schema::FOR_MODELS;
pub(super) use schema::any_kind_schema;
pub use schema::{COMPONENTS_GUIDE, components_schema};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::{
    ActionButtons, Card, Chart, Component, ComponentKind, Confirmation, Form, Selection, Source, Steps, Table, Text,
};

const MOST_COMPONENTS: usize = 5;
const MOST_BYTES: usize = 2_000_000;
/// More faults than this would crowd a small model's context without helping it.
const MOST_FAULTS: usize = 10;

/// Reads the components that a model wrote, or gives the faults for it to repair. Ids are left empty.
///
/// `results` gives the result of a tool call by its id, for components that carry `bind`.
pub fn read_components(
    value: Value,
    results: impl Fn(&str) -> Option<Arc<Value>>,
) -> Result<Vec<Component>, Vec<String>> {
    let items = tidy::list(value).map_err(|fault| vec![fault])?;
    if items.len() > MOST_COMPONENTS {
        return Err(vec![format!("Give at most {MOST_COMPONENTS} components, not {}.", items.len())]);
    }
    let (mut components, mut faults) = (Vec::new(), Vec::new());
    for (index, item) in items.into_iter().enumerate() {
        let name = item["type"].as_str().map(|name| format!(" ({name})")).unwrap_or_default();
        match read(item, &results) {
            Ok(component) => components.push(component),
            Err(found) => faults.extend(found.iter().map(|fault| format!("Component {}{name}: {fault}.", index + 1))),
        }
    }
    faults.truncate(MOST_FAULTS);
    if faults.is_empty() { Ok(components) } else { Err(faults) }
}

fn read(item: Value, results: &dyn Fn(&str) -> Option<Arc<Value>>) -> Result<Component, Vec<String>> {
    let Value::Object(mut fields) = item else { return Err(vec!["it must be an object with a `type`".into()]) };
    tidy::outline(&mut fields);
    // A model gets at another app's own types only through the tools that the app gives it.
    fields.shift_remove("fallback");
    let shows_data = matches!(fields["type"].as_str(), Some("card" | "table" | "chart"));
    let source = match fields.remove("bind").filter(|_| shows_data) {
        Some(binding) => Some(bind::fill(&mut fields, &binding, results).map_err(|fault| vec![fault])?),
        None => shows_data.then_some(Source::Model),
    };
    tidy::content(&mut fields).map_err(|fault| vec![fault])?;
    let value = Value::Object(fields);
    if value.to_string().len() > MOST_BYTES {
        return Err(vec![format!("it is over {MOST_BYTES} bytes; show less")]);
    }
    let kind = Component::from(value).kind;
    if let ComponentKind::Unknown(unknown) = &kind
        && let Some(fault) = unknown.malformation()
    {
        return Err(vec![fault]);
    }
    kind.check()?;
    Ok(Component { id: String::new(), kind, source })
}

impl super::UnknownComponent {
    /// Why a component of a known type could not be read. The enum's own reader forgets that when it falls back.
    pub(crate) fn malformation(&self) -> Option<String> {
        fn error<T: DeserializeOwned>(fields: &Map<String, Value>) -> Option<String> {
            T::deserialize(fields).err().map(|error| error.to_string())
        }
        let fields = &self.fields;
        match self.name.as_str() {
            "text" => error::<Text>(fields),
            "selection" => error::<Selection>(fields),
            "form" => error::<Form>(fields),
            "confirmation" => error::<Confirmation>(fields),
            "card" => error::<Card>(fields),
            "steps" => error::<Steps>(fields),
            "table" => error::<Table>(fields),
            "action_buttons" => error::<ActionButtons>(fields),
            "chart" => error::<Chart>(fields),
            _ => None,
        }
    }
}
