//! What the writer shares with everyone else.

use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use prometheus_client::metrics::histogram::Histogram;
use tokio::sync::{Notify, watch};
use tokio_util::sync::CancellationToken;

use super::{Log, StoreError};
use crate::protocol::Problem;

/// The logs that have something to commit.
#[derive(Default)]
pub(super) struct Queue {
    pub(super) urgent: Mutex<Vec<Arc<Log>>>,
    pub(super) next_tick: Mutex<Vec<Arc<Log>>>,
    pub(super) wake: Notify,
    /// Why the last commit failed, until one works.
    pub(super) trouble: watch::Sender<Option<Problem>>,
    pub(super) commit_seconds: OnceLock<Histogram>,
    pub(super) closing: CancellationToken,
    pub(super) closed: CancellationToken,
}

impl Queue {
    pub(super) fn now(&self, log: Arc<Log>) {
        self.urgent.lock().push(log);
        self.wake.notify_one();
    }

    pub(super) fn soon(&self, log: Arc<Log>) {
        let mut logs = self.next_tick.lock();
        logs.push(log);
        if logs.len() == 1 {
            self.wake.notify_one();
        }
    }

    pub(super) fn report(&self, error: Option<&StoreError>) {
        let trouble = error.map(|error| Problem::new(503, format!("Nothing new can be shown: {error}.")));
        let is_news = self.trouble.send_if_modified(|last| std::mem::replace(last, trouble.clone()) != trouble);
        if let Some(trouble) = trouble.filter(|_| is_news) {
            tracing::error!("{trouble}");
        }
    }

    pub(super) async fn close(&self) {
        self.closing.cancel();
        self.closed.cancelled().await;
    }
}
