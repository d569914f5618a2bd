//! Sessions, one-time links and API tokens. Only their hashes are stored.

use super::sql::{Transaction, sql};
use super::{Database, Owner, StoreError, User, now};

/// What a secret is good for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Credential {
    Session,
    Link,
    Token,
}

/// An API token, without its secret.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Token {
    /// Tells it from its user's other tokens.
    pub name: String,
    /// When it was made.
    pub created: jiff::Timestamp,
}

impl Credential {
    fn name(self) -> &'static str {
        match self {
            Self::Session => "session",
            Self::Link => "link",
            Self::Token => "token",
        }
    }
}

impl Database {
    /// Whose secret has this hash, unless it has expired or they are disabled.
    pub(crate) async fn holder(&self, kind: Credential, hash: &[u8]) -> Result<Option<User>, StoreError> {
        let text = "SELECT id, users.name, is_administrator FROM credentials JOIN users ON id = owner
                    WHERE hash = $1 AND kind = $2 AND expires_at > $3 AND is_disabled = 0";
        Ok(sql(text).bind(hash).bind(kind.name()).bind(now()).optional(self).await?.map(User::from_row))
    }

    /// Stores a secret's hash, unless the owner has a token of that name already.
    pub(crate) async fn add_credential(
        &self,
        kind: Credential,
        hash: &[u8],
        owner: &Owner,
        name: Option<&str>,
        expires_at: i64,
    ) -> Result<bool, StoreError> {
        sql("DELETE FROM credentials WHERE expires_at <= $1").bind(now()).run(self).await?;
        let text = "INSERT INTO credentials (hash, kind, owner, name, created_at, expires_at)
                    VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT DO NOTHING";
        let row = sql(text).bind(hash).bind(kind.name()).bind(owner.as_str()).bind(name).bind(now()).bind(expires_at);
        Ok(row.run(self).await? == 1)
    }

    pub(crate) async fn end_session(&self, hash: &[u8]) -> Result<(), StoreError> {
        sql("DELETE FROM credentials WHERE hash = $1 AND kind = 'session'").bind(hash).run(self).await.map(drop)
    }

    pub(crate) async fn end_links(&self, owner: &Owner) -> Result<(), StoreError> {
        sql("DELETE FROM credentials WHERE owner = $1 AND kind = 'link'").bind(owner.as_str()).run(self).await.map(drop)
    }

    pub(crate) async fn tokens(&self, owner: &Owner) -> Result<Vec<Token>, StoreError> {
        let text = "SELECT name, created_at FROM credentials WHERE owner = $1 AND kind = 'token' ORDER BY created_at";
        let rows: Vec<(String, i64)> = sql(text).bind(owner.as_str()).all(self).await?;
        let token = |(name, at)| Token { name, created: jiff::Timestamp::from_millisecond(at).unwrap_or_default() };
        Ok(rows.into_iter().map(token).collect())
    }

    /// Says whether there was such a token.
    pub(crate) async fn revoke_token(&self, owner: &Owner, name: &str) -> Result<bool, StoreError> {
        let text = "DELETE FROM credentials WHERE owner = $1 AND kind = 'token' AND name = $2";
        Ok(sql(text).bind(owner.as_str()).bind(name).run(self).await? == 1)
    }
}

/// Uses up a link, with its user's other links and sessions. Of two who try at once, one is told that it was gone.
pub(super) async fn spend_link(hash: &[u8], owner: &Owner, change: &mut Transaction) -> Result<bool, StoreError> {
    let text = "DELETE FROM credentials WHERE owner = $1 AND kind <> 'token' RETURNING hash";
    let ended: Vec<(Vec<u8>,)> = sql(text).bind(owner.as_str()).all(change).await?;
    Ok(ended.iter().any(|ended| ended.0 == hash))
}
