//! The shop's pages, which both the server and the browser compile.

mod assistant;
mod order;

use leptos::prelude::*;
use leptos_router::components::{A, Route, Router, Routes};
use leptos_router::{SsrMode, path};

use assistant::Assistant;
pub use assistant::{Book, PageTitle, Shelf, Stars};
use order::Order;

pub fn shell(options: LeptosOptions) -> impl IntoView {
    view! {
        <!DOCTYPE html>
        <html lang="en">
            <head>
                <meta charset="utf-8" />
                <meta name="viewport" content="width=device-width, initial-scale=1" />
                <title>"The Bookshop"</title>
                <link rel="stylesheet" href="/agent/glassbox.css" />
                <link rel="stylesheet" href="/pkg/bookshop.css" />
                <AutoReload options=options.clone() />
                <HydrationScripts options />
            </head>
            <body>
                <App />
            </body>
        </html>
    }
}

#[component]
pub fn App() -> impl IntoView {
    let is_live = RwSignal::new(false);
    Effect::new(move || is_live.set(true));
    view! {
        <Router>
            <nav class="shop-nav">
                <strong>"The Bookshop"</strong>
                <A href="/">"Order"</A>
                <A href="/help">"Ask us"</A>
            </nav>
            <main class="shop-page" data-live=is_live>
                <Routes fallback=|| "There is no such page.">
                    <Route path=path!("/") view=Order />
                    // Sent whole, so that the chat shows without JavaScript too.
                    <Route path=path!("/help") view=Assistant ssr=SsrMode::Async />
                </Routes>
            </main>
        </Router>
    }
}

#[cfg(feature = "hydrate")]
#[wasm_bindgen::prelude::wasm_bindgen]
pub fn hydrate() {
    console_error_panic_hook::set_once();
    hydrate_body(App);
}
