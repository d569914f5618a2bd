//! Identifiers.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// Names a conversation among its owner's: 1 to 128 of `A-Za-z0-9_-`.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema), schemars(inline, extend("pattern" = "^[A-Za-z0-9_-]{1,128}$")))]
#[serde(try_from = "String")]
pub struct ConversationId(Arc<str>);

/// Names one run of the agent. A queued message already carries the id of the run that will answer it.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema), schemars(inline))]
pub struct RunId(Arc<str>);

/// Names one tool call, whatever id the provider gave it.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema), schemars(inline))]
pub struct CallId(Arc<str>);

/// A conversation id of the wrong shape.
#[derive(Debug, Clone, thiserror::Error)]
#[error("a conversation id is 1 to 128 letters, digits, `_` or `-`")]
pub struct InvalidId;

impl TryFrom<String> for ConversationId {
    type Error = InvalidId;

    fn try_from(id: String) -> Result<Self, InvalidId> {
        let allowed = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-';
        ((1..=128).contains(&id.len()) && id.bytes().all(allowed)).then(|| Self(id.into())).ok_or(InvalidId)
    }
}

impl From<&str> for CallId {
    fn from(id: &str) -> Self {
        Self(id.into())
    }
}

impl From<&str> for RunId {
    fn from(id: &str) -> Self {
        Self(id.into())
    }
}

macro_rules! ids {
    ($($id:ident: $length:literal),*) => {$(
        impl $id {
            /// A new id.
            pub fn random() -> Self {
                Self(random_text($length).into())
            }

            /// The id as text.
            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl fmt::Display for $id {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(&self.0)
            }
        }
    )*};
}

// Models see call ids, and Mistral's accept exactly nine letters and digits.
ids!(ConversationId: 16, RunId: 10, CallId: 9);

fn random_text(length: usize) -> String {
    const DIGITS: &[u8; 62] = b"0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    let digits = std::iter::successors(Some(uuid::Uuid::new_v4().as_u128()), |rest| Some(rest / 62));
    digits.take(length).map(|rest| char::from(DIGITS[(rest % 62) as usize])).collect()
}
