//! Masks values on their way into the log, and keeps the real ones in their events' private parts.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::conversation::{Call, Conversation, Origin, Shown};
use crate::protocol::{Component, ComponentKind, ComponentState, Payload, Seq};
use crate::store::Private;
use crate::tools::{Masking, has_mark};

const COPIED_MARK: &str = "The arguments hold “[masked]”, which stands for a value that is hidden from the model. \
                           The tool would get the mark and not the value.";

/// The masking rules, with the values that a conversation has masked so far.
#[derive(Clone)]
pub(super) struct Veil {
    /// Knows the values that the model may see.
    seen: Masking,
    /// Knows the rest, if there are any.
    hidden: Option<Masking>,
    /// Knows them all.
    pub(super) all: Masking,
    has_masked: bool,
}

/// The private part of an event that has something masked in it.
#[derive(Serialize, Deserialize)]
struct Unmasked {
    real: Arc<Value>,
    for_model: Option<Value>,
    hidden: Vec<String>,
    seen: Vec<String>,
}

impl Veil {
    pub(super) fn new(rules: &Masking, private: &Private) -> Self {
        let (seen, hidden) = (rules.with_known(known(private, "seen")), known(private, "hidden"));
        let all = seen.with_known(hidden.clone());
        let hidden = (!hidden.is_empty()).then(|| Masking::default().with_known(hidden));
        Self { seen, all, hidden, has_masked: has_masked(private) }
    }

    /// What clients get, and the private part that goes with it.
    pub(super) fn value(&self, real: Arc<Value>) -> (Arc<Value>, Option<Value>) {
        let first = self.hidden.as_ref().and_then(|hidden| hidden.value(&real));
        let second = self.seen.value(first.as_ref().map_or(&real, |masked| &masked.shown));
        let (mut shown, mut hidden) = first.map(|masked| (Some(masked.shown), masked.secrets)).unwrap_or_default();
        let (mut for_model, mut seen) = Default::default();
        if let Some(masked) = second {
            (shown, for_model, seen) = (Some(masked.shown), masked.for_model, masked.seen_by_model);
            hidden.extend(masked.secrets.into_iter().filter(|secret| seen.binary_search(secret).is_err()));
        }
        match shown {
            Some(shown) => (shown.into(), Some(json!({ "unmasked": Unmasked { real, for_model, hidden, seen } }))),
            None => (real, None),
        }
    }

    /// The same for an answer, in which only a form's values can be secret.
    pub(super) fn payload(&self, payload: Payload) -> (Payload, Option<Value>) {
        let Payload::Submit { form_data } = payload else { return (payload, None) };
        let (shown, private) = self.value(Arc::new(form_data.into()));
        (submission(&shown), private)
    }

    /// Masks the words of a call's question. What its answer must carry back is left as it is.
    pub(super) fn question(&self, question: ComponentKind) -> Component {
        let mut json = json!(Component::new(question));
        self.words(&mut json);
        json.into()
    }

    fn words(&self, value: &mut Value) {
        match value {
            Value::Array(items) => items.iter_mut().for_each(|item| self.words(item)),
            Value::Object(fields) => {
                let is_form_field = fields.contains_key("name");
                let is_carried = |key: &str| match key {
                    "value" | "min" | "max" => is_form_field,
                    key => ["id", "name", "type", "pattern"].contains(&key),
                };
                fields.iter_mut().filter(|(key, _)| !is_carried(key)).for_each(|(_, field)| self.words(field));
            }
            _ => *value = self.all.value(value).map_or_else(|| value.take(), |masked| masked.shown),
        }
    }

    /// Refuses arguments with a copy of the mark, which would, say, overwrite the password in a rewritten file.
    pub(super) fn check(&self, arguments: &Value) -> Result<(), String> {
        if self.has_masked && has_mark(arguments) { Err(COPIED_MARK.into()) } else { Ok(()) }
    }
}

/// The real value behind what the event at `seq` shows, if it masked any of it.
pub(super) fn real(private: &Private, seq: Seq) -> Option<&Value> {
    private.get(&seq)?.get("unmasked")?.get("real")
}

/// The arguments that a call runs with.
pub(super) fn real_arguments<'a>(private: &'a Private, call: &'a Call) -> &'a Value {
    real(private, call.marks.arguments).or(call.arguments.as_deref()).unwrap_or(&Value::Null)
}

/// The answer to a call's newest question.
pub(super) fn real_answer(state: &Conversation, private: &Private, call: &Call) -> Option<Payload> {
    let given = |shown: &Shown| match (&shown.origin, &shown.state) {
        (Origin::Call(asker), ComponentState::Answered(payload)) if *asker == call.id => Some(payload.clone()),
        _ => None,
    };
    let shown = || state.turns.iter().flat_map(|turn| turn.components()).rev().find_map(given);
    real(private, call.marks.answer?).map(submission).or_else(shown)
}

/// What the model gets in place of what the event at `seq` shows, if that is more.
pub(super) fn for_model(private: &Private, seq: Seq) -> Option<&Value> {
    private.get(&seq)?.get("unmasked")?.get("for_model").filter(|value| !value.is_null())
}

/// A form's answer with these values.
pub(super) fn submission(values: &Value) -> Payload {
    Payload::Submit { form_data: values.as_object().cloned().unwrap_or_default() }
}

/// One private part that gives a veil all that these would.
pub(super) fn all_known(private: &Private) -> Value {
    let known = json!({ "seen": known(private, "seen"), "hidden": known(private, "hidden") });
    if has_masked(private) { json!({ "unmasked": known }) } else { json!({}) }
}

fn known(private: &Private, kind: &str) -> Vec<String> {
    let lists = private.values().filter_map(|part| part["unmasked"][kind].as_array());
    lists.flatten().filter_map(Value::as_str).collect::<BTreeSet<_>>().into_iter().map(Into::into).collect()
}

fn has_masked(private: &Private) -> bool {
    private.values().any(|part| part.get("unmasked").is_some())
}
