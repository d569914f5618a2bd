//! A chat inside another app's page.

use leptos::context::Provider;
use leptos::prelude::*;

use super::banner::banner;
use super::base::Base;
use super::chat::ChatPane;
use super::erase::Erase;
use super::route::Router;
use crate::protocol::{ConversationId, Problem};

/// A live conversation with an agent that `server::mount` has added to your app.
///
/// It is rendered on the server for the user that the mount's `Access` finds in the page's request, and leaves the
/// page's address, title, focus and theme alone. Link to `{base}/glassbox.css` in your page's head.
///
/// ```
/// use glassbox::ui::Chat;
/// use leptos::prelude::*;
///
/// #[component]
/// fn Support() -> impl IntoView {
///     view! { <Chat base="/agent" conversation="support" /> }
/// }
/// ```
#[component]
pub fn Chat(
    /// The path at which the browser finds the agent. The chats on one page must share it.
    #[prop(into)]
    base: String,
    /// Which of the user's conversations: 1 to 128 of `A-Za-z0-9_-`. It is created by its first message.
    #[prop(into)]
    conversation: String,
    /// Called when a turn begins, from this page or any other.
    #[prop(into, optional)]
    on_turn: Option<Callback<()>>,
) -> impl IntoView {
    let base = Base::new(&base);
    base.adopt();
    let own = base.clone();
    let pane = move || match ConversationId::try_from(conversation.clone()) {
        Ok(conversation) => {
            view! { <ChatPane conversation on_turn=on_turn.unwrap_or_else(|| Callback::new(drop)) /> }.erase()
        }
        Err(error) => banner(Problem::new(422, format!("This chat can't open: {error}."))),
    };
    let content = move || {
        #[cfg(feature = "ssr")]
        crate::server::mount::note_page();
        if !cfg!(target_arch = "wasm32") {
            return pane();
        }
        // Left running, it would send its messages to the other chat's agent.
        let is_displaced = RwSignal::new(false);
        Effect::new(move |_| own.is_displaced().then(|| is_displaced.set(true)));
        let refusal = || banner(Problem::new(409, "This page has another agent's chat. It can have only one agent's."));
        (move || if is_displaced.get() { refusal() } else { pane() }).erase()
    };
    view! {
        <div class="gb gb-embedded">
            <Provider value=base>{content()}</Provider>
        </div>
    }
    .erase()
}

/// Whether the page is another app's, in which nothing outside the chat is Glassbox's to change.
pub(super) fn is_embedded() -> bool {
    use_context::<Router>().is_none()
}
