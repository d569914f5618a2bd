//! Lets the model show a component type that another app has added.

use schemars::JsonSchema;
use serde_json::{Value, json};

use super::{Tool, ToolContext, ToolError, ToolSpec, from_fn};
use crate::protocol::{Component, ComponentKind, CustomComponent, Source};

/// A tool named `show_TYPE`, whose arguments are a `T`. If that takes an answer, the answer is the call's result.
pub fn show<T: CustomComponent + JsonSchema + Send>(description: impl Into<String>) -> impl Tool {
    let mut spec = ToolSpec::of::<T>(format!("show_{}", T::TYPE), description);
    (spec.card, spec.safe_to_repeat) = (Some("component".into()), true);
    from_fn(spec, async |content: T, context: ToolContext| {
        let kind = ComponentKind::from(content);
        kind.check().map_err(|faults| ToolError::Failed(format!("Nothing was shown: {}.", faults.join("; "))))?;
        match context.answer() {
            Some(answer) => Ok(json!({ "answer": kind.describe(&answer.payload), "payload": answer.payload })),
            None if kind.is_interactive() => Err(ToolError::ask(kind, Value::Null)),
            None => Ok(json!({ "shown": Component { source: Some(Source::Model), ..Component::new(kind) } })),
        }
    })
}
