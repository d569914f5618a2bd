//! The page's addresses.

use leptos::ev::MouseEvent;
use leptos::prelude::*;
use wasm_bindgen::JsValue;

use super::base::{Base, under_base};
use super::icon::Icon;
use super::locale::t;
use super::reactive::change;
use crate::protocol::{ConversationId, Seq};

/// What the page shows of a conversation.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Page {
    /// Its thread.
    #[default]
    Chat,
    /// Its thread, at this turn.
    At(Seq),
    /// Its tools.
    Tools,
    /// The models that it can choose from.
    Models,
    /// The inspector, at the turn with this id.
    Inspector(Seq),
}

/// Where the page is. The [`App`](super::App) provides it.
#[derive(Clone, Copy)]
pub(super) struct Router {
    pub(super) conversation: RwSignal<ConversationId>,
    pub(super) page: RwSignal<Page>,
    /// The text that a search found, until the thread has opened at it.
    pub(super) found: StoredValue<String>,
    /// The earlier turn from which the inspector was opened.
    pub(super) left: StoredValue<Option<Seq>>,
}

impl Page {
    /// The conversation that a path names, if any, and its page.
    pub fn at(path: &str) -> (Option<ConversationId>, Self) {
        let mut parts = path.split('/').skip(1).peekable();
        let id = parts.next_if_eq(&"c").and_then(|_| parts.next()?.to_owned().try_into().ok());
        match parts.next() {
            Some("at") => (id, parts.next().and_then(|turn| turn.parse().ok()).map_or(Self::Chat, Self::At)),
            Some("tools") => (id, Self::Tools),
            Some("models") => (id, Self::Models),
            // No turn has the id 0, so the page says that there is none.
            Some("inspect") => (id, Self::Inspector(parts.next().and_then(|turn| turn.parse().ok()).unwrap_or(0))),
            _ => (id, Self::Chat),
        }
    }

    /// What the address bar names.
    pub(crate) fn here() -> (Option<ConversationId>, Self) {
        let path = location().pathname().unwrap_or_default();
        Self::at(path.strip_prefix(Base::current().as_str()).unwrap_or(&path))
    }

    pub(crate) fn address(self, conversation: &ConversationId) -> String {
        under_base(&self.path(conversation))
    }

    /// Its address within the router.
    pub(crate) fn path(self, conversation: &ConversationId) -> String {
        match self {
            Self::Chat => format!("/c/{conversation}"),
            Self::At(turn) => format!("/c/{conversation}/at/{turn}"),
            Self::Tools => format!("/c/{conversation}/tools"),
            Self::Models => format!("/c/{conversation}/models"),
            Self::Inspector(turn) => format!("/c/{conversation}/inspect/{turn}"),
        }
    }
}

impl Router {
    pub(super) fn new(conversation: ConversationId, page: Page) -> Self {
        let (found, left) = Default::default();
        Self { conversation: RwSignal::new(conversation), page: RwSignal::new(page), found, left }
    }

    /// Follows a link without loading the page again. With a modifier key, the link is the browser's to open.
    pub(super) fn follow(self, click: &MouseEvent, address: &str) {
        if !(click.ctrl_key() || click.meta_key() || click.shift_key() || click.alt_key()) {
            click.prevent_default();
            self.go(address);
        }
    }

    pub(super) fn go(self, address: &str) {
        let _ = window().history().map(|history| history.push_state_with_url(&JsValue::NULL, "", Some(address)));
        self.arrive();
    }

    /// Opens a new conversation.
    pub(super) fn go_home(self) {
        self.go(&under_base("/"));
    }

    /// Shows what the address bar says.
    pub(super) fn arrive(self) {
        let (id, page) = Page::here();
        let id = id.unwrap_or_else(ConversationId::random);
        // A link to an anchor on the page also ends up here, and changes nothing.
        change(&self.conversation, &id);
        change(&self.page, &page);
    }

    /// Gives a new conversation its address, once there is something at it. A new turn leaves an old one's behind.
    pub(super) fn settle(self) {
        *self.page.write_untracked() = Page::Chat;
        let address = Page::Chat.address(&self.conversation.read_untracked());
        // Even to the same address, this takes the browser longer than a frame of an answer does.
        if location().pathname().as_ref() != Ok(&address) {
            let _ =
                window().history().map(|history| history.replace_state_with_url(&JsValue::NULL, "", Some(&address)));
        }
    }
}

/// Leads from a page of settings to the thread.
#[component]
pub(super) fn Back(conversation: ConversationId, router: Router, #[prop(optional)] to: Page) -> impl IntoView {
    let back = StoredValue::new(to.address(&conversation));
    view! {
        <a class="gb-back" href=back.get_value() on:click=move |click| router.follow(&click, &back.get_value())>
            <Icon icon=icondata_lu::LuArrowLeft />
            {t("Back to the conversation")}
        </a>
    }
}
