//! The secrets that stand for a user. With 256 random bits each, a fast hash is enough to store them by.

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use ring::rand::{SecureRandom, SystemRandom};
use sha2::{Digest, Sha256};

use crate::protocol::Problem;

/// 43 characters that need no escaping in an address, a cookie or a header.
pub(crate) fn random() -> Result<String, Problem> {
    Ok(BASE64_URL_SAFE_NO_PAD.encode(random_bytes::<32>()?))
}

pub(crate) fn random_bytes<const N: usize>() -> Result<[u8; N], Problem> {
    let mut bytes = [0; N];
    SystemRandom::new().fill(&mut bytes).map_err(|_| Problem::new(500, "The system gave no random bytes."))?;
    Ok(bytes)
}

pub(crate) fn hash(secret: &str) -> [u8; 32] {
    Sha256::digest(secret).into()
}
