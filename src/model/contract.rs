//! What the agent asks of a model, in no provider's format.

use std::sync::Arc;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use bytes::Bytes;
use futures::stream::BoxStream;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::UiMode;
use crate::protocol::{CallId, Health, HealthState, Usage};

/// A language model that streams its replies.
#[async_trait::async_trait]
pub trait Model: Send + Sync + 'static {
    /// The name that the page and the log show.
    fn name(&self) -> &str;

    /// How it makes components.
    fn ui(&self) -> UiMode {
        UiMode::Tool
    }

    /// How many tokens a request and its reply may come to, if that is known.
    fn context_window(&self) -> Option<u32> {
        None
    }

    /// Whether it can see images. Unless it says, that is guessed from its name.
    fn takes_images(&self) -> bool {
        super::sight::by_name(self.name())
    }

    /// How it is doing. Only a model that Glassbox runs itself is ever anything but ready.
    fn health(&self) -> Health {
        Health { state: HealthState::Ready, ..Health::default() }
    }

    /// Begins whatever must happen before the first reply, such as loading. A reply does so too if nothing has.
    fn start(&self) {}

    /// Itself, if it is an agent with tools of its own, which takes whole turns in place of requests.
    #[doc(hidden)]
    fn remote_agent(&self) -> Option<&super::RemoteAgent> {
        None
    }

    /// Makes one attempt at a reply; the agent retries. Dropping the future or the reply cancels the request.
    async fn reply(&self, request: Request<'_>) -> Result<Reply, ModelError>;
}

/// A reply as it arrives. A whole one ends in [`Chunk::End`]; any other end is a lost connection.
pub type Reply = BoxStream<'static, Result<Chunk, ModelError>>;

/// One request to a model.
#[derive(Debug, Clone, Copy)]
pub struct Request<'a> {
    /// The system prompt.
    pub system: &'a str,
    /// The history, in which each call is followed by exactly one result.
    pub messages: &'a [Message],
    /// The tools that the model may call.
    pub tools: &'a [OfferedTool],
    /// A JSON Schema that the reply's text must fit.
    pub output: Option<&'a Value>,
}

/// A tool as a model sees it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct OfferedTool {
    /// The name to call it by.
    pub name: String,
    /// What it does and when to use it.
    pub description: String,
    /// The JSON Schema of its arguments.
    pub parameters: Arc<Value>,
}

/// One entry of a model's history.
#[derive(Debug, Clone, PartialEq)]
pub enum Message {
    /// What the person said or did.
    User {
        /// Its text, which may be empty if there are images.
        text: String,
        /// The images that came with it.
        images: Vec<Image>,
    },
    /// One earlier reply.
    Assistant {
        /// Its text, which may be empty.
        text: String,
        /// Its reasoning, which may be empty.
        reasoning: String,
        /// The calls that it made.
        calls: Vec<ToolCall>,
        /// What the provider asked to be given back, from [`Chunk::End`].
        replay: Option<Value>,
    },
    /// The result of one call.
    Tool {
        /// The call that it answers.
        call_id: CallId,
        /// The result, or what went wrong.
        content: String,
    },
}

impl Message {
    /// A message from the person, with no images.
    pub fn user(text: impl Into<String>) -> Self {
        Self::User { text: text.into(), images: Vec::new() }
    }
}

/// An image for a model to look at.
#[derive(Debug, Clone, PartialEq)]
pub struct Image {
    /// Every provider takes `image/png`, `image/jpeg` and `image/webp`.
    pub media_type: String,
    /// The file's bytes.
    pub content: Bytes,
}

impl Image {
    pub(crate) fn base64(&self) -> String {
        BASE64_STANDARD.encode(&self.content)
    }

    pub(super) fn data_url(&self) -> String {
        format!("data:{};base64,{}", self.media_type, self.base64())
    }
}

/// A call in a model's history.
#[derive(Debug, Clone, PartialEq)]
pub struct ToolCall {
    /// Our id for it.
    pub id: CallId,
    /// The tool's name.
    pub name: String,
    /// Always a JSON object.
    pub arguments: Value,
}

/// A piece of a reply.
#[derive(Debug, Clone, PartialEq)]
pub enum Chunk {
    /// More of the answer.
    Text(String),
    /// More of the reasoning.
    Reasoning(String),
    /// A call to the named tool begins. Calls are numbered from 0 in the order in which they begin.
    Call(String),
    /// More JSON text of a call's arguments.
    Arguments {
        /// The call's number.
        call: usize,
        /// The text to append.
        text: String,
    },
    /// The provider said that the reply is over.
    End {
        /// Why it is over.
        ending: Ending,
        /// Token counts, if the provider gave them.
        usage: Option<Usage>,
        /// Provider data, such as signatures, that must go back with this reply and never reach a client.
        replay: Option<Value>,
    },
}

/// Why a reply ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    /// The model finished its answer or its calls.
    Complete,
    /// It ran into a token limit.
    Length,
    /// The provider's content filter stopped it.
    Filtered,
    /// The model declined to answer.
    Refused,
}

/// Why an attempt gave no whole reply. The text is shown to people, so it never holds a key.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum ModelError {
    /// Another attempt may work: a rate limit, a server error, or a dropped or stalled connection.
    #[error("{message}")]
    Passing {
        /// What happened.
        message: String,
        /// How long the provider asked us to wait.
        retry_after: Option<Duration>,
    },
    /// The request exceeds the model's context window, so a shorter one may work.
    #[error("{0}")]
    TooLong(String),
    /// The model refuses requests that offer tools, so one without them may work.
    #[error("{0}")]
    NoTools(String),
    /// Another attempt would end the same way.
    #[error("{0}")]
    Lasting(String),
}
