//! Says why something couldn't be loaded or done.

use leptos::prelude::*;

use super::locale::t;
use crate::protocol::Problem;

pub(super) fn banner(problem: Problem) -> AnyView {
    view! { <p class="gb-banner" role="alert">{t(problem.detail)}</p> }.into_any()
}
