//! Another app's own cards and components.

use std::sync::Arc;

use leptos::prelude::*;
use serde::de::DeserializeOwned;

use crate::conversation::Call;
use crate::protocol::{CallStatus, ComponentKind, ComponentState, CustomComponent};

/// Your own cards for tools, and the views of your own component types. Provide it as context.
///
/// ```
/// use glassbox::ui::{Chat, Views};
/// use leptos::prelude::*;
///
/// #[derive(serde::Deserialize)]
/// struct Balance {
///     euros: f64,
/// }
///
/// #[component]
/// fn Assistant() -> impl IntoView {
///     provide_context(Views::default().card("get_balance", |it: Balance| view! { <b>{it.euros}" €"</b> }));
///     view! { <Chat base="/agent" conversation="banking" /> }
/// }
/// ```
#[derive(Clone, Default)]
#[must_use]
pub struct Views {
    cards: Vec<(&'static str, Arc<CardView>)>,
    components: Vec<Arc<ComponentView>>,
}

type CardView = dyn Fn(Signal<Call>) -> AnyView + Send + Sync;
type ComponentView = dyn Fn(&ComponentKind, Signal<ComponentState>) -> Option<AnyView> + Send + Sync;

impl Views {
    /// Shows a tool's result under its call. `name` is the tool's, or the `card` of its spec if that has one.
    ///
    /// A result that isn't a `T` is only in the call's details.
    pub fn card<T, V>(self, name: &'static str, view: impl Fn(T) -> V + Send + Sync + 'static) -> Self
    where
        T: DeserializeOwned,
        V: IntoView + 'static,
    {
        let view = Arc::new(view);
        self.live_card(name, move |call| {
            let (view, is_success) = (view.clone(), Memo::new(move |_| call.read().status == CallStatus::Success));
            move || {
                let result = is_success.get().then(|| call.read_untracked().result.clone())??;
                Some(untrack(|| T::deserialize(&*result).ok().map(&*view))?.into_any())
            }
        })
    }

    /// The same for the call's whole life, with its arguments, progress and partial results.
    pub fn live_card<V: IntoView + 'static>(
        mut self,
        name: &'static str,
        view: impl Fn(Signal<Call>) -> V + Send + Sync + 'static,
    ) -> Self {
        self.cards.push((name, Arc::new(move |call| view(call).into_any())));
        self
    }

    /// Draws a component type of your own.
    ///
    /// The view is put inside a form, which is disabled once it is answered. It answers by submitting the fields that
    /// its fallback would, such as `<button name="selectedId" value="a">`, and so works with no JavaScript too.
    pub fn component<T: CustomComponent, V: IntoView + 'static>(
        mut self,
        view: impl Fn(T, Signal<ComponentState>) -> V + Send + Sync + 'static,
    ) -> Self {
        self.components.push(Arc::new(move |kind, state| Some(view(kind.custom()?, state).into_any())));
        self
    }
}

pub(super) fn own_card(call: Signal<Call>) -> Option<AnyView> {
    let view = with_context(|views: &Views| {
        let call = call.read_untracked();
        let name = call.card.as_ref().unwrap_or(&call.name);
        views.cards.iter().rfind(|card| card.0 == name).map(|card| card.1.clone())
    })??;
    Some(view(call))
}

pub(super) fn own_component(kind: &ComponentKind, state: Signal<ComponentState>) -> Option<AnyView> {
    use_context::<Views>()?.components.iter().rev().find_map(|view| view(kind, state))
}
