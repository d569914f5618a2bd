//! Where a model's requests go, and what goes with each.

use std::time::Duration;

use reqwest::header::{HeaderValue, InvalidHeaderValue};
use reqwest::{Method, RequestBuilder, Response};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use url::Url;

use super::{Fault, Feature, Features, Format, Report};
use crate::outbound::{self, NetworkError, Secrets};

const LOOKUP_TIMEOUT: Duration = Duration::from_secs(20);
const MAX_LOOKUP_BYTES: usize = 16 << 20;

#[derive(Clone)]
pub(crate) struct Endpoint {
    pub(crate) format: &'static Format,
    /// The address that routes are added to.
    pub(crate) base: Url,
    pub(crate) model: String,
    pub(crate) extra: Map<String, Value>,
    pub(crate) stall_timeout: Duration,
    pub(crate) context_window: Option<u32>,
    pub(crate) images: Option<bool>,
    pub(crate) key_source: KeySource,
    pub(crate) key: Option<HeaderValue>,
    pub(crate) secrets: Secrets,
}

/// Where a person sets the key, and so where advice should send them.
#[derive(Clone, PartialEq)]
pub(crate) enum KeySource {
    None,
    Variable(String),
    Page,
}

impl Endpoint {
    pub(crate) fn new(format: &'static Format, mut base: Url, model: &str) -> Self {
        let path = (format.base)(base.path().trim_end_matches('/'));
        base.set_path(&path);
        let mut secrets = Secrets::default();
        secrets.add_url(&base);
        let (extra, stall_timeout) = (Map::new(), Duration::from_secs(120));
        let (context_window, key_source, key) = (None, KeySource::None, None);
        Self {
            format,
            base,
            model: model.into(),
            extra,
            stall_timeout,
            context_window,
            images: None,
            key_source,
            key,
            secrets,
        }
    }

    pub(crate) fn set_key(&mut self, key: &str) -> Result<(), InvalidHeaderValue> {
        self.key.insert(format!("{}{key}", self.format.key_header.1).try_into()?).set_sensitive(true);
        self.secrets.add(key);
        Ok(())
    }

    /// What a person knows its address as.
    pub(crate) fn address_setting(&self) -> &'static str {
        if self.key_source == KeySource::Page { "its address" } else { "`base_url`" }
    }

    /// Names who wrote a reply. Anyone else would refuse its signatures. A local server's port may change.
    pub(crate) fn author(&self) -> String {
        format!("{} {} {}", self.format.name, self.base.host_str().unwrap_or_default(), self.model)
    }

    /// Before its first token, a local server may have to load the model and read a long prompt.
    pub(crate) fn first_token_timeout(&self) -> Duration {
        self.stall_timeout * 5
    }

    /// A route may end in a query, which joins the base's own.
    pub(crate) fn url(&self, route: &str) -> Url {
        let (path, query) = route.split_once('?').unwrap_or((route, ""));
        let mut url = self.base.clone();
        url.set_path(&format!("{}/{path}", self.base.path().trim_end_matches('/')));
        if let Some((name, value)) = query.split_once('=') {
            url.query_pairs_mut().append_pair(name, value);
        }
        url
    }

    /// Asks the server about itself.
    pub(crate) async fn get<T: DeserializeOwned>(&self, route: &str) -> Result<T, Fault> {
        let request = self.request(Method::GET, route, Features::default().and(Feature::KeptReasoning))?;
        let response = request.timeout(LOOKUP_TIMEOUT).send().await.map_err(NetworkError::from)?;
        let body = outbound::read_capped(successful(response).await?, MAX_LOOKUP_BYTES).await?;
        serde_json::from_slice(&body.bytes).or(Err(Fault::Foreign))
    }

    pub(crate) fn request(&self, method: Method, route: &str, without: Features) -> Result<RequestBuilder, Fault> {
        let mut request = outbound::request(method, self.url(route))?;
        if let Some(key) = &self.key {
            request = request.header(self.format.key_header.0, key.clone());
        }
        let headers = self.format.headers.iter().filter(|(.., feature)| !feature.is_some_and(|it| without.has(it)));
        Ok(headers.fold(request, |request, (name, value, _)| request.header(*name, *value)))
    }
}

pub(super) async fn successful(response: Response) -> Result<Response, Fault> {
    if response.status().is_success() { Ok(response) } else { Err(Fault::Reported(Report::read(response).await)) }
}
