//! A list of options that a text field steers, while the focus stays in that field.

use leptos::ev::KeyboardEvent;
use leptos::prelude::*;
use wasm_bindgen::prelude::*;

use super::erase::Erase;

#[wasm_bindgen]
extern "C" {
    type Scrollable;
    #[wasm_bindgen(method, js_name = scrollIntoView)]
    fn reveal(this: &Scrollable, options: &JsValue);
}

/// Which option is marked.
#[derive(Clone, Copy)]
pub(super) struct Listbox {
    /// The list's id, with which those of its options begin.
    pub(super) id: &'static str,
    pub(super) marked: RwSignal<usize>,
}

impl Listbox {
    pub(super) fn new(id: &'static str) -> Self {
        Self { id, marked: RwSignal::new(0) }
    }

    /// Takes the arrow keys, unless an IME needs them or there are no options.
    pub(super) fn steer(self, event: &KeyboardEvent, count: usize) {
        let step = match event.key().as_str() {
            _ if count == 0 || event.is_composing() => return,
            "ArrowDown" => 1,
            "ArrowUp" => count - 1,
            _ => return,
        };
        event.prevent_default();
        let next = (self.marked.get_untracked() + step) % count;
        self.marked.set(next);
        document().get_element_by_id(&self.option_id(next)).inspect(|option| {
            let options = js_sys::JSON::parse(r#"{ "block": "nearest" }"#).unwrap_or_default();
            option.unchecked_ref::<Scrollable>().reveal(&options);
        });
    }

    /// For the field's `aria-activedescendant`.
    pub(super) fn marked_id(self) -> String {
        self.option_id(self.marked.get())
    }

    /// The options, of which a click marks one and then calls `on_choose`.
    pub(super) fn options(self, contents: impl Iterator<Item = AnyView>, on_choose: Callback<()>) -> AnyView {
        let option = move |(index, content): (usize, AnyView)| {
            let choose = move |_| {
                self.marked.set(index);
                on_choose.run(());
            };
            view! {
                <li id=self.option_id(index) role="option" aria-selected=move || (self.marked.get() == index).to_string() on:click=choose>
                    {content}
                </li>
            }
        };
        contents.enumerate().map(option).collect_view().erase()
    }

    fn option_id(self, index: usize) -> String {
        format!("{}-{index}", self.id)
    }
}
