//! Sources of tools that start, change and fail on their own.

use std::sync::Arc;

use tokio_util::sync::CancellationToken;

use super::{Registry, Tool};
use crate::protocol::Health;

/// Something that offers tools as it gets them, such as an MCP server.
#[async_trait::async_trait]
pub trait Source: Send + Sync + 'static {
    /// Its name on the Tools page, which no other source has.
    fn name(&self) -> &str;

    /// Runs beside the agent, holding nothing up. It should tidy up and return when [`Offer::closing`] fires.
    async fn serve(self: Box<Self>, offer: Offer);

    /// Stands in for `serve` in a check, which may run beside a server. The check waits for `Ready` or `Down`.
    async fn try_out(self: Box<Self>, offer: Offer) {
        self.serve(offer).await;
    }
}

/// A source's place in the registry.
#[derive(Clone)]
pub struct Offer {
    pub(super) registry: Arc<Registry>,
    pub(super) shelf: usize,
}

impl Offer {
    /// Replaces the source's tools. Names that clash, or that providers would refuse, are mapped.
    pub fn tools(&self, tools: Vec<Box<dyn Tool>>) {
        self.registry.stock(self.shelf, tools);
    }

    /// Changes what the Tools page says about the source.
    pub fn health(&self, change: impl FnOnce(&mut Health)) {
        self.registry.change_health(self.shelf, change);
    }

    /// Fires when the agent closes.
    pub fn closing(&self) -> &CancellationToken {
        &self.registry.closing
    }
}
