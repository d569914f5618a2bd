//! Why a request was refused.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Faults;

/// A refusal, in the shape of `application/problem+json`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[error("{detail}")]
pub struct Problem {
    /// The HTTP status, or 0 if the server wasn't reached.
    pub status: u16,
    /// What is wrong and what to do next.
    pub detail: String,
    /// A message for each invalid field.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub errors: BTreeMap<String, String>,
    /// Seconds until the same request may work.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub retry_after: Option<u64>,
}

impl Problem {
    /// A refusal with any status.
    pub fn new(status: u16, detail: impl Into<String>) -> Self {
        Self { status, detail: detail.into(), errors: BTreeMap::new(), retry_after: None }
    }

    /// 401: nobody is signed in.
    pub fn signed_out() -> Self {
        Self::new(401, "You are not signed in.")
    }

    /// 409: what the command is about isn't open.
    pub fn conflict(detail: impl Into<String>) -> Self {
        Self::new(409, detail)
    }

    /// 409: an answer to a component that takes none now.
    pub fn not_open() -> Self {
        Self::conflict("That component isn't open. It may have been answered already.")
    }

    /// 413: past a limit of size.
    pub fn too_large(detail: impl Into<String>) -> Self {
        Self::new(413, detail)
    }

    /// 422: one field's value is not valid.
    pub fn invalid(field: &str, message: impl Into<String>) -> Self {
        let message = message.into();
        Self { errors: [(field.to_owned(), message.clone())].into(), ..Self::new(422, message) }
    }

    /// 429: past a limit of rate or number.
    pub fn too_many(detail: impl Into<String>, retry_after: u64) -> Self {
        Self { retry_after: Some(retry_after), ..Self::new(429, detail) }
    }
}

impl From<Faults> for Problem {
    fn from(faults: Faults) -> Self {
        let errors = faults.iter().map(|(field, message)| (field.to_owned(), message.to_owned())).collect();
        Self { errors, ..Self::new(422, faults.to_string()) }
    }
}

impl From<&Problem> for Faults {
    fn from(problem: &Problem) -> Self {
        let mut faults = Self::default();
        problem.errors.iter().for_each(|(field, message)| faults.insert(field, message));
        faults
    }
}
