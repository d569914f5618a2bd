//! A component in a conversation: takes its answer to the server, and brings back any refusal.

use leptos::prelude::*;
use leptos::task::spawn_local;

use super::ComponentRenderer;
use super::erase::Erase;
use super::functions::{self, Refused};
use super::live::Live;
use super::plain::form_address;
use super::scroll::Scroll;
use crate::conversation::{Origin, Shown};
use crate::protocol::{Action, Command, Component, ComponentState, Faults, Payload, Problem};

pub(super) fn asking(live: Live, shown: Shown, state: Signal<ComponentState>) -> AnyView {
    let Shown { component, origin, .. } = shown;
    let (id, component_type) = (component.id.clone(), component.kind.type_name().to_owned());
    let refused = live.refused.read_value().clone().filter(|refused| refused.component.as_ref() == Some(&id));
    let faults = RwSignal::new(refused.as_ref().map(|refused| Faults::from(&refused.problem)).unwrap_or_default());
    let entered = refused.map(|Refused { entered, .. }| entered).unwrap_or_default();
    let post_to = form_address(&live.id.read_value(), Some(&id));
    let draft_key = format!("component:{id}");

    let scroll = use_context::<Scroll>();
    let (answer, busy) = (RwSignal::new(None::<Payload>), RwSignal::new(false));
    let on_action = move |payload| {
        scroll.inspect(|scroll| scroll.follow());
        busy.set(true);
        answer.set(Some(payload));
    };
    let refuse = move |problem: Problem| {
        busy.try_set(false);
        if problem.errors.is_empty() {
            live.refusal.try_set(Some(problem));
        } else {
            faults.try_set(Faults::from(&problem));
        }
    };
    // An answer opens a turn, so it waits for the live run to end. A call's question is part of that run.
    Effect::new(move |_| {
        let is_due = answer.read().is_some() && (matches!(origin, Origin::Call(_)) || live.head.read().run.is_none());
        let payload = answer.write_untracked().take_if(|_| is_due)?;
        let action = Action { component_type: component_type.clone(), component_id: Some(id.clone()), payload };
        let conversation = live.id.get_value();
        live.refusal.set(None);
        spawn_local(async move {
            _ = functions::command(conversation, Command::Act { action }, None).await.map_err(refuse)
        });
        Some(())
    });
    let busy = Signal::derive(move || busy.get() && *state.read() == ComponentState::Open);

    view! {
        <div class="gb-shown" tabindex="-1">
            <ComponentRenderer component state on_action busy faults post_to draft_key entered />
        </div>
    }
    .erase()
}

/// A component that is a call's result, and takes no answer.
pub(super) fn closed(component: Component) -> AnyView {
    // Any tool may name this card, and a view trusts what it is given to be of a sane size.
    let (is_sane, state) = (component.kind.check().is_ok(), ComponentState::Closed);
    let card =
        || view! { <div class="gb-own-card"><ComponentRenderer component state on_action={|_: Payload| ()} /></div> };
    is_sane.then(card).erase()
}
