//! Takes the text of each page from a PDF.
//!
//! lopdf parses, decrypts and decodes. Its own text extraction ignores where glyphs stand, and so runs words together,
//! and it skips forms. [`page`] follows both, and can stop at a deadline.

mod font;
mod page;
mod transcript;

use std::time::Instant;

use lopdf::{Document, LoadOptions};

use self::page::Reader;
use super::Unreadable;

/// The most that one stream may inflate to.
const MOST_STREAM_BYTES: usize = 64 << 20;
const MOST_PAGES_NAMED: usize = 10;

/// Why a PDF gave no text.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Fault {
    #[error("it is encrypted. Save a copy with no password")]
    Encrypted,
    #[error("it has no text that can be read, as in a scan. Run it through OCR")]
    Scanned,
    #[error("it isn't a valid PDF: {0}")]
    Invalid(lopdf::Error),
}

impl From<lopdf::Error> for Unreadable {
    fn from(error: lopdf::Error) -> Self {
        Fault::Invalid(error).into()
    }
}

/// Gives `add` each page's text and number, and says which pages had none that could be read.
pub(super) fn read(
    bytes: &[u8],
    deadline: Instant,
    mut add: impl FnMut(&str, usize),
) -> Result<Option<String>, Unreadable> {
    let pdf = Document::load_mem_with_options(bytes, LoadOptions::with_max_decompressed_size(MOST_STREAM_BYTES))?;
    // One that opens with no password has been decrypted by now.
    if pdf.is_encrypted() {
        return Err(Fault::Encrypted.into());
    }
    let mut reader = Reader::new(&pdf, deadline);
    let (mut length, mut missed) = (0, Vec::new());
    for (number, id) in (1..).zip(pdf.page_iter()) {
        let page = reader.page(id)?;
        length += page.text.trim().len() as u64;
        if length > super::MOST_TEXT_BYTES {
            return Err(Unreadable::TooLarge(super::MOST_TEXT_BYTES));
        }
        if page.is_missed() {
            missed.push(number.to_string());
        }
        add(&page.text, number);
    }
    if length == 0 {
        return Err(Fault::Scanned.into());
    }
    if missed.len() > MOST_PAGES_NAMED {
        missed.splice(MOST_PAGES_NAMED.., ["…".into()]);
    }
    Ok((!missed.is_empty())
        .then(|| format!("some pages can't be read, as in a scan ({}). Run it through OCR", missed.join(", "))))
}
