//! The shop's own idea of a user: each browser is one, with no account.

use axum::extract::Request;
use axum::http::header::{COOKIE, SET_COOKIE};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use uuid::Uuid;

#[derive(Clone)]
pub struct Visitor(pub String);

pub async fn recognise(mut request: Request, next: Next) -> Response {
    let cookies = request.headers().get(COOKIE).and_then(|cookies| cookies.to_str().ok()).unwrap_or_default();
    let known = cookies.split("; ").find_map(|cookie| cookie.strip_prefix("visitor=")?.parse().ok());
    let id = known.unwrap_or_else(Uuid::new_v4);
    request.extensions_mut().insert(Visitor(id.to_string()));
    let cookie = known.is_none().then(|| [(SET_COOKIE, format!("visitor={id}; Path=/; HttpOnly; SameSite=Lax"))]);
    (cookie, next.run(request).await).into_response()
}
