//! The models that a server has, and changes to them.

use serde::{Deserialize, Serialize};

use super::{Health, Provider};

/// A model that a conversation can choose. It never holds a key.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct ModelListing {
    /// Names it for good.
    pub id: String,
    /// The name to show.
    pub name: String,
    /// How it was added on the page. A model from the settings file has none, and can't be edited.
    pub settings: Option<ModelSettings>,
    /// Whether a key is stored for it.
    pub has_key: bool,
    /// What it is used for without being chosen.
    pub roles: Vec<ModelRole>,
    /// Whether it can see images.
    pub takes_images: bool,
    /// How it is doing.
    pub health: Health,
}

impl ModelListing {
    /// Whether it answers in a conversation that has chosen this model, or none.
    pub fn serves(&self, chosen: Option<&str>) -> bool {
        chosen.map_or(self.roles.contains(&ModelRole::Default), |id| self.id == id)
    }
}

/// All that describes a stored model, but for its key.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct ModelSettings {
    /// The API that it speaks.
    pub provider: Provider,
    /// Its server's address. Empty for one that Glassbox runs.
    pub base_url: String,
    /// Its name on that server.
    pub name: String,
    /// Its window, in tokens.
    pub context_window: Option<u32>,
}

/// A model to save or to test.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct ModelDraft {
    /// The stored model that it replaces, if any.
    pub id: Option<String>,
    /// Its settings.
    pub settings: ModelSettings,
    /// Its key.
    pub key: KeyEdit,
}

/// What becomes of a model's key.
#[derive(Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum KeyEdit {
    /// The stored one stays, if there is one. This is refused if the address has changed.
    Keep,
    /// This one replaces it.
    Set(String),
    /// It has none.
    Remove,
}

/// A change to the stored models.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum ModelEdit {
    /// Adds or replaces one.
    Save(ModelDraft),
    /// Removes the one with this id, and its key.
    Remove(String),
    /// Gives a role to the one with this id, or to none.
    Appoint(ModelRole, Option<String>),
}

/// What a model is used for without being chosen.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum ModelRole {
    /// It answers in conversations that have chosen none.
    Default,
    /// It takes over a run whose model stays down.
    Fallback,
}

/// A model that a server offers.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct OfferedModel {
    /// Its name.
    pub name: String,
    /// Its window, if the server says.
    pub context_window: Option<u32>,
}

/// What a test showed of a model that answered.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum ToolUse {
    /// It called the tool that it was asked to.
    Works,
    /// It took the tool, but didn't call it.
    Ignored,
    /// It answers only when no tools are offered.
    Refused,
}

impl std::fmt::Debug for KeyEdit {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("KeyEdit")
    }
}
