//! What is asked of the OpenID provider.

use std::error::Error;
use std::time::Duration;

use openidconnect::core::{CoreAuthenticationFlow, CoreClient, CoreProviderMetadata, CoreUserInfoClaims};
use openidconnect::{
    AuthorizationCode, ClientId, ClientSecret, CsrfToken, EndpointMaybeSet, EndpointNotSet, EndpointSet, HttpRequest,
    HttpResponse, Nonce, OAuth2TokenResponse, PkceCodeChallenge, PkceCodeVerifier, RedirectUrl, Scope, TokenResponse,
};
use sha2::{Digest, Sha256};
use url::Url;

use super::{CALLBACK, OidcConfig};
use crate::accounts::secret::hash;
use crate::agent::{Finding, Verdict};
use crate::outbound::{self, NetworkError, VariableName, process_environment};
use crate::protocol::Problem;
use crate::server::sign_in::{PublicUrl, SignInError};

const TIMEOUT: Duration = Duration::from_secs(15);
const MAX_REPLY: usize = 1 << 20;

type Client =
    CoreClient<EndpointSet, EndpointNotSet, EndpointNotSet, EndpointNotSet, EndpointMaybeSet, EndpointMaybeSet>;

pub(in crate::server::sign_in) struct Provider {
    config: OidcConfig,
    secret: Option<ClientSecret>,
    callback: RedirectUrl,
}

/// One browser's secret for one sign-in. The state, the nonce and the PKCE verifier all follow from it.
#[derive(Clone, Copy)]
pub(super) struct Attempt<'a>(pub(super) &'a str);

impl Attempt<'_> {
    /// Compares hashes, so that the time taken tells nothing.
    pub(super) fn has_state(self, state: &str) -> bool {
        hash(&self.derive("state")) == hash(state)
    }

    fn derive(self, purpose: &str) -> String {
        hex::encode(Sha256::digest(format!("{purpose} {}", self.0)))
    }

    fn verifier(self) -> PkceCodeVerifier {
        PkceCodeVerifier::new(self.derive("verifier"))
    }
}

impl Provider {
    pub(in crate::server::sign_in) fn new(config: OidcConfig, at: Option<&PublicUrl>) -> Result<Self, SignInError> {
        let callback = at.and_then(|at| RedirectUrl::new(format!("{at}{CALLBACK}")).ok());
        let nowhere = || SignInError("[sign_in.oidc] needs `public_url`, where the provider sends people back".into());
        let read = |VariableName(name): &VariableName| {
            let unset =
                || SignInError(format!("[sign_in.oidc] needs the client's secret in {name}. Set that variable"));
            process_environment(name).map(ClientSecret::new).ok_or_else(unset)
        };
        let secret = config.client_secret_env.as_ref().map(read).transpose()?;
        Ok(Self { callback: callback.ok_or_else(nowhere)?, secret, config })
    }

    pub(in crate::server::sign_in) fn title(&self) -> &str {
        self.config.title.as_deref().or(self.config.issuer.0.url().host_str()).unwrap_or_default()
    }

    pub(super) fn issuer(&self) -> &str {
        self.config.issuer.0.as_str()
    }

    /// Where the browser goes to sign in.
    pub(super) async fn address(&self, attempt: Attempt<'_>) -> Result<Url, Problem> {
        let (state, nonce) = (CsrfToken::new(attempt.derive("state")), Nonce::new(attempt.derive("nonce")));
        let client = self.discover().await?;
        let request = client.authorize_url(CoreAuthenticationFlow::AuthorizationCode, || state, || nonce);
        let challenge = PkceCodeChallenge::from_code_verifier_sha256(&attempt.verifier());
        Ok(request.add_scope(Scope::new("email".into())).set_pkce_challenge(challenge).url().0)
    }

    /// The subject and the address of the person that a code stands for, if they may come in.
    pub(super) async fn identify(&self, attempt: Attempt<'_>, code: String) -> Result<(String, String), Problem> {
        let (client, verifier) = (self.discover().await?, attempt.verifier());
        let client_secret = self.secret.as_ref().map_or("", |secret| secret.secret());
        let sent = [code.as_str(), verifier.secret(), client_secret];
        let exchange = client.exchange_code(AuthorizationCode::new(code.clone())).map_err(failed)?;
        let tokens = exchange.set_pkce_verifier(attempt.verifier()).request_async(&send).await;
        let tokens = tokens.map_err(|error| failed_after_sending(&sent, error))?;
        let token = tokens.id_token().ok_or_else(|| failed(std::io::Error::other("it sent no ID token")))?;
        let claims = token.claims(&client.id_token_verifier(), &Nonce::new(attempt.derive("nonce"))).map_err(failed)?;
        let (email, is_verified) = match (claims.email(), claims.email_verified()) {
            (Some(email), Some(is_verified)) => (Some(email.to_string()), Some(is_verified)),
            // The standard has them here in the code flow, though many providers put them in the token too.
            _ => {
                let asking = client.user_info(tokens.access_token().clone(), Some(claims.subject().clone()));
                let info: CoreUserInfoClaims = asking.map_err(failed)?.request_async(&send).await.map_err(failed)?;
                (info.email().map(|email| email.to_string()), info.email_verified())
            }
        };
        match email.filter(|_| is_verified == Some(true)) {
            Some(email) if self.config.allow.admits(&email) => Ok((claims.subject().to_string(), email)),
            Some(email) => Err(Problem::new(403, format!("The address {email} may not use this server."))),
            None => Err(Problem::new(403, "The provider has not verified your email address.")),
        }
    }

    /// Fetches its description and keys, as a sign-in does.
    pub(in crate::server::sign_in) async fn check(&self) -> Finding {
        let issuer = self.issuer();
        let (verdict, detail) = match CoreProviderMetadata::discover_async(self.config.issuer.0.clone(), &send).await {
            Ok(_) => (Verdict::Works, format!("{issuer} is an OpenID provider.")),
            Err(error) => (Verdict::Fails, format!("{issuer} can't be used: {}. Check `issuer`.", causes(&error, &[]))),
        };
        Finding { verdict, subject: "sign-in".into(), detail }
    }

    /// Asked at each sign-in, which is rare enough, so that the provider's keys are never out of date.
    async fn discover(&self) -> Result<Client, Problem> {
        let metadata =
            CoreProviderMetadata::discover_async(self.config.issuer.0.clone(), &send).await.map_err(failed)?;
        let id = ClientId::new(self.config.client_id.clone());
        Ok(CoreClient::from_provider_metadata(metadata, id, self.secret.clone())
            .set_redirect_uri(self.callback.clone()))
    }
}

async fn send(request: HttpRequest) -> Result<HttpResponse, NetworkError> {
    let mut request = reqwest::Request::try_from(request)?;
    *request.timeout_mut() = Some(TIMEOUT);
    let reply = outbound::client_without_redirects(request.url())?.execute(request).await?;
    let mut response = HttpResponse::default();
    (*response.status_mut(), *response.headers_mut()) = (reply.status(), reply.headers().clone());
    *response.body_mut() = outbound::read_capped(reply, MAX_REPLY).await?.bytes;
    Ok(response)
}

fn failed(error: impl Error + 'static) -> Problem {
    failed_after_sending(&[], error)
}

/// The cause goes to the log, since the page's reader is still a stranger.
fn failed_after_sending(secrets: &[&str], error: impl Error + 'static) -> Problem {
    tracing::warn!("a sign-in through the OpenID provider failed: {}", causes(&error, secrets));
    Problem::new(502, "Signing in through the provider failed. The server's log says why.")
}

/// A provider's refusal may repeat what it was sent, and serde quotes a string that doesn't fit, such as a token.
fn causes(error: &(dyn Error + 'static), secrets: &[&str]) -> String {
    let causes = std::iter::successors(Some(error), |&error| error.source()).map(|cause| {
        let text = cause.to_string();
        text.split_once(r#" string ""#).map_or(text.clone(), |(start, _)| format!("{start} string"))
    });
    let text = causes.collect::<Vec<_>>().join(": ");
    let secrets = secrets.iter().filter(|secret| !secret.is_empty());
    // The code is the visitor's to choose, so the longest goes first: a short one can't break up another.
    let mut secrets = Vec::from_iter(secrets);
    secrets.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
    secrets.into_iter().fold(text, |text, secret| text.replace(secret, "…")).replace(char::is_control, " ")
}

#[cfg(test)]
mod tests {
    use super::causes;

    #[test]
    fn the_log_gets_one_line_with_no_secret() {
        let refusal = std::io::Error::other("invalid_grant: c0de is spent\nfor the client with s3c0det");
        assert_eq!(causes(&refusal, &["c0de", "", "s3c0det"]), "invalid_grant: … is spent for the client with …");
        let misfit = serde_json::from_str::<Vec<u8>>(r#""eyJ0b2tlbg""#).unwrap_err();
        assert_eq!(causes(&misfit, &[]), "invalid type: string");
    }
}
