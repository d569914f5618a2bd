//! Reads a reply as JSON messages: one for each server-sent event, or the whole body as one.

use std::io;
use std::pin::Pin;

use futures::io::Take;
use futures::{AsyncBufRead, AsyncBufReadExt, AsyncReadExt, StreamExt, TryStreamExt};
use reqwest::Response;
use serde_json::Value;

use crate::outbound::NetworkError;
use crate::tools::ToolError;

/// Room for three previews and an image of 4K, in Base64.
const MOST_BYTES: u64 = 128 << 20;

pub(super) struct Reply {
    body: Take<Pin<Box<dyn AsyncBufRead + Send>>>,
    /// The data of the event, or the body, so far.
    message: Vec<u8>,
}

impl Reply {
    pub(super) fn new(response: Response) -> Self {
        let pieces = response.bytes_stream().map_err(|error| io::Error::other(NetworkError::from(error)));
        let body: Pin<Box<dyn AsyncBufRead + Send>> = Box::pin(Box::pin(pieces.fuse()).into_async_read());
        Self { body: body.take(MOST_BYTES), message: Vec::new() }
    }

    /// The lines decide the format, since servers mislabel both. What isn't JSON, such as `[DONE]`, is skipped.
    pub(super) async fn next(&mut self) -> Result<Option<Value>, ToolError> {
        while let Some(line) = self.line().await? {
            match line.trim_ascii() {
                [] if let Ok(message) = serde_json::from_slice(&self.message) => {
                    self.message.clear();
                    return Ok(Some(message));
                }
                [] => self.message.clear(),
                // A comment, or a field other than the data. No line of JSON starts so.
                [b':', ..] | [b'e', b'v', ..] | [b'i', b'd', ..] | [b'r', b'e', ..] => {}
                line => self.message.extend(line.strip_prefix(b"data:").unwrap_or(line)),
            }
        }
        Ok(serde_json::from_slice(&std::mem::take(&mut self.message)).ok())
    }

    async fn line(&mut self) -> Result<Option<Vec<u8>>, ToolError> {
        let mut line = Vec::new();
        let read = self.body.read_until(b'\n', &mut line).await;
        read.map_err(|error| super::cut_off(NetworkError::Lost(error.to_string())))?;
        if self.body.limit() == 0 {
            return Err(ToolError::Failed(format!("The image server sent more than {} MB.", MOST_BYTES >> 20)));
        }
        Ok(Some(line).filter(|line| !line.is_empty()))
    }
}
