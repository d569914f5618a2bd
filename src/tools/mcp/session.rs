//! One connection to a server, from its handshake to its end.

use std::sync::Arc;
use std::time::Duration;

use rmcp::model::ProtocolVersion;
use rmcp::service::{ClientCacheConfig, ClientInitializeError, ClientLifecycleMode, ClientServiceExt, RunningService};
use rmcp::transport::StreamableHttpClientTransport;
use rmcp::transport::streamable_http_client::StreamableHttpClientTransportConfig;
use rmcp::{Peer, RoleClient};
use tokio::sync::Notify;
use tokio::task::JoinHandle;
use tokio::time::timeout;
use tokio_util::sync::{CancellationToken, DropGuard};

use super::calls::Calls;
use super::client::Client;
use super::endpoint::{Endpoint, Place};
use super::failure;
use crate::child::Child;
use crate::outbound::{self, Secrets};
use crate::tools::Offer;

/// Long enough for `npx` to download a server.
const START: Duration = Duration::from_secs(120);
const GOODBYE: Duration = Duration::from_millis(700);
/// The library's default of 16 would make further calls queue behind slow ones.
const MOST_REQUESTS: usize = 256;

pub(super) struct Session {
    pub(super) link: Link,
    service: JoinHandle<()>,
    stop: DropGuard,
    child: Option<Child>,
}

/// What a call needs of a session.
#[derive(Clone)]
pub(super) struct Link {
    pub(super) peer: Peer<RoleClient>,
    pub(super) calls: Arc<Calls>,
    /// Asks for the tools to be listed again, which also shows whether the server is still there.
    pub(super) stale: Arc<Notify>,
}

struct Refusal {
    message: String,
    hung_up: bool,
}

impl Session {
    /// Speaks the newest protocol that the server knows.
    pub(super) async fn open(endpoint: &Endpoint, offer: &Offer) -> Result<Self, String> {
        let either =
            ClientLifecycleMode::Auto { preferred_versions: vec![ProtocolVersion::V_2026_07_28], legacy_version: None };
        let opened = match Self::open_as(either, endpoint, offer).await {
            // Servers built on some older SDKs exit if the first request is not `initialize`.
            Err(Refusal { hung_up: true, .. }) => Self::open_as(ClientLifecycleMode::Initialize, endpoint, offer).await,
            opened => opened,
        };
        opened.map_err(|refusal| refusal.message)
    }

    /// Resolves when the server has gone. A process can die while its own children keep its pipes open.
    pub(super) async fn ended(&mut self) {
        match &mut self.child {
            Some(child) => tokio::select! { _ = child.exited() => {}, _ = &mut self.service => {} },
            None => drop((&mut self.service).await),
        }
    }

    /// Ends it, and gives a child's last words.
    pub(super) async fn close(self, secrets: &Secrets) -> String {
        drop(self.stop);
        if !self.service.is_finished() {
            let _ = timeout(GOODBYE, self.service).await;
        }
        last_words(self.child, secrets).await
    }

    async fn open_as(lifecycle: ClientLifecycleMode, endpoint: &Endpoint, offer: &Offer) -> Result<Self, Refusal> {
        let secrets = &endpoint.secrets;
        let refused = |message: String| Refusal { message: secrets.redact(&message), hung_up: false };
        let (calls, stale) = (Arc::<Calls>::default(), Arc::<Notify>::default());
        let client = Client { calls: calls.clone(), stale: stale.clone(), offer: offer.clone() };
        let (child, started) = match &endpoint.place {
            Place::Child(launch) => {
                let (child, pipes) = Child::start(launch).map_err(refused)?;
                (Some(child), timeout(START, client.serve_with_lifecycle(pipes, lifecycle)).await)
            }
            Place::Remote { url, headers } => {
                let http = outbound::client(url).map_err(|error| refused(error.to_string()))?;
                let config = StreamableHttpClientTransportConfig::with_uri(url.as_str());
                let config = config.custom_headers(headers.clone()).max_concurrent_requests(MOST_REQUESTS);
                let transport = StreamableHttpClientTransport::with_client(http.clone(), config);
                (None, timeout(START, client.serve_with_lifecycle(transport, lifecycle)).await)
            }
        };
        let (message, hung_up) = match started {
            Ok(Ok(service)) => {
                let link = Link { peer: service.peer().clone(), calls, stale };
                link.peer.set_response_cache_config(ClientCacheConfig::disabled()).await;
                let stop = CancellationToken::new();
                let service = tokio::spawn(run(service, stop.clone()));
                return Ok(Self { link, service, stop: stop.drop_guard(), child });
            }
            Ok(Err(error)) => (failure::of_start(&error, secrets), child.is_some() && hung_up(&error)),
            Err(_) => (format!("The server did not answer within {} seconds.", START.as_secs()), false),
        };
        Err(Refusal { message: message + &last_words(child, secrets).await, hung_up })
    }
}

async fn run(service: RunningService<RoleClient, Client>, stop: CancellationToken) {
    let cancellation = service.cancellation_token();
    let mut waiting = std::pin::pin!(service.waiting());
    if stop.run_until_cancelled(&mut waiting).await.is_none() {
        cancellation.cancel();
        let _ = waiting.await;
    }
}

fn hung_up(error: &ClientInitializeError) -> bool {
    match error {
        ClientInitializeError::LegacyFallbackFailed { fallback, .. } => hung_up(fallback),
        ClientInitializeError::ConnectionClosed(_) | ClientInitializeError::TransportError { .. } => true,
        _ => false,
    }
}

async fn last_words(child: Option<Child>, secrets: &Secrets) -> String {
    match child {
        Some(child) => child.stop(secrets).await,
        None => String::new(),
    }
}
