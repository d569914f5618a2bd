//! The pages that have no script: those of sign-in, and the one for an address that leads nowhere.

use axum::http::request::Parts;
use axum::http::{StatusCode, header};
use axum::response::{Html, IntoResponse, Response};
use leptos::prelude::{AnyView, Owner, RenderHtml, provide_context};

use super::source;
use crate::protocol::{Language, Problem};
use crate::ui::{Base, Theme, sign_in};

const POLICY: &str =
    "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'";

/// A page that says what went wrong, if anything did, with that status.
pub(super) fn page(
    parts: &Parts,
    title: &str,
    problem: Option<Problem>,
    content: impl FnOnce() -> AnyView,
) -> Response {
    let text = |name| source::header(parts, name).unwrap_or_default();
    let status = problem.as_ref().and_then(|problem| StatusCode::from_u16(problem.status).ok()).unwrap_or_default();
    let retry_after = problem.as_ref().and_then(|problem| Some([(header::RETRY_AFTER, problem.retry_after?)]));
    let html = Owner::new_root(None).with(|| {
        provide_context(Base::of(parts));
        provide_context(Language::for_request(text("cookie"), text("accept-language")));
        sign_in::document(title, Theme::from_cookies(text("cookie")), problem, content()).to_html()
    });
    (status, retry_after, [(header::CONTENT_SECURITY_POLICY, POLICY)], Html(html)).into_response()
}

/// Whether a person is opening the address, rather than a script calling it.
pub(super) fn is_wanted(parts: &Parts) -> bool {
    source::header(parts, "accept").is_some_and(|accepted| accepted.contains("text/html"))
}

pub(super) async fn not_found(parts: Parts) -> Response {
    let problem = Problem::new(404, "There is nothing at this address.");
    // Without the bundle there is no page to lead back to.
    if cfg!(feature = "bundle") && is_wanted(&parts) {
        return page(&parts, "Not found", Some(problem), sign_in::way_home);
    }
    problem.into_response()
}
