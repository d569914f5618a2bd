//! Refuses PDFs, in a build without the `pdf` feature.

use std::time::Instant;

use super::Unreadable;

#[derive(Debug, thiserror::Error)]
#[error("this server was built without glassbox's cargo feature `pdf`. Save it as text")]
pub(crate) struct Fault;

pub(super) fn read(_: &[u8], _: Instant, _: impl FnMut(&str, usize)) -> Result<Option<String>, Unreadable> {
    Err(Fault.into())
}
