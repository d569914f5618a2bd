//! The built-in tool by which a model shows components, and the repair of what it gets wrong.

use std::sync::{Arc, LazyLock};

use serde_json::{Value, json};

use crate::conversation::{Part, Turn};
use crate::model::{OfferedTool, UI_TOOL};
use crate::protocol::{Body, CallStatus, Component, RunId, Source, components_schema, read_components};

/// A first try and two repairs. After them the tool is withdrawn for the turn, and the model answers in text.
pub(super) const TRIES: usize = 3;

pub(super) static TOOL: LazyLock<OfferedTool> = LazyLock::new(|| OfferedTool {
    name: UI_TOOL.into(),
    description: "Shows a message with components, and ends your turn. Use it only where they beat text.".into(),
    parameters: Arc::new(json!({
        "type": "object",
        "properties": { "message": { "type": "string" }, "components": components_schema() },
        "required": ["message", "components"],
    })),
});

/// Gives components the ids that answers name them by.
pub(super) fn identified(components: impl IntoIterator<Item = Component>) -> Vec<Arc<Component>> {
    components
        .into_iter()
        .map(|component| Arc::new(Component { id: RunId::random().to_string(), ..component }))
        .collect()
}

/// How often the model has got components wrong in this turn.
pub(super) fn failures(turn: &Turn) -> usize {
    turn.calls().filter(|call| call.is_ui() && call.status == CallStatus::Error && !call.set_aside).count()
}

/// The events that show what the model asked for, or what it must repair. `turns` ends with the one under way.
pub(super) fn show(arguments: &Value, turns: &[Turn]) -> (Vec<Body>, Result<(), String>) {
    let (parts, failures) = turns.last().map(|turn| (&turn.parts[..], failures(turn))).unwrap_or_default();
    let message = arguments["message"].as_str().unwrap_or_default().trim();
    let has_said = |wanted: &str| {
        parts.iter().any(|part| matches!(part, Part::Text(prose) if !prose.abandoned && !prose.text.trim().is_empty() && prose.text.contains(wanted)))
    };
    let mut bodies = Vec::from_iter(
        (!message.is_empty() && !has_said(message)).then(|| Body::TextDelta { content: message.into() }),
    );
    if failures >= TRIES {
        return (bodies, Err("Components are off for this turn.".into()));
    }

    // Small models name the tool where its call's id belongs.
    let bound = |name: &str| {
        let mut calls = turns.iter().flat_map(Turn::calls).rev().filter(|call| !call.set_aside && !call.is_ui());
        calls.find(|call| call.result.is_some() && (call.id.as_str() == name || call.name == name))
    };
    let mut faults = Vec::new();
    if !arguments.is_object() {
        faults.push("The arguments are not a valid JSON object.".into());
    } else if message.is_empty() && !has_said("") {
        faults.push("`message` is empty. Say in a sentence what the components are for.".into());
    }
    let read = read_components(arguments["components"].clone(), |name| bound(name)?.result.clone());
    let mut components = read.unwrap_or_else(|found| {
        faults.extend(found);
        Vec::new()
    });
    if !faults.is_empty() {
        let next =
            if failures + 1 < TRIES { "Send the components again, mended." } else { "Answer in plain text instead." };
        return (Vec::new(), Err(format!("Nothing was shown. {} {next}", faults.join(" "))));
    }
    for component in &mut components {
        if let Some(Source::Tool { call_id, .. }) = &mut component.source
            && let Some(call) = bound(call_id.as_str())
        {
            *call_id = call.id.clone();
        }
    }
    bodies.extend((!components.is_empty()).then(|| Body::Ui { components: identified(components), call_id: None }));
    (bodies, Ok(()))
}
