//! `glassbox init`.

use std::fs::File;
use std::io::{ErrorKind, Write};
use std::path::Path;

pub(crate) fn run(path: &Path) -> crate::Outcome {
    let (written, name) = (File::create_new(path).and_then(|mut file| file.write_all(SETTINGS)), path.display());
    written.map_err(|error| match error.kind() {
        ErrorKind::AlreadyExists => format!("{name} is already there. Edit it, or name another with --config"),
        _ => format!("can't write {name}: {error}"),
    })?;
    println!("Wrote {name}. Edit it, try it with `glassbox check`, and start with `glassbox`.");
    Ok(())
}

const SETTINGS: &[u8] = include_bytes!("init.toml");
