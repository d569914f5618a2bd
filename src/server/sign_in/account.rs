//! A user's own page: their API tokens, and the way out.

use axum::extract::rejection::FormRejection;
use axum::response::Response;
use axum::routing::get;
use axum::{Form, Router};
use serde::Deserialize;

use super::visit::{State, Visit};
use crate::protocol::Problem;
use crate::server::Door;
use crate::store::Credential;
use crate::ui::sign_in;

pub(super) fn routes() -> Router<State> {
    Router::new().route("/account", get(show).post(change))
}

#[derive(Deserialize)]
struct Change {
    /// The name of a token to make, unless one is revoked.
    #[serde(default)]
    create: String,
    revoke: Option<String>,
}

async fn show(door: Door, visit: Visit) -> Result<Response, Problem> {
    check_session(&visit)?;
    page(door, visit, None).await
}

async fn change(door: Door, visit: Visit, form: Result<Form<Change>, FormRejection>) -> Result<Response, Problem> {
    check_session(&visit)?;
    let outcome = match form?.0 {
        Change { revoke: Some(name), .. } => match visit.accounts.revoke_token(&door.user, &name).await {
            Ok(()) => return Ok(visit.go("/account")),
            Err(problem) => Err(problem),
        },
        Change { create, .. } => visit.accounts.create_token(&door.user, &create).await,
    };
    page(door, visit, Some(outcome)).await
}

/// A leaked token that could make others would outlive being revoked.
fn check_session(visit: &Visit) -> Result<(), Problem> {
    match visit.sign_in.credential(&visit.parts) {
        Some((Credential::Session, _)) => Ok(()),
        _ => Err(Problem::new(403, "A token can't manage tokens. Sign in, or use `glassbox user token`.")),
    }
}

async fn page(door: Door, visit: Visit, outcome: Option<Result<String, Problem>>) -> Result<Response, Problem> {
    let tokens = visit.accounts.tokens(&door.user).await?;
    let tokens = tokens.into_iter().map(|token| (token.name, token.created.strftime("%F").to_string())).collect();
    let (created, problem) = (outcome.clone().and_then(Result::ok), outcome.and_then(Result::err));
    Ok(visit.page("Account", problem, || sign_in::account(door.viewer(), tokens, created)))
}
