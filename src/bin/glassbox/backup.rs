//! `glassbox backup`.

use std::path::Path;

use glassbox::config::Config;
use glassbox::store::{Location, back_up};

pub(crate) async fn run(config: &Config, file: &Path) -> crate::Outcome {
    let database = config.database()?;
    // Dropping the backup removes its partial file.
    tokio::select! {
        outcome = back_up(&database, file) => outcome?,
        _ = crate::serve::told_to_stop() => return Err("stopped, with no backup made".into()),
    }
    println!("Backed up {database} to {}.", file.display());
    let secret = match &database {
        Location::File(path) => format!("GLASSBOX_SECRET or else {}", path.with_added_extension("secret").display()),
        Location::Postgres(_) => "GLASSBOX_SECRET".into(),
    };
    println!("Keys stored on the Models page also need their secret, which is not in the backup: keep {secret}.");
    Ok(())
}
