//! The state that a remote agent shares: patched as it says, and logged no faster than is worth showing.

use std::sync::Arc;
use std::time::Duration;

use json_patch::{Patch, PatchOperation};
use serde_json::{Value, json};
use tokio::time::{Instant, sleep_until};

use crate::agent::run::Run;
use crate::agent::veil::{Veil, real};
use crate::conversation::Turn;
use crate::protocol::Body;
use crate::store::{Entry, Private};

/// Each event holds the whole state, so a large one that changes often is logged less often.
const BYTES_A_SECOND: f64 = 50_000.0;
const MAX_BYTES: usize = 4 << 20;
const MAX_DEPTH: usize = 128;
const SHORTEST_GAP: Duration = Duration::from_millis(100);

pub(super) struct SharedState {
    by: String,
    value: Value,
    logged: Arc<Value>,
    has_changed: bool,
    not_before: Instant,
}

impl SharedState {
    /// The newest state on this branch, if it is this agent's.
    pub(super) fn left_by(by: String, turns: &[Turn], private: &Private) -> Self {
        let newest = private.iter().rfind(|(_, part)| part.get("state_of").is_some());
        let shown = || turns.iter().rev().find_map(|turn| turn.state.as_deref());
        let value =
            newest.filter(|(_, part)| part["state_of"] == by).and_then(|(seq, _)| real(private, *seq).or_else(shown));
        let value = value.cloned().unwrap_or_else(|| json!({}));
        Self { by, logged: Arc::new(value.clone()), value, has_changed: false, not_before: Instant::now() }
    }

    pub(super) fn value(&self) -> &Value {
        &self.value
    }

    pub(super) fn replace(&mut self, value: Value) {
        (self.value, self.has_changed) = (value, true);
    }

    /// The protocol has a patch that doesn't apply passed over, whole.
    pub(super) fn patch(&mut self, patch: &Patch) {
        if !fits(&self.value, patch) {
            return tracing::warn!("a change to an agent's state would make it too large or too deep");
        }
        match json_patch::patch(&mut self.value, patch) {
            Ok(()) => self.has_changed = true,
            Err(error) => tracing::warn!("a change to an agent's state doesn't apply: {}", error.kind),
        }
    }

    /// Waits until there is a change to log.
    pub(super) async fn due(&self) {
        if self.has_changed { sleep_until(self.not_before).await } else { std::future::pending().await }
    }

    pub(super) fn take_change(&mut self, run: &Run, veil: &Veil) -> Option<Entry> {
        let mut value = std::mem::take(&mut self.has_changed).then(|| self.value.clone())?;
        // LangGraph keeps the thread itself there.
        value.as_object_mut().into_iter().for_each(|it| it.retain(|key, value| key != "messages" || !value.is_array()));
        let size = value.to_string().len();
        self.not_before = Instant::now() + Duration::from_secs_f64(size as f64 / BYTES_A_SECOND).max(SHORTEST_GAP);
        if size > MAX_BYTES {
            let message = format!("The agent's state is over {} MB, so this change to it isn't kept.", MAX_BYTES >> 20);
            return Some(run.entry(Body::Notice { message }));
        }
        self.logged = (value != *self.logged).then(|| Arc::new(value))?;
        let (state, private) = veil.value(self.logged.clone());
        let mut private = private.unwrap_or_default();
        private["state_of"] = self.by.as_str().into();
        Some(run.entry(Body::StateChanged { state }).with_private(Some(private)))
    }
}

/// Each `copy` can double the state and each `move` deepen it, so a short patch could fill the memory or the stack.
fn fits(state: &Value, patch: &Patch) -> bool {
    use PatchOperation::{Add, Copy, Move, Replace};
    let mut trial = patch.iter().any(|step| matches!(step, Copy(_) | Move(_))).then(|| state.clone());
    let mut size = trial.as_ref().map_or(0, |state| state.to_string().len());
    patch.iter().all(|step| {
        let source = |from: &str| trial.as_ref()?.pointer(from);
        let placed = match step {
            Add(step) => Some(&step.value),
            Replace(step) => Some(&step.value),
            Move(step) => source(step.from.as_str()),
            Copy(step) => source(step.from.as_str()).inspect(|value| size += value.to_string().len()),
            _ => None,
        };
        let is_too_large = matches!(step, Copy(_)) && size > MAX_BYTES;
        let fits = !is_too_large && placed.is_none_or(|value| step.path().count() + depth(value) <= MAX_DEPTH);
        if let Some(trial) = trial.as_mut().filter(|_| fits) {
            let _ = json_patch::patch_unsafe(trial, std::slice::from_ref(step));
        }
        fits
    })
}

fn depth(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
        Value::Object(fields) => 1 + fields.values().map(depth).max().unwrap_or(0),
        _ => 0,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_patch_can_neither_double_nor_deepen_the_state_without_end() {
        let doubles = [json!({ "op": "copy", "from": "/a", "path": "/a/-" })];
        let deepens = [
            json!({ "op": "add", "path": "/b", "value": [] }),
            json!({ "op": "move", "from": "/a", "path": "/b/-" }),
            json!({ "op": "move", "from": "/b", "path": "/a" }),
        ];
        for steps in [&doubles[..], &deepens] {
            let patch = |times| serde_json::from_value(vec![steps.to_vec(); times].concat().into()).unwrap();
            let state = json!({ "a": ["x".repeat(100_000)] });
            assert_eq!((fits(&state, &patch(3)), fits(&state, &patch(200))), (true, false));
        }
    }
}
