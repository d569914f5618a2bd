//! What the handlers of the sign-in pages share.

use std::sync::Arc;

use axum::extract::FromRequestParts;
use axum::http::header;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Redirect, Response};
use cookie::time::Duration;
use leptos::prelude::AnyView;

use super::{SESSION, SignIn};
use crate::accounts::Accounts;
use crate::agent::Agent;
use crate::protocol::Problem;
use crate::server::document;
use crate::store::User;
use crate::ui::{Base, sign_in};

pub(super) type State = (Arc<SignIn>, Agent);

pub(super) struct Visit {
    pub(super) sign_in: Arc<SignIn>,
    pub(super) accounts: Accounts,
    pub(super) parts: Parts,
    agent: Agent,
}

impl FromRequestParts<State> for Visit {
    type Rejection = !;

    async fn from_request_parts(parts: &mut Parts, state: &State) -> Result<Self, !> {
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
        document::page(&self.parts, title, problem, content)
    }
}
