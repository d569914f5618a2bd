//! Keeps a server connected, and its tools and health up to date.

use std::sync::Arc;
use std::time::{Duration, Instant};

use rmcp::ServiceError;
use rmcp::model::SubscriptionFilter;
use tokio::sync::watch;
use tokio::time::{sleep, timeout};

use super::config::Policy;
use super::endpoint::{Endpoint, Place};
use super::failure;
use super::session::{Link, Session};
use super::tool::{McpTool, Server};
use crate::protocol::HealthState;
use crate::tools::{Offer, Tool};

const FIRST_PAUSE: Duration = Duration::from_millis(500);
/// Also how long a server must last for its next restart to be quick again.
const LONGEST_PAUSE: Duration = Duration::from_secs(60);
const LISTING: Duration = Duration::from_secs(60);
/// A remote server need not announce changes, nor that it has gone.
const REMOTE_CHECK: Duration = Duration::from_secs(300);
/// Keeps a server that announces changes without end from taking a core.
const BETWEEN_LISTINGS: Duration = Duration::from_millis(200);

pub(super) struct Supervisor {
    endpoint: Endpoint,
    policy: Policy,
    offer: Offer,
    server: Arc<Server>,
    link: watch::Sender<Option<Link>>,
}

impl Supervisor {
    pub(super) fn new(name: String, endpoint: Endpoint, policy: Policy, offer: Offer) -> Self {
        let (link, linked) = watch::channel(None);
        let server = Server { name, secrets: endpoint.secrets.clone(), link: linked, waiting: Arc::default() };
        Self { endpoint, policy, offer, server: Arc::new(server), link }
    }

    /// While the server is down its tools stay on offer, so that names hold still and a call says what is wrong.
    pub(super) async fn run(self) {
        self.offer.health(|health| health.detail = "Starting".into());
        let mut pause = FIRST_PAUSE;
        while let Some((error, lasted)) = self.connect().await {
            if lasted > LONGEST_PAUSE {
                pause = FIRST_PAUSE;
            }
            self.offer.health(|health| {
                if health.last_error.as_ref() != Some(&error) {
                    // Not the error, since what the server last printed may quote a call.
                    tracing::warn!(server = self.server.name, "an MCP server is down; the Tools page says why");
                }
                health.state = HealthState::Down;
                health.detail = format!("Trying again after {} s", pause.as_secs_f32());
                health.last_error = Some(error);
            });
            self.offer.closing().run_until_cancelled(sleep(pause)).await;
            pause = LONGEST_PAUSE.min(pause * 2);
        }
    }

    /// Runs one session, and says why it ended and how long it lasted. Gives nothing once the agent closes.
    async fn connect(&self) -> Option<(String, Duration)> {
        let closing = self.offer.closing();
        let mut session = match closing.run_until_cancelled(Session::open(&self.endpoint, &self.offer)).await? {
            Ok(session) => session,
            Err(error) => return Some((error, Duration::ZERO)),
        };
        let (link, opened) = (session.link.clone(), Instant::now());
        let error = tokio::select! {
            biased;
            () = closing.cancelled() => None,
            () = session.ended() => Some("The server hung up.".to_owned()),
            error = self.follow_tools(&link) => Some(error),
            never = subscribe(&link) => match never {},
        };
        self.link.send_replace(None);
        let last_words = session.close(&self.endpoint.secrets).await;
        Some((error? + &last_words, opened.elapsed()))
    }

    /// Lists the tools whenever they may have changed, until the server can't be reached.
    async fn follow_tools(&self, link: &Link) -> String {
        let is_remote = matches!(self.endpoint.place, Place::Remote { .. });
        let has_tools = link.peer.peer_info().is_some_and(|info| info.capabilities.tools.is_some());
        let mut offered = None;
        loop {
            let listed = timeout(LISTING, link.peer.list_all_tools()).await;
            let listed = match listed.unwrap_or(Err(ServiceError::Timeout { timeout: LISTING })) {
                // Some servers have tools without declaring so, which is why all are asked.
                Err(ServiceError::McpError(_)) if !has_tools => Ok(Vec::new()),
                listed => listed,
            };
            match listed {
                Ok(tools) if offered.as_ref() == Some(&tools) => {}
                Ok(tools) => self.stock(offered.insert(tools), link),
                Err(error) => {
                    let cause = failure::of_request(&error, &self.endpoint.secrets);
                    let message = format!("Could not list its tools. {cause}");
                    let is_gone = matches!(error, ServiceError::TransportSend(_) | ServiceError::TransportClosed);
                    if offered.is_none() || (is_gone && link.calls.is_idle()) {
                        return message;
                    }
                    self.offer.health(|health| health.last_error = Some(message));
                }
            }
            sleep(BETWEEN_LISTINGS).await;
            tokio::select! {
                () = link.stale.notified() => {}
                () = sleep(REMOTE_CHECK), if is_remote => {}
            }
        }
    }

    fn stock(&self, tools: &[rmcp::model::Tool], link: &Link) {
        let tool = |tool| Box::new(McpTool::new(tool, &self.policy, self.server.clone())) as Box<dyn Tool>;
        self.link.send_replace(Some(link.clone()));
        self.offer.tools(tools.iter().map(tool).collect());
        let unknown = self.policy.background.iter().filter(|name| !tools.iter().any(|tool| tool.name == **name));
        let product = link.peer.peer_info().and_then(|info| info.server_info.clone());
        let product = product.map(|it| format!("{} {}", it.title.unwrap_or(it.name), it.version));
        self.offer.health(|health| {
            health.state = HealthState::Ready;
            health.detail = self.endpoint.secrets.quote(product.as_deref().unwrap_or("Connected"));
            health.problems = unknown.map(|name| format!("`background` names `{name}`, which it lacks")).collect();
        });
    }
}

/// A server on the protocol of 2026 announces changes only to a client that has asked it to.
async fn subscribe(link: &Link) -> ! {
    let announces = link.peer.peer_info().is_some_and(|info| {
        let tools = info.capabilities.tools.as_ref();
        !info.protocol_version.has_initialize() && tools.is_some_and(|tools| tools.list_changed == Some(true))
    });
    if !announces {
        std::future::pending::<!>().await;
    }
    loop {
        if let Ok(mut changes) = link.peer.listen(SubscriptionFilter::builder().tools_list_changed().build()).await {
            // The list may have changed while nobody listened.
            link.stale.notify_one();
            while let Ok(Some(_)) = changes.next().await {
                link.stale.notify_one();
            }
        }
        sleep(Duration::from_secs(10)).await;
    }
}
