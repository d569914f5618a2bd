//! Who may use the server, and who a request is from.

use std::sync::Arc;

use axum::http::request::Parts;
use futures::FutureExt;
use futures::future::BoxFuture;

use crate::store::User;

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
    Users(Arc<dyn Fn(Parts) -> BoxFuture<'static, Option<User>> + Send + Sync>),
}

impl Access {
    /// One person, with no sign-in. A request from another machine, or through a proxy, is refused.
    ///
    /// Listen on loopback. A request's address is known only if you serve with `ConnectInfo<SocketAddr>`.
    pub fn this_machine() -> Self {
        Self(Rule::ThisMachine)
    }

    /// Your app's own users. `identify` says who a request is from, and `None` refuses it with 401.
    pub fn users<F>(identify: impl Fn(Parts) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = Option<User>> + Send + 'static,
    {
        Self(Rule::Users(Arc::new(move |parts| identify(parts).boxed())))
    }

    pub(super) async fn identify(&self, parts: &Parts) -> Option<User> {
        match &self.0 {
            Rule::ThisMachine => Some(User::local()),
            Rule::Users(identify) => identify(parts.clone()).await,
        }
    }
}
