//! The buttons inside rendered Markdown, which share one click handler.

use std::sync::Once;
use std::time::Duration;

use leptos::prelude::{document, set_timeout, window};
use leptos::task::spawn_local;
use wasm_bindgen::JsCast;
use wasm_bindgen::closure::Closure;
use web_sys::{Element, MouseEvent};

use crate::ui::browser::copy;
use crate::ui::locale::t;

/// Starts listening, once for the whole page.
pub(super) fn listen() {
    static LISTENING: Once = Once::new();
    LISTENING.call_once(|| {
        let listener = Closure::<dyn Fn(MouseEvent)>::new(click).into_js_value();
        let _ = document().add_event_listener_with_callback("click", listener.unchecked_ref());
    });
}

fn click(event: MouseEvent) {
    let target = event.target().and_then(|target| target.dyn_into::<Element>().ok());
    let Some(button) = target.and_then(|target| target.closest(".gb-markdown button").ok()?) else { return };
    // An image may stand inside a link.
    event.prevent_default();
    match button.get_attribute("data-src") {
        Some(url) => load_image(&button, &url),
        None => copy_code(&button),
    };
}

/// Puts the image before its button, which the styles then hide: the mirror still holds that node.
fn load_image(button: &Element, url: &str) -> Option<()> {
    let image = document().create_element("img").ok()?;
    let alt = button.get_attribute("data-alt")?;
    for (name, value) in [("referrerpolicy", "no-referrer"), ("data-asked", ""), ("alt", &alt), ("src", url)] {
        image.set_attribute(name, value).ok()?;
    }
    button.before_with_node_1(&image).ok()
}

fn copy_code(button: &Element) -> Option<()> {
    let code = button.parent_element()?.next_element_sibling()?;
    let label = button.first_child()?;
    let copying = copy(&code.text_content().unwrap_or_default());
    spawn_local(async move {
        let copied = copying.await;
        if !copied && let Ok(Some(selection)) = window().get_selection() {
            let _ = selection.select_all_children(&code);
        }
        label.set_node_value(Some(&if copied { t("Copied") } else { t("Selected") }));
        set_timeout(move || label.set_node_value(Some(&t("Copy"))), Duration::from_millis(1500));
    });
    Some(())
}
