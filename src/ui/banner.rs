//! Says that something is loading, or why it couldn't be loaded or done.

use leptos::prelude::*;

use super::erase::Erase;
use super::icon::Icon;
use super::locale::t;
use super::viewer::sign_in_again;
use crate::protocol::Problem;

pub(super) fn banner(problem: Problem) -> AnyView {
    let icon = if problem.status == 0 { icondata_lu::LuWifiOff } else { icondata_lu::LuCircleAlert };
    view! { <div class="gb-banner" role="alert"><Icon icon /><span>{t(&problem.detail)}</span>{sign_in_again(&problem)}</div> }.erase()
}

pub(super) fn loading() -> AnyView {
    view! { <div class="gb-loading" role="status">{t("Loading…")}</div> }.erase()
}
