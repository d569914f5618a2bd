//! An agent elsewhere that speaks AG-UI. It runs its own tools, so a request to it is never harmless.

use std::collections::VecDeque;
use std::time::Duration;

use reqwest::header::{ACCEPT, AUTHORIZATION, CONTENT_TYPE};
use reqwest::{Method, Response, StatusCode};
use serde_json::Value;
use tokio::time::timeout;
use url::Url;

use super::remote::{Endpoint, Fault, Lines};
use super::{Model, ModelError, Reply, Request, UiMode};
use crate::ag_ui::{Event, RunInput};
use crate::outbound::{self, NetworkError};

/// A snapshot holds the whole thread, images and all.
const MAX_EVENT_BYTES: usize = 64 << 20;
/// Its tools run between its events.
pub(super) const STALL_TIMEOUT: Duration = Duration::from_secs(600);

pub(crate) const AGENT_AS_FALLBACK: &str = "An AG-UI agent can't be the fallback, since its tools would run unasked.";

/// An agent that is reached over AG-UI. It takes a conversation's turns, and no other request.
pub struct RemoteAgent {
    pub(super) url: Url,
    pub(super) endpoint: Endpoint,
}

/// Why a request gave no events.
pub(crate) enum Refusal {
    /// Nothing ran there.
    NotStarted(String),
    Unknown(String),
}

/// A run's events as they arrive.
pub(crate) struct Events<'a> {
    agent: &'a RemoteAgent,
    response: Response,
    lines: Lines<MAX_EVENT_BYTES>,
    data: Vec<u8>,
    ready: VecDeque<Result<Event, String>>,
}

impl RemoteAgent {
    pub(crate) fn url(&self) -> &Url {
        &self.url
    }

    /// Tells it from any other agent, so that none gets another's thread or state.
    pub(crate) fn identity(&self) -> String {
        format!("{}{}", self.url.origin().ascii_serialization(), self.url.path())
    }

    /// Its words without the key, which some servers echo.
    pub(crate) fn quote(&self, text: &str) -> String {
        self.endpoint.secrets.quote(text)
    }

    pub(crate) async fn run(&self, input: RunInput) -> Result<Events<'_>, Refusal> {
        let server = self.url.origin().ascii_serialization();
        let address = self.endpoint.address_setting();
        let failed = |error| match error {
            NetworkError::Unreachable(cause) => {
                Refusal::NotStarted(outbound::unreachable("the agent", &server, &cause, address))
            }
            NetworkError::Lost(cause) => Refusal::Unknown(lost(&cause)),
        };
        let input = RunInput { forwarded_props: Value::Object(self.endpoint.extra.clone()), ..input };
        let mut request = outbound::request(Method::POST, self.url.clone()).map_err(failed)?;
        if let Some(key) = &self.endpoint.key {
            request = request.header(AUTHORIZATION, key.clone());
        }
        let request = request.header(ACCEPT, "text/event-stream").header(CONTENT_TYPE, "application/json");
        let request = request.body(serde_json::to_vec(&input).unwrap_or_default());
        drop(input);
        let sent =
            timeout(self.endpoint.stall_timeout, request.send()).await.map_err(|_| Refusal::Unknown(self.silence()))?;
        let response = sent.map_err(|error| failed(error.into()))?;

        let (status, media_type) = (response.status(), response.headers().get(CONTENT_TYPE));
        if status.is_success() && media_type.is_some_and(|it| it.as_bytes().starts_with(b"text/event-stream")) {
            let (lines, data, ready) = Default::default();
            return Ok(Events { agent: self, response, lines, data, ready });
        }
        let body = timeout(Duration::from_secs(5), outbound::read_capped(response, 4096)).await;
        let body = body.ok().and_then(Result::ok).map(|body| String::from_utf8_lossy(&body.bytes).into_owned());
        let said = body.filter(|body| !body.trim().is_empty() && !body.trim_start().starts_with('<'));
        let said = said.map(|said| format!(" It said: {}", self.quote(&said))).unwrap_or_default();
        let message = match status.as_u16() {
            401 | 403 => format!("The agent refused access. Check its key.{said}"),
            code @ (..=399 | 404 | 405) => format!("{server} gave no AG-UI events ({code}). Check {address}.{said}"),
            code => format!("The agent didn't take the request ({code}).{said}"),
        };
        // Any other status may come from a proxy that gave up on a run under way.
        let is_clear = status.is_client_error() || status == StatusCode::SERVICE_UNAVAILABLE;
        Err(if is_clear { Refusal::NotStarted(message) } else { Refusal::Unknown(message) })
    }

    fn silence(&self) -> String {
        format!("The agent sent nothing for {} s.", self.endpoint.stall_timeout.as_secs_f32())
    }
}

impl Events<'_> {
    /// The next event, or why the run broke off. Dropping the future loses none.
    pub(crate) async fn next(&mut self) -> Result<Event, String> {
        loop {
            if let Some(event) = self.ready.pop_front() {
                return event;
            }
            let read = timeout(self.agent.endpoint.stall_timeout, self.response.chunk()).await;
            match read
                .map_err(|_| self.agent.silence())?
                .map_err(|error| lost(&NetworkError::from(error).to_string()))?
            {
                Some(bytes) => self.feed(&bytes),
                None => {
                    self.feed(b"\n\n");
                    self.ready.retain(Result::is_ok);
                    self.ready.push_back(Err(lost("its run had not ended")));
                }
            }
        }
    }

    fn feed(&mut self, bytes: &[u8]) {
        let Self { agent, lines, data, ready, .. } = self;
        let fed = lines.feed(bytes, |line| {
            if let Some(more) = line.strip_prefix(b"data:") {
                data.extend_from_slice(more);
                data.push(b'\n');
            } else if line.is_empty() && !data.trim_ascii().is_empty() {
                let garbled = |error: serde_json::Error| {
                    format!("The agent sent an event that isn't AG-UI: {}.", agent.quote(&error.to_string()))
                };
                ready.push_back(serde_json::from_slice(&std::mem::take(data)).map_err(garbled));
            }
            if data.len() > MAX_EVENT_BYTES { Err(Fault::TooLarge) } else { Ok(()) }
        });
        ready.extend(fed.err().map(|_| Err(format!("The agent sent an event of over {} MB.", MAX_EVENT_BYTES >> 20))));
    }
}

fn lost(cause: &str) -> String {
    format!("The connection to the agent was lost: {cause}. Its tools may have run, so it wasn't asked again.")
}

#[async_trait::async_trait]
impl Model for RemoteAgent {
    fn name(&self) -> &str {
        &self.endpoint.model
    }

    fn ui(&self) -> UiMode {
        UiMode::Off
    }

    fn takes_images(&self) -> bool {
        // The protocol has an agent pass over what it can't use.
        self.endpoint.images.unwrap_or(true)
    }

    fn remote_agent(&self) -> Option<&RemoteAgent> {
        Some(self)
    }

    /// Titles, summaries, stages and tests all come this way, so none of them can start a run.
    async fn reply(&self, _: Request<'_>) -> Result<Reply, ModelError> {
        let name = self.name();
        Err(ModelError::Lasting(format!("{name} is an agent that runs tools of its own, so only a message starts it.")))
    }
}
