//! Finds the path that the router is nested under, for a handler that writes an address: `base.join("/c/1")`.

use axum::extract::{FromRequestParts, OriginalUri};
use axum::http::request::Parts;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::ui::Base;

/// A nesting path may have parameters, which the sender chooses, and a base goes into redirects and a script.
const UNSAFE: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'%')
    .remove(b'-')
    .remove(b'_')
    .remove(b'.')
    .remove(b'~')
    .remove(b'@')
    .remove(b':');

impl Base {
    /// What nesting has taken off the front of the request's path.
    pub(crate) fn of(parts: &Parts) -> Self {
        let rest = parts.uri.path();
        let whole = parts.extensions.get::<OriginalUri>().map_or(rest, |uri| uri.path());
        Self::new(&utf8_percent_encode(whole.strip_suffix(rest).unwrap_or(whole), UNSAFE).to_string())
    }
}

impl<S: Sync> FromRequestParts<S> for Base {
    type Rejection = !;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, !> {
        Ok(Self::of(parts))
    }
}
