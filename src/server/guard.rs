//! What every request must pass, and what every response carries.

use axum::body::{Body, HttpBody};
use axum::extract::{DefaultBodyLimit, Request, State};
use axum::http::request::Parts;
use axum::http::{HeaderValue, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use futures::StreamExt;

use super::{Access, Door, feed, source};
use crate::agent::Agent;
use crate::protocol::{MAX_UPLOAD, Problem};

/// Room for the longest message, even with every character escaped.
const MAX_BODY: usize = 3 << 20;
const MAX_IMPORT: usize = 64 << 20;

/// What the middleware decides with.
#[derive(Clone)]
pub(super) struct Gate {
    pub(super) agent: Agent,
    pub(super) access: Access,
    pub(super) seats: feed::Seats,
}

impl Gate {
    pub(super) fn new(agent: Agent, access: Access) -> Self {
        Self { agent, access, seats: feed::Seats::default() }
    }

    pub(super) async fn door(&self, parts: &Parts) -> Result<Door, Problem> {
        let user = self.access.identify(&self.agent, parts).await?.ok_or_else(Problem::signed_out)?;
        let (owner, has_account) = (user.owner.clone(), self.access.is_sign_in());
        Ok(Door { agent: self.agent.clone(), owner, user, has_account, seats: self.seats.clone() })
    }
}

/// Refuses other sites' requests, and gives every response its policy.
pub(super) async fn guard(State(gate): State<Gate>, request: Request, next: Next) -> Response {
    let (parts, body) = request.into_parts();
    let mut response = match source::check(&gate.access.0, &parts) {
        Ok(()) => next.run(Request::from_parts(parts, body)).await,
        Err(problem) => problem.into_response(),
    };
    for (name, value) in [
        (header::CONTENT_SECURITY_POLICY, "default-src 'none'; frame-ancestors 'none'; sandbox"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::REFERRER_POLICY, "same-origin"),
        (header::CACHE_CONTROL, "no-store"),
    ] {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}

/// Gives a user's request its [`Door`], and refuses a stranger's before its body is read.
/// The answer ends when their access does.
pub(super) async fn admit(State(gate): State<Gate>, request: Request, next: Next) -> Result<Response, Problem> {
    let (mut parts, body) = request.into_parts();
    let door = match (gate.door(&parts).await, gate.access.own_sign_in()) {
        (Err(Problem { status: 401, .. }), Some(sign_in)) => return Ok(sign_in.turn_away(&gate.agent, &parts).await),
        (door, _) => door?,
    };
    let mut withdrawn = gate.access.withdrawn(gate.agent, &parts, door.owner.clone());
    parts.extensions.insert(door);
    let answering = async { Ok::<_, Problem>(next.run(read_body(Request::from_parts(parts, body)).await?).await) };
    let response = tokio::select! {
        response = answering => response?,
        () = &mut withdrawn => return Err(Problem::signed_out()),
    };
    // A body of a known length is whole already.
    Ok(response.map(|body| match body.size_hint().exact() {
        Some(_) => body,
        None => Body::from_stream(body.into_data_stream().take_until(withdrawn)),
    }))
}

async fn read_body(request: Request) -> Result<Request, Problem> {
    let (parts, body) = request.into_parts();
    let limit = match parts.uri.path() {
        super::library::IMPORT => MAX_IMPORT,
        path if path.starts_with("/api/conversations/") && path.ends_with("/files") => MAX_UPLOAD,
        _ => MAX_BODY,
    };
    let too_large = || Problem::too_large(format!("The request is over the limit of {} MB.", limit >> 20));
    if body.size_hint().lower() > limit as u64 {
        return Err(too_large());
    }
    // Read here, since server functions would read a body of any size.
    let body = axum::body::to_bytes(body, limit).await.map_err(|_| too_large())?;
    let mut request = Request::from_parts(parts, Body::from(body));
    DefaultBodyLimit::disable().apply(&mut request);
    Ok(request)
}
