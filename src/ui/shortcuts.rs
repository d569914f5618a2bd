//! The list of tools and flows that opens when a message begins with `/`.

use leptos::ev::KeyboardEvent;
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::erase::Erase;
use super::functions;
use super::listbox::Listbox;
use super::live::Live;
use super::locale::t;
use crate::protocol::ToolListing;

#[derive(Clone, Copy)]
pub(super) struct Shortcuts {
    live: Live,
    all: RwSignal<Vec<ToolListing>>,
    /// What follows the `/`, while that is all that has been typed.
    typed: RwSignal<Option<String>>,
    matching: Memo<Vec<ToolListing>>,
    list: Listbox,
}

impl Shortcuts {
    pub(super) fn new(live: Live) -> Self {
        let (all, typed) = (RwSignal::new(Vec::<ToolListing>::new()), RwSignal::new(None::<String>));
        let matching = Memo::new(move |_| {
            let Some(typed) = typed.get() else { return Vec::new() };
            let fits =
                |tool: &ToolListing| [&tool.name, &tool.title].iter().any(|text| text.to_lowercase().contains(&typed));
            let mut tools: Vec<_> = all.get().into_iter().filter(fits).collect();
            tools.sort_by_key(|tool| (tool.name.to_lowercase() != typed, !tool.name.starts_with(&typed)));
            tools
        });
        Self { live, all, typed, matching, list: Listbox::new("gb-shortcuts") }
    }

    /// Follows the composer's text.
    pub(super) fn read(self, text: &str) {
        let typed = text.strip_prefix('/').filter(|name| !name.contains(char::is_whitespace)).map(str::to_lowercase);
        if typed.is_some() && self.typed.read_untracked().is_none() {
            let id = self.live.id.get_value();
            spawn_local(async move {
                let toolbox = functions::toolbox(id).await.unwrap_or_default();
                let tools = toolbox.sources.into_iter().flat_map(|source| source.tools);
                self.all.try_set(tools.filter(|tool| !toolbox.off.contains(&tool.id)).collect());
            });
        }
        self.typed.set(typed);
        self.list.marked.set(0);
    }

    /// Takes the arrow keys and Escape while the list is open.
    pub(super) fn steer(self, event: &KeyboardEvent) {
        let count = self.matching.read_untracked().len();
        if count > 0 && event.key() == "Escape" && !event.is_composing() {
            self.typed.set(None);
        }
        self.list.steer(event, count);
    }

    /// The message that runs the marked entry, if the list is open.
    pub(super) fn choice(self) -> Option<String> {
        self.matching.read_untracked().get(self.list.marked.get_untracked()).map(|tool| format!("/{}", tool.name))
    }

    pub(super) fn active_id(self) -> Option<String> {
        (!self.matching.read().is_empty()).then(|| self.list.marked_id())
    }
}

#[component]
pub(super) fn ShortcutList(shortcuts: Shortcuts, on_choose: Callback<()>) -> impl IntoView {
    let Shortcuts { matching, list, .. } = shortcuts;
    let content =
        |ToolListing { name, description, .. }| view! { <code>"/" {name}</code><span>{t(description)}</span> }.erase();
    view! {
        // A press here must not take the focus from the composer.
        <ul id=list.id class="gb-shortcuts" role="listbox" aria-label=t("Tools") hidden=move || matching.read().is_empty()
            on:mousedown=|press| press.prevent_default()>
            {move || list.options(matching.get().into_iter().map(content), on_choose)}
        </ul>
    }
}
