//! Content that is stored once, under its hash.

use bytes::Bytes;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use sha2::{Digest, Sha256};

const IN_A_NAME: &AsciiSet = &NON_ALPHANUMERIC.remove(b'.').remove(b'-').remove(b'_');

/// A stored file.
#[derive(Debug, Clone, PartialEq)]
pub struct File {
    pub(crate) hash: String,
    pub(crate) media_type: String,
    pub(crate) content: Bytes,
}

impl File {
    pub(crate) fn new(media_type: &str, content: impl Into<Bytes>) -> Self {
        let content = content.into();
        Self { hash: digest(&content), media_type: media_type.to_owned(), content }
    }

    /// Its address. The name is only what a download is saved as.
    pub(crate) fn url(&self, name: &str) -> String {
        let name = if name.trim_matches('.').is_empty() { "file" } else { name };
        format!("/api/files/{}/{}", self.hash, utf8_percent_encode(name, IN_A_NAME))
    }
}

/// An id for any content. Half of SHA-256 is ample, and events repeat it.
pub(crate) fn digest(content: impl AsRef<[u8]>) -> String {
    hex::encode(&Sha256::digest(content)[..16])
}

/// The media type of an image that browsers and models all take. Nothing else is ever served as an image.
pub(crate) fn image_type(bytes: &[u8]) -> Option<&'static str> {
    match bytes {
        [0x89, b'P', b'N', b'G', ..] => Some("image/png"),
        [0xff, 0xd8, 0xff, ..] => Some("image/jpeg"),
        [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => Some("image/webp"),
        _ => None,
    }
}
