//! The agent inside another app.

use std::sync::Arc;
use std::time::Duration;

use axum::extract::rejection::{FormRejection, PathRejection, QueryRejection};
use axum::extract::{OriginalUri, Path, Query, Request};
use axum::http::request::Parts;
use axum::http::{HeaderValue, header};
use axum::response::Redirect;
use axum::{Form, Router, middleware};
use leptos::prelude::{provide_context, use_context};
use leptos_axum::ResponseOptions;
use moka::sync::Cache;

use super::guard::Gate;
use super::{Access, Door, post, source};
use crate::agent::Agent;
use crate::protocol::{ConversationId, Problem, Seq};
use crate::store::Key;
use crate::ui::{Base, HostPage, Refused};

/// How long a refused post waits for the page that shows it, and the most bytes that all of them hold.
const KEPT: (Duration, u64) = (Duration::from_secs(60), 16 << 20);

struct Mount {
    base: Base,
    gate: Gate,
    refused: Cache<Key, Refused>,
}

/// The agents of the app that a request has reached.
#[derive(Clone, Default)]
struct Mounts(Vec<Arc<Mount>>);

/// Nests the agent's [`router`](super::router) at `path`, and lets the app's pages render a [`Chat`](crate::ui::Chat).
///
/// Call it once `app` has its pages, and before any layer that `access` relies on.
///
/// ```
/// use glassbox::{agent::Agent, server::{self, Access}};
///
/// fn with_assistant(app: axum::Router, agent: Agent) -> axum::Router {
///     server::mount(app, "/agent", agent, Access::this_machine())
/// }
/// ```
///
/// # Panics
///
/// As [`Router::nest`] does: if `path` is the root or doesn't begin with a slash, or the app has a route there.
pub fn mount<S>(app: Router<S>, path: &str, agent: Agent, access: Access) -> Router<S>
where
    S: Clone + Send + Sync + 'static,
{
    let weight = |_: &Key, refused: &Refused| {
        let bytes: usize = refused.entered.iter().map(|(name, value)| 48 + name.len() + value.len()).sum();
        u32::try_from(1024 + bytes).unwrap_or(u32::MAX)
    };
    let refused = Cache::builder().time_to_live(KEPT.0).max_capacity(KEPT.1).weigher(weight).build();
    let mount = Arc::new(Mount { base: Base::new(path), gate: Gate::new(agent, access), refused });
    let routes = super::routes(mount.gate.clone());
    app.nest_service(path, routes).layer(middleware::map_request(move |mut request: Request| {
        request.extensions_mut().get_or_insert_default::<Mounts>().0.push(mount.clone());
        std::future::ready(request)
    }))
}

/// The mount that a page reaches at `base`, which is longer if the app is itself nested, or behind a proxy.
fn mounted(parts: &Parts, base: &Base) -> Result<Arc<Mount>, Problem> {
    let mounts = parts.extensions.get::<Mounts>().into_iter().flat_map(|mounts| &mounts.0);
    let found = mounts.filter(|mount| base.as_str().ends_with(mount.base.as_str()));
    found.max_by_key(|mount| mount.base.as_str().len()).cloned().ok_or_else(|| {
        let mend = "Give the router that has this page to `glassbox::server::mount`.";
        Problem::new(404, format!("No agent is mounted at {}. {mend}", base.join("/")))
    })
}

/// Notes which of the app's pages is being rendered, and keeps caches from storing the conversation in it.
pub(crate) fn note_page() -> Option<()> {
    let parts = use_context::<Parts>()?;
    let uri = parts.extensions.get::<OriginalUri>().map_or(&parts.uri, |uri| &uri.0);
    provide_context(HostPage::new(uri.path(), uri.query().unwrap_or_default()));
    use_context::<ResponseOptions>()?.insert_header(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
    Some(())
}

/// Admits the request for one of the app's pages as the router would, and gives the turn that its address names.
pub(crate) async fn enter(id: &ConversationId) -> Result<Option<Seq>, Problem> {
    let (Some(page), Some(parts)) = (use_context::<HostPage>(), use_context::<Parts>()) else { return Ok(None) };
    let mount = mounted(&parts, &Base::current())?;
    source::check(&mount.gate.access.0, &parts)?;
    let door = mount.gate.door(&parts).await?;
    mount.refused.remove(&door.key(id.clone())).into_iter().for_each(provide_context);
    provide_context(door);
    Ok(page.at)
}

#[derive(serde::Deserialize)]
pub(super) struct Target {
    back: String,
    component: Option<String>,
}

/// A plain form post from one of the app's pages. That page comes next, and says so if the post was refused.
pub(super) async fn posted(
    door: Door,
    id: Result<Path<ConversationId>, PathRejection>,
    target: Result<Query<Target>, QueryRejection>,
    parts: Parts,
    form: Result<Form<Vec<(String, String)>>, FormRejection>,
) -> Result<Redirect, Problem> {
    let (Path(id), Query(Target { back, component }), Form(entered)) = (id?, target?, form?);
    let is_here = back.strip_prefix('/').is_some_and(|rest| !rest.starts_with(['/', '\\']));
    if !is_here || back.contains(|character: char| character.is_control() || character == ' ') {
        return Err(Problem::invalid("back", "Give a path on this site."));
    }
    let (mount, key) = (mounted(&parts, &Base::of(&parts))?, door.key(id));
    if let Err(problem) = post::take(&door, key.clone(), component.as_deref(), &entered).await {
        mount.refused.insert(key, Refused { component, entered, problem });
    }
    Ok(Redirect::to(&back))
}
