//! One model request, with its retries, streamed into the log.

use std::time::{Duration, Instant};

use backon::{BackoffBuilder, ExponentialBuilder};
use futures::StreamExt;
use serde_json::Value;

use super::admission::Draft;
use super::closing::Cause;
use super::models::Serving;
use super::relay::Relay;
use super::run::Run;
use super::veil::Veil;
use crate::file::File;
use crate::inspection::Exchange;
use crate::model::{Chunk, Ending, Message, ModelError, OfferedTool, Reply, Request};
use crate::protocol::{Body, HealthState, Resumable, Retry};
use crate::store::{Entry, Write};

const RETRIES: u8 = 4;
/// Jitter at most doubles each wait, so the four come to under 9 s.
const FIRST_WAIT: Duration = Duration::from_millis(300);
const LONGEST_WAIT: Duration = Duration::from_secs(600);
const CUT_OFF: &str = "The reply was cut off at the model's length limit.";

/// What a request is for.
pub(super) enum Purpose {
    /// The next step. Its prompt is derived for each attempt, so that no history is held while a reply streams.
    Conversation,
    /// A stage of a pipeline, whose text is collected. If it must fit a schema, it isn't shown.
    Stage(Box<Prompt>),
    /// A summary of old turns, collected quietly. Whatever the model makes of it will do, even nothing.
    Summary(Box<Prompt>),
}

/// All that a request is made of.
#[derive(Clone)]
pub(super) struct Prompt {
    pub(super) system: String,
    pub(super) messages: Vec<Message>,
    pub(super) tools: Vec<OfferedTool>,
    pub(super) output: Option<Value>,
    pub(super) veil: Veil,
}

/// A whole reply.
pub(super) struct Written {
    /// A stage's text.
    pub(super) text: String,
    pub(super) has_text: bool,
    /// Its calls, each with the text of its arguments.
    pub(super) calls: Vec<(Draft, String)>,
    /// The event that ends it, which the caller stores with what it makes of the reply.
    pub(super) finished: Entry,
    pub(super) veil: Veil,
}

/// Why a run can't go on, and how the person can take it up again.
pub(super) struct Failure(pub(super) String, pub(super) Resumable);

enum Fault {
    Passing(String, Duration),
    TooLong(String),
    Lasting(Failure),
    NoTools(String),
}

impl Run {
    pub(super) async fn reply(&self, purpose: &Purpose) -> Result<Written, Failure> {
        let waits = ExponentialBuilder::new().with_min_delay(FIRST_WAIT).with_max_times(RETRIES.into()).with_jitter();
        let (mut retries, mut refused) = ((1..).zip(waits.build()), u32::MAX);
        loop {
            let serving = self.serving()?;
            let outcome = match Box::pin(self.request(&serving, purpose)).await {
                Ok((reply, veil, sent)) => self.relay(reply, veil, purpose, (serving.model.name(), sent)).await,
                Err(fault) => Err(fault),
            };
            if let Err(fault) = &outcome {
                self.agent.0.monitor.model_failed(&self.log.key, &self.id, serving.model.name(), fault.kind());
            }
            let (message, asked) = match outcome {
                Ok(written) => return Ok(written),
                Err(Fault::NoTools(message)) => {
                    Box::pin(self.do_without_tools(&serving, message)).await?;
                    continue;
                }
                // A model that knows that it is down is not worth a wait.
                Err(Fault::Lasting(Failure(message, _))) if serving.model.health().state == HealthState::Down => {
                    (message, Duration::MAX)
                }
                Err(Fault::Lasting(failure)) => return Err(failure),
                Err(Fault::TooLong(message)) => match purpose {
                    Purpose::Conversation => {
                        Box::pin(self.learn_window(&*serving.model, &message, &mut refused)).await?;
                        continue;
                    }
                    Purpose::Stage(_) => return Err(Failure(message, Resumable::Retry)),
                    Purpose::Summary(prompt) => {
                        let finished = self.entry(Body::StepAbandoned { message, retry: None });
                        return Ok(Written {
                            text: String::new(),
                            has_text: false,
                            calls: Vec::new(),
                            finished,
                            veil: prompt.veil.clone(),
                        });
                    }
                },
                Err(Fault::Passing(message, asked)) => (message, asked),
            };
            let Some((number, wait)) = retries.next().filter(|_| asked <= LONGEST_WAIT) else {
                Box::pin(self.fall_back(&serving, message)).await?;
                (retries, refused) = ((1..).zip(waits.build()), u32::MAX);
                continue;
            };
            let wait = wait.max(asked);
            let retry = Retry { number, of: RETRIES, delay_ms: wait.as_millis() as u64 };
            Box::pin(async {
                self.store(self.closing(Cause::Broken(&message, Some(retry))).await).await;
                tokio::time::sleep(wait).await;
            })
            .await;
        }
    }

    async fn request(&self, serving: &Serving, purpose: &Purpose) -> Result<(Reply, Veil, Instant), Fault> {
        let model = &*serving.model;
        let (Prompt { system, messages, tools, output, veil }, fullness) = match purpose {
            Purpose::Conversation => self.conversation_prompt(model).await.map_err(Fault::Lasting)?,
            Purpose::Stage(prompt) | Purpose::Summary(prompt) => (Prompt::clone(prompt), None),
        };
        let tools = if serving.takes_tools { tools } else { Vec::new() };
        let kept = &self.agent.0.prompt;
        let (prompt, copy) = match purpose {
            Purpose::Conversation => (kept.keep(&self.log, system.clone()), None),
            // A flow may have put anything in its instructions, so they too go when the conversation does.
            _ => {
                let copy = Exchange::copy_of(&messages, |text| veil.all.text(text));
                (self.keep(veil.all.text(&system)), Some(self.keep(copy)))
            }
        };
        self.append(Body::StepStarted {
            model: model.name().to_owned(),
            prompt,
            messages: copy,
            tools: kept.keep(&self.log, serde_json::to_vec(&tools).unwrap_or_default()),
            fullness,
            fitted: fullness.and_then(|_| self.log.read(|state| state.head.fitted)),
        });
        let request = Request { system: &system, messages: &messages, tools: &tools, output: output.as_ref() };
        let sent = Instant::now();
        Ok((self.ask(model, request).await?, veil, sent))
    }

    /// Stores a text with the conversation, for the inspector, and gives its hash.
    fn keep(&self, text: String) -> String {
        let file = File::new("text/plain", text);
        let hash = file.hash.clone();
        self.log.write(Write::File(file));
        hash
    }

    async fn relay(
        &self,
        mut reply: Reply,
        veil: Veil,
        purpose: &Purpose,
        (model, sent): (&str, Instant),
    ) -> Result<Written, Fault> {
        let (is_stage, is_summary) =
            (!matches!(purpose, Purpose::Conversation), matches!(purpose, Purpose::Summary(_)));
        let is_quiet = is_summary || matches!(purpose, Purpose::Stage(prompt) if prompt.output.is_some());
        let mut relay = Relay::new(self, &veil);
        let (mut text, mut has_text, mut is_first) = (String::new(), false, true);
        while let Some(chunk) = reply.next().await {
            match chunk? {
                Chunk::Text(content) => {
                    has_text = has_text || !content.trim().is_empty();
                    if is_stage {
                        text.push_str(&content);
                    }
                    if !is_quiet {
                        relay.say(content);
                    }
                }
                Chunk::Reasoning(content) => relay.think(content),
                // A stage offers no tools.
                Chunk::Call(_) if is_stage => {}
                Chunk::Call(name) => relay.begin_call(name, &veil),
                Chunk::Arguments { call, text } => relay.add_arguments(call, text),
                Chunk::End { ending, usage, replay } => {
                    drop(reply);
                    self.agent.0.monitor.tokens(model, usage);
                    let copy = (is_quiet && has_text).then(|| self.keep(veil.all.text(&text)));
                    let finished =
                        self.entry(Body::StepFinished { answered: false, usage, text: copy }).with_private(replay);
                    let (message, resumable) = match if is_summary { Ending::Complete } else { ending } {
                        Ending::Complete => {
                            return Ok(Written { text, has_text, calls: relay.finish(), finished, veil });
                        }
                        Ending::Length if is_stage => (CUT_OFF, Resumable::Retry),
                        Ending::Length => {
                            self.log.append(finished);
                            (CUT_OFF, Resumable::GoOn)
                        }
                        Ending::Refused => ("The model declined to answer.", Resumable::Retry),
                        Ending::Filtered => ("The provider's content filter cut the reply off.", Resumable::Retry),
                    };
                    return Err(Fault::Lasting(Failure(message.into(), resumable)));
                }
            }
            if std::mem::take(&mut is_first) {
                self.log.hurry();
                self.agent.0.monitor.first_token(model, sent.elapsed());
            }
        }
        Err(Fault::Passing("The connection to the model dropped before its reply was complete.".into(), Duration::ZERO))
    }
}

impl Fault {
    fn kind(&self) -> &'static str {
        match self {
            Self::Passing(..) => "passing",
            Self::TooLong(_) => "too_long",
            Self::Lasting(_) => "lasting",
            Self::NoTools(_) => "no_tools",
        }
    }
}

impl From<ModelError> for Fault {
    fn from(error: ModelError) -> Self {
        match error {
            ModelError::Passing { message, retry_after } => Self::Passing(message, retry_after.unwrap_or_default()),
            ModelError::TooLong(message) => Self::TooLong(message),
            ModelError::NoTools(message) => Self::NoTools(message),
            ModelError::Lasting(message) => Self::Lasting(Failure(message, Resumable::Retry)),
        }
    }
}
