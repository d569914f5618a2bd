//! One log's share of a commit.

use std::sync::Arc;

use serde_json::Value;

use super::log::{Effort, Group};
use super::{Key, Log, Logged, StoreError, Write};
use crate::protocol::Event;

pub(super) struct Share {
    pub(super) log: Arc<Log>,
    pub(super) groups: Vec<Group>,
    /// The groups' entries, once they are numbered.
    pub(super) events: Vec<(Event, Logged, Option<Arc<Value>>)>,
}

impl Share {
    /// What is pending in a log, if this server may write it.
    pub(super) fn take(log: Arc<Log>) -> Option<Self> {
        let groups = std::mem::take(&mut log.pending.lock().groups);
        let may_write = || !log.lost.is_cancelled() && (log.is_held() || groups.iter().all(|it| it.entries.is_empty()));
        (!groups.is_empty() && may_write()).then_some(Self { log, groups, events: Vec::new() })
    }

    /// Gives its entries their positions.
    pub(super) fn number(&mut self) -> Result<(), StoreError> {
        self.events.clear();
        let first = self.log.read(|state| state.seq) + 1;
        for (seq, entry) in (first..).zip(self.groups.iter().flat_map(|group| &group.entries)) {
            let event = Event { seq, at: entry.at, run_id: entry.run_id.clone(), body: entry.body.clone() };
            let logged = Logged::new(&event, &serde_json::to_string(&event)?);
            self.events.push((event, logged, entry.private.clone()));
        }
        Ok(())
    }

    pub(super) fn writes(&self) -> impl Iterator<Item = &Write> {
        self.groups.iter().flat_map(|group| &group.writes)
    }

    pub(super) fn erases(&self) -> bool {
        self.writes().any(|write| matches!(write, Write::Erase))
    }

    /// After a refused write: fails its group, unless those are events that must be stored all the same.
    pub(super) fn give_up(&mut self, group: usize, write: usize, error: StoreError) {
        if self.groups[group].effort == Effort::Always {
            let Key { owner, id } = &self.log.key;
            tracing::error!(user = owner.as_str(), conversation = id.as_str(), "it goes on without a row: {error}");
            self.groups[group].writes.remove(write);
        } else if let Some(waiter) = self.groups.remove(group).waiter {
            let _ = waiter.send(Err(error));
        }
    }

    /// After a failed commit: refuses the commands, and keeps a run's events for the next try.
    pub(super) fn put_back(mut self, error: &StoreError) {
        let commands = self.groups.extract_if(.., |group| group.effort == Effort::Once);
        for waiter in commands.filter_map(|group| group.waiter) {
            let _ = waiter.send(Err(error.clone()));
        }
        self.log.pending.lock().groups.splice(..0, self.groups);
        self.log.hurry();
    }
}
