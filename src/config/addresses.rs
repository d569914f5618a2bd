//! Where the server listens, and where its database is.

use std::net::{Ipv4Addr, SocketAddr};

use serde::Deserialize;

use crate::saved::TypedPath;
use crate::store;

/// An address and a port.
#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(try_from = "String")]
pub struct Listen(pub SocketAddr);

#[derive(Debug, Deserialize)]
#[serde(try_from = "String")]
pub(super) struct Database(pub(super) store::Location);

impl Default for Listen {
    fn default() -> Self {
        Self((Ipv4Addr::LOCALHOST, 3000).into())
    }
}

impl std::str::FromStr for Listen {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let address = text.trim().to_ascii_lowercase().replacen("localhost:", "127.0.0.1:", 1).parse();
        address.map(Self).map_err(|_| "write an address and a port, such as \"127.0.0.1:3000\"".into())
    }
}

impl TryFrom<String> for Listen {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl TryFrom<String> for Database {
    type Error = &'static str;

    fn try_from(url: String) -> Result<Self, Self::Error> {
        if let location @ store::Location::Postgres(_) = url.as_str().into() {
            return Ok(Self(location));
        }
        let path = url.strip_prefix("sqlite://").filter(|path| !path.is_empty() && !path.contains(['?', '\0']));
        let path = path.filter(|path| *path != ":memory:");
        let mend = "write \"sqlite://\" and a file's path, such as \"sqlite://glassbox.db\", or a postgres:// URL";
        Ok(Self(TypedPath::try_from(path.ok_or(mend)?.to_owned())?.0.into()))
    }
}
