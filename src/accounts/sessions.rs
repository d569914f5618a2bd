//! The ways in: a password, a one-time link, or an OpenID provider's word.

use super::{Accounts, disabled, folded, password, secret};
use crate::protocol::Problem;
use crate::store::{Credential, Owner, User};

/// Whom a one-time link is for.
pub(crate) struct Invited {
    pub(crate) user: User,
    /// Only the first administrator may. Anyone else could take the address that a colleague will sign in with.
    pub(crate) chooses_name: bool,
}

impl Accounts {
    /// Keeps what a host app says of its user, for the runs that go on without a request.
    pub(crate) async fn note(&self, user: &User) -> Result<(), Problem> {
        Ok(self.database().note_user(user).await?)
    }

    pub(crate) async fn holder(&self, kind: Credential, secret: &str) -> Result<Option<User>, Problem> {
        Ok(self.database().holder(kind, &secret::hash(secret)).await?)
    }

    pub(crate) async fn open_session(&self, user: &User, days: u32) -> Result<String, Problem> {
        self.issue(Credential::Session, user, days.into()).await
    }

    pub(crate) async fn end_session(&self, secret: &str) -> Result<(), Problem> {
        Ok(self.database().end_session(&secret::hash(secret)).await?)
    }

    pub(crate) async fn by_password(&self, name: &str, password: &str) -> Result<User, Problem> {
        let account = self.database().account(&folded(name)).await?;
        let is_right = password::matches(password, account.as_ref().and_then(|it| it.password.clone())).await;
        match account.filter(|_| is_right) {
            Some(account) if account.is_disabled => Err(disabled()),
            Some(account) => Ok(account.user),
            None => Err(Problem::new(401, "The name or the password is wrong.")),
        }
    }

    /// Looks at a link without using it up, as a chat app's preview does.
    pub(crate) async fn invited(&self, code: &str) -> Result<Invited, Problem> {
        let user = self.holder(Credential::Link, code).await?.ok_or_else(spent)?;
        let is_new = self.database().account(&user.name).await?.is_some_and(|account| !account.has_signed_in());
        Ok(Invited { chooses_name: is_new && user.owner == Owner::local(), user })
    }

    /// Sets a password, which uses the link up and ends the user's sessions.
    pub(crate) async fn by_link(&self, code: &str, name: &str, password: &str) -> Result<User, Problem> {
        let Invited { user, chooses_name } = self.invited(code).await?;
        let user = if chooses_name { self.renamed(&user, name).await? } else { user };
        let password = password::hash(password).await?;
        self.database().set_password(&user, &password, &secret::hash(code)).await?.then_some(user).ok_or_else(spent)
    }

    /// The account of a provider's subject. The first time, that is the one named by the address, or a new one.
    #[cfg(feature = "oidc")]
    pub(crate) async fn by_provider(&self, issuer: &str, subject: &str, email: &str) -> Result<User, Problem> {
        let (database, name) = (self.database(), super::checked_name(email)?);
        if database.account_at(issuer, subject).await?.is_none() {
            database.add_account(&User::new(crate::protocol::RunId::random().to_string(), &name)).await?;
            database.tie_account(&name, issuer, subject).await?;
        }
        match database.account_at(issuer, subject).await? {
            Some(account) if account.is_disabled => Err(disabled()),
            Some(account) => Ok(account.user),
            None => Err(Problem::new(403, "Someone else had this address before. An administrator can rename them.")),
        }
    }
}

fn spent() -> Problem {
    Problem::new(410, "This link has been used or has expired. Ask an administrator for a new one.")
}
