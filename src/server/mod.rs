//! The HTTP doors onto an [`Agent`]: the page, its server functions and the JSON API.

mod access;
mod api;
#[cfg(feature = "bundle")]
mod assets;
mod base;
mod catalog;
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
mod source;
mod styles;
mod ui_chat;

use std::net::SocketAddr;

use axum::extract::{FromRequestParts, Request};
use axum::http::request::Parts;
use axum::response::IntoResponse;
use axum::routing::{get, post};
use axum::serve::ListenerExt;
use axum::{Extension, Router, middleware};
use leptos::prelude::provide_context;
use tokio::net::{TcpListener, TcpSocket};

use crate::agent::Agent;
use crate::protocol::{ConversationId, Problem};
pub use crate::store::User;
use crate::store::{Key, Owner};
pub use access::Access;
pub use mount::mount;
use openapi::Operation;

/// What a request is served with: the agent, and who is asking.
#[derive(Clone)]
pub(crate) struct Door {
    pub(crate) agent: Agent,
    pub(crate) owner: Owner,
    pub(crate) user: User,
    pub(crate) seats: feed::Seats,
}

/// Why the server can't listen.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ListenError {
    /// The address isn't on loopback.
    #[error("refusing to listen on {0}: there is no sign-in, so only this machine may connect. Use 127.0.0.1")]
    NotLoopback(SocketAddr),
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

/// Binds a loopback address. Any other is refused, since nobody signs in.
pub fn listen(address: SocketAddr) -> Result<TcpListener, ListenError> {
    check_loopback(address)?;
    let bind = || {
        let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
        socket.set_reuseaddr(cfg!(unix))?;
        socket.bind(address)?;
        socket.listen(4096)
    };
    bind().map_err(|error| ListenError::Bind(address, error))
}

pub(crate) fn check_loopback(address: SocketAddr) -> Result<(), ListenError> {
    if address.ip().is_loopback() { Ok(()) } else { Err(ListenError::NotLoopback(address)) }
}

/// Serves the agent until the future is dropped.
pub async fn serve(listener: TcpListener, agent: Agent, access: Access) -> std::io::Result<()> {
    let service = router(agent, access).into_make_service_with_connect_info::<SocketAddr>();
    // Events are already grouped, so they shouldn't wait for Nagle's algorithm too.
    axum::serve(listener.tap_io(|stream| _ = stream.set_nodelay(true)), service).await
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
    for_users
        .fallback(async || Problem::new(404, "There is nothing at this address."))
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
    response.headers_mut().extend(feed::UNBUFFERED);
    response
}
