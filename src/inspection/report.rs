//! What the inspector's page is sent.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::conversation::Conversation;
use crate::protocol::{CallStatus, Seq};

/// A turn, as of a position in the log.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub(crate) struct Report {
    pub(crate) seq: Seq,
    /// The state that the turn's events are folded into.
    pub(crate) start: Conversation,
    pub(crate) title: String,
    /// Something in it is under way, so it changes with time alone.
    pub(crate) is_open: bool,
    pub(crate) totals: Vec<(String, String)>,
    /// The headings of each row's `cells`.
    pub(crate) columns: Vec<String>,
    /// The time at the start of each quarter of the axis.
    pub(crate) ticks: Vec<String>,
    /// A long wait is drawn shorter than it was.
    pub(crate) is_squeezed: bool,
    /// Rows are only ever added, so an index names one for good.
    pub(crate) rows: Vec<Row>,
    /// The events that were asked for.
    pub(crate) lines: Vec<Line>,
}

/// A request, call, stage or wait.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub(crate) struct Row {
    pub(crate) name: String,
    pub(crate) status: CallStatus,
    /// Says more than its status does.
    pub(crate) label: Option<String>,
    pub(crate) depth: u8,
    pub(crate) cells: Vec<String>,
    pub(crate) bars: Vec<Bar>,
    pub(crate) facts: Vec<(String, String)>,
    /// Whether something was sent, and something may come back.
    pub(crate) has_exchange: bool,
}

/// One phase of a row. Its place is in percentages of the axis.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub(crate) struct Bar {
    pub(crate) look: String,
    pub(crate) label: String,
    pub(crate) time: String,
    pub(crate) x: String,
    pub(crate) width: String,
}

/// An event.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub(crate) struct Line {
    pub(crate) seq: Seq,
    /// Since the turn began.
    pub(crate) time: String,
    pub(crate) json: String,
}

/// Which half of a row's exchange.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub(crate) enum Side {
    Sent,
    Received,
}

/// What was sent, or what came back.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub(crate) struct Exchange {
    /// What isn't shown, and why.
    pub(crate) note: Option<String>,
    /// What comes ahead of a request's messages.
    pub(crate) preamble: Vec<Block>,
    /// How many messages come before those in `blocks`.
    pub(crate) earlier: usize,
    pub(crate) blocks: Vec<Block>,
}

/// A text or a JSON value, under a heading.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub(crate) struct Block {
    pub(crate) label: String,
    pub(crate) value: Arc<Value>,
}

/// Words that an event's JSON must all contain, in any case. One that starts with `-` must be absent.
pub(crate) struct Filter(String);

impl Line {
    /// Its type, and the text of its own fields.
    pub(crate) fn gist(&self) -> (&str, &str) {
        let (kind, fields) =
            self.json.split_once(r#""type":""#).and_then(|(_, rest)| rest.split_once('"')).unwrap_or_default();
        (kind, fields.strip_prefix(',').and_then(|fields| fields.strip_suffix('}')).unwrap_or_default())
    }
}

impl Filter {
    pub(crate) fn new(typed: &str) -> Self {
        Self(typed.to_lowercase())
    }

    pub(crate) fn passes(&self, line: &Line) -> bool {
        let mut words = self.0.split_whitespace().filter(|word| *word != "-").peekable();
        let json = words.peek().map(|_| line.json.to_lowercase()).unwrap_or_default();
        words.all(|word| word.strip_prefix('-').map_or_else(|| json.contains(word), |word| !json.contains(word)))
    }
}
