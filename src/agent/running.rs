//! How commands reach the calls that are under way.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio_util::sync::CancellationToken;

use crate::protocol::CallId;
use crate::store::{Key, Log};
use crate::tools::Errand;

/// The calls that have a task. An entry changes only under its log's `deciding` lock.
#[derive(Default)]
pub(super) struct Running(Mutex<HashMap<(Key, CallId), Arc<Handle>>>, Notify);

pub(super) struct Handle {
    pub(super) cancel: CancellationToken,
    pub(super) errand: Errand,
    safe_to_repeat: bool,
}

impl Running {
    pub(super) fn add(&self, log: &Log, id: &CallId, safe_to_repeat: bool) -> Arc<Handle> {
        let handle = Arc::new(Handle { cancel: log.lost.child_token(), errand: Errand::default(), safe_to_repeat });
        self.0.lock().insert((log.key.clone(), id.clone()), handle.clone());
        handle
    }

    pub(super) fn get(&self, key: &Key, id: &CallId) -> Option<Arc<Handle>> {
        self.0.lock().get(&(key.clone(), id.clone())).cloned()
    }

    /// Cancels a call, whose task then stores nothing.
    pub(super) fn abandon(&self, key: &Key, id: &CallId) {
        self.0.lock().remove(&(key.clone(), id.clone())).inspect(|handle| handle.cancel.cancel());
        self.1.notify_one();
    }

    pub(super) async fn only_repeatable(&self) {
        while self.0.lock().values().any(|handle| !handle.safe_to_repeat) {
            self.1.notified().await;
        }
    }

    pub(super) fn abandon_all(&self) {
        self.0.lock().drain().for_each(|(_, handle)| handle.cancel.cancel());
    }
}
