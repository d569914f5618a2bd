//! Puts the focus somewhere near when the control that has it is removed, hidden or disabled.
//!
//! It goes to the place around the control, and not to the next button, where a second Enter could approve something.

use std::cell::RefCell;
use std::iter::successors;
use std::sync::Once;
use std::time::Duration;

use js_sys::{Function, JSON};
use leptos::html::Textarea;
use leptos::prelude::{Effect, Get, NodeRef, document, set_timeout};
use wasm_bindgen::prelude::*;
use web_sys::{Element, Event};

/// Only the control and its ancestors are watched, so an answer that streams elsewhere costs nothing here.
const WATCHED: &str = r#"{ "childList": true, "attributeFilter": ["hidden", "disabled", "open"] }"#;
/// What can stand in for a control inside it.
const PLACES: &str =
    "[tabindex], details, li[id], .gb-models > li, .gb-call, .gb-turn, .gb-versions, .gb-sheet, .gb-sidebar";
/// Buttons that the focus goes back to when the editor that they opened closes.
const OPENERS: &str = ".gb-said-row button";
const COMPOSER: &str = "textarea[name=message]";

#[wasm_bindgen]
extern "C" {
    type MutationObserver;
    #[wasm_bindgen(constructor)]
    fn new(callback: &Function) -> MutationObserver;
    #[wasm_bindgen(method)]
    fn observe(this: &MutationObserver, target: &Element, options: &JsValue);
    #[wasm_bindgen(method)]
    fn disconnect(this: &MutationObserver);

    type Focusable;
    #[wasm_bindgen(method)]
    fn focus(this: &Focusable, options: &JsValue);

    type Media;
    #[wasm_bindgen(js_name = matchMedia)]
    fn media(query: &str) -> Media;
    #[wasm_bindgen(method, getter)]
    fn matches(this: &Media) -> bool;
}

#[derive(Clone, Default)]
struct Trail {
    /// The focused control, then its ancestors up to the root of Glassbox's part of the page.
    path: Vec<Element>,
    /// The last of the [`OPENERS`] that had the focus.
    opener: Option<Element>,
}

thread_local! {
    static TRAIL: RefCell<Trail> = RefCell::default();
    static CHECK_SOON: Function = Closure::<dyn Fn()>::new(check_soon).into_js_value().unchecked_into();
    static OBSERVER: MutationObserver = CHECK_SOON.with(MutationObserver::new);
}

/// Starts following the focus, once for the whole page.
pub(super) fn keep() {
    static KEEPING: Once = Once::new();
    KEEPING.call_once(|| {
        let focused = |event: Event| follow(event.target().and_then(|target| target.dyn_into().ok()));
        let focused = Closure::<dyn Fn(Event)>::new(focused).into_js_value();
        let _ = document().add_event_listener_with_callback("focusin", focused.unchecked_ref());
        let _ = CHECK_SOON.with(|check| document().add_event_listener_with_callback("focusout", check));
        follow(document().active_element());
    });
}

/// Focuses the message box.
pub(super) fn composer() -> Option<()> {
    give(&document().query_selector(COMPOSER).ok()??)
}

/// For a text area that opens with this text, and the focus.
pub(super) fn editor(text: String) -> NodeRef<Textarea> {
    let area = NodeRef::<Textarea>::new();
    Effect::new(move |_| area.get().inspect(|area| area.set_value(&text))?.focus().ok());
    area
}

/// Whether focusing a text field would bring up a keyboard that covers half of the screen.
pub(super) fn is_touch() -> bool {
    media("(pointer: coarse)").matches()
}

fn follow(control: Option<Element>) {
    let path = successors(control, |element| element.parent_element());
    let path: Vec<_> = path.take_while(|element| matches!(element.closest(".gb"), Ok(Some(_)))).collect();
    OBSERVER.with(|observer| {
        observer.disconnect();
        let options = JSON::parse(WATCHED).unwrap_or_default();
        path.iter().for_each(|element| observer.observe(element, &options));
    });
    let opener = path.first().filter(|control| control.matches(OPENERS) == Ok(true)).cloned();
    TRAIL.with_borrow_mut(|trail| *trail = Trail { path, opener: opener.or(trail.opener.take()) });
}

/// Waits for the effects that are due, since the view that takes a control's place may focus a field of its own.
fn check_soon() {
    set_timeout(|| _ = check(), Duration::ZERO);
}

fn check() -> Option<()> {
    let Trail { path, opener } = TRAIL.with_borrow(Trail::clone);
    let (control, active) = (path.first()?, document().active_element()?);
    if is_usable(control) || active != *control && active.local_name() != "body" {
        // Either all is well, or the person has clicked beside it.
        return (active != *control).then(|| follow(None));
    }
    path.iter().find_map(|was| {
        // A view that was built again has a twin under the same id.
        let twin = document().get_element_by_id(&was.id()).filter(|_| !was.is_connected());
        let element = Some(twin.as_ref().unwrap_or(was)).filter(|element| is_usable(element))?;
        if was == control {
            give(element)
        } else if element.matches(PLACES) == Ok(true) {
            let was_editing = matches!(control.closest(".gb-editor"), Ok(Some(_)));
            opener.as_ref().filter(|_| was_editing).and_then(give).or_else(|| enter(element))
        } else {
            (element.matches(".gb, .gb-chat") == Ok(true)).then(|| start(element))?
        }
    })
}

/// Focuses a place itself, so that Tab goes on from there.
fn enter(place: &Element) -> Option<()> {
    if let Ok(Some(summary)) = place.query_selector(":scope > summary, :scope > details > summary") {
        return give(&summary);
    }
    if !place.has_attribute("tabindex") {
        place.set_attribute("tabindex", "-1").ok()?;
    }
    give(place)
}

fn start(root: &Element) -> Option<()> {
    let composer = root.query_selector(COMPOSER).ok()?.filter(|_| !is_touch());
    composer.as_ref().and_then(give).or_else(|| enter(root.query_selector("main").ok()?.as_ref().unwrap_or(root)))
}

/// Gives `None` if the element can't take the focus.
fn give(element: &Element) -> Option<()> {
    element.unchecked_ref::<Focusable>().focus(&JSON::parse(r#"{ "preventScroll": true }"#).ok()?);
    (document().active_element()? == *element).then_some(())
}

fn is_usable(element: &Element) -> bool {
    element.is_connected() && element.matches(":disabled, [hidden], [hidden] *") == Ok(false)
}
