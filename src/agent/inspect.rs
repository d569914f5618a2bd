//! Reads a turn for the inspector: its own events, and no more of the log than that takes.

use std::sync::Arc;

use super::Agent;
use super::history::history;
use super::recall::looks_back;
use crate::conversation::Turn;
use crate::inspection::{Exchange, Lookup, Recording, Report, Side};
use crate::model::Message;
use crate::own_json;
use crate::protocol::{Body, Event, Fit, Problem, Seq};
use crate::store::{Key, Log, Logged, Private, StoreError, Subscription, now};

impl Agent {
    /// A turn's waterfall, with its events from `after`. Gives `None` if the log still ends at `seen`.
    pub(crate) async fn inspect(
        &self,
        key: &Key,
        turn: Seq,
        seen: Option<Seq>,
        after: Option<Seq>,
    ) -> Result<Option<Report>, Problem> {
        let log = self.0.store.log(key).await?;
        let seq = log.read(|state| state.seq);
        if seen == Some(seq) {
            return Ok(None);
        }
        let recording = self.recording(&log, turn).await?;
        let lines = after.map(|after| recording.lines(after)).unwrap_or_default();
        Ok(Some(Report { lines, ..recording.report(&self.0.prices, seq, now()) }))
    }

    /// One side of a row of that waterfall. A request comes with its newest `limit` messages.
    pub(crate) async fn exchange(
        &self,
        key: &Key,
        turn: Seq,
        (row, side): (usize, Side),
        limit: usize,
    ) -> Result<Exchange, Problem> {
        let log = self.0.store.log(key).await?;
        let recording = self.recording(&log, turn).await?;
        match recording.look_up(row, side).ok_or_else(|| Problem::new(404, "There is no such request or call."))? {
            Lookup::Found(exchange) => Ok(exchange),
            Lookup::Reply { blocks, text } => Ok(Exchange::of_reply(blocks, self.kept(key, &text).await?)),
            Lookup::Request { prompt, messages: Some(copy), .. } => {
                Ok(Exchange::of_copy(&self.kept(key, &prompt).await?, &self.kept(key, &copy).await?))
            }
            Lookup::Request { seq, prompt, tools, messages: None, window, fitted } => {
                let messages =
                    self.messages(&log, recording.state_at(seq).turns, fit(&log, fitted).await?, window).await?;
                let (prompt, tools) = (self.kept(key, &prompt).await?, self.kept(key, &tools).await?);
                Ok(Exchange::of_request(&prompt, &tools, &messages, limit))
            }
        }
    }

    async fn recording(&self, log: &Arc<Log>, id: Seq) -> Result<Recording, Problem> {
        let missing =
            || Problem::new(404, "This conversation has no such turn. Go back, and choose Inspect under one.");
        let mut recording = Recording::new(self.stored_turn(log, id).await?.ok_or_else(missing)?);
        let mut events = Subscription::new(log.clone(), id - 1);
        while events.backlog() > 0 {
            for logged in events.next().await? {
                if !recording.take(read(&logged)?) {
                    return Ok(recording);
                }
            }
        }
        Ok(recording)
    }

    async fn stored_turn(&self, log: &Log, id: Seq) -> Result<Option<Turn>, StoreError> {
        if let Some(turn) = log.read(|state| state.held().find(|turn| turn.id == id).cloned()) {
            return Ok(Some(turn));
        }
        let mut stored = self.0.store.database().turns(&log.key, Some(&[id])).await?;
        Ok(stored.pop().map(|(turn, _)| turn))
    }

    /// The history that ends with `newest`, derived with no private parts.
    async fn messages(
        &self,
        log: &Log,
        newest: Vec<Turn>,
        fit: Fit,
        window: Option<u32>,
    ) -> Result<Vec<Message>, StoreError> {
        let mut turns = self.lineage(log, newest.clone(), fit.summarised_before).await?;
        if fit.summarised_before > 0 && looks_back(&turns, fit.summarised_before) {
            turns = self.lineage(log, newest, 0).await?;
        }
        let takes_images = log.read(|state| self.model_of(&state.head)).is_none_or(|model| model.takes_images());
        self.load_attachments(&log.key.owner, &mut turns, fit.summarised_before, takes_images).await?;
        Ok(history(&turns, &Private::new(), &fit, window).messages)
    }

    /// The turns from `floor` on that lead to the one in `turns`, on whatever branch, and then that one.
    async fn lineage(&self, log: &Log, mut turns: Vec<Turn>, floor: Seq) -> Result<Vec<Turn>, StoreError> {
        let before = |turns: &[Turn]| turns.last()?.parent;
        log.read(|state| {
            while let Some(turn) = state.held().find(|turn| Some(turn.id) == before(&turns)) {
                turns.push(turn.clone());
            }
        });
        let database = self.0.store.database();
        let ids = database.path(&log.key, before(&turns), floor, usize::MAX).await?;
        let stored = database.turns(&log.key, Some(&ids)).await?;
        Ok(stored.into_iter().map(|(turn, _)| turn).chain(turns.into_iter().rev()).collect())
    }

    async fn kept(&self, key: &Key, hash: &str) -> Result<String, StoreError> {
        let file = self.0.store.database().file(&key.owner, hash).await?;
        Ok(file.map_or("[No longer stored]".into(), |file| String::from_utf8_lossy(&file.content).into_owned()))
    }
}

/// The way of fitting the history that the event at `seq` set.
async fn fit(log: &Arc<Log>, seq: Option<Seq>) -> Result<Fit, StoreError> {
    let Some(seq) = seq else { return Ok(Fit::default()) };
    let events = Subscription::new(log.clone(), seq - 1).next().await?;
    Ok(match read(&events[0])?.body {
        Body::ContextFitted { fit, .. } | Body::Branched { fit, .. } => fit,
        _ => Fit::default(),
    })
}

fn read(logged: &Logged) -> Result<Event, StoreError> {
    Ok(own_json::read(&*logged.json)?)
}
