//! Files as people save them, and paths as they type them.

use std::borrow::Cow;
use std::io;
use std::path::{Path, PathBuf};

/// Why bytes aren't text. The words follow a file's name.
#[derive(Debug, thiserror::Error)]
pub(crate) enum NotText {
    #[error("it isn't UTF-8, or UTF-16 with a byte order mark. Save it as UTF-8")]
    Encoding,
    #[error("it holds NUL characters, as UTF-16 with no byte order mark does. Save it as UTF-8 without them")]
    Nul,
}

/// A path in the settings, with `~` filled in.
#[derive(Debug, Clone, serde::Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct TypedPath(pub(crate) PathBuf);

/// A file's text, with `\n` for each line break.
pub(crate) fn text(bytes: &[u8]) -> Result<Cow<'_, str>, NotText> {
    match encoding_rs::UTF_8.decode(bytes) {
        (.., true) => Err(NotText::Encoding),
        (text, ..) if text.contains('\0') => Err(NotText::Nul),
        (text, ..) if text.contains('\r') => Ok(text.replace("\r\n", "\n").replace('\r', "\n").into()),
        (text, ..) => Ok(text),
    }
}

pub(crate) fn read(path: &Path) -> io::Result<String> {
    Ok(text(&std::fs::read(path)?).map_err(io::Error::other)?.into_owned())
}

/// No shell stands between a settings file and Glassbox to fill in `~`.
pub(crate) fn expand_home(path: impl AsRef<Path>) -> PathBuf {
    let path = path.as_ref();
    let within = path.strip_prefix("~").ok().zip(std::env::home_dir());
    within.map_or_else(|| path.to_owned(), |(rest, home)| home.join(rest))
}

impl TypedPath {
    pub(crate) const QUOTING: &str = r"write a Windows path in single quotes, as in 'C:\notes'";
}

impl TryFrom<String> for TypedPath {
    type Error = &'static str;

    /// In double quotes, the `\n` of `C:\notes` is a line break.
    fn try_from(path: String) -> Result<Self, Self::Error> {
        if path.contains(char::is_control) { Err(Self::QUOTING) } else { Ok(Self(expand_home(path))) }
    }
}

/// A text as Windows' and older Macs' editors save it.
#[cfg(test)]
pub(crate) fn spellings(text: &str) -> [Vec<u8>; 4] {
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let utf16 = |order: fn(u16) -> [u8; 2]| windows.encode_utf16().flat_map(order).collect();
    [utf16(u16::to_le_bytes), utf16(u16::to_be_bytes), windows.clone().into(), text.replace('\n', "\r").into()]
}
