//! The models that an agent has: those that it was built with, and those that were added on the page.

mod edits;
mod serving;
pub(super) mod trial;
mod vault;

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::RwLock;

pub(super) use self::serving::{Makeshift, Serving};
use self::vault::Vault;
use super::Agent;
use super::plan::Plan;
use crate::conversation::{Conversation, Head};
use crate::model::{Model, ModelError, Reply, Request};
use crate::protocol::{Body, Health, HealthState, ModelListing, ModelRole, Problem};
use crate::store::{Database, Location, ModelChange, StoreError, StoredModel};

pub(super) struct Models {
    shelf: RwLock<Shelf>,
    vault: Vault,
    /// Held from checking an edit until it is stored and on the shelf.
    editing: tokio::sync::Mutex<()>,
}

/// What an agent's builder is told about models.
#[derive(Default)]
pub(super) struct Given {
    pub(super) model: Option<Arc<dyn Model>>,
    pub(super) fallback: Option<Arc<dyn Model>>,
    pub(super) secret: Option<String>,
}

#[derive(Default)]
struct Shelf {
    entries: Vec<Entry>,
    roles: HashMap<ModelRole, String>,
}

#[derive(Clone)]
struct Entry {
    id: String,
    model: Arc<dyn Model>,
    stored: Option<StoredModel>,
}

/// A stored model that can't be set up, and says why whenever it is used.
struct Unusable {
    name: String,
    cause: String,
}

impl Models {
    /// Holds the given models. The stored ones come with [`Self::refresh`].
    pub(super) fn new(given: Given, database: &Location) -> Self {
        let (shelf, editing) = Default::default();
        let models = Self { shelf, vault: Vault::new(given.secret, database), editing };
        given.model.iter().for_each(|model| model.start());
        for (role, id, model) in
            [(ModelRole::Fallback, "fallback", given.fallback), (ModelRole::Default, "default", given.model)]
        {
            let (Some(model), mut shelf) = (model, models.shelf.write()) else { continue };
            shelf.entries.insert(0, Entry { id: id.into(), model, stored: None });
            shelf.roles.insert(role, id.into());
        }
        models
    }

    /// Brings the shelf into line with what is stored, which another node may have changed.
    pub(super) async fn refresh(&self, database: &Database) -> Result<(), StoreError> {
        let _editing = self.editing.lock().await;
        let mut changes = database.models().await?;
        {
            let Shelf { entries, roles } = &mut *self.shelf.write();
            let is_stored = |id: &str| changes.iter().any(|it| matches!(it, ModelChange::Put(model) if model.id == id));
            entries.retain(|entry| entry.stored.is_none() || is_stored(&entry.id));
            let is_given = |id: &String| entries.iter().any(|entry| entry.id == *id && entry.stored.is_none());
            roles.retain(|role, id| is_given(id) || changes.contains(&ModelChange::Appoint(*role, Some(id.clone()))));
            changes.retain(|change| match change {
                ModelChange::Put(model) => entries.iter().all(|entry| entry.stored.as_ref() != Some(model)),
                ModelChange::Appoint(role, _) => !roles.contains_key(role),
                ModelChange::Remove(_) => true,
            });
        }
        changes.into_iter().for_each(|change| self.apply(change));
        Ok(())
    }

    pub(super) fn all(&self) -> Vec<Arc<dyn Model>> {
        self.shelf.read().entries.iter().map(|entry| entry.model.clone()).collect()
    }

    pub(super) fn is_empty(&self) -> bool {
        self.shelf.read().entries.is_empty()
    }

    /// Lets go of every model, which ends the servers that Glassbox runs.
    pub(super) fn close(&self) {
        self.shelf.write().entries.clear();
    }

    fn get(&self, id: &str) -> Option<Entry> {
        self.shelf.read().entries.iter().find(|entry| entry.id == id).cloned()
    }

    fn in_role(&self, role: ModelRole) -> Option<Entry> {
        self.shelf.read().in_role(role).cloned()
    }

    fn apply(&self, change: ModelChange) {
        match change {
            ModelChange::Put(stored) => {
                let connect = |key: Option<String>| stored.settings.connect(key.as_deref()).map_err(|it| it.detail);
                let model = self.vault.open(&stored).and_then(connect);
                let model =
                    model.unwrap_or_else(|cause| Arc::new(Unusable { name: stored.settings.name.clone(), cause }));
                let (entry, mut shelf) =
                    (Entry { id: stored.id.clone(), model, stored: Some(stored) }, self.shelf.write());
                match shelf.entries.iter_mut().find(|known| known.id == entry.id) {
                    Some(known) => *known = entry,
                    None => shelf.entries.push(entry),
                }
            }
            ModelChange::Remove(id) => self.shelf.write().entries.retain(|entry| entry.id != id),
            ModelChange::Appoint(role, Some(id)) => _ = self.shelf.write().roles.insert(role, id),
            ModelChange::Appoint(role, None) => _ = self.shelf.write().roles.remove(&role),
        }
    }
}

impl Shelf {
    /// The first stored model is the default until another is made so.
    fn in_role(&self, role: ModelRole) -> Option<&Entry> {
        let appointed = self.roles.get(&role).and_then(|id| self.entries.iter().find(|entry| entry.id == *id));
        let first = || self.entries.iter().find(|entry| entry.stored.is_some()).or(self.entries.first());
        appointed.or_else(|| first().filter(|_| role == ModelRole::Default))
    }
}

impl Agent {
    /// The models that a conversation can choose from.
    pub fn models(&self) -> Vec<ModelListing> {
        let shelf = self.0.models.shelf.read();
        let listing = |Entry { id, model, stored }: &Entry| {
            let has = |role: &ModelRole| shelf.in_role(*role).is_some_and(|entry| entry.id == *id);
            ModelListing {
                id: id.clone(),
                name: model.name().into(),
                settings: stored.as_ref().map(|stored| stored.settings.clone()),
                has_key: stored.as_ref().is_some_and(|stored| stored.sealed_key.is_some()),
                roles: [ModelRole::Default, ModelRole::Fallback].into_iter().filter(has).collect(),
                takes_images: model.takes_images(),
                health: model.health(),
            }
        };
        shelf.entries.iter().map(listing).collect()
    }

    /// The model that answers in a conversation, if it has one.
    pub(super) fn model_of(&self, head: &Head) -> Option<Arc<dyn Model>> {
        let models = &self.0.models;
        Some(head.model.as_ref().map_or_else(|| models.in_role(ModelRole::Default), |id| models.get(id))?.model)
    }

    pub(super) fn choose_model(&self, state: &Conversation, model: String) -> Result<Plan, Problem> {
        self.0.models.get(&model).ok_or_else(unknown)?;
        Ok(Plan::aside(state).with(Body::ModelChosen { model }))
    }
}

fn unknown() -> Problem {
    Problem::invalid("model", "No model has that id. It may have been removed.")
}

#[async_trait::async_trait]
impl Model for Unusable {
    fn name(&self) -> &str {
        &self.name
    }

    fn health(&self) -> Health {
        Health { state: HealthState::Down, last_error: Some(self.cause.clone()), ..Health::default() }
    }

    async fn reply(&self, _: Request<'_>) -> Result<Reply, ModelError> {
        Err(ModelError::Lasting(format!("{} can't be used. {}", self.name, self.cause)))
    }
}
