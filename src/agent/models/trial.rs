//! Finds out whether a model answers, and whether it calls tools.

use std::time::Duration;

use futures::StreamExt;
use serde_json::json;

use crate::model::{Chunk, Message, Model, ModelError, OfferedTool, Request};
use crate::protocol::{HealthState, Problem, ToolUse};

const PATIENCE: Duration = Duration::from_secs(90);

pub(in crate::agent) async fn run(model: &dyn Model) -> Result<ToolUse, Problem> {
    let parameters =
        json!({ "type": "object", "properties": { "city": { "type": "string" } }, "required": ["city"] }).into();
    let clock = [OfferedTool { name: "get_time".into(), description: "Gives the time in a city.".into(), parameters }];
    let trial = async {
        match calls(model, "What time is it in Paris? Use the tool.", &clock).await {
            Err(ModelError::NoTools(_)) => calls(model, "Say OK.", &[]).await.map(|_| ToolUse::Refused),
            outcome => outcome.map(|called| if called { ToolUse::Works } else { ToolUse::Ignored }),
        }
    };
    let late = |_| match model.health().state {
        HealthState::Starting => Problem::new(504, "It is still starting. Test it again when it is ready."),
        _ => Problem::new(504, format!("It gave no whole answer within {} s.", PATIENCE.as_secs())),
    };
    tokio::time::timeout(PATIENCE, trial).await.map_err(late)?.map_err(|error| Problem::new(502, error.to_string()))
}

async fn calls(model: &dyn Model, message: &str, tools: &[OfferedTool]) -> Result<bool, ModelError> {
    let mut reply =
        model.reply(Request { system: "", messages: &[Message::user(message)], tools, output: None }).await?;
    while let Some(chunk) = reply.next().await {
        if let Chunk::Call(_) = chunk? {
            return Ok(true);
        }
    }
    Ok(false)
}
