//! What a conversation waits for as interrupts, and their resume entries as answers.

use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::{Approval, Interrupt, Resolution, ResumeEntry};
use crate::conversation::{Call, Conversation, Origin, Shown};
use crate::protocol::{
    Action, Button, CallId, CallStatus, Choice, Component, ComponentKind, Decision, Field, FieldKind, Payload, Problem,
};
use crate::tools::schema_of;

/// What a resume entry does.
pub(crate) enum Answer {
    Decide(CallId, Decision),
    Cancel(CallId),
    Act(Action),
}

/// The questions of calls, or else the newest of the model or a flow, since an answer to that opens a turn.
pub(crate) fn open(state: &Conversation) -> Vec<Interrupt> {
    let of_call = |call: &Call| match call.status {
        CallStatus::AwaitingApproval => Some(approval(call)),
        CallStatus::AwaitingInput => {
            let (_, shown) = state.open_components().find(|(_, it)| it.origin == Origin::Call(call.id.clone()))?;
            Some(Interrupt { tool_call_id: Some(call.id.to_string()), ..question(shown)? })
        }
        _ => None,
    };
    if state.is_waiting() {
        return state.latest_calls().filter_map(of_call).collect();
    }
    let newest = state.open_components().take_while(|(turn, _)| Some(turn.id) == state.newest());
    newest.filter_map(|(_, shown)| question(shown)).take(1).collect()
}

/// Gives `None` for an entry that answers nothing open, which the protocol says to pass over.
pub(crate) fn answer(state: &Conversation, entry: ResumeEntry) -> Result<Option<Answer>, Problem> {
    let ResumeEntry { interrupt_id: id, status, payload } = entry;
    let unfit = |error| Problem::invalid("resume", format!("The payload for {id} doesn't fit its schema: {error}."));
    let is_meant = |call: &&Call| call.status == CallStatus::AwaitingApproval && approval_id(call) == id;
    if let Some(call) = state.latest_calls().find(is_meant) {
        let decision = match (status == Resolution::Resolved)
            .then(|| Approval::deserialize(payload))
            .transpose()
            .map_err(unfit)?
        {
            Some(Approval { approved: true, edited_args, .. }) => {
                Decision::Approve { arguments: edited_args.map(Value::Object), always: false }
            }
            denial => Decision::Deny { reason: denial.and_then(|denial| denial.reason) },
        };
        return Ok(Some(Answer::Decide(call.id.clone(), decision)));
    }
    let Some((_, Shown { component, origin, .. })) = state.open_components().find(|(_, it)| it.component.id == id)
    else {
        return Ok(None);
    };
    let payload = match (status, origin, &built_in(component)) {
        (Resolution::Cancelled, Origin::Call(call), _) => {
            return Ok(Some(Answer::Cancel(call.clone())));
        }
        (Resolution::Cancelled, _, ComponentKind::Form(_)) => json!({ "type": "cancel" }),
        (Resolution::Cancelled, _, ComponentKind::Confirmation(_)) => json!({ "type": "confirm", "confirmed": false }),
        (Resolution::Cancelled, ..) => return Ok(None),
        (.., ComponentKind::Form(_)) => json!({ "type": "submit", "formData": payload }),
        (.., ComponentKind::Confirmation(_)) => json!({ "type": "confirm", "confirmed": payload["approved"] }),
        (.., ComponentKind::Selection(_)) => json!({ "type": "select", "selectedId": payload["selectedId"] }),
        (.., ComponentKind::Table(_)) => json!({ "type": "row_select", "rowIndex": payload["rowIndex"] }),
        _ => json!({ "type": "click", "actionId": payload["actionId"] }),
    };
    let payload = Payload::deserialize(payload).map_err(unfit)?;
    let component_type = component.kind.type_name().into();
    Ok(Some(Answer::Act(Action { component_type, component_id: Some(id), payload })))
}

/// A custom component is answered as its fallback is.
fn built_in(component: &Component) -> ComponentKind {
    component.kind.fallback().unwrap_or_else(|| component.kind.clone())
}

fn approval_id(call: &Call) -> String {
    format!("approval-{}", call.id)
}

fn approval(call: &Call) -> Interrupt {
    let warning = call.message.as_ref().map(|warning| format!(" {warning}")).unwrap_or_default();
    Interrupt {
        id: approval_id(call),
        reason: Interrupt::TOOL_CALL.into(),
        message: Some(format!("Run {}?{warning}", call.title)),
        tool_call_id: Some(call.id.to_string()),
        response_schema: schema_of::<Approval>(),
        ..Interrupt::default()
    }
}

/// Buttons and tables only offer a way on, so they interrupt nothing unless a call waits on them.
fn question(Shown { component, origin, .. }: &Shown) -> Option<Interrupt> {
    let one = |name: &str, schema| json!({ "type": "object", "properties": { name: schema }, "required": [name] });
    let buttons = |buttons: &[Button]| {
        let options: Vec<_> = buttons.iter().map(|button| Choice::new(&button.id, &button.label)).collect();
        one("actionId", choice(&options, false))
    };
    let kind = built_in(component);
    let (message, response_schema) = match &kind {
        ComponentKind::Form(form) => {
            let properties: Map<_, _> = form.fields.iter().map(|it| (it.name.clone(), property(it))).collect();
            let required: Vec<_> = form.fields.iter().filter(|it| it.required).map(|it| &it.name).collect();
            (Some(&form.title), json!({ "type": "object", "properties": properties, "required": required }))
        }
        ComponentKind::Confirmation(it) => (Some(&it.title), one("approved", json!({ "type": "boolean" }))),
        ComponentKind::Selection(it) => (Some(&it.title), one("selectedId", choice(&it.options, it.allow_multiple))),
        _ if !matches!(origin, Origin::Call(_)) => return None,
        ComponentKind::ActionButtons(it) => (it.title.as_ref(), buttons(&it.buttons)),
        ComponentKind::Card(it) => (Some(&it.title), buttons(&it.actions)),
        _ => (None, one("rowIndex", json!({ "type": "integer", "minimum": 0 }))),
    };
    let is_confirmation = matches!(kind, ComponentKind::Confirmation(_));
    Some(Interrupt {
        id: component.id.clone(),
        reason: if is_confirmation { Interrupt::CONFIRMATION } else { Interrupt::INPUT_REQUIRED }.into(),
        message: message.cloned(),
        response_schema,
        metadata: json!({ "glassbox": { "component": component } }),
        ..Interrupt::default()
    })
}

fn choice(options: &[Choice], many: bool) -> Value {
    let options = options.iter().filter(|it| !it.disabled).map(|it| json!({ "const": it.id, "title": it.label }));
    let one = json!({ "type": "string", "oneOf": options.collect::<Value>() });
    if many { json!({ "type": "array", "items": one }) } else { one }
}

fn property(field: &Field) -> Value {
    let mut schema = match field.kind {
        FieldKind::Select | FieldKind::Radio => choice(&field.options, false),
        FieldKind::MultiSelect => choice(&field.options, true),
        FieldKind::Checkbox => json!({ "type": "boolean" }),
        FieldKind::Date => json!({ "type": "string", "format": "date" }),
        FieldKind::Email => json!({ "type": "string", "format": "email" }),
        FieldKind::Number => {
            let kind = if field.integer { "integer" } else { "number" };
            json!({ "type": kind, "minimum": field.min, "maximum": field.max })
        }
        FieldKind::Text | FieldKind::Textarea => {
            let pattern = field.pattern.as_ref().map(|pattern| format!("^(?:{})$", pattern.replace("(?s)", "")));
            json!({ "type": "string", "minLength": field.min_length, "maxLength": field.max_length, "pattern": pattern })
        }
    };
    (schema["title"], schema["description"], schema["default"]) =
        (json!(field.label), json!(field.description), json!(field.value));
    schema.as_object_mut().into_iter().for_each(|keywords| keywords.retain(|_, value| !value.is_null()));
    schema
}
