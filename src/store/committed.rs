//! The part of a log that is both on disk and in memory.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::Value;

use super::pack::Pack;
use super::{Logged, Private};
use crate::conversation::{Conversation, Touched};
use crate::protocol::{Body, Event, Seq};

/// Only the writer changes it, or the reading of what another node wrote.
#[derive(Default)]
pub(super) struct Committed {
    pub(super) state: Conversation,
    /// The private parts of the turns in `state`, by turn.
    pub(super) private: BTreeMap<Seq, Private>,
    /// The events that are only in the journal so far.
    pub(super) tail: Vec<Logged>,
    pub(super) tail_bytes: usize,
    pub(super) touched: Touched,
}

impl Committed {
    /// Takes in an event that is now in the journal.
    pub(super) fn absorb(&mut self, event: &Event, logged: Logged, private: Option<Arc<Value>>) {
        if let Some(private) = private {
            let mut touched = Touched::default();
            self.state.apply(event, &mut touched);
            // A call's private parts go with its turn, which is the oldest that the event touches.
            let touched_turn = if matches!(event.body, Body::Action { .. }) { None } else { touched.turns.first() };
            let turn = touched_turn.or(self.state.turns.last().map(|turn| &turn.id)).copied().unwrap_or(0);
            self.private.entry(turn).or_default().insert(event.seq, private);
            self.touched.turns.extend(touched.turns.into_iter().chain([turn]));
        } else {
            self.state.apply(event, &mut self.touched);
        }
        self.tail_bytes += logged.json.len();
        self.tail.push(logged);
    }

    pub(super) fn is_at_work(&self) -> bool {
        self.state.head.run.is_some() || !self.state.head.background.is_empty()
    }

    pub(super) fn held_private(&self) -> Private {
        self.private.values().flatten().map(clone_pair).collect()
    }

    /// The position up to which events are in packs.
    pub(super) fn packed(&self) -> Seq {
        self.state.seq - self.tail.len() as Seq
    }

    /// Lets go of what is now in `pack`, and of the turns that only the projection needs to hold.
    pub(super) fn release(&mut self, pack: &Pack) {
        let Some(tail) = &pack.tail else {
            return pack.turns.iter().for_each(|turn| _ = self.touched.turns.remove(&turn.id));
        };
        (self.tail, self.tail_bytes, self.touched) = Default::default();
        self.state.turns.retain(|turn| turn.id >= tail.window_from);
        self.state.aside.clear();
        self.private.retain(|turn, _| self.state.turn(*turn).is_some());
    }
}

pub(super) fn clone_pair((seq, value): (&Seq, &Arc<Value>)) -> (Seq, Arc<Value>) {
    (*seq, value.clone())
}
