//! How a model makes components. The agent always offers a tool; this turns that into structured output.

use std::collections::HashMap;
use std::sync::Arc;

use futures::{StreamExt, stream};
use serde_json::{Value, json};

use super::scanner::Scanner;
use super::{Chunk, Message, Model, ModelError, Reply, Request};
use crate::protocol::Health;

/// The name of the built-in tool that shows components.
pub const UI_TOOL: &str = "show_ui";

const INSTRUCTION: &str = "Write each answer as JSON: {\"message\": Markdown text, \"components\": [...]}. \
                           Leave components empty unless they beat text.";

/// How a model makes components.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum UiMode {
    /// By calling a built-in tool.
    #[default]
    Tool,
    /// By writing each answer as JSON that fits a schema.
    Structured,
    /// It doesn't.
    Off,
}

struct Adapted {
    model: Arc<dyn Model>,
    mode: UiMode,
}

impl UiMode {
    /// The same model, making components in this way.
    pub fn apply_to(self, model: Arc<dyn Model>) -> Arc<dyn Model> {
        if self == model.ui() || model.remote_agent().is_some() {
            model
        } else {
            Arc::new(Adapted { model, mode: self })
        }
    }
}

#[async_trait::async_trait]
impl Model for Adapted {
    fn name(&self) -> &str {
        self.model.name()
    }

    fn ui(&self) -> UiMode {
        self.mode
    }

    fn takes_images(&self) -> bool {
        self.model.takes_images()
    }

    fn context_window(&self) -> Option<u32> {
        self.model.context_window()
    }

    fn health(&self) -> Health {
        self.model.health()
    }

    fn start(&self) {
        self.model.start();
    }

    async fn reply(&self, request: Request<'_>) -> Result<Reply, ModelError> {
        if self.mode != UiMode::Structured {
            return self.model.reply(request).await;
        }
        let (ui, tools): (Vec<_>, Vec<_>) = request.tools.iter().cloned().partition(|tool| tool.name == UI_TOOL);
        let Some(ui) = ui.first() else { return self.model.reply(request).await };
        let (system, messages) = (format!("{}\n{INSTRUCTION}", request.system), as_json(request.messages));
        let request = Request { system: &system, messages: &messages, tools: &tools, output: Some(&ui.parameters) };
        let mut reader = Reader::default();
        Ok(Box::pin(self.model.reply(request).await?.flat_map(move |chunk| {
            stream::iter(
                chunk.map_or_else(|error| vec![Err(error)], |chunk| reader.read(chunk).into_iter().map(Ok).collect()),
            )
        })))
    }
}

/// The history as the model wrote it: answers as JSON, and the faults in them as the person's reply.
fn as_json(history: &[Message]) -> Vec<Message> {
    let (mut messages, mut shown_by) = (Vec::new(), None);
    for mut message in history.iter().cloned() {
        match &mut message {
            Message::Assistant { text, calls, .. } if calls.len() <= 1 && calls.iter().all(|it| it.name == UI_TOOL) => {
                let call = calls.pop();
                let components = call.as_ref().map_or(json!([]), |call| call.arguments["components"].clone());
                *text = json!({ "message": text, "components": components }).to_string();
                shown_by = call.map(|call| call.id);
            }
            Message::Tool { call_id, content } if shown_by.as_ref() == Some(call_id) => {
                if !content.starts_with("Error") {
                    continue;
                }
                message = Message::user(format!("{content} Your message was shown, so leave it empty."));
            }
            _ => {}
        }
        match (messages.last_mut(), message) {
            (Some(Message::User { text: earlier, .. }), Message::User { text, images }) if images.is_empty() => {
                *earlier = format!("{earlier}\n\n{text}")
            }
            (_, message) => messages.push(message),
        }
    }
    messages
}

/// Streams a JSON answer's message as text, and gives its components as a call.
#[derive(Default)]
struct Reader {
    scanner: Scanner,
    json: String,
    /// The number that the call for components took.
    ui_call: Option<usize>,
    /// Our number for each of the model's own calls.
    numbers: HashMap<usize, usize>,
}

impl Reader {
    fn read(&mut self, chunk: Chunk) -> Vec<Chunk> {
        let next_number = self.numbers.len() + usize::from(self.ui_call.is_some());
        match chunk {
            Chunk::Text(piece) => {
                self.json.push_str(&piece);
                let text = self.scanner.push(&piece);
                let mut chunks = Vec::from_iter((!text.is_empty()).then_some(Chunk::Text(text)));
                if self.scanner.has_components && self.ui_call.is_none() {
                    self.ui_call = Some(next_number);
                    chunks.push(Chunk::Call(UI_TOOL.into()));
                }
                chunks
            }
            Chunk::Call(name) => {
                self.numbers.insert(self.numbers.len(), next_number);
                vec![Chunk::Call(name)]
            }
            Chunk::Arguments { call, text } => {
                Vec::from_iter(self.numbers.get(&call).map(|&call| Chunk::Arguments { call, text }))
            }
            end @ Chunk::End { .. } => {
                let components =
                    serde_json::from_str::<Value>(&self.json).map(|all| json!({ "components": all["components"] }));
                let text = components.map_or_else(|_| self.json.clone(), |arguments| arguments.to_string());
                self.ui_call.map(|call| Chunk::Arguments { call, text }).into_iter().chain([end]).collect()
            }
            chunk => vec![chunk],
        }
    }
}
