//! The HTTP doors onto an [`Agent`]: the page, its server functions and the JSON API.

mod access;
mod ag_ui;
mod api;
#[cfg(feature = "bundle")]
mod assets;
mod base;
mod catalog;
mod connection;
mod document;
pub(crate) mod feed;
mod files;
mod guard;
mod inspector;
mod library;
mod metrics;
pub(crate) mod mount;
mod openapi;
#[cfg(feature = "bundle")]
mod page;
mod post;
mod problem;
mod sign_in;
mod source;
mod styles;
mod ui_chat;

use std::net::SocketAddr;

use axum::extract::{FromRequestParts, Request};
use axum::http::request::Parts;
use axum::response::IntoResponse;
use axum::routing::{get, post};
use axum::{Extension, Router, middleware};
use leptos::prelude::provide_context;
use leptos::server_fn::error::SERVER_FN_ERROR_HEADER;
use tokio::net::{TcpListener, TcpSocket};

use crate::agent::Agent;
use crate::protocol::{ConversationId, Problem};
pub use crate::store::User;
use crate::store::{Key, Owner};
use crate::ui::Viewer;
pub use access::Access;
pub use mount::mount;
use openapi::Operation;
pub use sign_in::{PublicUrl, SignInConfig, SignInError};

/// What a request is served with: the agent, and who is asking.
#[derive(Clone)]
pub(crate) struct Door {
    pub(crate) agent: Agent,
    pub(crate) owner: Owner,
    pub(crate) user: User,
    /// Whether Glassbox's own sign-in let them in.
    has_account: bool,
    pub(crate) seats: feed::Seats,
}

/// Why the server can't listen.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ListenError {
    /// The address can't be bound.
    #[error("can't listen on {0}: {1}. Choose another `listen` address")]
    Bind(SocketAddr, std::io::Error),
}

impl Door {
    /// The agent, for what only an administrator may do.
    pub(crate) fn administer(&self) -> Result<&Agent, Problem> {
        let refused = || Problem::new(403, "Only an administrator can do that.");
        self.user.is_administrator.then_some(&self.agent).ok_or_else(refused)
    }

    pub(crate) fn viewer(&self) -> Viewer {
        let (name, is_administrator) = (self.user.name.clone(), self.user.is_administrator);
        Viewer { name, is_administrator, has_account: self.has_account }
    }

    pub(crate) fn key(&self, id: ConversationId) -> Key {
        Key { owner: self.owner.clone(), id }
    }
}

impl<S: Sync> FromRequestParts<S> for Door {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Problem> {
        parts.extensions.get().cloned().ok_or_else(Problem::signed_out)
    }
}

/// Binds an address, with room for a burst of connections.
pub fn listen(address: SocketAddr) -> Result<TcpListener, ListenError> {
    let bind = || {
        let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
        socket.set_reuseaddr(cfg!(unix))?;
        socket.bind(address)?;
        socket.listen(4096)
    };
    bind().map_err(|error| ListenError::Bind(address, error))
}

/// Serves the agent until the future is dropped, under the path of its public URL if it has one.
pub async fn serve(listener: TcpListener, agent: Agent, access: Access) -> std::io::Result<()> {
    let address = listener.local_addr()?;
    if matches!(access.0, access::Rule::ThisMachine) && !address.ip().is_loopback() {
        return Err(std::io::Error::other(format!("refusing to serve {address} with no sign-in. Use 127.0.0.1")));
    }
    let routes = match access.own_sign_in().and_then(|sign_in| sign_in.public_url.as_ref()).map(PublicUrl::path) {
        None | Some("") => router(agent, access),
        Some(path) => Router::new().nest_service(path, router(agent, access.clone())),
    };
    match connection::accept(listener, routes).await {}
}

/// All of the agent's routes, for those whom `access` lets in. It may be nested under any path.
pub fn router(agent: Agent, access: Access) -> Router {
    routes(guard::Gate::new(agent, access))
}

fn routes(gate: guard::Gate) -> Router {
    let agent = gate.agent.clone();
    let (for_users, for_anyone) = openapi::routes();
    let for_users =
        for_users.route("/api/page/{function}", post(server_function)).route("/c/{id}/form", post(mount::posted));
    let for_anyone = for_anyone.route("/glassbox.css", get(styles::sheet));
    #[cfg(feature = "bundle")]
    let (for_users, for_anyone) = (for_users.merge(page::routes()), for_anyone.merge(assets::routes()));
    let (account, entry) = gate.access.own_sign_in().map(|sign_in| sign_in.routes(&agent)).unwrap_or_default();
    let (for_users, for_anyone) = (for_users.merge(account), for_anyone.merge(entry));
    for_users
        .fallback(document::not_found)
        .layer(middleware::from_fn_with_state(gate.clone(), guard::admit))
        .merge(for_anyone)
        .method_not_allowed_fallback(async || Problem::new(405, "This address doesn't take that method."))
        .layer(middleware::from_fn_with_state(gate, guard::guard))
        .merge(health().add_to(Router::new()).layer(Extension(agent)))
}

/// Stands outside the guard, since a load balancer's probe names any host.
fn health() -> Operation {
    let check = async |Extension(agent): Extension<Agent>| agent.trouble().borrow().clone().map_or(Ok("ok"), Err);
    Operation::get("/healthz", check)
        .named("checkHealth", "`ok`, or 503 while the database takes no writes")
        .for_anyone()
        .reply_in("text/plain; charset=utf-8")
}

async fn server_function(door: Door, request: Request) -> impl IntoResponse {
    let mut response = leptos_axum::handle_server_fns_with_context(move || provide_context(door.clone()), request)
        .await
        .into_response();
    // Leptos gives every refusal the status 500.
    if response.headers().contains_key(SERVER_FN_ERROR_HEADER) {
        let (parts, body) = response.into_parts();
        let body = axum::body::to_bytes(body, usize::MAX).await.unwrap_or_default();
        return serde_json::from_slice(&body)
            .map_or_else(|_| (parts, body.clone()).into_response(), Problem::into_response);
    }
    response.headers_mut().extend(feed::UNBUFFERED);
    response
}
