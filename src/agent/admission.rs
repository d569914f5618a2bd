//! A call's way from the model's words into the log: ready to run, waiting for approval, or failed.

use std::sync::Arc;

use serde_json::Value;

use super::history::READ_TOOL;
use super::run::Run;
use super::veil::Veil;
use crate::conversation::{Head, UI_CARD};
use crate::model::{OfferedTool, UI_TOOL};
use crate::protocol::{Body, CallId, CallStatus, StatusUpdate};
use crate::store::Entry;
use crate::tools::{Named, Registered, ToolSpec};

/// A call that has been named, whose arguments may still be on their way.
pub(super) struct Draft {
    pub(super) id: CallId,
    pub(super) name: String,
    pub(super) tool: Option<Arc<Registered>>,
}

impl Run {
    /// The tools that the model may call in this conversation.
    pub(super) fn offered_tools(&self) -> Vec<OfferedTool> {
        let offer = |Named { name, tool }: Named| OfferedTool {
            name,
            description: tool.spec().description.clone(),
            parameters: tool.parameters.clone(),
        };
        self.log.read(|state| {
            let tools = self.agent.tools_on(&state.head).into_iter().map(offer);
            tools.chain(self.agent.0.flows.on(&state.head).map(|flow| flow.about.as_tool())).collect()
        })
    }

    pub(super) fn begin_call(&self, name: String, tool: Option<Arc<Registered>>) -> Draft {
        let (id, spec) = (CallId::random(), tool.as_deref().map(Registered::spec));
        let (title, card) = match (spec, self.agent.0.flows.get(&name), name.as_str()) {
            (Some(spec), ..) => (spec.title.as_str(), spec.card.as_deref()),
            (_, Some(flow), _) => (flow.about.title.as_str(), None),
            (.., UI_TOOL) => ("Show components", Some(UI_CARD)),
            (.., READ_TOOL) => ("Read on in a result", None),
            (.., name) => (name, None),
        };
        self.append(Body::CallStarted {
            call_id: id.clone(),
            name: name.clone(),
            tool: tool.as_ref().map_or(&name, |tool| &tool.id).clone(),
            title: title.to_owned(),
            card: card.map(Into::into),
            in_browser: spec.is_some_and(|spec| spec.in_browser),
        });
        self.append(StatusUpdate::new(&id, CallStatus::Pending));
        Draft { id, name, tool }
    }

    /// Begins a call that someone else runs, whose tools' ids start with `prefix`. None of ours can be taken for it.
    pub(super) fn begin_foreign_call(&self, name: String, prefix: &str) -> Draft {
        let (id, tool) = (CallId::random(), format!("{prefix}{name}"));
        let title = ToolSpec::new(&name, "", Value::Null).title;
        self.append(Body::CallStarted {
            call_id: id.clone(),
            name: name.clone(),
            tool,
            title,
            card: None,
            in_browser: false,
        });
        self.append(StatusUpdate::new(&id, CallStatus::Pending));
        Draft { id, name, tool: None }
    }

    /// The events of a whole call to one of the registry's tools.
    pub(super) fn admit(&self, draft: &Draft, arguments: Value, veil: &Veil) -> Vec<Entry> {
        let status = self.log.read(|state| {
            let tool = usable(draft.tool.clone(), &draft.name, &arguments, &state.head)?;
            veil.check(&arguments).map(|()| gate(&tool, &state.head, &draft.id))
        });
        let failed =
            |fault: String| Some(StatusUpdate::new(&draft.id, CallStatus::Error).saying(veil.all.text(&fault)));
        let status = status.unwrap_or_else(failed);
        [self.whole_call(draft, arguments, veil).0].into_iter().chain(status.map(|status| self.entry(status))).collect()
    }

    /// The event that gives a call its arguments, and those arguments as clients see them.
    pub(super) fn whole_call(&self, draft: &Draft, arguments: Value, veil: &Veil) -> (Entry, Arc<Value>) {
        let (shown, private) = veil.value(Arc::new(arguments));
        let call = Body::FunctionCall { call_id: draft.id.clone(), name: draft.name.clone(), arguments: shown.clone() };
        (self.entry(call).with_private(private), shown)
    }
}

/// The tool, if it can be called with these arguments in this conversation.
pub(super) fn usable(
    tool: Option<Arc<Registered>>,
    name: &str,
    arguments: &Value,
    head: &Head,
) -> Result<Arc<Registered>, String> {
    let tool = tool.ok_or_else(|| format!("There is no tool named “{name}”."))?;
    if head.off.contains(&tool.id) {
        return Err(format!("The tool “{name}” is switched off for this conversation."));
    }
    tool.check(arguments).map(|()| tool)
}

/// The request for approval that a call must wait on, if any.
pub(super) fn gate(tool: &Registered, head: &Head, id: &CallId) -> Option<StatusUpdate> {
    let approval = StatusUpdate::new(id, CallStatus::AwaitingApproval);
    if head.doubted.contains(&tool.id) && !tool.spec().safe_to_repeat {
        return Some(approval.saying("An earlier call to this tool may already have taken effect."));
    }
    (tool.spec().needs_approval && !head.allowed.contains(&tool.id)).then_some(approval)
}
