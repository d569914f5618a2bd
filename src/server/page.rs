//! The server-rendered page.

use std::sync::LazyLock;

use axum::body::{Body, Bytes};
use axum::extract::rejection::{FormRejection, PathRejection, QueryRejection};
use axum::extract::{Path, Query, Request};
use axum::http::request::Parts;
use axum::http::{HeaderMap, HeaderName, HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::get;
use axum::{Form, Router};
use futures::{StreamExt, stream};
use leptos::config::get_config_from_str;
use leptos::nonce::use_nonce;
use leptos::prelude::*;
use leptos_axum::ResponseOptions;

use super::assets::SITE;
use super::{Door, post};
use crate::protocol::{ConversationId, Language, Problem, Seq};
use crate::ui::{App, Base, Page, Refused, Rendered, Theme};

pub(super) static OPTIONS: LazyLock<LeptosOptions> = LazyLock::new(|| {
    let mut options = get_config_from_str(include_str!("../../Leptos.toml")).expect("Leptos.toml is compiled in");
    options.site_pkg_dir = format!("{}/{}", options.site_pkg_dir, SITE.version).into();
    options
});

pub(super) fn routes() -> Router {
    // Leptos sets up its executor in its router, which this page doesn't use. A host app may have done so already.
    let _ = any_spawner::Executor::init_tokio();
    let pages = ["/", "/tools", "/models"]
        .into_iter()
        .fold(Router::new(), |routes, path| routes.route(path, get(new_conversation)));
    pages
        .route("/c/{id}", get(conversation).post(posted))
        .route("/c/{id}/tools", get(conversation))
        .route("/c/{id}/models", get(conversation))
        .route("/c/{id}/at/{turn}", get(at_turn))
        .route("/c/{id}/inspect/{turn}", get(at_turn))
}

async fn new_conversation(door: Door, request: Request) -> Response {
    render(door, ConversationId::random(), None, request).await
}

async fn conversation(
    door: Door,
    id: Result<Path<ConversationId>, PathRejection>,
    request: Request,
) -> Result<Response, Problem> {
    Ok(render(door, id?.0, None, request).await)
}

async fn at_turn(
    door: Door,
    path: Result<Path<(ConversationId, Seq)>, PathRejection>,
    request: Request,
) -> Result<Response, Problem> {
    Ok(render(door, path?.0.0, None, request).await)
}

#[derive(serde::Deserialize)]
struct Target {
    component: Option<String>,
}

/// A refused post gets the page again, with what was typed and what is wrong.
async fn posted(
    door: Door,
    id: Result<Path<ConversationId>, PathRejection>,
    target: Result<Query<Target>, QueryRejection>,
    parts: Parts,
    form: Result<Form<Vec<(String, String)>>, FormRejection>,
) -> Result<Response, Problem> {
    let (Path(id), Query(Target { component }), Form(entered)) = (id?, target?, form?);
    let Err(problem) = post::take(&door, door.key(id.clone()), component.as_deref(), &entered).await else {
        return Ok(Redirect::to(&Base::of(&parts).join(&Page::Chat.path(&id))).into_response());
    };
    let status = StatusCode::from_u16(problem.status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
    let refused = Some(Refused { component, entered, problem });
    Ok((status, render(door, id, refused, Request::from_parts(parts, Body::empty())).await).into_response())
}

async fn render(door: Door, id: ConversationId, refused: Option<Refused>, request: Request) -> Response {
    let (parts, body) = request.into_parts();
    let (base, request) = (Base::of(&parts), Request::from_parts(parts, body));
    let (_, page) = Page::at(request.uri().path());
    let cookies = text(request.headers(), header::COOKIE);
    let theme = Theme::from_cookies(cookies);
    let language = Language::for_request(cookies, text(request.headers(), header::ACCEPT_LANGUAGE));
    let (rendered, folder) = (Rendered::default(), base.join(&format!("/{}", OPTIONS.site_pkg_dir)));
    let links = preloads(rendered.clone(), folder);
    let context = move || {
        provide_context(rendered.clone());
        provide_context(door.clone());
        provide_context(base.clone());
        provide_context(language);
        refused.clone().into_iter().for_each(provide_context);
    };
    let render = leptos_axum::render_app_async_with_context(context, move || shell(id.clone(), page, theme, language));
    render(request).await.map(|page| Body::from_stream(page.into_data_stream().chain(stream::once(links))))
}

/// Ends the page, since only then is it known which of the deferred modules it has used.
async fn preloads(rendered: Rendered, folder: String) -> Result<Bytes, axum::Error> {
    let used = SITE.modules.iter().filter(|(module, _)| rendered.0.read_value().contains(module));
    let link = |module, file| {
        view! { <link rel="preload" r#as="fetch" crossorigin="" href=format!("{folder}/{file}.wasm") data-module=module /> }
    };
    let links = used.flat_map(|(module, files)| files.iter().map(move |file| link(*module, file).to_html()));
    Ok(links.collect::<String>().into())
}

fn text(headers: &HeaderMap, name: HeaderName) -> &str {
    headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default()
}

fn shell(id: ConversationId, page: Page, theme: Theme, language: Language) -> impl IntoView {
    // An outside image is put in the page only once the person clicks for it.
    let policy = format!(
        "default-src 'none'; script-src 'self' 'nonce-{}' 'wasm-unsafe-eval'; style-src 'self'; connect-src 'self'; \
         img-src 'self' data: https: http:; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
        use_nonce().as_deref().unwrap_or_default()
    );
    if let (Some(response), Ok(policy)) = (use_context::<ResponseOptions>(), HeaderValue::try_from(policy)) {
        response.insert_header(header::CONTENT_SECURITY_POLICY, policy);
    }
    let base = Base::current();
    let (icon, styles) = (base.join("/favicon.svg"), base.join(&format!("/{}/glassbox.css", OPTIONS.site_pkg_dir)));
    let (root, nested) = (base.as_str().to_owned(), Some(base.as_str().to_owned()).filter(|base| !base.is_empty()));
    let owner = use_context::<Door>().map(|door| door.owner).filter(|owner| *owner != crate::store::Owner::local());
    let user = owner.map(|owner| format!("/{}", owner.as_str()));
    view! {
        <!DOCTYPE html>
        <html lang=language.tag() class="gb-page" data-theme=theme.name() data-conversation=id.to_string() data-base=nested data-user=user>
            <head>
                <meta charset="utf-8" />
                <meta name="viewport" content="width=device-width, initial-scale=1, interactive-widget=resizes-content" />
                <title>"Glassbox"</title>
                <link rel="icon" href=icon />
                <link rel="stylesheet" href=styles />
                <HydrationScripts options=OPTIONS.clone() root />
            </head>
            <body>
                <App conversation=id.clone() page />
            </body>
        </html>
    }
}
