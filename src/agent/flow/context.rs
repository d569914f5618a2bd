//! All that a flow's step can reach.

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering};

use bytes::Bytes;
use parking_lot::Mutex;
use serde_json::Value;

use super::FlowError;
use super::language::language_of;
use crate::agent::run::Run;
use crate::agent::veil::{Veil, real};
use crate::conversation::{Call, Part};
use crate::file::File;
use crate::protocol::{CallStatus, Language};
use crate::store::{Owner, RecordChange, User, Write};

/// Gives a step its user, records, tools and model.
pub struct FlowContext {
    pub(super) run: Run,
    /// The index of the step's first part in its turn.
    from: usize,
    language: Language,
    row: Vec<Value>,
    calls_made: AtomicUsize,
    pub(super) changes: Mutex<Vec<RecordChange>>,
    /// Each stored record as the step first read it, by collection and id.
    pub(super) seen: Mutex<HashMap<(String, String), Option<String>>>,
}

impl FlowContext {
    pub(super) fn new(run: Run, from: usize, row: Vec<Value>) -> Self {
        let language = run.log.read(language_of);
        Self {
            run,
            from,
            language,
            row,
            calls_made: AtomicUsize::new(0),
            changes: Mutex::default(),
            seen: Mutex::default(),
        }
    }

    /// The language that the person last wrote in.
    pub fn language(&self) -> Language {
        self.language
    }

    /// The id of the user whose conversation this is.
    pub fn user(&self) -> &str {
        self.run.log.key.owner.as_str()
    }

    /// That user's name and role, as of their latest command. Without sign-in, the name is the id.
    pub async fn profile(&self) -> Result<User, FlowError> {
        let owner = &self.run.log.key.owner;
        let unknown = || User::new(self.user(), self.user()).administrator(*owner == Owner::local());
        Ok(self.run.agent.0.store.database().user(owner).await?.unwrap_or_else(unknown))
    }

    /// The cells of the row that this step's action chose, as the person saw them. Empty for any other action.
    pub fn chosen_row(&self) -> &[Value] {
        &self.row
    }

    /// Whether a [`pipeline`](Self::pipeline) has a model to run on.
    pub fn has_model(&self) -> bool {
        // A remote agent takes no stage.
        !self.run.agent.0.models.is_empty() && !self.run.serving().is_ok_and(|it| it.model.remote_agent().is_some())
    }

    /// Whether there is a tool of this name, and it is switched on in this conversation.
    pub fn has_tool(&self, name: &str) -> bool {
        let tool = self.run.agent.0.tools.by_name(name);
        tool.is_some_and(|tool| self.run.log.read(|state| !state.head.off.contains(&tool.id)))
    }

    /// Calls a tool, with a card, approval and policies as for the model's calls, and gives its unmasked result.
    ///
    /// When the step runs again, its calls get their first outcomes in order, so make them in the same order.
    pub async fn call(&self, name: &str, arguments: Value) -> Result<Value, FlowError> {
        let (run, number) = (&self.run, self.calls_made.fetch_add(1, Ordering::Relaxed));
        let made = || {
            self.read_parts(|parts| {
                parts
                    .iter()
                    .filter_map(Part::call)
                    .filter(|it| !it.set_aside && it.arguments.is_some())
                    .nth(number)
                    .cloned()
            })
        };
        if made().is_none() {
            let draft = run.begin_call(name.to_owned(), run.agent.0.tools.by_name(name));
            run.store(run.admit(&draft, arguments, &self.veil())).await;
            run.run_calls().await;
        }
        let Call { status, result, message, marks, outcome_unknown, .. } = made().unwrap_or_default();
        match status {
            CallStatus::Success => {
                Ok(real(&run.log.private(), marks.result).or(result.as_deref()).cloned().unwrap_or_default())
            }
            CallStatus::Cancelled if !outcome_unknown => Err(FlowError::Declined(message.unwrap_or_default())),
            status if status.is_final() => Err(FlowError::Failed(message.unwrap_or_default())),
            _ => Err(FlowError::Waiting),
        }
    }

    /// Stores a file for the user, and gives the address at which they can download it.
    pub fn save(&self, name: &str, media_type: &str, content: impl Into<Bytes>) -> String {
        let file = File::new(media_type, content);
        let url = file.url(name);
        self.run.log.write(Write::File(file));
        url
    }

    /// Reads what this step has done so far, in this attempt and earlier ones.
    pub(super) fn read_parts<T>(&self, read: impl FnOnce(&[Part]) -> T) -> T {
        self.run.log.read(|state| read(state.turns.last().map_or(&[], |turn| &turn.parts[self.from..])))
    }

    pub(super) fn veil(&self) -> Veil {
        Veil::new(&self.run.agent.0.masking, &self.run.log.private())
    }
}
