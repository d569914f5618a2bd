//! The people who use a server.

use super::credentials::spend_link;
use super::sql::sql;
use super::{Database, Owner, StoreError};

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
    /// Someone who is not an administrator. The id, of up to 500 bytes, must never change or pass to another person.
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

    pub(super) fn from_row((id, name, is_administrator): (String, String, i64)) -> Self {
        Self::new(id, name).administrator(is_administrator == 1)
    }
}

/// A user of Glassbox's own sign-in.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Account {
    /// Who they are. They sign in under the name.
    pub user: User,
    /// Whether they are shut out.
    pub is_disabled: bool,
    /// An Argon2 hash, in PHC form.
    pub(crate) password: Option<String>,
    /// The OpenID provider that they have come in through.
    pub(crate) issuer: Option<String>,
}

type AccountRow = (String, String, i64, i64, Option<String>, Option<String>);

macro_rules! accounts {
    ($rest:literal) => {
        sql(concat!("SELECT id, name, is_administrator, is_disabled, password, issuer FROM users WHERE ", $rest))
    };
}

impl Account {
    /// Whether they have set a password, or come in through an OpenID provider.
    pub fn has_signed_in(&self) -> bool {
        self.password.is_some() || self.issuer.is_some()
    }

    fn from_row((id, name, is_administrator, is_disabled, password, issuer): AccountRow) -> Self {
        Self { user: User::from_row((id, name, is_administrator)), is_disabled: is_disabled == 1, password, issuer }
    }
}

impl Database {
    pub(crate) async fn user(&self, owner: &Owner) -> Result<Option<User>, StoreError> {
        Ok(accounts!("id = $1").bind(owner.as_str()).optional(self).await?.map(|row| Account::from_row(row).user))
    }

    pub(crate) async fn note_user(&self, user: &User) -> Result<(), StoreError> {
        let text = "INSERT INTO users (id, name, is_administrator) VALUES ($1, $2, $3)
                    ON CONFLICT (id) DO UPDATE SET name = $2, is_administrator = $3";
        sql(text).bind(user.owner.as_str()).bind(&user.name).bind(user.is_administrator).run(self).await.map(drop)
    }

    pub(crate) async fn accounts(&self) -> Result<Vec<Account>, StoreError> {
        Ok(accounts!("login IS NOT NULL ORDER BY login").all(self).await?.into_iter().map(Account::from_row).collect())
    }

    pub(crate) async fn account(&self, login: &str) -> Result<Option<Account>, StoreError> {
        Ok(accounts!("login = $1").bind(login).optional(self).await?.map(Account::from_row))
    }

    /// Says whether it was added: neither the id nor the name was taken.
    pub(crate) async fn add_account(&self, user: &User) -> Result<bool, StoreError> {
        let text =
            "INSERT INTO users (id, name, login, is_administrator) VALUES ($1, $2, $2, $3) ON CONFLICT DO NOTHING";
        Ok(sql(text).bind(user.owner.as_str()).bind(&user.name).bind(user.is_administrator).run(self).await? == 1)
    }

    /// Stores a new name or role.
    pub(crate) async fn change_account(&self, user: &User) -> Result<(), StoreError> {
        let text = "UPDATE users SET name = $2, login = $2, is_administrator = $3 WHERE id = $1";
        sql(text).bind(user.owner.as_str()).bind(&user.name).bind(user.is_administrator).run(self).await.map(drop)
    }

    /// Disabling deletes their credentials too, so that enabling them again brings none back.
    pub(crate) async fn set_disabled(&self, owner: &Owner, is_disabled: bool) -> Result<(), StoreError> {
        let (mut change, id) = (self.begin().await?, owner.as_str());
        sql("UPDATE users SET is_disabled = $2 WHERE id = $1").bind(id).bind(is_disabled).run(&mut change).await?;
        if is_disabled {
            sql("DELETE FROM credentials WHERE owner = $1").bind(id).run(&mut change).await?;
        }
        change.commit().await
    }

    /// Sets a name and a password by a one-time link, and says whether that link was still there.
    pub(crate) async fn set_password(&self, user: &User, password: &str, link: &[u8]) -> Result<bool, StoreError> {
        let mut change = self.begin().await?;
        let text = "UPDATE users SET name = $2, login = $2, password = $3 WHERE id = $1";
        sql(text).bind(user.owner.as_str()).bind(&user.name).bind(password).run(&mut change).await?;
        let was_there = spend_link(link, &user.owner, &mut change).await?;
        if was_there {
            change.commit().await?;
        }
        Ok(was_there)
    }

    #[cfg(feature = "oidc")]
    pub(crate) async fn account_at(&self, issuer: &str, subject: &str) -> Result<Option<Account>, StoreError> {
        let row = accounts!("issuer = $1 AND subject = $2").bind(issuer).bind(subject).optional(self).await?;
        Ok(row.map(Account::from_row))
    }

    /// Ties the account of this name to a provider's subject, unless it is tied to another of that provider's.
    #[cfg(feature = "oidc")]
    pub(crate) async fn tie_account(&self, login: &str, issuer: &str, subject: &str) -> Result<(), StoreError> {
        let text = "UPDATE users SET issuer = $2, subject = $3 WHERE login = $1 AND (issuer IS NULL OR issuer <> $2)";
        sql(text).bind(login).bind(issuer).bind(subject).run(self).await.map(drop)
    }
}
