//! The people who use a server.

use super::Owner;

/// The person that a request is from.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct User {
    /// Their id, which their conversations, files and records are kept under.
    pub owner: Owner,
    /// What the page calls them.
    pub name: String,
    /// Whether they may change models, and everyone's shared records.
    pub is_administrator: bool,
}

impl User {
    /// Someone who is not an administrator. The id must never change, nor pass to another person.
    pub fn new(id: impl AsRef<str>, name: impl Into<String>) -> Self {
        Self { owner: Owner(id.as_ref().into()), name: name.into(), is_administrator: false }
    }

    /// Says whether they are an administrator.
    pub fn administrator(self, is_administrator: bool) -> Self {
        Self { is_administrator, ..self }
    }

    /// The one person who uses a server without sign-in.
    pub(crate) fn local() -> Self {
        Self { owner: Owner::local(), name: String::new(), is_administrator: true }
    }
}
