//! The HTTP client for everything that Glassbox calls: models and tools.

mod answer;
mod secrets;
mod settings;
mod streaming;

use std::error::Error;
use std::sync::{Arc, LazyLock, OnceLock};
use std::time::Duration;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC};
use reqwest::header::HeaderMap;
use reqwest::redirect::{Action, Attempt, Policy};
use reqwest::{Client, ClientBuilder, Method, RequestBuilder, Response};
use rustls::ClientConfig;
use rustls_platform_verifier::ConfigVerifierExt;
use url::{Host, Url};

pub(crate) use secrets::Secrets;
pub(crate) use settings::{Environment, Seconds, VariableName, WebUrl, checked_table, process_environment};
pub(crate) use streaming::Streaming;

const NAME: &str = concat!("glassbox/", env!("CARGO_PKG_VERSION"));
const CONNECTING: Duration = Duration::from_secs(10);
/// For each origin.
const MOST_IDLE: usize = 64;

/// What to escape so that a value stays within its part of a URL.
pub(crate) const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// Why a request got no whole answer. The text is the cause in a few words, and never holds the URL.
#[derive(Debug, Clone, thiserror::Error)]
pub(crate) enum NetworkError {
    /// Nothing was sent.
    #[error("{0}")]
    Unreachable(String),
    /// The request may have arrived.
    #[error("{0}")]
    Lost(String),
}

/// The start of a response's body.
pub(crate) struct Capped {
    pub(crate) bytes: Vec<u8>,
    /// Whether there was more.
    pub(crate) cut: bool,
}

/// One that goes by the proxy variables, and one that never uses a proxy.
type Clients = [OnceLock<Result<Client, NetworkError>>; 2];

pub(crate) fn request(method: Method, url: Url) -> Result<RequestBuilder, NetworkError> {
    Ok(client(&url)?.request(method, url))
}

/// The shared client for an address.
pub(crate) fn client(url: &Url) -> Result<&'static Client, NetworkError> {
    static CLIENTS: Clients = [OnceLock::new(), OnceLock::new()];
    choose(&CLIENTS, url, Policy::custom(within_origin))
}

#[cfg(feature = "oidc")]
pub(crate) fn client_without_redirects(url: &Url) -> Result<&'static Client, NetworkError> {
    static CLIENTS: Clients = [OnceLock::new(), OnceLock::new()];
    choose(&CLIENTS, url, Policy::none())
}

fn is_loopback(url: &Url) -> bool {
    match url.host() {
        // Servers print their address as 0.0.0.0, which leads to this computer too.
        Some(Host::Ipv4(address)) => address.is_loopback() || address.is_unspecified(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        name => name == Some(Host::Domain("localhost")),
    }
}

/// A proxy can't reach this computer's loopback, and must not see what was meant to stay here.
fn choose(clients: &'static Clients, url: &Url, redirects: Policy) -> Result<&'static Client, NetworkError> {
    let is_direct = is_loopback(url);
    let builder = || if is_direct { Client::builder().no_proxy() } else { Client::builder() };
    clients[usize::from(is_direct)].get_or_init(|| build(builder().redirect(redirects))).as_ref().map_err(Clone::clone)
}

/// It is made on first use, because reading the system's certificates would slow start-up.
fn tls() -> Result<Arc<ClientConfig>, NetworkError> {
    static TLS: LazyLock<Result<Arc<ClientConfig>, rustls::Error>> = LazyLock::new(|| {
        // This fails only if the host application has installed a provider, which then serves as well.
        #[allow(deprecated, reason = "ring lacks post-quantum key exchange, but builds much faster than aws-lc")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let mut config = ClientConfig::with_platform_verifier()?;
        config.alpn_protocols = vec![b"http/1.1".to_vec()];
        Ok(config.into())
    });
    TLS.clone().map_err(|error| NetworkError::Unreachable(error.to_string()))
}

fn build(builder: ClientBuilder) -> Result<Client, NetworkError> {
    Ok(builder
        .tls_backend_preconfigured(ClientConfig::clone(&*tls()?))
        .user_agent(NAME)
        .connect_timeout(CONNECTING)
        // HTTP/2 would put every stream to a host on one connection, and queue those over its limit of about 100.
        .http1_only()
        .pool_max_idle_per_host(MOST_IDLE)
        .referer(false)
        .build()?)
}

/// Reads at most `limit` bytes of a body, and leaves the rest unread.
pub(crate) async fn read_capped(mut response: Response, limit: usize) -> Result<Capped, NetworkError> {
    let mut bytes = Vec::new();
    while let Some(piece) = response.chunk().await? {
        let room = limit - bytes.len();
        bytes.extend_from_slice(&piece[..piece.len().min(room)]);
        if piece.len() > room {
            return Ok(Capped { bytes, cut: true });
        }
    }
    Ok(Capped { bytes, cut: false })
}

/// A secret may be in any header, the query or the body, so a redirect to another origin is not followed at all.
fn within_origin(attempt: Attempt<'_>) -> Action {
    let same = attempt.previous().first().is_some_and(|first| first.origin() == attempt.url().origin());
    if same && attempt.previous().len() <= 5 { attempt.follow() } else { attempt.stop() }
}

/// The start of an HTTP/1.1 request or response. Its headers' types rule out a line break in them.
pub(crate) fn message_head(first_line: &str, headers: &HeaderMap) -> Vec<u8> {
    let lines = headers.iter().flat_map(|(name, value)| [name.as_str().as_bytes(), b": ", value.as_bytes(), b"\r\n"]);
    [first_line.as_bytes(), b"\r\n"].into_iter().chain(lines).chain([&b"\r\n"[..]]).flatten().copied().collect()
}

fn last_cause(error: &(dyn Error + 'static)) -> String {
    std::iter::successors(Some(error), |&error| error.source()).last().unwrap_or(error).to_string()
}

/// What to say when a model or an agent is [unreachable](NetworkError::Unreachable). `address` names its setting.
pub(crate) fn unreachable(what: &str, server: &str, cause: &str, address: &str) -> String {
    if cause.contains("peer certificate") {
        format!(
            "Could not reach {what} at {server}: {cause}. Check its certificate, and that this computer trusts the issuer."
        )
    } else {
        format!("Could not reach {what} at {server}: {cause}. Check that it is running, and check {address}.")
    }
}

impl From<reqwest::Error> for NetworkError {
    fn from(error: reqwest::Error) -> Self {
        let unsent = error.is_connect() || error.is_builder();
        let cause = last_cause(&error.without_url());
        if unsent { Self::Unreachable(cause) } else { Self::Lost(cause) }
    }
}

/// Serves `router` on a free loopback port until the test ends, and returns its address.
#[cfg(test)]
pub(crate) async fn serve(router: axum::Router) -> String {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(axum::serve(listener, router).into_future());
    address
}

/// A loopback address that refuses connections for as long as the socket, which never listens, is kept.
#[cfg(test)]
pub(crate) fn refusing() -> (tokio::net::TcpSocket, String) {
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let address = format!("http://{}", socket.local_addr().unwrap());
    (socket, address)
}
