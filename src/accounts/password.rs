//! Hashes passwords with Argon2id.

use argon2::Argon2;
use argon2::password_hash::phc::PasswordHash;
use argon2::password_hash::{PasswordHasher, PasswordVerifier};
use tokio::sync::Semaphore;
use unicode_normalization::UnicodeNormalization;

use crate::protocol::Problem;

pub(crate) const SHORTEST: usize = 12;
const LONGEST: usize = 1000;

/// A hash takes 19 MB and a whole core, so a crowd at the sign-in page waits here and leaves the runs alone.
static HASHING: Semaphore = Semaphore::const_new(2);

pub(super) async fn hash(password: &str) -> Result<String, Problem> {
    if !(SHORTEST..=LONGEST).contains(&password.chars().count()) {
        return Err(Problem::invalid("password", format!("A password has {SHORTEST} to {LONGEST} characters.")));
    }
    let hashing = |password: &[u8]| Argon2::default().hash_password(password).ok().map(|hash| hash.to_string());
    in_turn(password, hashing).await.ok_or_else(|| Problem::new(500, "The password couldn't be hashed. Try again."))
}

/// With no stored hash it works just as long, so that the time doesn't tell which names exist.
pub(super) async fn matches(password: &str, stored: Option<String>) -> bool {
    let checking = move |password: &[u8]| match stored {
        Some(stored) => Argon2::default().verify_password(password, &PasswordHash::new(&stored).ok()?).ok(),
        None => Argon2::default().hash_password(password).ok().and(None),
    };
    in_turn(password, checking).await.is_some()
}

async fn in_turn<T: Send + 'static>(
    password: &str,
    work: impl FnOnce(&[u8]) -> Option<T> + Send + 'static,
) -> Option<T> {
    // Keyboards differ in how they compose an accent.
    let password: String = password.nfc().collect();
    let turn = HASHING.acquire().await.ok()?;
    // The thread holds the turn, since it goes on when a caller hangs up.
    let working = tokio::task::spawn_blocking(move || (work(password.as_bytes()), turn).0);
    working.await.ok()?
}
