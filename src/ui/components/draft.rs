//! Reads a form's controls, and keeps their values across a reload.
//!
//! The controls own their values, and no signal mirrors them: hydration then can't wipe what was typed before it.

use js_sys::Array;
use wasm_bindgen::JsCast;
use web_sys::{FormData, HtmlElement, HtmlFormElement, HtmlInputElement, HtmlSelectElement, HtmlTextAreaElement};

use crate::ui::browser::{recall, remember};
use crate::ui::transport;

/// Names and values, as a form posts them.
pub(super) type Post = Vec<(String, String)>;

/// What `form` would post, less the button.
pub(super) fn read(form: &HtmlFormElement) -> Post {
    let Ok(data) = FormData::new_with_form(form) else { return Post::new() };
    let pairs = Array::from(&data).to_vec().into_iter().map(|entry| Array::from(&entry));
    pairs.filter_map(|pair| pair.get(0).as_string().zip(pair.get(1).as_string())).collect()
}

/// The values under `name` that aren't empty.
pub(super) fn values<'a>(post: &'a Post, name: &str) -> Vec<&'a str> {
    post.iter().filter(|(key, value)| key == name && !value.is_empty()).map(|(_, value)| value.as_str()).collect()
}

pub(super) fn keep(key: &str, post: &Post) {
    remember(key, &serde_json::to_string(post).unwrap_or_default());
}

pub(super) fn forget(key: &str) {
    remember(key, "");
}

/// Puts the draft in each control that still holds its `initial` value: anything else was typed since, and is newer.
pub(super) fn restore(form: &HtmlFormElement, key: &str, initial: &Post) {
    let current = read(form);
    let draft: Option<Post> = recall(key).and_then(|draft| transport::read(draft.as_bytes()).ok());
    let mut typed = false;
    for (name, control) in controls(form) {
        if values(&current, &name) != values(initial, &name) {
            typed = true;
        } else if let Some(draft) = &draft {
            fill(&control, &values(draft, &name));
        }
    }
    if typed {
        keep(key, &read(form));
    }
}

pub(super) fn focus(form: &HtmlFormElement, name: &str) {
    if let Some((_, control)) = controls(form).find(|(key, it)| key == name && !it.has_attribute("disabled")) {
        let _ = control.focus();
    }
}

fn controls(form: &HtmlFormElement) -> impl Iterator<Item = (String, HtmlElement)> {
    let all = form.elements();
    (0..all.length()).filter_map(move |index| {
        let control: HtmlElement = all.item(index)?.dyn_into().ok()?;
        Some((control.get_attribute("name")?, control))
    })
}

fn fill(control: &HtmlElement, values: &[&str]) {
    let first = values.first().copied().unwrap_or_default();
    if let Some(input) = control.dyn_ref::<HtmlInputElement>() {
        match input.type_().as_str() {
            "checkbox" | "radio" => input.set_checked(values.contains(&input.value().as_str())),
            _ => input.set_value(first),
        }
    } else if let Some(area) = control.dyn_ref::<HtmlTextAreaElement>() {
        area.set_value(first);
    } else if let Some(select) = control.dyn_ref::<HtmlSelectElement>() {
        select.set_value(first);
    }
}
