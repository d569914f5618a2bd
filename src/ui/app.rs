//! The whole page: the list of conversations beside the open one.

use leptos::ev;
use leptos::prelude::*;

use super::Page;
use super::chat::ChatPane;
use super::deferred::{INSPECTOR, MARKDOWN, MODELS, TOOLS};
use super::erase::Erase;
use super::icon::Icon;
use super::keeping::{Options, Shelf, Toasts};
use super::locale::t;
use super::palette::Palette;
use super::reactive::listen;
use super::route::Router;
use super::sidebar::Sidebar;
use super::viewer::Viewer;
use crate::protocol::ConversationId;

/// The page that the `glassbox` command serves.
#[component]
pub fn App(
    /// The conversation to open first.
    conversation: ConversationId,
    /// What to show of it.
    #[prop(optional)]
    page: Page,
) -> impl IntoView {
    let router = Router::new(conversation, page);
    provide_context(router);
    Viewer::provide();
    let (shelf, palette) = (Shelf::new(router), NodeRef::new());
    let on_turn = Callback::new(move |()| {
        router.settle();
        shelf.changed.notify();
    });
    let on_filed = Callback::new(move |()| shelf.changed.notify());
    listen(ev::popstate, move |_| router.arrive());
    // Whatever the person does next is likely to bring text that the server hasn't rendered.
    listen(ev::pointerover, |_| _ = MARKDOWN.get());
    listen(ev::input, |_| _ = MARKDOWN.get());
    Effect::new(move || {
        super::focus::keep();
        let _ = document().document_element().map(|html| html.set_attribute("data-hydrated", ""));
    });
    let chat = move |conversation, at| view! { <ChatPane conversation at on_turn on_filed /> }.erase();
    let content = move || {
        let conversation = router.conversation.get();
        match router.page.get() {
            Page::Chat => chat(conversation, None),
            Page::At(at) => chat(conversation, Some(at)),
            Page::Models => MODELS.view(move |page| page(conversation, router)),
            Page::Inspector(turn) => INSPECTOR.view(move |page| page(conversation, turn, router)),
            Page::Tools => TOOLS.view(move |page| page(conversation, router)),
        }
    };

    view! {
        <div class="gb gb-app">
            <Sidebar shelf palette />
            <main class="gb-main">
                <div class="gb-bar">
                    <button class="gb-button" data-variant="ghost" popovertarget="gb-sidebar" aria-label=t("Conversations")>
                        <Icon icon=icondata_lu::LuPanelLeft />
                    </button>
                    "Glassbox"
                </div>
                {content}
            </main>
            <Options shelf />
            <Palette shelf dialog=palette />
            <Toasts shelf />
        </div>
    }
}
