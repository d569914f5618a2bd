//! Signing in through an OpenID provider: the code flow, with PKCE.

mod config;
mod provider;

use axum::Router;
use axum::extract::Query;
use axum::extract::rejection::QueryRejection;
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::get;
use cookie::time::Duration;
use percent_encoding::{percent_decode_str, utf8_percent_encode};
use serde::Deserialize;

pub(super) use self::config::OidcConfig;
use self::provider::Attempt;
pub(super) use self::provider::Provider;
use super::visit::{State, Visit};
use crate::accounts::secret;
use crate::outbound::RESERVED;
use crate::protocol::Problem;

const CALLBACK: &str = "/sign-in/callback";
/// Holds the attempt's secret and where to go afterwards, while the browser is at the provider.
const ATTEMPT: &str = "glassbox_attempt";
const PATIENCE: Duration = Duration::minutes(15);

pub(super) fn routes() -> Router<State> {
    Router::new().route("/sign-in/oidc", get(leave)).route(CALLBACK, get(come_back))
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Fields {
    next: String,
    state: String,
    code: String,
    error: Option<String>,
}

async fn leave(visit: Visit, query: Result<Query<Fields>, QueryRejection>) -> Result<Response, Problem> {
    let (provider, Query(Fields { next, .. })) = (provider(&visit)?, query?);
    let leaving = async {
        visit.count_attempt().await?;
        let secret = secret::random()?;
        let redirect = Redirect::to(provider.address(Attempt(&secret)).await?.as_str()).into_response();
        // A browser drops a cookie of over 4 KB.
        let next = utf8_percent_encode(if next.len() < 1000 { &next } else { "" }, RESERVED);
        Ok(visit.with_cookie(redirect, ATTEMPT, &format!("{secret}.{next}"), PATIENCE))
    };
    Ok(leaving.await.unwrap_or_else(|problem| visit.sign_in_page("", &next, Some(problem))))
}

async fn come_back(visit: Visit, query: Result<Query<Fields>, QueryRejection>) -> Result<Response, Problem> {
    let (provider, Query(Fields { state, code, error, .. })) = (provider(&visit)?, query?);
    let held = visit.sign_in.cookie(&visit.parts, ATTEMPT).and_then(|held| held.split_once('.'));
    let Some((secret, next)) = held.filter(|(secret, _)| Attempt(secret).has_state(&state)) else {
        let problem = Problem::new(400, "This sign-in took too long, or began in another browser. Try again.");
        return Ok(visit.sign_in_page("", "", Some(problem)));
    };
    let next = percent_decode_str(next).decode_utf8_lossy();
    let arriving = async {
        visit.count_attempt().await?;
        if let Some(error) = error {
            return Err(Problem::new(403, format!("The provider didn't sign you in ({error}).")));
        }
        let (subject, email) = provider.identify(Attempt(secret), code).await?;
        visit.let_in(&visit.accounts.by_provider(provider.issuer(), &subject, &email).await?, &next).await
    };
    let response = arriving.await.unwrap_or_else(|problem| visit.sign_in_page("", &next, Some(problem)));
    Ok(visit.with_cookie(response, ATTEMPT, "", Duration::ZERO))
}

fn provider(visit: &Visit) -> Result<&Provider, Problem> {
    visit.sign_in.provider.as_ref().ok_or_else(|| Problem::new(404, "This server has no OpenID provider."))
}
