//! Signing in by password or by a one-time link, and signing out.

use axum::extract::rejection::{FormRejection, QueryRejection};
use axum::extract::{DefaultBodyLimit, Query};
use axum::response::Response;
use axum::routing::{get, post};
use axum::{Form, Router};
use cookie::time::Duration;
use serde::Deserialize;

use super::SESSION;
use super::visit::{State, Visit};
use crate::accounts::{Invited, SHORTEST_PASSWORD};
use crate::protocol::Problem;
use crate::store::Credential;
use crate::ui::sign_in;

const MAX_FORM: usize = 32 << 10;

pub(super) fn routes() -> Router<State> {
    Router::new()
        .route("/sign-in", get(show_form).post(by_password))
        .route("/sign-in/link", get(show_link).post(by_link))
        .route("/sign-out", post(sign_out))
        .layer(DefaultBodyLimit::max(MAX_FORM))
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Fields {
    name: String,
    password: String,
    next: String,
    code: String,
}

async fn show_form(visit: Visit, query: Result<Query<Fields>, QueryRejection>) -> Result<Response, Problem> {
    let Query(Fields { next, .. }) = query?;
    let is_signed_in = match visit.sign_in.cookie(&visit.parts, SESSION) {
        Some(secret) => visit.accounts.holder(Credential::Session, secret).await?.is_some(),
        None => false,
    };
    Ok(if is_signed_in { visit.go(&next) } else { visit.sign_in_page("", &next, None) })
}

async fn by_password(visit: Visit, form: Result<Form<Fields>, FormRejection>) -> Result<Response, Problem> {
    let Form(Fields { name, password, next, .. }) = form?;
    let attempt = async {
        visit.count_attempt().await?;
        visit.let_in(&visit.accounts.by_password(&name, &password).await?, &next).await
    };
    Ok(attempt.await.unwrap_or_else(|problem| visit.sign_in_page(&name, &next, Some(problem))))
}

async fn show_link(visit: Visit, query: Result<Query<Fields>, QueryRejection>) -> Result<Response, Problem> {
    let Query(Fields { code, .. }) = query?;
    Ok(link_page(&visit, code, None, None).await)
}

async fn by_link(visit: Visit, form: Result<Form<Fields>, FormRejection>) -> Result<Response, Problem> {
    let Form(Fields { name, password, code, .. }) = form?;
    let attempt = async {
        visit.count_attempt().await?;
        visit.let_in(&visit.accounts.by_link(&code, &name, &password).await?, "/").await
    };
    Ok(match attempt.await {
        Ok(response) => response,
        Err(problem) => link_page(&visit, code, Some(name), Some(problem)).await,
    })
}

async fn link_page(visit: &Visit, code: String, typed: Option<String>, problem: Option<Problem>) -> Response {
    match visit.accounts.invited(&code).await {
        Ok(Invited { user, chooses_name }) => {
            let name = typed.filter(|_| chooses_name).unwrap_or(user.name);
            visit.page("Choose a password", problem, || sign_in::link(code, name, chooses_name, SHORTEST_PASSWORD))
        }
        Err(spent) => visit.page("Choose a password", problem.or(Some(spent)), sign_in::way_back),
    }
}

async fn sign_out(visit: Visit) -> Result<Response, Problem> {
    visit.end_session().await?;
    Ok(visit.with_cookie(visit.go("/sign-in"), SESSION, "", Duration::ZERO))
}
