//! The flows that an agent has, and the ways into them: `/name`, the model, or keyword rules when there is no model.

use serde_json::json;

use super::guide::{self, Guide};
use super::machine::Machine;
use super::{About, Flow};
use crate::agent::Agent;
use crate::conversation::{Conversation, Head, Input, Part};
use crate::model::OfferedTool;
use crate::protocol::{Body, CallStatus, FlowEntry, ToolListing};

#[derive(Default)]
pub(in crate::agent) struct Flows {
    added: Vec<Added>,
}

pub(in crate::agent) struct Added {
    pub(in crate::agent) about: About,
    pub(super) machine: Box<dyn Machine>,
}

impl Flows {
    pub(in crate::agent) fn add(&mut self, flow: impl Flow) {
        self.added.push(Added { about: flow.about(), machine: Box::new(flow) });
    }

    pub(in crate::agent) fn names(&self) -> impl Iterator<Item = &str> {
        self.added.iter().map(|flow| flow.about.name.as_str())
    }

    pub(in crate::agent) fn get(&self, name: &str) -> Option<&Added> {
        self.added.iter().find(|flow| flow.about.name == name)
    }

    /// Those that aren't switched off in a conversation.
    pub(in crate::agent) fn on<'a>(&'a self, head: &'a Head) -> impl Iterator<Item = &'a Added> {
        self.added.iter().filter(|flow| !head.off.contains(&flow.about.name))
    }

    pub(super) fn machine(&self, name: &str) -> Option<&dyn Machine> {
        if name == guide::NAME { Some(&Guide) } else { self.get(name).map(|flow| &*flow.machine) }
    }
}

impl Agent {
    /// The event by which a flow takes a message, unless it is the model's to answer.
    pub(in crate::agent) fn flow_for(&self, message: &str, head: &Head) -> Option<Body> {
        if let Some((name, rest)) = shortcut(message) {
            if self.0.flows.on(head).any(|flow| flow.about.name == name) {
                return Some(entering(name, rest));
            }
            if message == "/" || self.tools_on(head).iter().any(|named| named.name == name) {
                return Some(entering(guide::NAME, message));
            }
        }
        self.0.models.is_empty().then(|| {
            let flow = self.0.flows.on(head).find(|flow| flow.machine.matches(message));
            entering(flow.map_or(guide::NAME, |flow| &flow.about.name), message)
        })
    }

    /// The event by which a flow takes over from the model, if the newest step called one.
    pub(in crate::agent) fn flow_called(&self, state: &Conversation) -> Option<Body> {
        let turn = state.turns.last().filter(|turn| turn.flow.is_none())?;
        let mut calls = turn.last_step().iter().filter_map(Part::call).filter(|call| !call.set_aside);
        let call = calls.find(|call| call.status == CallStatus::Success && self.0.flows.get(&call.tool).is_some())?;
        let typed = if let Input::Message(message) = &turn.input { message.as_str() } else { "" };
        let request = call.arguments.as_deref().and_then(|arguments| arguments["request"].as_str());
        Some(entering(&call.tool, request.filter(|request| !request.trim().is_empty()).unwrap_or(typed)))
    }
}

impl About {
    pub(in crate::agent) fn as_tool(&self) -> OfferedTool {
        let properties =
            json!({ "request": { "type": "string", "description": "What the person wants, in their words." } });
        let parameters = json!({ "type": "object", "properties": properties }).into();
        OfferedTool { name: self.name.clone(), description: self.description.clone(), parameters }
    }

    pub(in crate::agent) fn listing(&self) -> ToolListing {
        let Self { name, title, description } = self.clone();
        ToolListing { id: name.clone(), name, title, description, needs_approval: false }
    }
}

/// The name and the rest of a message such as `/name rest`.
pub(super) fn shortcut(message: &str) -> Option<(&str, &str)> {
    let typed = message.strip_prefix('/')?;
    Some(typed.split_once(char::is_whitespace).map_or((typed, ""), |(name, rest)| (name, rest.trim())))
}

fn entering(flow: &str, request: &str) -> Body {
    Body::FlowEntered { flow: flow.into(), entry: FlowEntry::Start(request.into()) }
}
