//! The limit of tokens a day. Days are in UTC, and a request that has begun is never cut off.

use std::sync::Arc;

use futures::StreamExt;

use super::Agent;
use super::context::{estimate, estimate_all};
use super::run::Run;
use crate::model::{Chunk, Model, ModelError, Reply, Request};
use crate::protocol::Problem;
use crate::store::{Log, Owner, Write, now};

const DAY_MS: i64 = 24 * 3600 * 1000;

/// What one request has cost so far. It is stored however the reply ends.
struct Meter {
    log: Arc<Log>,
    tokens: u64,
}

impl Agent {
    pub(super) async fn check_spending(&self, owner: &Owner) -> Result<(), Problem> {
        let (Some(limit), now) = (self.0.limits.tokens_per_day, now()) else { return Ok(()) };
        if self.0.store.database().spent(owner, now / DAY_MS).await? < limit.get() {
            return Ok(());
        }
        let detail = format!("You have used today's {limit} tokens. There are more from 00:00 UTC.");
        Err(Problem::too_many(detail, (DAY_MS - now % DAY_MS) as u64 / 1000 + 1))
    }
}

impl Run {
    /// Asks a model, on the owner's account.
    pub(super) async fn ask(&self, model: &dyn Model, request: Request<'_>) -> Result<Reply, ModelError> {
        if self.agent.0.limits.tokens_per_day.is_none() {
            return model.reply(request).await;
        }
        self.store(Vec::new()).await;
        let checked = Box::pin(self.agent.check_spending(&self.log.key.owner)).await;
        checked.map_err(|problem| ModelError::Lasting(problem.detail))?;
        let reply = model.reply(request).await?;
        let tools = serde_json::to_string(request.tools).unwrap_or_default();
        let sent = estimate(request.system) + estimate(&tools) + estimate_all(request.messages);
        let mut meter = Meter { log: self.log.clone(), tokens: sent.into() };
        Ok(reply.inspect(move |chunk| chunk.iter().for_each(|chunk| meter.count(chunk))).boxed())
    }
}

impl Meter {
    /// An estimate stands until the provider gives its count, which a stopped reply never gets.
    fn count(&mut self, chunk: &Chunk) {
        match chunk {
            Chunk::Text(text) | Chunk::Reasoning(text) | Chunk::Arguments { text, .. } => {
                self.tokens += u64::from(estimate(text).max(1));
            }
            Chunk::End { usage: Some(usage), .. } => {
                self.tokens = usage.input_tokens.saturating_add(usage.output_tokens)
            }
            _ => {}
        }
    }
}

impl Drop for Meter {
    fn drop(&mut self) {
        self.log.write(Write::Spent { day: now() / DAY_MS, tokens: self.tokens.try_into().unwrap_or(u32::MAX) });
    }
}
