//! The models that were added on the page.

use super::sql::{Transaction, sql};
use super::{Database, Key, Owner, Store, StoreError, Write};
use crate::protocol::{ConversationId, ModelRole, ModelSettings};

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct StoredModel {
    pub(crate) id: String,
    pub(crate) settings: ModelSettings,
    pub(crate) sealed_key: Option<Vec<u8>>,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum ModelChange {
    Put(StoredModel),
    Remove(String),
    /// Gives a role to the model with this id, or to none.
    Appoint(ModelRole, Option<String>),
}

impl Store {
    pub(crate) async fn change_models(&self, change: ModelChange) -> Result<(), StoreError> {
        // Every write goes through a log. This one gets no events, so nothing else of it is stored.
        let log = self.log(&Key { owner: Owner::local(), id: ConversationId::random() }).await?;
        log.commit(Vec::new(), vec![Write::Model(change)]).await
    }
}

impl Database {
    /// The changes that lead to what is stored.
    pub(crate) async fn models(&self) -> Result<Vec<ModelChange>, StoreError> {
        let mut changes = Vec::new();
        let query = sql("SELECT id, settings, sealed_key FROM models ORDER BY number");
        for (id, settings, sealed_key) in query.all::<(String, String, Option<Vec<u8>>)>(self).await? {
            changes.push(ModelChange::Put(StoredModel { id, settings: serde_json::from_str(&settings)?, sealed_key }));
        }
        for (role, model) in sql("SELECT role, model FROM model_roles").all::<(String, String)>(self).await? {
            changes.push(ModelChange::Appoint(serde_json::from_str(&role)?, Some(model)));
        }
        Ok(changes)
    }
}

impl ModelChange {
    pub(super) async fn apply(&self, open: &mut Transaction) -> Result<(), StoreError> {
        let query = match self {
            Self::Put(StoredModel { id, settings, sealed_key }) => {
                let text = "INSERT INTO models (id, settings, sealed_key) VALUES ($1, $2, $3)
                            ON CONFLICT (id) DO UPDATE SET settings = $2, sealed_key = $3";
                sql(text).bind(id).bind(serde_json::to_string(settings)?).bind(sealed_key)
            }
            Self::Remove(id) => sql("DELETE FROM models WHERE id = $1").bind(id),
            Self::Appoint(role, None) => {
                sql("DELETE FROM model_roles WHERE role = $1").bind(serde_json::to_string(role)?)
            }
            Self::Appoint(role, Some(id)) => {
                let text =
                    "INSERT INTO model_roles (role, model) VALUES ($1, $2) ON CONFLICT (role) DO UPDATE SET model = $2";
                sql(text).bind(serde_json::to_string(role)?).bind(id)
            }
        };
        query.run(open).await.map(drop)
    }
}
