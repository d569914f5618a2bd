//! Lists the documents in a folder.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use walkdir::{DirEntry, Metadata, WalkDir};

use super::read::Format;

/// What a folder holds at one moment.
#[derive(Default)]
pub(super) struct Listing {
    /// By their paths within the folder, with `/` between the parts.
    pub(super) files: BTreeMap<String, Found>,
    /// What could not be looked at, each with its cause.
    pub(super) problems: Vec<String>,
}

pub(super) struct Found {
    pub(super) path: PathBuf,
    pub(super) format: Format,
    /// Changes whenever the file does.
    pub(super) stamp: String,
}

pub(super) fn list(folder: &Path) -> io::Result<Listing> {
    let root = folder.canonicalize()?;
    root.read_dir()?;
    let mut listing = Listing::default();
    let mut entries = WalkDir::new(&root).follow_links(true).min_depth(1).into_iter();
    while let Some(entry) = entries.next() {
        match entry {
            Ok(entry) if listing.admits(&root, &entry) => listing.add(&root, entry),
            Ok(entry) if entry.file_type().is_dir() => entries.skip_current_dir(),
            Ok(_) => {}
            Err(error) => listing.note(&root, &error),
        }
    }
    Ok(listing)
}

impl Listing {
    fn admits(&mut self, root: &Path, entry: &DirEntry) -> bool {
        if is_hidden(entry.file_name()) {
            return false;
        }
        if !entry.path_is_symlink() {
            return true;
        }
        let Ok(target) = entry.path().canonicalize() else { return false };
        let Ok(within) = target.strip_prefix(root) else {
            let name = name(root, entry.path());
            self.problems.push(format!("{name}: it links to somewhere outside the folder. Copy that in instead"));
            return false;
        };
        // Any other target is listed under its own name. Kubernetes mounts files as links into a hidden folder.
        within.iter().any(is_hidden)
    }

    fn add(&mut self, root: &Path, entry: DirEntry) {
        let Some(format) = Format::of(entry.path()).filter(|_| entry.file_type().is_file()) else { return };
        match entry.metadata() {
            Ok(metadata) => {
                let name = name(root, entry.path());
                self.files.insert(name, Found { path: entry.into_path(), format, stamp: stamp(&metadata) });
            }
            Err(error) => self.note(root, &error),
        }
    }

    /// A loop has no I/O error, and leads only to what is listed already.
    fn note(&mut self, root: &Path, error: &walkdir::Error) {
        if let (Some(path), Some(cause)) = (error.path(), error.io_error())
            && !path.file_name().is_some_and(is_hidden)
        {
            self.problems.push(format!("{}: it can't be opened: {cause}", name(root, path)));
        }
    }
}

/// Hidden names and Office's lock files. Editors' other temporary files end in extensions that aren't read.
fn is_hidden(name: &OsStr) -> bool {
    matches!(name.as_encoded_bytes(), [b'.', ..] | [b'~', b'$', ..])
}

fn name(root: &Path, path: &Path) -> String {
    let parts: Vec<_> = path.strip_prefix(root).unwrap_or(path).iter().map(OsStr::to_string_lossy).collect();
    parts.join("/")
}

fn stamp(metadata: &Metadata) -> String {
    let modified = metadata.modified().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
    let stamp = format!("{} {}", metadata.len(), modified.unwrap_or_default().as_nanos());
    // The change time also moves with permissions, and when a copy keeps the old modification time.
    #[cfg(unix)]
    let stamp = {
        use walkdir::os::unix::MetadataExt;
        format!("{stamp} {} {}", metadata.ctime(), metadata.ctime_nsec())
    };
    stamp
}
