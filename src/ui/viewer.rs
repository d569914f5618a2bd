//! Who is looking at the page.

use leptos::prelude::*;
use serde::{Deserialize, Serialize};

use super::base::under_base;
use super::erase::Erase;
use super::icon::Icon;
use super::locale::t;
use super::transport::ByValue;
use crate::protocol::Problem;

/// It decides only what is shown. The server checks each request for itself.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Viewer {
    /// Empty where nobody signs in.
    pub(crate) name: String,
    pub(crate) is_administrator: bool,
    /// Whether Glassbox signed them in, and so has an account page for them.
    pub(crate) has_account: bool,
}

impl Viewer {
    /// Takes it from the server's request, and hands it to the browser with the page.
    pub(super) fn provide() {
        #[cfg(feature = "ssr")]
        let of_request = || super::functions::server::door().map(|door| door.viewer()).unwrap_or_default();
        #[cfg(not(feature = "ssr"))]
        let of_request = Self::default;
        provide_context(SharedValue::<_, ByValue>::new_with_encoding(of_request).into_inner());
    }
}

/// A chat in another app's page has no viewer, and no controls for administrators either.
pub(super) fn is_administrator() -> bool {
    with_context(|viewer: &Viewer| viewer.is_administrator).unwrap_or_default()
}

/// The sidebar's line about who is signed in.
pub(super) fn signed_in_as() -> Option<impl IntoView> {
    let Viewer { name, has_account, .. } = use_context().filter(|viewer: &Viewer| !viewer.name.is_empty())?;
    Some(view! {
        <a class="gb-nav-link gb-viewer" href=has_account.then(|| under_base("/account"))>
            <Icon icon=icondata_lu::LuCircleUser />
            <span class="gb-unseen">{t("Signed in as ")}</span>
            <span>{name}</span>
        </a>
    })
}

/// Loads this page again, which leads through whichever sign-in the server has, and back. Drafts are in the browser.
pub(super) fn sign_in_again(problem: &Problem) -> Option<AnyView> {
    (problem.status == 401).then(|| view! { <a class="gb-button" href="" rel="external">{t("Sign in")}</a> }.erase())
}
