//! The settings of sign-in. `docs/sign-in.md` describes each.

use std::net::IpAddr;
use std::num::{NonZeroU16, NonZeroU32};

use ipnet::IpNet;
use serde::Deserialize;
use url::Url;

/// The address at which people reach the server.
#[derive(Debug, Clone, Deserialize)]
#[serde(try_from = "String")]
pub struct PublicUrl(Url);

/// The `[sign_in]` table.
#[derive(Debug, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SignInConfig {
    pub(super) trusted_proxies: Vec<Network>,
    pub(super) attempts_per_minute: NonZeroU32,
    pub(super) session_days: NonZeroU16,
    #[cfg(feature = "oidc")]
    pub(super) oidc: Option<super::oidc::OidcConfig>,
    #[cfg(not(feature = "oidc"))]
    #[serde(rename = "oidc", deserialize_with = "needs_oidc")]
    _oidc: (),
}

#[cfg(not(feature = "oidc"))]
fn needs_oidc<'de, D: serde::Deserializer<'de>>(_: D) -> Result<(), D::Error> {
    Err(serde::de::Error::custom("this build has no OpenID Connect. Turn on glassbox's cargo feature `oidc`"))
}

/// An address, or a range of them.
#[derive(Debug, Clone, Deserialize)]
#[serde(try_from = "String")]
pub(super) struct Network(pub(super) IpNet);

impl PublicUrl {
    /// As a browser writes it in `Origin`.
    pub(in crate::server) fn origin(&self) -> String {
        self.0.origin().ascii_serialization()
    }

    /// Empty at the root, and with no slash at its end.
    pub(in crate::server) fn path(&self) -> &str {
        self.0.path().trim_end_matches('/')
    }

    pub(in crate::server) fn host(&self) -> &str {
        self.0.host_str().unwrap_or_default()
    }

    pub(super) fn is_secure(&self) -> bool {
        self.0.scheme() == "https"
    }
}

/// With no slash at its end.
impl std::fmt::Display for PublicUrl {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}{}", self.origin(), self.path())
    }
}

impl std::str::FromStr for PublicUrl {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let is_plain = |url: &Url| {
            matches!(url.scheme(), "http" | "https")
                && url.as_str() == format!("{}{}", url.origin().ascii_serialization(), url.path())
                && url.path().chars().all(|c| c.is_ascii_alphanumeric() || "/-_.~".contains(c))
                && !url.path().contains("//")
        };
        let url = Url::parse(text).ok().filter(is_plain);
        url.map(Self)
            .ok_or("write the address that people open, such as \"https://chat.example\", with at most a plain path")
    }
}

impl TryFrom<String> for PublicUrl {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl Default for SignInConfig {
    fn default() -> Self {
        Self {
            trusted_proxies: Vec::new(),
            attempts_per_minute: const { NonZeroU32::new(20).unwrap() },
            session_days: const { NonZeroU16::new(30).unwrap() },
            #[cfg(feature = "oidc")]
            oidc: None,
            #[cfg(not(feature = "oidc"))]
            _oidc: (),
        }
    }
}

impl TryFrom<String> for Network {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let network = text.parse().or_else(|_| text.parse::<IpAddr>().map(IpNet::from));
        network.map(Self).or(Err("write an address or a range, such as \"127.0.0.1\" or \"10.0.0.0/24\""))
    }
}
