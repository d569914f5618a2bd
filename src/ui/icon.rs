//! Line icons.

use leptos::prelude::*;

use super::erase::Erase;
use super::locale::t;

/// A decorative line icon, as large as the text around it.
#[component]
pub(crate) fn Icon(
    /// One of `icondata_lu`'s icons.
    icon: icondata_core::Icon,
) -> impl IntoView {
    view! { <svg class="gb-icon" viewBox="0 0 24 24" aria-hidden="true" inner_html=icon.data></svg> }
}

/// A step's icon, on the timeline's rail.
pub(super) fn step_mark(icon: Signal<icondata_core::Icon>) -> AnyView {
    view! { <span class="gb-step-mark">{move || view! { <Icon icon=icon.get() /> }}</span> }.erase()
}

/// A button whose label shows only as its tooltip.
pub(super) fn icon_button(
    label: &'static str,
    icon: icondata_core::Icon,
    press: impl Fn() + Send + 'static,
) -> AnyView {
    let press: Box<dyn Fn() + Send> = Box::new(press);
    view! {
        <button class="gb-button" type="button" data-variant="ghost" aria-label=t(label) title=t(label) on:click=move |_| press()>
            <Icon icon />
        </button>
    }
    .erase()
}
