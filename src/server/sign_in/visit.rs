//! What the handlers of the sign-in pages share.

use std::convert::Infallible;
use std::sync::Arc;

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::http::{StatusCode, header};
use axum::response::{Html, IntoResponse, Redirect, Response};
use cookie::time::Duration;
use leptos::prelude::{AnyView, Owner, RenderHtml, provide_context};

use super::{SESSION, SignIn};
use crate::accounts::Accounts;
use crate::agent::Agent;
use crate::protocol::{Language, Problem};
use crate::server::source;
use crate::store::User;
use crate::ui::{Base, Theme, sign_in};

const POLICY: &str =
    "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'";

pub(super) type State = (Arc<SignIn>, Agent);

pub(super) struct Visit {
    pub(super) sign_in: Arc<SignIn>,
    pub(super) accounts: Accounts,
    pub(super) parts: Parts,
    agent: Agent,
}

impl FromRequestParts<State> for Visit {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, state: &State) -> Result<Self, Infallible> {
        let (sign_in, agent) = state.clone();
        Ok(Self { sign_in, accounts: agent.accounts(), parts: parts.clone(), agent })
    }
}

impl Visit {
    pub(super) async fn count_attempt(&self) -> Result<(), Problem> {
        let subject = format!("sign-in {}", self.sign_in.sender(&self.parts));
        self.agent.count_attempt(&subject, self.sign_in.config.attempts_per_minute).await
    }

    /// Gives the browser a new session in the place of any that it had, and sends it on.
    pub(super) async fn let_in(&self, user: &User, next: &str) -> Result<Response, Problem> {
        self.end_session().await?;
        let days = self.sign_in.config.session_days.get();
        let secret = self.accounts.open_session(user, days.into()).await?;
        Ok(self.with_cookie(self.go(next), SESSION, &secret, Duration::days(days.into())))
    }

    pub(super) async fn end_session(&self) -> Result<(), Problem> {
        let Some(secret) = self.sign_in.cookie(&self.parts, SESSION) else { return Ok(()) };
        self.accounts.end_session(secret).await
    }

    pub(super) fn with_cookie(&self, mut response: Response, name: &str, value: &str, lifetime: Duration) -> Response {
        if let Some(cookie) = self.sign_in.set_cookie(&self.parts, name, value, lifetime) {
            response.headers_mut().append(header::SET_COOKIE, cookie);
        }
        response
    }

    /// Redirects to one of this server's paths. Anything that could lead elsewhere leads home.
    pub(super) fn go(&self, path: &str) -> Response {
        let is_plain = path.bytes().all(|byte| byte.is_ascii_graphic() && byte != b'\\');
        let is_ours = is_plain && path.starts_with('/') && !path.contains("//");
        Redirect::to(&Base::of(&self.parts).join(if is_ours { path } else { "/" })).into_response()
    }

    pub(super) fn sign_in_page(&self, name: &str, next: &str, problem: Option<Problem>) -> Response {
        #[cfg(feature = "oidc")]
        let provider = self.sign_in.provider.as_ref().map(|provider| provider.title().to_owned());
        #[cfg(not(feature = "oidc"))]
        let provider = None;
        self.page("Sign in", problem, || sign_in::form(name.to_owned(), next.to_owned(), provider))
    }

    /// A page that says what went wrong, if anything did, with that status.
    pub(super) fn page(&self, title: &str, problem: Option<Problem>, content: impl FnOnce() -> AnyView) -> Response {
        let text = |name| source::header(&self.parts, name).unwrap_or_default();
        let status = problem.as_ref().and_then(|problem| StatusCode::from_u16(problem.status).ok()).unwrap_or_default();
        let retry_after = problem.as_ref().and_then(|problem| Some([(header::RETRY_AFTER, problem.retry_after?)]));
        let html = Owner::new_root(None).with(|| {
            provide_context(Base::of(&self.parts));
            provide_context(Language::for_request(text("cookie"), text("accept-language")));
            sign_in::document(title, Theme::from_cookies(text("cookie")), problem, content()).to_html()
        });
        (status, retry_after, [(header::CONTENT_SECURITY_POLICY, POLICY)], Html(html)).into_response()
    }
}
