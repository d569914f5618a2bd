//! One conversation, as a client of the JSON API sees it.

use reqwest::{RequestBuilder, Response};
use serde_json::{Value, json};

use super::server::client_of;
use super::{fits, refusal, soon};

pub(crate) struct Chat {
    url: String,
    token: Option<String>,
    /// The log, as far as it has been read.
    pub(crate) seen: Vec<Value>,
    runs_ended: usize,
}

/// A stream of server-sent events.
pub(crate) struct Events {
    pub(crate) response: Response,
    unread: Vec<u8>,
}

impl Chat {
    pub(super) fn new(url: String) -> Self {
        Self { url, token: None, seen: Vec::new(), runs_ended: 0 }
    }

    /// As the user with this token.
    pub(crate) fn by(self, token: &str) -> Self {
        Self { token: Some(token.into()), ..self }
    }

    /// Sends a message, and gives the id of the run that will answer it.
    pub(crate) async fn send(&self, message: &str) -> Value {
        self.command(json!({ "type": "send", "message": message })).await["runId"].take()
    }

    /// Sends a command that must be accepted.
    pub(crate) async fn command(&self, command: Value) -> Value {
        let response = soon("a command's answer", self.request(&command).send()).await.unwrap();
        let (status, body) = (response.status(), response.json().await.unwrap());
        assert!(status.is_success(), "{command} was refused: {body}");
        body
    }

    /// Sends a command that must be refused, and gives the problem.
    pub(crate) async fn refused(&self, command: Value) -> Value {
        refusal(self.request(&command)).await
    }

    pub(crate) fn request(&self, command: &Value) -> RequestBuilder {
        client_of(self.token.as_deref()).post(format!("{}/commands", self.url)).json(command)
    }

    /// The command of this type for the call with this number.
    pub(crate) async fn steering(&mut self, number: usize, kind: &str) -> Value {
        json!({ "type": kind, "callId": self.call_id(number).await })
    }

    pub(crate) async fn steer(&mut self, number: usize, kind: &str) {
        let command = self.steering(number, kind).await;
        self.command(command).await;
    }

    /// The command that answers the request for approval of the call with this number.
    pub(crate) async fn decision(&mut self, number: usize, decision: Value) -> Value {
        json!({ "type": "decide", "callId": self.call_id(number).await, "decision": decision })
    }

    pub(crate) async fn decide(&mut self, number: usize, decision: Value) {
        let command = self.decision(number, decision).await;
        self.command(command).await;
    }

    /// The first event of the log that fits a pattern, once there is one.
    pub(crate) async fn event(&mut self, pattern: Value) -> Value {
        self.nth(0, pattern).await
    }

    /// The `done` event of the next run that this has not been asked about.
    pub(crate) async fn done(&mut self) -> Value {
        self.runs_ended += 1;
        self.nth(self.runs_ended - 1, json!({ "type": "done" })).await
    }

    /// The id of the conversation's call with this number, from 0.
    pub(crate) async fn call_id(&mut self, number: usize) -> Value {
        let id = self.nth(number, json!({ "type": "call_started" })).await["call_id"].take();
        // It can be steered only once it is whole.
        self.event(json!({ "type": "function_call", "call_id": id })).await;
        id
    }

    /// The event in which the call with this number first has a status.
    pub(crate) async fn status(&mut self, number: usize, status: &str) -> Value {
        let id = self.call_id(number).await;
        self.event(json!({ "type": "tool_status", "call_id": id, "status": status })).await
    }

    /// One field of each event of a type that has been read.
    pub(crate) fn all(&self, kind: &str, field: &str) -> Vec<Value> {
        self.seen.iter().filter(|event| event["type"] == kind).map(|event| event[field].clone()).collect()
    }

    /// The content of the events of a type that have been read, joined.
    pub(crate) fn text(&self, kind: &str) -> String {
        self.all(kind, "content").iter().filter_map(Value::as_str).collect()
    }

    /// Fails if a text is in any event that has been read, or is spread over several.
    #[track_caller]
    pub(crate) fn assert_never_shown(&self, secret: &str) {
        let streamed = ["text_delta", "reasoning", "arguments_delta"].map(|kind| self.text(kind));
        for shown in self.seen.iter().map(Value::to_string).chain(streamed) {
            assert!(!shown.contains(secret), "{secret} is in {shown}");
        }
    }

    /// The event with this number, from 0, among those that fit a pattern. Each wait resumes on a new connection.
    pub(crate) async fn nth(&mut self, number: usize, pattern: Value) -> Value {
        let mut fitting: Vec<_> = self.seen.iter().filter(|event| fits(event, &pattern)).cloned().collect();
        if fitting.len() <= number {
            let mut events = Events::open(client_of(self.token.as_deref()).get(format!(
                "{}/events?after={}",
                self.url,
                self.seen.len()
            )))
            .await;
            while fitting.len() <= number {
                let last = json!(self.seen[self.seen.len().saturating_sub(8)..]);
                let event = soon(&format!("{pattern} after {last}"), events.read()).await.expect("the stream is open");
                assert_eq!(event["seq"], self.seen.len() + 1, "a gap or a repeat");
                fitting.extend(fits(&event, &pattern).then(|| event.clone()));
                self.seen.push(event);
            }
        }
        fitting.swap_remove(number)
    }
}

impl Events {
    pub(crate) async fn open(request: RequestBuilder) -> Self {
        let response = soon("a stream to open", request.send()).await.unwrap();
        assert_eq!(response.headers()["content-type"], "text/event-stream", "{response:?}");
        Self { response, unread: Vec::new() }
    }

    /// The next event, or `None` at `[DONE]`.
    pub(crate) async fn next(&mut self) -> Option<Value> {
        soon("an event", self.read()).await
    }

    /// The events up to `[DONE]`.
    pub(crate) async fn rest(mut self) -> Vec<Value> {
        let mut events = Vec::new();
        while let Some(event) = self.next().await {
            events.push(event);
        }
        events
    }

    async fn read(&mut self) -> Option<Value> {
        let mut searched = 0;
        loop {
            let Some(end) = memchr::memmem::find(&self.unread[searched..], b"\n\n") else {
                searched = self.unread.len().saturating_sub(1);
                self.unread.extend_from_slice(&self.response.chunk().await.unwrap().expect("a stream ends in [DONE]"));
                continue;
            };
            let frame =
                String::from_utf8(self.unread.drain(..std::mem::take(&mut searched) + end + 2).collect()).unwrap();
            let field = |name| frame.lines().find_map(|line| line.strip_prefix(name));
            match field("data: ") {
                None => {}
                Some("[DONE]") => return None,
                Some(data) => {
                    let event: Value = serde_json::from_str(data).unwrap();
                    assert_eq!(field("id: "), Some(&*event["seq"].to_string()));
                    super::schema::check_event(self.response.url(), &event).await;
                    return Some(event);
                }
            }
        }
    }
}
