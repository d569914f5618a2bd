//! Files that go with a message.

use bytes::Bytes;
use serde::{Deserialize, Serialize};

use super::{Problem, clean_message};

/// The most files that one message takes.
pub const MAX_ATTACHMENTS: usize = 10;
/// The largest upload, in bytes. An image has a lower limit.
pub const MAX_UPLOAD: usize = 20 << 20;

/// A stored file, as a message carries it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct Attachment {
    /// What a command names it by.
    pub id: String,
    /// Its file name.
    pub name: String,
    /// What it is, by its content.
    pub kind: AttachmentKind,
    /// Its length in bytes.
    pub size: usize,
    /// Where it is served.
    pub url: String,
    /// What the person should know about how it was read. Only the answer to an upload has it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    /// What the model gets: the image, or the text. It is loaded for a request, and is never in the log.
    #[serde(skip)]
    pub(crate) content: Option<Bytes>,
}

/// What an attachment is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum AttachmentKind {
    /// A PNG, JPEG or WebP image.
    Image,
    /// Any text, such as code or CSV.
    Text,
    /// A PDF, of which the model gets the text.
    Pdf,
}

/// Names an uploaded file in a command. The server looks up the rest.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct FileReference {
    /// The `id` that its upload gave.
    pub id: String,
    /// Its file name.
    pub name: String,
}

impl Attachment {
    /// Whether the model must be able to see.
    pub fn is_image(&self) -> bool {
        self.kind == AttachmentKind::Image
    }

    /// How a command names it.
    pub fn reference(&self) -> FileReference {
        FileReference { id: self.id.clone(), name: self.name.clone() }
    }
}

impl Problem {
    /// 422: the message has an image, and its model takes none.
    pub(crate) fn takes_no_images(model: &str) -> Self {
        Self::invalid("attachments", format!("{model} can't see images. Remove them, or choose another model."))
    }
}

/// As [`clean_message`], but a message with attachments may be blank.
pub(crate) fn clean_caption(message: &str, attachments: &[Attachment]) -> Result<String, Problem> {
    if message.trim().is_empty() && !attachments.is_empty() { Ok(String::new()) } else { clean_message(message) }
}
