//! What the Models page asks for.

use super::{Models, trial, unknown};
use crate::agent::Agent;
use crate::model::AGENT_AS_FALLBACK;
use crate::protocol::{KeyEdit, ModelDraft, ModelEdit, ModelRole, OfferedModel, Problem, Provider, RunId, ToolUse};
use crate::store::{ModelChange, StoredModel};

const MOST_MODELS: usize = 100;

impl Agent {
    /// Stores a change to the models, which holds from the next request on. Gives the id of a model that it saves.
    pub async fn edit_models(&self, edit: ModelEdit) -> Result<Option<String>, Problem> {
        let Self(agent) = self.clone();
        // In a task of its own, so that a caller who hangs up can't leave a change stored but not in use.
        let editing = tokio::spawn(async move {
            agent.models.refresh(agent.store.database()).await?;
            let _editing = agent.models.editing.lock().await;
            let change = agent.models.change(edit)?;
            agent.store.change_models(change.clone()).await?;
            let saved = if let ModelChange::Put(model) = &change { Some(model.id.clone()) } else { None };
            agent.models.apply(change);
            Ok(saved)
        });
        editing.await.map_err(|_| Problem::new(500, "The change failed. The server's log says why."))?
    }

    /// Asks a model to call a tool. The error says what is wrong with its address, key or name.
    pub async fn test_model(&self, id: &str) -> Result<ToolUse, Problem> {
        trial::run(&*self.0.models.get(id).ok_or_else(unknown)?.model).await
    }

    /// Tests a model that has not been saved.
    pub async fn test_draft(&self, draft: ModelDraft) -> Result<ToolUse, Problem> {
        let (stored, key) = self.0.models.opened(draft)?;
        trial::run(&*stored.settings.connect(key.as_deref())?).await
    }

    /// The models that a draft's server offers. The draft needs no name yet.
    pub async fn offered_models(&self, draft: ModelDraft) -> Result<Vec<OfferedModel>, Problem> {
        let (stored, key) = self.0.models.opened(draft)?;
        stored.settings.offered(key.as_deref()).await
    }
}

impl Models {
    fn change(&self, edit: ModelEdit) -> Result<ModelChange, Problem> {
        Ok(match edit {
            ModelEdit::Save(draft) => {
                if draft.id.is_none() && self.shelf.read().entries.len() >= MOST_MODELS {
                    return Err(Problem::too_large(format!("There are {MOST_MODELS} models. Remove one first.")));
                }
                let (mut stored, key) = self.checked(draft)?;
                stored.settings.connect(key.as_deref())?;
                if let Some(key) = key {
                    stored.sealed_key = Some(self.seal(&key, &stored)?);
                }
                ModelChange::Put(stored)
            }
            ModelEdit::Remove(id) => ModelChange::Remove(self.stored(&id)?.id),
            ModelEdit::Appoint(role, id) => {
                if self.in_role(role).is_some_and(|entry| entry.stored.is_none()) {
                    return Err(Problem::conflict("The server's settings give another model that role."));
                }
                let is_agent =
                    id.as_ref().and_then(|id| self.get(id)).is_some_and(|it| it.model.remote_agent().is_some());
                if role == ModelRole::Fallback && is_agent {
                    return Err(Problem::conflict(AGENT_AS_FALLBACK));
                }
                ModelChange::Appoint(role, id.map(|id| self.stored(&id)).transpose()?.map(|stored| stored.id))
            }
        })
    }

    fn stored(&self, id: &str) -> Result<StoredModel, Problem> {
        let fixed = || Problem::conflict("That model comes from the server's settings. Change it there.");
        self.get(id).ok_or_else(unknown)?.stored.ok_or_else(fixed)
    }

    /// The model as it would be stored, with the sealed key that it keeps. Beside it, a new key.
    fn checked(&self, draft: ModelDraft) -> Result<(StoredModel, Option<String>), Problem> {
        let (earlier, settings) = (draft.id.map(|id| self.stored(&id)).transpose()?, draft.settings.tidied()?);
        let id = earlier.as_ref().map_or_else(|| RunId::random().to_string(), |earlier| earlier.id.clone());
        let (sealed_key, key) = match (draft.key, earlier.filter(|earlier| earlier.sealed_key.is_some())) {
            _ if settings.provider == Provider::LlamaCpp => (None, None),
            (KeyEdit::Set(key), _) if key.trim().is_empty() => {
                return Err(Problem::invalid("key", "The key is blank."));
            }
            (KeyEdit::Set(key), _) => (None, Some(key.trim().to_owned())),
            (KeyEdit::Keep, Some(earlier)) if earlier.settings.base_url == settings.base_url => {
                (earlier.sealed_key, None)
            }
            (KeyEdit::Keep, Some(_)) => {
                return Err(Problem::invalid(
                    "key",
                    "The stored key stays with its address. Enter a key for this one, or use none.",
                ));
            }
            _ => (None, None),
        };
        Ok((StoredModel { id, settings, sealed_key }, key))
    }

    /// A draft, with the key that it would use.
    fn opened(&self, draft: ModelDraft) -> Result<(StoredModel, Option<String>), Problem> {
        let (stored, key) = self.checked(draft)?;
        let kept = self.vault.open(&stored).map_err(|cause| Problem::invalid("key", cause))?;
        Ok((stored, key.or(kept)))
    }

    /// Refuses while any key is locked. Else keys would end up under two secrets, and neither would open all.
    fn seal(&self, key: &str, model: &StoredModel) -> Result<Vec<u8>, Problem> {
        let all: Vec<_> = self.shelf.read().entries.iter().filter_map(|entry| entry.stored.clone()).collect();
        for other in all {
            let locked =
                |cause| format!("No key can be stored while that of {} is locked. {cause}", other.settings.name);
            self.vault.open(&other).map_err(|cause| Problem::conflict(locked(cause)))?;
        }
        self.vault.seal(key, model).map_err(Problem::conflict)
    }
}
