//! Turns a file into passages, or says why it can't.

mod html;
mod markdown;
mod outline;
#[cfg_attr(not(feature = "pdf"), path = "no_pdf.rs")]
mod pdf;
mod whole;

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use self::outline::Outline;
pub(crate) use self::whole::Reading;
use crate::saved::{self, NotText};

const MOST_TEXT_BYTES: u64 = 10 << 20;
const MOST_PDF_BYTES: u64 = 100 << 20;
const TIME_LIMIT: Duration = Duration::from_secs(60);

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Format {
    Markdown,
    Text,
    Html,
    Pdf,
    /// A document that people would expect to be found, so it is named rather than passed over.
    Unsupported,
}

#[derive(Default)]
pub(super) struct Document {
    pub(super) title: String,
    pub(super) passages: Vec<Passage>,
    /// Why some or all of it is missing.
    pub(super) problem: Option<String>,
    /// Whether the problem may pass with no change to the file.
    pub(super) may_mend: bool,
}

pub(super) struct Passage {
    /// Its headings, lines or page.
    pub(super) place: String,
    pub(super) text: String,
    /// The terms of its headings, the terms of its text, and its Chinese characters.
    pub(super) terms: [String; 3],
}

/// Why a file gave no text. The words follow its name.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Unreadable {
    #[error("it can't be opened: {0}")]
    Io(#[from] io::Error),
    #[error("it is over the limit of {} MB. Split it", .0 >> 20)]
    TooLarge(u64),
    #[error("this format isn't read. Save it as PDF, HTML, CSV or text")]
    Format,
    #[error(transparent)]
    Text(#[from] NotText),
    #[error(transparent)]
    Pdf(#[from] pdf::Fault),
    #[error("reading it took too long")]
    TooSlow,
    #[error("reading it failed unexpectedly. Save it again")]
    Crashed,
}

impl Format {
    pub(super) fn of(path: &Path) -> Option<Self> {
        Some(match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "md" | "markdown" | "mdown" | "mdx" => Self::Markdown,
            "txt" | "text" | "rst" | "adoc" | "csv" | "tsv" => Self::Text,
            "html" | "htm" | "xhtml" => Self::Html,
            "pdf" => Self::Pdf,
            "doc" | "docx" | "odt" | "rtf" | "pages" | "wps" | "ppt" | "pptx" | "odp" | "xls" | "xlsx" | "ods"
            | "epub" | "mht" | "mhtml" | "webarchive" => Self::Unsupported,
            _ => return None,
        })
    }
}

pub(super) async fn document(path: PathBuf, format: Format) -> Document {
    // The PDF reader stops itself at the deadline. Twice as long means that it is stuck in its library.
    let read = isolated(TIME_LIMIT * 2, move || read(&path, format, Instant::now() + TIME_LIMIT)).await;
    read.flatten().unwrap_or_else(|cause| Document {
        may_mend: matches!(cause, Unreadable::Io(_) | Unreadable::TooSlow),
        problem: Some(cause.to_string()),
        ..Document::default()
    })
}

/// Runs `work` on a thread of its own. The runtime's blocking pool would wait for a stuck one at shutdown.
pub(super) async fn isolated<T: Send + 'static>(
    limit: Duration,
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T, Unreadable> {
    let (done, outcome) = tokio::sync::oneshot::channel();
    std::thread::Builder::new().name("knowledge".into()).stack_size(16 << 20).spawn(move || drop(done.send(work())))?;
    tokio::time::timeout(limit, outcome).await.map_err(|_| Unreadable::TooSlow)?.map_err(|_| Unreadable::Crashed)
}

fn read(path: &Path, format: Format, deadline: Instant) -> Result<Document, Unreadable> {
    let mut outline = Outline::default();
    match format {
        Format::Markdown => markdown::read(&text(path)?, &mut outline),
        Format::Text => outline.lines(&text(path)?, 1),
        Format::Html => html::read(&text(path)?, &mut outline),
        Format::Pdf => {
            let problem =
                pdf::read(&bytes(path, MOST_PDF_BYTES)?, deadline, |text, number| outline.page(text, number))?;
            outline.problem = problem.or(outline.problem.take());
        }
        Format::Unsupported => return Err(Unreadable::Format),
    }
    Ok(outline.finish(&path.file_stem().unwrap_or_default().to_string_lossy()))
}

fn bytes(path: &Path, limit: u64) -> Result<Vec<u8>, Unreadable> {
    let (file, mut bytes) = (File::open(path)?, Vec::new());
    if file.metadata()?.len() > limit {
        return Err(Unreadable::TooLarge(limit));
    }
    file.take(limit).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn text(path: &Path) -> Result<String, Unreadable> {
    Ok(saved::text(&bytes(path, MOST_TEXT_BYTES)?)?.into_owned())
}
