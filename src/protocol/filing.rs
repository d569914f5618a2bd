//! How a conversation is kept and found.

use serde::{Deserialize, Serialize};

use super::{ConversationId, Seq};

/// A change to how a conversation is kept. What it leaves out stays as it is.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Filing {
    /// Its name in the list.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// Whether it stays at the top of the list.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pinned: Option<bool>,
    /// Whether it is in the archive instead.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub archived: Option<bool>,
    /// Whether it is about to be erased.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub deleted: Option<bool>,
}

/// A place that a search found.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct Hit {
    /// The conversation.
    pub id: ConversationId,
    /// Its title.
    pub title: String,
    /// The turn, unless it is the title that matched.
    pub turn: Option<Seq>,
    /// The text before, of and after the match.
    pub excerpt: [String; 3],
}

impl Filing {
    /// Takes on what `change` says.
    pub fn merge(&mut self, change: &Self) {
        self.title = change.title.clone().or(self.title.take());
        self.pinned = change.pinned.or(self.pinned);
        self.archived = change.archived.or(self.archived);
        self.deleted = change.deleted.or(self.deleted);
    }

    /// Whether the conversation is deleted.
    pub fn is_deleted(&self) -> bool {
        self.deleted == Some(true)
    }
}
