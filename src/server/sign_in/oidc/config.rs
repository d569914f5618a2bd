//! The `[sign_in.oidc]` table.

use openidconnect::IssuerUrl;
use serde::Deserialize;

use crate::accounts::folded;
use crate::outbound::VariableName;
use crate::server::source::is_loopback;

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(in crate::server::sign_in) struct OidcConfig {
    pub(super) issuer: Issuer,
    pub(super) client_id: String,
    pub(super) client_secret_env: Option<VariableName>,
    pub(super) allow: Allowed,
    pub(super) title: Option<String>,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(try_from = "String")]
pub(super) struct Issuer(pub(super) IssuerUrl);

/// Whole addresses, and domains as `@example.com`.
#[derive(Debug, Clone, Deserialize)]
#[serde(try_from = "Vec<String>")]
pub(super) struct Allowed(Vec<String>);

impl Allowed {
    pub(super) fn admits(&self, email: &str) -> bool {
        let email = folded(email);
        let domain = email.rfind('@').map(|at| &email[at..]);
        self.0.iter().any(|allowed| *allowed == email || Some(allowed.as_str()) == domain)
    }
}

impl TryFrom<String> for Issuer {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let is_safe = |issuer: &IssuerUrl| match issuer.url().scheme() {
            "http" => issuer.url().host_str().is_some_and(is_loopback),
            scheme => scheme == "https",
        };
        let issuer = IssuerUrl::new(text).ok().filter(is_safe);
        issuer.map(Self).ok_or("write the provider's issuer, which starts with https:// unless it is on this machine")
    }
}

impl TryFrom<Vec<String>> for Allowed {
    type Error = &'static str;

    fn try_from(entries: Vec<String>) -> Result<Self, Self::Error> {
        let is_valid =
            |entry: &String| entry.contains('@') && !entry.ends_with('@') && !entry.contains(['*', ' ', ',']);
        if entries.is_empty() || !entries.iter().all(is_valid) {
            return Err("list who may sign in: addresses such as \"ada@example.com\", or domains as \"@example.com\"");
        }
        Ok(Self(entries.iter().map(|entry| folded(entry)).collect()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_whole_address_or_domain_matches() {
        let allowed = Allowed::try_from(vec!["Kim@one.example".to_owned(), "@two.example".to_owned()]).unwrap();
        for email in ["kim@ONE.example", "anyone@two.example"] {
            assert!(allowed.admits(email), "{email}");
        }
        let others =
            ["jo@one.example", "\u{212a}im@one.example", "a@sub.two.example", "a@nottwo.example", "two.example"];
        for email in others.into_iter().chain(["a@two.example.net", "a@two.example@other.example", ""]) {
            assert!(!allowed.admits(email), "{email}");
        }
    }
}
