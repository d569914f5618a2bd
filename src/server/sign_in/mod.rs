//! Glassbox's own sign-in. All its state is in the database or in cookies, so any node can serve any step.

mod account;
mod address;
mod config;
mod entry;
#[cfg(feature = "oidc")]
mod oidc;
mod visit;

use std::num::NonZeroU32;
use std::sync::Arc;

use axum::Router;
use axum::http::request::Parts;
use axum::http::{HeaderValue, header};
use axum::response::{IntoResponse, Redirect, Response};
use cookie::time::Duration;
use cookie::{Cookie, SameSite};
use percent_encoding::utf8_percent_encode;

pub use self::config::{PublicUrl, SignInConfig};
use super::{document, source};
use crate::accounts::TOKEN_PREFIX;
use crate::agent::{Agent, Finding};
use crate::outbound::RESERVED;
use crate::protocol::Problem;
use crate::store::Credential;
use crate::ui::Base;

const SESSION: &str = "glassbox_session";
/// Refused requests that an address may make for each attempt to sign in. A tab whose session has ended keeps asking.
const REFUSALS_PER_ATTEMPT: NonZeroU32 = NonZeroU32::new(30).unwrap();

pub(super) struct SignIn {
    pub(super) public_url: Option<PublicUrl>,
    config: SignInConfig,
    #[cfg(feature = "oidc")]
    provider: Option<oidc::Provider>,
}

/// Why sign-in can't start with these settings.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct SignInError(String);

impl SignIn {
    pub(super) fn new(public_url: Option<PublicUrl>, config: SignInConfig) -> Result<Self, SignInError> {
        Ok(Self {
            #[cfg(feature = "oidc")]
            provider: config.oidc.clone().map(|oidc| oidc::Provider::new(oidc, public_url.as_ref())).transpose()?,
            public_url,
            config,
        })
    }

    pub(super) async fn check(&self) -> Option<Finding> {
        #[cfg(feature = "oidc")]
        if let Some(provider) = &self.provider {
            return Some(provider.check().await);
        }
        None
    }

    /// The routes for users, and those for anyone.
    pub(super) fn routes(self: &Arc<Self>, agent: &Agent) -> (Router, Router) {
        let (state, for_anyone) = ((self.clone(), agent.clone()), entry::routes());
        #[cfg(feature = "oidc")]
        let for_anyone = for_anyone.merge(oidc::routes());
        (account::routes().with_state(state.clone()), for_anyone.with_state(state))
    }

    /// The secret that a request shows. A proxy's own `Authorization` header is passed over.
    pub(super) fn credential<'a>(&self, parts: &'a Parts) -> Option<(Credential, &'a str)> {
        match source::header(parts, "authorization").and_then(|value| value.split_once(' ')) {
            Some((scheme, token)) if scheme.eq_ignore_ascii_case("bearer") && token.starts_with(TOKEN_PREFIX) => {
                Some((Credential::Token, token))
            }
            _ => Some((Credential::Session, self.cookie(parts, SESSION)?)),
        }
    }

    /// Sends a browser to the sign-in page, and gives anything else 401.
    pub(super) async fn turn_away(&self, agent: &Agent, parts: &Parts) -> Response {
        if document::is_wanted(parts) {
            let next = parts.uri.path_and_query().map(|next| next.as_str()).filter(|next| *next != "/");
            let query = next.map(|next| format!("?next={}", utf8_percent_encode(next, RESERVED)));
            return Redirect::to(&(Base::of(parts).join("/sign-in") + &query.unwrap_or_default())).into_response();
        }
        let limit = self.config.attempts_per_minute.saturating_mul(REFUSALS_PER_ATTEMPT);
        match agent.count_attempt(&format!("refused {}", self.sender(parts)), limit).await {
            Ok(()) => ([(header::WWW_AUTHENTICATE, "Bearer")], Problem::signed_out()).into_response(),
            Err(problem) => problem.into_response(),
        }
    }

    /// With no `ConnectInfo`, all strangers count as one.
    fn sender(&self, parts: &Parts) -> String {
        let sender =
            source::peer(parts).map(|peer| address::sender(peer, &parts.headers, &self.config.trusted_proxies));
        sender.map(|sender| sender.to_string()).unwrap_or_default()
    }

    fn cookie<'a>(&self, parts: &'a Parts, name: &str) -> Option<&'a str> {
        let name = self.cookie_name(parts, name);
        let lines =
            parts.headers.get_all(header::COOKIE).iter().filter_map(|line| str::from_utf8(line.as_bytes()).ok());
        lines.flat_map(Cookie::split_parse).flatten().find(|cookie| cookie.name() == name)?.value_raw()
    }

    /// Lax, because a link from elsewhere, and the way back from an OpenID provider, must arrive with the cookie.
    fn set_cookie(&self, parts: &Parts, name: &str, value: &str, lifetime: Duration) -> Option<HeaderValue> {
        let cookie = Cookie::build((self.cookie_name(parts, name), value)).path(Base::of(parts).join("/"));
        let cookie = cookie.max_age(lifetime).http_only(true).same_site(SameSite::Lax).secure(self.is_secure());
        cookie.to_string().try_into().ok()
    }

    /// A browser lets no other host set a `__Host-` cookie, but allows one only at the root.
    fn cookie_name(&self, parts: &Parts, name: &str) -> String {
        match self.is_secure() {
            true if Base::of(parts).as_str().is_empty() => format!("__Host-{name}"),
            true => format!("__Secure-{name}"),
            false => name.to_owned(),
        }
    }

    fn is_secure(&self) -> bool {
        self.public_url.as_ref().is_some_and(PublicUrl::is_secure)
    }
}
