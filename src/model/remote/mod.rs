//! A model behind HTTP, in any [`Format`]: the request, its timeouts and its errors.
//!
//! Bytes become [`lines`], lines become JSON frames in the [`decoder`], and the format's [`Reader`] turns frames into
//! chunks. None of those does any I/O: [`stream`] feeds them and keeps the time.

mod decoder;
mod endpoint;
mod fault;
mod format;
mod lines;
mod output;
mod plain;
mod report;
pub(super) mod schema;
mod stream;
mod transcript;

#[cfg(test)]
pub(super) mod tests;

use std::sync::Arc;

use futures::StreamExt;
use parking_lot::Mutex;
use reqwest::header::CONTENT_TYPE;
use reqwest::{Method, Response};
use tokio::time::{Instant, timeout_at};

use self::decoder::Decoder;
pub(super) use self::endpoint::{Endpoint, KeySource};
pub(super) use self::fault::Fault;
pub(super) use self::format::{Draft, Feature, Features, Format, Found, Reader, parse};
pub(super) use self::lines::Lines;
pub(super) use self::output::Output;
pub(super) use self::report::{Report, is_error};
use self::stream::ReplyStream;
pub(super) use self::transcript::{Piece, Transcript};
use super::{Model, ModelError, Reply, Request};
use crate::outbound::Streaming;

pub(super) struct Remote {
    endpoint: Arc<Endpoint>,
    client: Streaming,
    /// What this server has shown that it never takes.
    refused: Mutex<Features>,
}

impl Remote {
    pub(super) fn new(endpoint: Endpoint) -> Self {
        Self { endpoint: Arc::new(endpoint), client: Streaming::default(), refused: Mutex::default() }
    }

    /// Asks for all that may help, and again without each thing that the server objects to. No table of models could
    /// stay right about which takes what.
    async fn open(&self, request: Request<'_>) -> Result<Response, Fault> {
        let mut without = *self.refused.lock();
        loop {
            let report = match self.post(request, without).await {
                Err(Fault::Reported(report)) => report,
                Err(fault) => return Err(fault),
                Ok(response) => {
                    *self.refused.lock() = without.lasting();
                    return Ok(response);
                }
            };
            let was_used = |feature| !without.has(feature) && feature.applies_to(request);
            let mut optional = self.endpoint.format.optional.iter();
            match optional.find(|(feature, words)| was_used(*feature) && report.blames(words)) {
                Some((feature, _)) => without = without.and(*feature),
                None => return Err(Fault::Reported(report)),
            }
        }
    }

    async fn post(&self, mut request: Request<'_>, without: Features) -> Result<Response, Fault> {
        let endpoint = &*self.endpoint;
        let body = {
            let system = request.output.take_if(|_| without.has(Feature::Schema));
            let system = system.map(|schema| plain::asking_for(schema, request.system));
            let messages = request.tools.is_empty().then(|| plain::without_calls(request.messages)).flatten();
            let system = system.as_deref().unwrap_or(request.system);
            let request = Request { system, messages: messages.as_deref().unwrap_or(request.messages), ..request };
            (endpoint.format.body)(&Draft { endpoint, request, without })
        };
        let post = endpoint.request(Method::POST, &(endpoint.format.route)(&endpoint.model), without)?;
        endpoint::successful(self.client.send(post.header(CONTENT_TYPE, "application/json").body(body)).await?).await
    }

    async fn start(&self, request: Request<'_>) -> Result<ReplyStream, Fault> {
        let (started, patience) = (Instant::now(), self.endpoint.first_token_timeout());
        let response = timeout_at(started + patience, self.open(request)).await.or(Err(Fault::Stalled(patience)))??;
        let decoder = Decoder::new(&self.endpoint, request.tools);
        Ok(ReplyStream::new(response.bytes_stream().fuse().boxed(), decoder, self.endpoint.clone(), started))
    }
}

#[async_trait::async_trait]
impl Model for Remote {
    fn name(&self) -> &str {
        &self.endpoint.model
    }

    fn takes_images(&self) -> bool {
        self.endpoint.images.unwrap_or_else(|| super::sight::by_name(self.name()))
    }

    fn context_window(&self) -> Option<u32> {
        self.endpoint.context_window
    }

    async fn reply(&self, request: Request<'_>) -> Result<Reply, ModelError> {
        Ok(Box::pin(self.start(request).await.map_err(|fault| fault.explain(&self.endpoint))?))
    }
}
