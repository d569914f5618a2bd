//! Fills in formulas and colours code, once they are finished and in view.

use std::cell::{Cell, RefCell};
use std::time::Duration;

use js_sys::{Array, Function, WeakSet};
use leptos::prelude::{document, set_timeout, window};
use leptos::task::spawn_local;
use wasm_bindgen::prelude::*;
use web_sys::Element;

use super::snippet::{MAX_CODE, Snippet, typeset};
use crate::markdown::TEX;
use crate::ui::browser::find;

/// On a group of lines: its coloured HTML until that is in view, and then nothing.
const COLOURED: &str = "data-coloured";
/// A fast answer scrolls its code out of view sooner than this, and so never pays for colours that nobody reads.
const GLANCE: Duration = Duration::from_millis(1500);
/// While the page follows an answer, what comes into view within this time shares a request.
const GATHER: Duration = Duration::from_millis(50);
const RETRY: Duration = Duration::from_secs(5);
/// Keeps a request under the server's limit.
const MAX_FORMULAS: usize = 128;

#[wasm_bindgen]
extern "C" {
    type IntersectionObserver;
    #[wasm_bindgen(constructor)]
    fn new(callback: &Function) -> IntersectionObserver;
    #[wasm_bindgen(method)]
    fn observe(this: &IntersectionObserver, target: &Element);
    #[wasm_bindgen(method)]
    fn unobserve(this: &IntersectionObserver, target: &Element);
    #[wasm_bindgen(method)]
    fn disconnect(this: &IntersectionObserver);

    type Sighting;
    #[wasm_bindgen(method, getter)]
    fn target(this: &Sighting) -> Element;
    #[wasm_bindgen(method, getter, js_name = isIntersecting)]
    fn is_in_view(this: &Sighting) -> bool;
}

thread_local! {
    static OBSERVER: IntersectionObserver =
        IntersectionObserver::new(Closure::<dyn Fn(Array)>::new(sighted).into_js_value().unchecked_ref());
    /// What has yet to come into view, whether the observer has it now or not.
    static WAITING: WeakSet = WeakSet::new();
    static RESTING: Cell<bool> = const { Cell::new(false) };
    /// The texts that have a formula in view, and are about to ask.
    static GATHERING: RefCell<Vec<Element>> = const { RefCell::new(Vec::new()) };
}

/// Waits for a formula, a code block or a group of lines to come into view.
pub(super) fn watch(element: &Element) {
    WAITING.with(|waiting| waiting.add(element));
    OBSERVER.with(|observer| observer.observe(element));
}

/// While the page follows an answer, what is out of view stays so, and observing it would add ten frames a second.
pub(in crate::ui) fn rest(resting: bool) {
    if RESTING.replace(resting) != resting {
        // Observed anew, each is reported once more, wherever it is.
        OBSERVER.with(IntersectionObserver::disconnect);
        let all = document().body().map(|body| find(&body, ".gb-math, .gb-code, [data-coloured]")).unwrap_or_default();
        all.iter().filter(|element| WAITING.with(|waiting| waiting.has(element))).for_each(watch);
    }
}

fn unwatch(element: &Element) {
    WAITING.with(|waiting| waiting.delete(element));
    OBSERVER.with(|observer| observer.unobserve(element));
}

/// Watches the code block that has just been given its end mark.
pub(super) fn watch_ended(mark: Element) {
    set_timeout(move || mark.parent_element().iter().for_each(watch), GLANCE);
}

/// Watches what is finished in a text that was put in the page whole, or has stopped growing.
pub(super) fn watch_within(root: &Element, streaming: bool) {
    let selector = if streaming { ".gb-math:empty, .gb-code:has(> [data-end])" } else { ".gb-math:empty, .gb-code" };
    find(root, selector).iter().for_each(watch);
}

fn sighted(sightings: Array) {
    for sighting in sightings.iter().map(JsCast::unchecked_into::<Sighting>) {
        let element = sighting.target();
        if !sighting.is_in_view() {
            RESTING.get().then(|| OBSERVER.with(|observer| observer.unobserve(&element)));
            continue;
        }
        unwatch(&element);
        if element.has_attribute(TEX) {
            gather_formulas(&element);
        } else if element.has_attribute(COLOURED) {
            paint(&element);
        } else {
            ask_for_colours(element);
        }
    }
}

/// A formula changes the height of its line, so all those of a text are filled at once and scrolling moves nothing.
fn gather_formulas(formula: &Element) -> Option<()> {
    let text = formula.closest(".gb-markdown").ok()??;
    if GATHERING.with_borrow(|texts| texts.contains(&text)) {
        return None;
    }
    GATHERING.with_borrow_mut(|texts| texts.push(text.clone()));
    let send = move || {
        GATHERING.with_borrow_mut(|texts| texts.retain(|other| *other != text));
        for formulas in find(&text, ".gb-math:empty").chunks(MAX_FORMULAS) {
            // Or each that came into view before the answer would ask for them all again.
            formulas.iter().for_each(unwatch);
            ask(formulas.to_vec());
        }
    };
    set_timeout(send, if RESTING.get() { GATHER } else { Duration::ZERO });
    Some(())
}

fn ask_for_colours(block: Element) {
    if matches!(block.query_selector("[data-coloured]"), Ok(None)) {
        ask(vec![block]);
    }
}

fn ask(elements: Vec<Element>) {
    let (elements, snippets): (Vec<_>, Vec<_>) =
        elements.into_iter().filter_map(|element| snippet(&element).map(|snippet| (element, snippet))).unzip();
    if elements.is_empty() {
        return;
    }
    spawn_local(async move {
        let answers = match typeset(snippets.clone()).await {
            Ok(answers) => answers,
            Err(problem) if problem.status == 0 => return set_timeout(move || elements.iter().for_each(watch), RETRY),
            Err(_) => return,
        };
        for ((element, asked), html) in elements.iter().zip(snippets).zip(answers) {
            // The text may have changed meanwhile.
            if snippet(element) == Some(asked) {
                receive(element, &html);
            }
        }
    });
}

fn snippet(element: &Element) -> Option<Snippet> {
    if let Some(tex) = element.get_attribute(TEX) {
        return Some(Snippet::Formula { tex, display: element.class_list().contains("gb-display") });
    }
    let language = element.query_selector(".gb-code-head > span").ok()??.text_content()?;
    let groups: Vec<_> = find(element, ".gb-group").iter().filter_map(|group| group.text_content()).collect();
    let size: usize = groups.iter().map(String::len).sum();
    (!language.is_empty() && size <= MAX_CODE).then_some(Snippet::Code { language, groups })
}

fn receive(element: &Element, html: &[String]) {
    if element.has_attribute(TEX) {
        unwatch(element);
        return element.set_inner_html(&html.concat());
    }
    for (group, html) in find(element, ".gb-group").iter().zip(html) {
        let _ = group.set_attribute(COLOURED, html);
        watch(group);
    }
}

fn paint(group: &Element) -> Option<()> {
    let html = group.get_attribute(COLOURED).filter(|html| !html.is_empty())?;
    // New nodes would end the person's selection.
    let selection = window().get_selection().ok().flatten().filter(|selection| !selection.is_collapsed());
    if selection
        .is_some_and(|selection| selection.contains_node_with_allow_partial_containment(group, true) == Ok(true))
    {
        let group = group.clone();
        set_timeout(move || watch(&group), GLANCE);
        return None;
    }
    group.set_inner_html(&html);
    group.set_attribute(COLOURED, "").ok()
}
