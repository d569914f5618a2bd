//! The whole text of one uploaded file.

use std::fmt::Write;
use std::time::Instant;

use bytes::Bytes;

use super::{TIME_LIMIT, Unreadable, isolated, pdf};

/// A file's text, and what a person should know of how it was read.
pub(crate) struct Reading {
    pub(crate) text: String,
    pub(crate) note: Option<String>,
}

impl Reading {
    pub(crate) async fn of_pdf(bytes: Bytes) -> Result<Self, Unreadable> {
        let read = move || {
            let mut text = String::new();
            let add = |page: &str, number| _ = writeln!(text, "[Page {number}]\n{}", page.trim());
            let note = pdf::read(&bytes, Instant::now() + TIME_LIMIT, add)?;
            Ok(Self { text, note })
        };
        isolated(TIME_LIMIT * 2, read).await.flatten()
    }

    pub(crate) fn of_text(bytes: &[u8]) -> Result<Self, Unreadable> {
        Ok(Self { text: crate::saved::text(bytes)?.into_owned(), note: None })
    }
}
