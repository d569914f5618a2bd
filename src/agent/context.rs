//! Fits the history to the model's window: old results are shortened first, then old turns summarised.

use super::closing::Cause;
use super::history::{History, history};
use super::recall::carried;
use super::reply::Failure;
use super::run::Run;
use crate::conversation::{Head, Part, Turn};
use crate::model::{Message, Model};
use crate::protocol::{Body, Fit, FitChange, Fullness, Resumable, Seq};
use crate::store::Private;

/// The most that is kept free for the reply. A small window keeps a quarter.
const REPLY_TOKENS: u32 = 16_000;
/// Providers scale a large image down to about this.
const IMAGE_TOKENS: u32 = 1600;
const SMALLEST_WINDOW: u32 = 1024;
const BEYOND_FITTING: &str = "It is still too long with all that came before cut short. Send a shorter message, switch \
                              some tools off, or choose a model with a larger window.";

/// A conversation, measured against a window.
pub(super) struct Context<'a> {
    pub(super) turns: &'a [Turn],
    pub(super) private: &'a Private,
    /// The estimate for the system prompt and the tools.
    fixed: u32,
    /// The provider's count for each token of our estimate.
    scale: f32,
    pub(super) window: Option<u32>,
    pub(super) fit: Fit,
}

impl<'a> Context<'a> {
    pub(super) fn new(turns: &'a [Turn], private: &'a Private, fixed: u32, head: &Head, model: &dyn Model) -> Self {
        let scale = |last: Fullness| Some((last.counted? as f32 / last.estimate.max(1) as f32).clamp(0.7, 3.0));
        let learned =
            head.fit.learned_window.as_ref().filter(|(name, _)| name == model.name()).map(|(_, window)| *window);
        let window = model.context_window().into_iter().chain(learned).min();
        Self {
            turns,
            private,
            fixed,
            scale: head.fullness.and_then(scale).unwrap_or(1.0),
            window,
            fit: head.fit.clone(),
        }
    }

    pub(super) fn history(&self) -> History<'a> {
        history(self.turns, self.private, &self.fit, self.window)
    }

    pub(super) fn fullness(&self, history: &History) -> Fullness {
        Fullness { estimate: self.fixed + estimate_all(&history.messages), counted: None, window: self.window }
    }

    /// The estimate that a request must stay under.
    pub(super) fn room(&self) -> u32 {
        self.window.map_or(u32::MAX, |window| ((window - REPLY_TOKENS.min(window / 4)) as f32 / self.scale) as u32)
    }

    fn size(&self) -> u32 {
        self.fullness(&self.history()).estimate
    }

    /// Shortens the results from before `position`, if that makes the request smaller.
    fn shorten(&mut self, position: Seq) {
        let (size, before) = (self.size(), self.fit.shortened_before);
        self.fit.shortened_before = before.max(position);
        if self.size() >= size {
            self.fit.shortened_before = before;
        }
    }

    /// The oldest turn that can stay whole with half of the room left free, and the messages before it.
    fn overflow(&self) -> Option<(Seq, Vec<Message>)> {
        let fit = Fit { summary: String::new(), ..self.fit.clone() };
        let History { mut messages, starts, .. } = history(self.turns, self.private, &fit, self.window);
        let (mut size, mut from) = (estimate_all(&messages), 0);
        let fits = |&&(_, start): &&(Seq, usize)| {
            size -= estimate_all(&messages[std::mem::replace(&mut from, start)..start]);
            size <= self.room().saturating_sub(self.fixed) / 2
        };
        let later = starts.get(1..)?;
        let &(turn, start) = later.iter().find(fits).or(later.last())?;
        messages.truncate(start);
        Some((turn, messages))
    }
}

impl Run {
    /// Makes the request well smaller than its room, so that this is seldom needed. The newest message always stays.
    pub(super) async fn refit(&self, context: &mut Context<'_>) -> Result<(), Failure> {
        let (before, room) = (context.fit.clone(), context.room());
        let Some(newest) = context.turns.last() else { return Ok(()) };
        context.shorten(newest.id);
        if context.size() > room / 4 * 3
            && let Some((turn, messages)) = context.overflow()
        {
            context.fit.summary = self.summarise(context, &messages).await?;
            context.fit.summarised_before = turn;
        }
        let newest_calls = newest.steps().filter(|step| step.iter().any(|part| part.call().is_some())).last();
        let asked_at = newest_calls.into_iter().flatten().filter_map(Part::call).map(|call| call.marks.arguments).min();
        for position in asked_at.into_iter().chain([self.log.read(|state| state.seq)]) {
            if context.size() > room {
                context.shorten(position);
            }
        }
        if context.fit != before {
            let summarised = context.fit.summarised_before != before.summarised_before;
            let change = if summarised { FitChange::Summarised } else { FitChange::Shortened };
            let carried = summarised.then(|| carried(context.fit.summarised_before, context.private));
            let fitted = self.entry(Body::ContextFitted { change, fit: context.fit.clone() });
            self.store(vec![fitted.with_private(carried)]).await;
        }
        Ok(())
    }

    /// Takes the provider's word that the last request was too long, so that the next is fitted to a smaller window.
    /// `refused` is the size of the request that it refused before, if any.
    pub(super) async fn learn_window(
        &self,
        model: &dyn Model,
        refusal: &str,
        refused: &mut u32,
    ) -> Result<(), Failure> {
        let mut entries = self.closing(Cause::Broken(refusal, None)).await;
        let (fit, last) = self.log.read(|state| (state.head.fit.clone(), state.head.fullness.unwrap_or_default()));
        if last.estimate >= std::mem::replace(refused, last.estimate) {
            return Err(Failure(format!("{refusal} {BEYOND_FITTING}"), Resumable::Retry));
        }
        let window = (last.estimate.min(last.window.unwrap_or(u32::MAX)) / 4 * 3).max(SMALLEST_WINDOW);
        let fit = Fit { learned_window: Some((model.name().to_owned(), window)), ..fit };
        entries.push(self.entry(Body::ContextFitted { change: FitChange::Window, fit }));
        self.store(entries).await;
        Ok(())
    }
}

/// Tokens in a text: about one for 3.5 ASCII characters, and one for any other.
pub(super) fn estimate(text: &str) -> u32 {
    let ascii = text.bytes().filter(u8::is_ascii).count();
    (ascii * 2 / 7 + text.chars().count() - ascii) as u32
}

pub(super) fn estimate_all(messages: &[Message]) -> u32 {
    const FRAMING: u32 = 5;
    let one = |message: &Message| match message {
        Message::User { text, images } => estimate(text) + IMAGE_TOKENS * images.len() as u32,
        Message::Tool { content, .. } => estimate(content),
        Message::Assistant { text, reasoning, calls, replay } => {
            let calls = calls.iter().map(|call| FRAMING + estimate(&call.name) + estimate(&call.arguments.to_string()));
            estimate(text) + calls.sum::<u32>() + replay.as_ref().map_or(0, |_| estimate(reasoning))
        }
    };
    messages.iter().map(|message| FRAMING + one(message)).sum()
}
