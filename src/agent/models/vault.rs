//! Encrypts stored keys under a secret that the database doesn't hold.

use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use ring::aead::{Aad, CHACHA20_POLY1305, LessSafeKey, NONCE_LEN, Nonce, UnboundKey};
use ring::hkdf::{HKDF_SHA256, Salt};

use crate::accounts::secret;
use crate::private_file;
use crate::store::{Location, StoredModel};

const SHORTEST_SECRET: usize = 32;
const MEND: &str = "Put the right one back and restart, or remove the stored keys and enter them again.";

pub(super) enum Vault {
    Given(String),
    /// A file beside the database, made when the first key is stored.
    File(PathBuf),
    /// Nodes must share one secret, so none makes its own.
    Missing,
}

impl Vault {
    pub(super) fn new(secret: Option<String>, database: &Location) -> Self {
        match (secret, database) {
            (Some(secret), _) => Self::Given(secret),
            (None, Location::File(path)) => Self::File(path.with_added_extension("secret")),
            (None, Location::Postgres(_)) => Self::Missing,
        }
    }

    /// Makes the secret if there is none. The caller has checked that no stored key needs an earlier one.
    pub(super) fn seal(&self, key: &str, model: &StoredModel) -> Result<Vec<u8>, String> {
        if let Self::File(path) = self
            && !path.exists()
        {
            create(path).map_err(|error| format!("The secret {} can't be written: {error}.", path.display()))?;
        }
        let nonce = secret::random_bytes::<NONCE_LEN>().map_err(|problem| problem.to_string())?;
        let mut sealed = key.as_bytes().to_vec();
        let outcome =
            self.cipher()?.seal_in_place_append_tag(Nonce::assume_unique_for_key(nonce), place(model), &mut sealed);
        outcome.map(|()| [&nonce[..], &sealed].concat()).or(Err("The key is too long.".into()))
    }

    /// A model's key, if it has one, or why that can't be read.
    pub(super) fn open(&self, model: &StoredModel) -> Result<Option<String>, String> {
        let Some(sealed) = &model.sealed_key else { return Ok(None) };
        let cipher = self.cipher().map_err(|cause| format!("Its key can't be read. {cause} {MEND}"))?;
        let key = sealed.split_first_chunk().and_then(|(nonce, rest)| {
            let mut key = rest.to_vec();
            let key = cipher.open_in_place(Nonce::assume_unique_for_key(*nonce), place(model), &mut key).ok()?;
            String::from_utf8(key.into()).ok()
        });
        key.map(Some).ok_or_else(|| format!("Its key was stored under another secret than the one in {self}. {MEND}"))
    }

    fn cipher(&self) -> Result<LessSafeKey, String> {
        let secret = match self {
            Self::Given(secret) => secret.clone(),
            Self::Missing => {
                return Err(format!(
                    "Set {self} to {SHORTEST_SECRET} or more random characters, the same on every node."
                ));
            }
            Self::File(path) => crate::saved::read(path).map_err(|error| match error.kind() {
                ErrorKind::NotFound => {
                    format!("The secret is missing: there is no {self}, and GLASSBOX_SECRET is not set.")
                }
                _ => format!("The secret in {self} can't be read: {error}."),
            })?,
        };
        if secret.trim().len() < SHORTEST_SECRET {
            return Err(format!("The secret in {self} is too short: it needs {SHORTEST_SECRET} random characters."));
        }
        let extracted = Salt::new(HKDF_SHA256, b"glassbox").extract(secret.trim().as_bytes());
        let key = extracted.expand(&[b"model keys"], &CHACHA20_POLY1305).expect("one key is within HKDF's limit");
        Ok(LessSafeKey::new(UnboundKey::from(key)))
    }
}

/// Says where the secret is, never what it is.
impl std::fmt::Display for Vault {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Given(_) | Self::Missing => f.write_str("GLASSBOX_SECRET"),
            Self::File(path) => path.display().fmt(f),
        }
    }
}

/// A key opens only for its own address, so even an edit to the database can't send it elsewhere.
fn place(model: &StoredModel) -> Aad<&str> {
    Aad::from(model.settings.base_url.as_str())
}

/// The file is on disk, whole, before any key depends on it.
fn create(path: &Path) -> std::io::Result<()> {
    let partial = path.with_added_extension("part");
    let mut file = private_file::options().create(true).truncate(true).open(&partial)?;
    writeln!(file, "{}", secret::random().map_err(std::io::Error::other)?)?;
    private_file::publish(&file, &partial, path)
}
