//! Files that only the server's user can read.

use std::fs::{self, File, OpenOptions};
use std::io;
use std::path::Path;

/// Opens one for writing. The caller says whether to create it.
pub(crate) fn options() -> OpenOptions {
    let mut options = File::options();
    options.write(true);
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options
}

/// Makes an empty one, with its folders, unless it is there.
pub(crate) fn ensure(path: &Path) -> io::Result<()> {
    // Closing a file drops the locks that SQLite has on it, so one that is there isn't opened.
    if !path.exists() {
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        options().create(true).open(path)?;
    }
    Ok(())
}

/// Gives a whole file its real name, so that a crash leaves all of it there or nothing.
pub(crate) fn publish(file: &File, from: &Path, to: &Path) -> io::Result<()> {
    file.sync_all()?;
    fs::rename(from, to)?;
    #[cfg(unix)]
    File::open(std::path::absolute(to)?.with_file_name("."))?.sync_all()?;
    Ok(())
}
