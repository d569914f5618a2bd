//! The slow path, for a frame that doesn't fit the wire types but whose meaning is plain.

use std::sync::LazyLock;

use regex_lite::{Captures, Regex};
use serde_json::Value;

#[derive(Default)]
pub(super) struct Mender {
    high_surrogate: Option<String>,
}

impl Mender {
    /// The frame as it should have been written, unless it is not JSON.
    pub(super) fn mend(&mut self, data: &str) -> Option<String> {
        let mut frame = serde_json::from_str(&self.join_surrogates(data)).ok()?;
        reshape(&mut frame);
        Some(frame.to_string())
    }

    /// Servers that slice UTF-16 strings may send the halves of one character in two frames.
    fn join_surrogates(&mut self, data: &str) -> String {
        static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"(?i)\\\\|(\\ud[89ab][0-9a-f]{2})|(\\ud[c-f][0-9a-f]{2})").expect("the pattern is valid")
        });
        let joined = ESCAPE.replace_all(data, |found: &Captures<'_>| match (found.get(1), found.get(2)) {
            (Some(high), _) => {
                self.high_surrogate = Some(high.as_str().into());
                String::new()
            }
            (_, Some(low)) => self.high_surrogate.take().map_or("\u{fffd}".into(), |high| high + low.as_str()),
            _ => found[0].into(),
        });
        joined.into_owned()
    }
}

/// Servers in languages with one type for lists and maps mix the two up, most of all when they are empty.
fn reshape(object: &mut Value) {
    for (name, value) in object.as_object_mut().into_iter().flatten() {
        match name.as_str() {
            "choices" | "tool_calls" | "reasoning_details" => {
                let mut items = match value.take() {
                    Value::Array(items) => items,
                    item => vec![item],
                };
                items.retain(|item| item.as_object().is_some_and(|fields| !fields.is_empty()));
                items.iter_mut().for_each(reshape);
                *value = items.into();
            }
            "delta" | "message" | "function" | "function_call" if !value.is_object() => *value = Value::Null,
            "delta" | "message" => reshape(value),
            _ => {}
        }
    }
}
