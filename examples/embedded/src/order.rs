//! A page with no agent: Glassbox's views, driven by the shop's own signals.

use std::sync::Arc;

use glassbox::conversation::Call;
use glassbox::protocol::{CallStatus, Choice, ComponentState, Field, FieldKind, Form, Payload, Selection};
use glassbox::ui::{Answering, DynamicForm, SelectionCard, StreamingText, ToolCallCard};
use leptos::prelude::*;
use serde_json::json;

const EDITIONS: [(&str, f64); 2] = [("Paperback", 9.0), ("Hardback", 24.0)];

#[component]
pub fn Order() -> impl IntoView {
    let (edition, details) = (RwSignal::new(ComponentState::Open), RwSignal::new(ComponentState::Open));
    let answering = |state: RwSignal<_>| Answering::new(state, move |it| state.set(ComponentState::Answered(it)));
    let options = EDITIONS.map(|(name, euros)| Choice::new(name, name).description(format!("€{euros}")));
    let form = Form::new("Your order", [Field::new(FieldKind::Number, "copies", "Copies").required().range(1, 20)]);

    let total = Memo::new(move |_| {
        let ComponentState::Answered(Payload::Select { selected_id }) = edition.get() else { return None };
        let ComponentState::Answered(Payload::Submit { form_data }) = details.get() else { return None };
        let (_, euros) = EDITIONS.iter().find(|(name, _)| selected_id.ids() == [*name])?;
        Some(euros * form_data["copies"].as_f64()?)
    });
    let call = Signal::derive(move || Call {
        name: "add_up".into(),
        title: "Add up".into(),
        arguments: Some(Arc::new(json!({ "book": "Persuasion" }))),
        status: if total.get().is_some() { CallStatus::Success } else { CallStatus::AwaitingInput },
        result: total.get().map(|euros| Arc::new(json!({ "euros": euros }))),
        ..Call::default()
    });
    let text =
        Signal::derive(move || total.get().map(|euros| format!("That comes to **€{euros}**.")).unwrap_or_default());

    view! {
        <h1>"Order Persuasion"</h1>
        <div class="gb order">
            <SelectionCard selection=Selection::new("Which edition?", options) answering=answering(edition) />
            <DynamicForm form answering=answering(details) />
            <ToolCallCard call />
            <StreamingText text />
        </div>
    }
}
