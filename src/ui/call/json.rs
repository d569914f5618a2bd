//! JSON as a folding tree. Only what is open is built, a page at a time, so that size costs nothing.

use std::sync::Arc;

use leptos::prelude::*;
use serde_json::Value;

use crate::ui::erase::{Erase, list};
use crate::ui::fold::Fold;
use crate::ui::locale::t;

const PAGE_ITEMS: usize = 50;
const PAGE_BYTES: usize = 4000;
/// Arguments are unfolded if they are within this many values and levels.
const UNFOLDED: (usize, usize) = (200, 8);

/// A place in a shared value, as the position taken at each level.
#[derive(Clone)]
struct Node {
    root: Arc<Value>,
    path: Vec<usize>,
    is_unfolded: bool,
}

pub(crate) fn tree(root: Arc<Value>) -> AnyView {
    whole(Node::at(root))
}

/// A call's arguments, which a person may have to approve, with nothing folded away unless they are large.
pub(super) fn arguments(root: Arc<Value>) -> AnyView {
    let (mut values, levels) = UNFOLDED;
    whole(Node { is_unfolded: fits(&root, &mut values, levels), ..Node::at(root) })
}

fn whole(node: Node) -> AnyView {
    let inner = if node.size() > 0 { items(node) } else { leaf(node) };
    view! { <div class="gb-json">{inner}</div> }.erase()
}

/// Text of any length, starting with its first page.
pub(crate) fn text(root: Arc<Value>) -> AnyView {
    view! { <div class="gb-result-text">{leaf(Node::at(root))}</div> }.erase()
}

fn fits(value: &Value, values: &mut usize, levels: usize) -> bool {
    let inner = value.as_array().into_iter().flatten();
    inner.chain(value.as_object().into_iter().flat_map(|fields| fields.values())).all(|value| {
        *values = values.saturating_sub(1);
        *values > 0 && levels > 0 && fits(value, values, levels - 1)
    })
}

impl Node {
    fn at(root: Arc<Value>) -> Self {
        Self { root, path: Vec::new(), is_unfolded: false }
    }

    /// Its key in its parent, and its value.
    fn entry(&self) -> (String, &Value) {
        self.path.iter().fold((String::new(), &*self.root), |(_, value), &index| match value {
            Value::Object(fields) => fields.iter().nth(index).map_or((String::new(), value), |(k, v)| (k.clone(), v)),
            _ => (index.to_string(), &value[index]),
        })
    }

    fn size(&self) -> usize {
        match self.entry().1 {
            Value::Array(items) => items.len(),
            Value::Object(fields) => fields.len(),
            _ => 0,
        }
    }

    fn child(&self, index: usize) -> Self {
        Self { root: self.root.clone(), path: [&self.path[..], &[index]].concat(), ..*self }
    }
}

fn items(node: Node) -> AnyView {
    let (size, shown) = (node.size(), RwSignal::new(PAGE_ITEMS));
    view! {
        <ul>
            {list(move || 0..shown.get().min(size), |index| *index, move |index| item(node.child(index)))}
        </ul>
        {more(shown, size)}
    }
    .erase()
}

fn item(node: Node) -> AnyView {
    let ((key, value), size) = (node.entry(), node.size());
    let key = view! { <span class="gb-json-key">{key}</span> };
    if size == 0 {
        return view! { <li class="gb-json-leaf">{key} {leaf(node)}</li> }.erase();
    }
    let count = if value.is_array() { format!("[{size}]") } else { format!("{{{size}}}") };
    let summary = view! { {key} <span class="gb-json-count">{count}</span> }.erase();
    let is_brief = node.path.len() < 2 && size <= 6 && node.root.as_object().is_some_and(|fields| fields.len() <= 12);
    let open = node.is_unfolded || is_brief;
    view! { <li><Fold class="gb-json-fold" open summary>{items(node.clone())}</Fold></li> }.erase()
}

fn leaf(node: Node) -> AnyView {
    let size = match node.entry().1 {
        Value::String(text) if !text.is_empty() => text.len(),
        other => return view! { <span class="gb-json-literal">{other.to_string()}</span> }.erase(),
    };
    let shown = RwSignal::new(PAGE_BYTES);
    let start = move || node.entry().1.as_str().map(|text| text[..text.floor_char_boundary(shown.get())].to_owned());
    view! { <span class="gb-json-text">{start} {more(shown, size)}</span> }.erase()
}

fn more(shown: RwSignal<usize>, size: usize) -> Option<impl IntoView> {
    (shown.get_untracked() < size).then(|| {
        let is_whole = move || shown.get() >= size;
        view! {
            <button class="gb-button gb-more" hidden=is_whole on:click=move |_| *shown.write() *= 4>
                {move || t(format!("Show more ({}% shown)", shown.get().min(size) as u64 * 100 / size as u64))}
            </button>
        }
    })
}
