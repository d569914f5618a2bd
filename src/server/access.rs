//! Who may use the server, and who a request is from.

use std::future::{pending, ready};
use std::hash::Hash;
use std::sync::Arc;
use std::time::Duration;

use axum::http::Method;
use axum::http::request::Parts;
use futures::FutureExt;
use futures::future::BoxFuture;
use moka::sync::Cache;
use tokio::time::sleep;

use super::sign_in::{PublicUrl, SignIn, SignInConfig, SignInError};
use crate::accounts::secret;
use crate::agent::{Agent, Finding};
use crate::protocol::Problem;
use crate::store::{Owner, User};

/// How often the sender of a request that is still being answered is identified again.
const RECHECK: Duration = Duration::from_secs(2);
const LONGEST_ID: usize = 500;

/// Who may use a [`router`](super::router). There is no default: it is yours to choose.
///
/// ```
/// use glassbox::server::{Access, User};
///
/// /// What your own middleware leaves in a signed-in request.
/// struct Employee { number: u64, name: String, is_manager: bool }
///
/// let access = Access::users(async |request| {
///     let employee = request.extensions.get::<Employee>()?;
///     Some(User::new(employee.number.to_string(), &employee.name).administrator(employee.is_manager))
/// });
/// ```
#[derive(Clone)]
pub struct Access(pub(super) Rule);

#[derive(Clone)]
pub(super) enum Rule {
    ThisMachine,
    SignIn {
        sign_in: Arc<SignIn>,
        /// The hashes that were good a moment ago, so that all the streams of one session share a look-up.
        confirmed: Cache<[u8; 32], ()>,
    },
    Users {
        identify: Arc<dyn Fn(Parts) -> BoxFuture<'static, Option<User>> + Send + Sync>,
        /// What the database was last told of each.
        noted: Cache<Owner, User>,
    },
}

impl Access {
    /// One person, with no sign-in. A request from another machine, or through a proxy, is refused.
    ///
    /// Listen on loopback. A request's address is known only if you serve with `ConnectInfo<SocketAddr>`.
    pub fn this_machine() -> Self {
        Self(Rule::ThisMachine)
    }

    /// Glassbox's own sign-in, for the users in [`Agent::accounts`]. Without a public URL it answers at IP addresses.
    ///
    /// Serve with `ConnectInfo<SocketAddr>`, or all strangers share one limit of attempts. Its cookie reaches only
    /// the router's own path, so a `Chat` in your app's pages needs [`Access::users`].
    pub fn sign_in(public_url: Option<PublicUrl>, config: SignInConfig) -> Result<Self, SignInError> {
        Ok(Self(Rule::SignIn { sign_in: SignIn::new(public_url, config)?.into(), confirmed: kept_for(RECHECK / 2) }))
    }

    /// Tries the OpenID provider, if there is one. It signs nobody in, so a wrong client id or secret isn't found.
    pub async fn check(&self) -> Option<Finding> {
        let Rule::SignIn { sign_in, .. } = &self.0 else { return None };
        sign_in.check().await
    }

    /// Your app's own users. `identify` says who a request is from, and `None` refuses it with 401.
    ///
    /// It is asked again every two seconds about a request that is still being answered, and `None` ends the answer.
    pub fn users<F>(identify: impl Fn(Parts) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = Option<User>> + Send + 'static,
    {
        let noted = kept_for(Duration::from_secs(60));
        Self(Rule::Users { identify: Arc::new(move |parts| identify(parts).boxed()), noted })
    }

    /// Whether this is Glassbox's own sign-in.
    pub fn is_sign_in(&self) -> bool {
        self.own_sign_in().is_some()
    }

    pub(super) fn own_sign_in(&self) -> Option<&Arc<SignIn>> {
        if let Rule::SignIn { sign_in, .. } = &self.0 { Some(sign_in) } else { None }
    }

    pub(super) async fn identify(&self, agent: &Agent, parts: &Parts) -> Result<Option<User>, Problem> {
        match &self.0 {
            Rule::ThisMachine => Ok(Some(User::local())),
            Rule::SignIn { sign_in, .. } => {
                let Some((kind, secret)) = sign_in.credential(parts) else { return Ok(None) };
                agent.accounts().holder(kind, secret).await
            }
            Rule::Users { identify, noted } => {
                let Some(user) = identify(parts.clone()).await else { return Ok(None) };
                // PostgreSQL would refuse such a key, and with it other users' commits.
                if user.owner.as_str().len() > LONGEST_ID || user.owner.as_str().contains('\0') {
                    return Err(Problem::new(500, format!("A user's id has at most {LONGEST_ID} bytes, and no NUL.")));
                }
                if parts.method != Method::GET && noted.get(&user.owner).as_ref() != Some(&user) {
                    agent.accounts().note(&user).await?;
                    noted.insert(user.owner.clone(), user.clone());
                }
                Ok(Some(user))
            }
        }
    }

    /// Waits until a request is no longer this owner's. It asks the database, so it hears of any node's or command's act.
    pub(super) fn withdrawn(&self, agent: Agent, parts: &Parts, owner: Owner) -> BoxFuture<'static, ()> {
        match &self.0 {
            Rule::ThisMachine => pending().boxed(),
            Rule::SignIn { sign_in, confirmed } => {
                let Some((kind, secret)) = sign_in.credential(parts) else { return ready(()).boxed() };
                // Only the secret is kept, since `parts` holds on to the whole buffer that it was read into.
                let (confirmed, hash, secret) = (confirmed.clone(), secret::hash(secret), secret.to_owned());
                Box::pin(async move {
                    loop {
                        sleep(RECHECK).await;
                        if confirmed.contains_key(&hash) {
                            continue;
                        }
                        match Box::pin(agent.accounts().holder(kind, &secret)).await {
                            Ok(Some(user)) if user.owner == owner => confirmed.insert(hash, ()),
                            Ok(_) => return,
                            // While the database is away there is nothing new to read, so nobody is put out for it.
                            Err(_) => {}
                        }
                    }
                })
            }
            Rule::Users { identify, .. } => {
                let (identify, parts) = (identify.clone(), parts.clone());
                Box::pin(async move {
                    sleep(RECHECK).await;
                    while identify(parts.clone()).await.is_some_and(|user| user.owner == owner) {
                        sleep(RECHECK).await;
                    }
                })
            }
        }
    }
}

fn kept_for<K, V>(time: Duration) -> Cache<K, V>
where
    K: Hash + Eq + Send + Sync + 'static,
    V: Clone + Send + Sync + 'static,
{
    Cache::builder().time_to_live(time).build()
}
