//! The users of Glassbox's own sign-in, with their passwords, sessions, one-time links and API tokens.

mod password;
pub(crate) mod secret;
mod sessions;

use crate::protocol::{Problem, RunId};
pub use crate::store::{Account, Token};
use crate::store::{Credential, Database, Location, Owner, Store, StoreError, User, now};
pub(crate) use password::SHORTEST as SHORTEST_PASSWORD;
pub(crate) use sessions::Invited;

const DAY: i64 = 24 * 3600 * 1000;
const LINK_DAYS: i64 = 7;
const MOST_TOKENS: usize = 100;
/// Lets a person, or a scanner of leaked secrets, know a token on sight.
pub(crate) const TOKEN_PREFIX: &str = "gbx_";

/// Manages users. It keeps nothing in memory, so each change holds at once for every server on the database.
pub struct Accounts(Source);

enum Source {
    Server(Store),
    Beside(Database),
}

impl Accounts {
    /// Opens a database's accounts, whether or not a server is using it.
    pub async fn open(location: &Location) -> Result<Self, StoreError> {
        Ok(Self(Source::Beside(Database::beside(location).await?)))
    }

    pub(crate) fn of(store: Store) -> Self {
        Self(Source::Server(store))
    }

    /// Everyone, by name.
    pub async fn list(&self) -> Result<Vec<Account>, Problem> {
        Ok(self.database().accounts().await?)
    }

    /// The user of this name, in any case of letters.
    pub async fn find(&self, name: &str) -> Result<User, Problem> {
        let account = self.database().account(&folded(name)).await?;
        let unknown =
            || Problem::new(404, format!("There is no user {name}. `glassbox user list` shows who there is."));
        account.map(|account| account.user).ok_or_else(unknown)
    }

    /// Adds a user. The first administrator takes over what was stored before sign-in was turned on.
    pub async fn add(&self, name: &str, is_administrator: bool) -> Result<User, Problem> {
        let first = is_administrator.then(|| Owner::local().as_str().to_owned());
        for id in first.into_iter().chain([RunId::random().to_string()]) {
            let user = User::new(id, checked_name(name)?).administrator(is_administrator);
            if self.database().add_account(&user).await? {
                return Ok(user);
            }
        }
        Err(taken())
    }

    /// Changes the name that a user signs in under.
    pub async fn rename(&self, user: &User, name: &str) -> Result<(), Problem> {
        Ok(self.database().change_account(&self.renamed(user, name).await?).await?)
    }

    /// Makes a user an administrator, or takes that away.
    pub async fn set_administrator(&self, user: &User, is_administrator: bool) -> Result<(), Problem> {
        Ok(self.database().change_account(&user.clone().administrator(is_administrator)).await?)
    }

    /// Shuts a user out, which ends their sessions, links and tokens for good, or lets them sign in again.
    pub async fn set_disabled(&self, user: &User, is_disabled: bool) -> Result<(), Problem> {
        Ok(self.database().set_disabled(&user.owner, is_disabled).await?)
    }

    /// The path of a one-time link that sets a user's password. It replaces their earlier links, and lasts a week.
    pub async fn invite(&self, user: &User) -> Result<String, Problem> {
        self.check_enabled(user).await?;
        self.database().end_links(&user.owner).await?;
        self.link(user).await
    }

    /// The path of a link for the first administrator, as long as no administrator has signed in.
    ///
    /// Nodes that start together each make one. Using any ends the others.
    pub async fn first_link(&self) -> Result<Option<String>, Problem> {
        self.database().add_account(&User::new(Owner::local().as_str(), "admin").administrator(true)).await?;
        let mut administrators = self.list().await?;
        administrators.retain(|account| account.user.is_administrator && !account.is_disabled);
        match administrators.iter().find(|account| account.user.owner == Owner::local()) {
            Some(first) if !administrators.iter().any(Account::has_signed_in) => self.link(&first.user).await.map(Some),
            _ => Ok(None),
        }
    }

    /// Makes an API token, and gives its secret this once.
    pub async fn create_token(&self, user: &User, name: &str) -> Result<String, Problem> {
        let name = name.trim();
        if !(1..=60).contains(&name.chars().count()) || name.contains(char::is_control) {
            return Err(Problem::invalid("token", "A token's name is one line of 1 to 60 characters."));
        }
        self.check_enabled(user).await?;
        if self.tokens(user).await?.len() >= MOST_TOKENS {
            return Err(Problem::conflict(format!("There are {MOST_TOKENS} tokens. Revoke one first.")));
        }
        let token = format!("{TOKEN_PREFIX}{}", secret::random()?);
        let (hash, kind) = (secret::hash(&token), Credential::Token);
        let is_new = self.database().add_credential(kind, &hash, &user.owner, Some(name), i64::MAX).await?;
        is_new.then_some(token).ok_or_else(|| Problem::conflict("A token has that name already. Choose another."))
    }

    /// A user's API tokens, oldest first.
    pub async fn tokens(&self, user: &User) -> Result<Vec<Token>, Problem> {
        Ok(self.database().tokens(&user.owner).await?)
    }

    /// Ends an API token, and the streams that were opened with it.
    pub async fn revoke_token(&self, user: &User, name: &str) -> Result<(), Problem> {
        let was_there = self.database().revoke_token(&user.owner, name.trim()).await?;
        was_there.then_some(()).ok_or_else(|| Problem::new(404, "No token has that name."))
    }

    async fn link(&self, user: &User) -> Result<String, Problem> {
        Ok(format!("/sign-in/link?code={}", self.issue(Credential::Link, user, LINK_DAYS).await?))
    }

    async fn issue(&self, kind: Credential, user: &User, days: i64) -> Result<String, Problem> {
        let secret = secret::random()?;
        self.database().add_credential(kind, &secret::hash(&secret), &user.owner, None, now() + days * DAY).await?;
        Ok(secret)
    }

    async fn renamed(&self, user: &User, name: &str) -> Result<User, Problem> {
        let name = checked_name(name)?;
        let is_taken = self.database().account(&name).await?.is_some_and(|other| other.user.owner != user.owner);
        if is_taken { Err(taken()) } else { Ok(User { name, ..user.clone() }) }
    }

    async fn check_enabled(&self, user: &User) -> Result<(), Problem> {
        let is_disabled = self.database().account(&user.name).await?.is_some_and(|account| account.is_disabled);
        if is_disabled { Err(disabled()) } else { Ok(()) }
    }

    fn database(&self) -> &Database {
        match &self.0 {
            Source::Server(store) => store.database(),
            Source::Beside(database) => database,
        }
    }
}

/// ASCII alone is folded: Unicode's rules would make some different addresses one, as the Kelvin sign and K.
pub(crate) fn folded(name: &str) -> String {
    name.trim().to_ascii_lowercase()
}

fn checked_name(name: &str) -> Result<String, Problem> {
    let name = folded(name);
    let is_valid = (1..=254).contains(&name.len()) && !name.contains(|c: char| c.is_control() || c.is_whitespace());
    is_valid.then_some(name).ok_or_else(|| Problem::invalid("name", "A name is one word, or an email address."))
}

fn taken() -> Problem {
    Problem::invalid("name", "Another user has that name.")
}

fn disabled() -> Problem {
    Problem::new(403, "This account is disabled. An administrator can enable it.")
}
