//! Which model a run's next request goes to.

use std::sync::Arc;

use super::Entry;
use crate::agent::closing::Cause;
use crate::agent::reply::Failure;
use crate::agent::run::Run;
use crate::model::{Model, UiMode};
use crate::protocol::{Body, ModelRole, Resumable};

const NO_MODEL: &str = "No model is set. Add one on the Models page, or start Glassbox with `--model SERVICE/NAME`.";
const REMOVED: &str = "This conversation's model has been removed. Choose another, then retry.";

/// What a run has found out about models, by their ids. The next run finds out afresh.
#[derive(Default)]
pub(in crate::agent) struct Makeshift {
    down: Vec<String>,
    without_tools: Vec<String>,
}

/// The model for one request.
pub(in crate::agent) struct Serving {
    id: String,
    pub(in crate::agent) model: Arc<dyn Model>,
    pub(in crate::agent) takes_tools: bool,
}

impl Run {
    /// A conversation whose model is gone fails, since another provider may not be meant to see it.
    pub(in crate::agent) fn serving(&self) -> Result<Serving, Failure> {
        let models = &self.agent.0.models;
        let chosen = match self.log.read(|state| state.head.model.clone()) {
            Some(id) => models.get(&id).ok_or(REMOVED),
            None => models.in_role(ModelRole::Default).ok_or(NO_MODEL),
        };
        let chosen = chosen.map_err(|message| Failure(message.into(), Resumable::Retry))?;
        let makeshift = self.controls.makeshift.lock();
        let fallback = makeshift.down.contains(&chosen.id).then(|| models.in_role(ModelRole::Fallback)).flatten();
        let Entry { id, model, .. } = fallback.unwrap_or(chosen);
        let takes_tools = !makeshift.without_tools.contains(&id);
        Ok(Serving { id, model: if takes_tools { model } else { UiMode::Off.apply_to(model) }, takes_tools })
    }

    /// Hands the rest of the run to the fallback, or gives the failure if there is none to hand it to.
    pub(in crate::agent) async fn fall_back(&self, from: &Serving, cause: String) -> Result<(), Failure> {
        let fallback = self.agent.0.models.in_role(ModelRole::Fallback).filter(|it| it.id != from.id);
        // Nobody has asked an agent to act on this conversation.
        let fallback = fallback.filter(|it| it.model.remote_agent().is_none());
        let Some(fallback) = fallback else { return Err(Failure(cause, Resumable::Retry)) };
        self.controls.makeshift.lock().down.push(from.id.clone());
        let notice = format!("{} is down, so {} takes over. {cause}", from.model.name(), fallback.model.name());
        self.start_over(&cause, notice).await;
        Ok(())
    }

    /// Offers this model no tools for the rest of the run, or gives the failure if it already had none.
    pub(in crate::agent) async fn do_without_tools(&self, serving: &Serving, cause: String) -> Result<(), Failure> {
        if !serving.takes_tools {
            return Err(Failure(cause, Resumable::Retry));
        }
        self.controls.makeshift.lock().without_tools.push(serving.id.clone());
        self.start_over(&cause, format!("{} can't use tools, so it answers without them.", serving.model.name())).await;
        Ok(())
    }

    /// Ends the failed request, but not the stage that it was for.
    async fn start_over(&self, cause: &str, message: String) {
        let mut entries = self.closing(Cause::Broken(cause, None)).await;
        entries.retain(|entry| !matches!(entry.body, Body::Progress { .. }));
        entries.push(self.entry(Body::Notice { message }));
        self.store(entries).await;
    }
}
