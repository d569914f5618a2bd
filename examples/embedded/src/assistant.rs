//! The page with the chat, and what the shop adds to it: a card, a component type and a browser tool.

use glassbox::browser_tools::{BrowserTool, BrowserTools, NoArguments};
use glassbox::protocol::{Choice, ComponentKind, ComponentState, CustomComponent, Payload, Selection};
use glassbox::ui::{Chat, Views, file_address};
use leptos::prelude::*;
use serde::{Deserialize, Serialize};

#[component]
pub fn Assistant() -> impl IntoView {
    provide_context(Views::default().card("find_books", shelf).component(stars));
    provide_context(BrowserTools::default().with::<PageTitle>());
    view! { <Chat base="/agent" conversation="help" /> }
}

#[derive(Serialize, Deserialize)]
pub struct Shelf {
    pub books: Vec<Book>,
    /// The address of the same list as a file.
    pub list: String,
}

#[derive(Serialize, Deserialize)]
pub struct Book {
    pub title: String,
    pub by: String,
    pub copies: u32,
}

fn shelf(Shelf { books, list }: Shelf) -> impl IntoView {
    let book = |Book { title, by, copies }| {
        let stock = if copies == 0 { "Sold out".into() } else { format!("{copies} in stock") };
        view! { <li><cite>{title}</cite><span>{by}</span><small>{stock}</small></li> }
    };
    view! {
        <ul class="shelf">{books.into_iter().map(book).collect_view()}</ul>
        <a href=file_address(&list) download="">"Save this list"</a>
    }
}

#[derive(Serialize, Deserialize, schemars::JsonSchema)]
pub struct Stars {
    /// The book's title.
    book: String,
}

impl CustomComponent for Stars {
    const TYPE: &str = "stars";

    fn fallback(&self) -> ComponentKind {
        let options = (1..=5).map(|count| Choice::new(count.to_string(), format!("{count} of 5")));
        Selection::new(format!("Rate {}", self.book), options).into()
    }
}

fn stars(Stars { book }: Stars, state: Signal<ComponentState>) -> impl IntoView {
    let star = move |count: u8| {
        let answer = ComponentState::Answered(Payload::select(count.to_string()));
        let is_chosen = move || (state.get() == answer).to_string();
        view! { <button name="selectedId" value=count aria-label=format!("{count} of 5") aria-pressed=is_chosen>"★"</button> }
    };
    view! { <p class="stars">"How was "<cite>{book}</cite>"?"<span>{(1..=5).map(star).collect_view()}</span></p> }
}

pub struct PageTitle;

impl BrowserTool for PageTitle {
    const NAME: &str = "get_page_title";
    const TITLE: &str = "This page";
    const DESCRIPTION: &str = "Gets the title of the page that the reader has open.";
    const NEEDS_APPROVAL: bool = false;
    type Arguments = NoArguments;
    type Output = String;

    async fn run(_: NoArguments) -> Result<String, String> {
        Ok(document().title())
    }
}
