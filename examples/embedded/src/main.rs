//! A bookshop's site, with an agent in one of its pages.

mod stock;
mod visitor;

use std::error::Error;

use axum::{Router, middleware};
use bookshop::{App, PageTitle, Stars, shell};
use glassbox::agent::Agent;
use glassbox::model::ModelConfig;
use glassbox::server::{self, Access, User};
use glassbox::tools::{self, ToolSpec};
use leptos::prelude::*;
use leptos_axum::{LeptosRoutes, file_and_error_handler, generate_route_list};

#[tokio::main]
async fn main() -> Result<(), Box<dyn Error>> {
    let model = std::env::var("MODEL").map_err(|_| "set MODEL, as in MODEL=openai/gpt-5-mini")?;
    let find_books = ToolSpec::of::<stock::Search>("find_books", "Searches the shop's books.");
    let agent = Agent::builder()
        .model(model.parse::<ModelConfig>()?.connect()?)
        .tool(tools::from_fn(find_books, stock::find_books))
        .tool(tools::show::<Stars>("Asks the reader to rate a book."))
        .tool(tools::in_browser::<PageTitle>())
        .open("bookshop.db")
        .await?;
    let access = Access::users(async |request| {
        let visitor::Visitor(id) = request.extensions.get()?;
        Some(User::new(id, "Visitor"))
    });

    let options = get_configuration(None)?.leptos_options;
    let listener = tokio::net::TcpListener::bind(options.site_addr).await?;
    let page = options.clone();
    let app = Router::new()
        .leptos_routes(&options, generate_route_list(App), move || shell(page.clone()))
        .fallback(file_and_error_handler(shell))
        .with_state(options);
    let app = server::mount(app, "/agent", agent, access).layer(middleware::from_fn(visitor::recognise));

    println!("The bookshop is at http://{}", listener.local_addr()?);
    Ok(axum::serve(listener, app).await?)
}
