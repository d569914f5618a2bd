//! What an application with a history and tools of its own, such as an AG-UI client, asks for in one request.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{CallId, FileReference};
use crate::ag_ui::ResumeEntry;
use crate::conversation::Turn;
use crate::model::OfferedTool;

/// One request from such an application. All of it is taken, or none.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ClientRequest {
    /// The tools that it will run, for this run.
    pub(crate) tools: Vec<OfferedTool>,
    /// What the model should know, for this run.
    pub(crate) context: String,
    /// Its history. Only a conversation with no turns takes it, and nothing in it can run or be answered.
    pub(crate) earlier: Vec<Turn>,
    /// The outcomes in its newest turn. Only those of calls that wait for it count.
    pub(crate) results: Vec<(CallId, Result<Value, String>)>,
    pub(crate) resume: Vec<ResumeEntry>,
    /// The person's messages that end its history.
    pub(crate) said: Vec<ClientMessage>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct ClientMessage {
    /// The application's id for it.
    pub(crate) id: String,
    pub(crate) text: String,
    pub(crate) files: Vec<FileReference>,
    /// How many more it came with, which couldn't be stored.
    pub(crate) unread: usize,
}
