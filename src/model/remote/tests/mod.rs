//! Each case is a body and what it must decode to, whole and byte by byte.

mod histories;
mod http;

use serde_json::{Value, json};

use super::decoder::Decoder;
use super::{Draft, Endpoint, Fault};
use crate::model::{
    Chunk, Ending, Message, ModelConfig, ModelError, OfferedTool, Request, ToolCall, anthropic, chat, gemini, responses,
};
use crate::protocol::Usage;

const NOWHERE: &str = "http://127.0.0.1:1";
pub(crate) const EMPTY: Request<'_> = Request { system: "", messages: &[], tools: &[], output: None };
pub(crate) const KEY: &str = "sk-test-0123456789";

/// A name, a body, and its [`Outcome::summary`].
pub(crate) type Case = (&'static str, String, &'static str);

#[derive(Debug, Default, PartialEq)]
pub(crate) struct Outcome {
    pub(crate) text: String,
    pub(crate) reasoning: String,
    pub(crate) calls: Vec<(String, String)>,
    pub(crate) ending: Option<Ending>,
    pub(crate) usage: Option<Usage>,
    pub(crate) replay: Option<Value>,
    pub(crate) error: Option<ModelError>,
}

impl Outcome {
    pub(crate) fn add(&mut self, item: Result<Chunk, ModelError>) {
        assert!(self.ending.is_none() && self.error.is_none(), "{item:?} came after the end");
        match item {
            Ok(Chunk::Text(text)) => self.text += &text,
            Ok(Chunk::Reasoning(text)) => self.reasoning += &text,
            Ok(Chunk::Call(name)) => self.calls.push((name, String::new())),
            Ok(Chunk::Arguments { call, text }) => self.calls[call].1 += &text,
            Ok(Chunk::End { ending, usage, replay }) => {
                (self.ending, self.usage, self.replay) = (Some(ending), usage, replay)
            }
            Err(error) => self.error = Some(error),
        }
    }

    /// The reply as an entry of a later history. Its calls' ids are `c0`, `c1` and so on.
    pub(crate) fn message(&self) -> Message {
        let calls = self.calls.iter().enumerate().map(|(number, (name, arguments))| ToolCall {
            id: format!("c{number}").as_str().into(),
            name: name.clone(),
            arguments: serde_json::from_str(arguments).unwrap_or(json!({})),
        });
        let (text, reasoning, replay) = (self.text.clone(), self.reasoning.clone(), self.replay.clone());
        Message::Assistant { text, reasoning, calls: calls.collect(), replay }
    }

    /// `(reasoning) text name{arguments} #in/out/cached !ending`, without the parts that are empty or ordinary.
    pub(crate) fn summary(&self) -> String {
        let mut parts = Vec::from_iter((!self.reasoning.is_empty()).then(|| format!("({})", self.reasoning)));
        parts.extend((!self.text.is_empty()).then(|| self.text.clone()));
        parts.extend(self.calls.iter().map(|(name, arguments)| format!("{name}{arguments}")));
        parts.extend(
            self.usage.map(|usage| format!("#{}/{}/{}", usage.input_tokens, usage.output_tokens, usage.cached_tokens)),
        );
        parts.extend(match (&self.error, self.ending) {
            (Some(ModelError::Passing { .. }), _) => Some("!passing".into()),
            (Some(ModelError::Lasting(_)), _) => Some("!lasting".into()),
            (Some(ModelError::TooLong(_)), _) => Some("!too long".into()),
            (Some(ModelError::NoTools(_)), _) => Some("!no tools".into()),
            (None, Some(Ending::Complete)) => None,
            (None, ending) => Some(format!("!{:?}", ending.expect("a reply ends"))),
        });
        parts.join(" ")
    }
}

fn endpoint_at(provider: &str, base_url: &str, more: &str) -> Endpoint {
    let table = format!("provider = '{provider}'\nname = 'm'\nbase_url = '{base_url}'\napi_key_env = 'KEY'\n{more}");
    toml::from_str::<ModelConfig>(&table).unwrap().endpoint(&|_| Some(KEY.into())).unwrap()
}

pub(crate) fn endpoint(provider: &str, more: &str) -> Endpoint {
    endpoint_at(provider, NOWHERE, more)
}

pub(crate) fn body(endpoint: &Endpoint, request: Request<'_>) -> Value {
    serde_json::from_slice(&(endpoint.format.body)(&Draft { endpoint, request, without: Default::default() })).unwrap()
}

pub(crate) fn tools() -> Vec<OfferedTool> {
    let tool =
        |name: &str| OfferedTool { name: name.into(), description: "Does it.".into(), parameters: json!({}).into() };
    ["find", "find_all", "clock"].map(tool).into()
}

pub(crate) fn decoder(provider: &str) -> Decoder {
    Decoder::new(&endpoint(provider, ""), &tools())
}

pub(crate) fn decode<'a>(provider: &str, pieces: impl IntoIterator<Item = &'a [u8]>) -> Outcome {
    let mut decoder = decoder(provider);
    let fed = pieces.into_iter().try_for_each(|piece| decoder.feed(piece));
    let fault = fed.and_then(|()| decoder.finish(Fault::Unfinished)).err();
    let mut outcome = Outcome::default();
    let error = fault.map(|fault| Err(fault.explain(&endpoint(provider, ""))));
    std::iter::from_fn(|| decoder.next_chunk()).map(Ok).chain(error).for_each(|item| outcome.add(item));
    outcome
}

pub(crate) fn event(data: impl std::fmt::Display) -> String {
    format!("data: {data}\n\n")
}

/// Events that are named for their `type`.
pub(crate) fn typed(events: impl IntoIterator<Item = Value>) -> String {
    events.into_iter().map(|data| format!("event: {}\n{}", data["type"].as_str().unwrap(), event(&data))).collect()
}

pub(crate) fn cases() -> Vec<(&'static str, Case)> {
    let all = [
        ("openai-compatible", chat::tests::cases()),
        ("anthropic", anthropic::tests::cases()),
        ("gemini", gemini::tests::cases()),
        ("openai", responses::tests::cases()),
    ];
    all.into_iter().flat_map(|(provider, cases)| cases.into_iter().map(move |case| (provider, case))).collect()
}

#[test]
fn each_case_decodes_as_it_should_whole_and_byte_by_byte() {
    let mut wrong = Vec::new();
    for (provider, (name, body, expected)) in cases() {
        let whole = decode(provider, [body.as_bytes()]);
        if whole.summary() != expected {
            wrong.push(format!("{provider}, {name}: expected {expected:?}, got {:?}", whole.summary()));
        }
        assert_eq!(decode(provider, body.as_bytes().chunks(1)), whole, "{provider}, {name}");
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
