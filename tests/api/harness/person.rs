//! Someone who types and presses buttons through `/api/ui-chat`.

use futures::FutureExt;
use futures::future::BoxFuture;
use serde_json::{Value, json};

use super::server::client_of;
use super::{Server, soon};

/// A reply, or a problem. Its request is under way already, so a test can play the model before awaiting it.
type Reply = BoxFuture<'static, Value>;

pub(crate) struct Person {
    url: String,
    token: Option<String>,
    conversation: String,
}

impl Person {
    pub(crate) fn new(server: &Server, conversation: &str) -> Self {
        Self { url: format!("{}/api/ui-chat", server.url), token: None, conversation: conversation.into() }
    }

    /// As the user with this token.
    pub(crate) fn by(self, token: &str) -> Self {
        Self { token: Some(token.into()), ..self }
    }

    pub(crate) fn say(&self, input: &str) -> Reply {
        self.post("chat", "input", input.into())
    }

    pub(crate) fn select(&self, id: &str) -> Reply {
        self.act("selection", json!({ "type": "select", "selectedId": id }))
    }

    pub(crate) fn submit(&self, values: Value) -> Reply {
        self.act("form", json!({ "type": "submit", "formData": values }))
    }

    pub(crate) fn cancel(&self) -> Reply {
        self.act("form", json!({ "type": "cancel" }))
    }

    pub(crate) fn confirm(&self, confirmed: bool) -> Reply {
        self.act("confirmation", json!({ "type": "confirm", "confirmed": confirmed }))
    }

    pub(crate) fn press(&self, id: &str) -> Reply {
        self.act("action_buttons", json!({ "type": "click", "actionId": id }))
    }

    pub(crate) fn press_on_card(&self, id: &str) -> Reply {
        self.act("card", json!({ "type": "click", "actionId": id }))
    }

    pub(crate) fn choose_row(&self, index: usize) -> Reply {
        self.act("table", json!({ "type": "row_select", "rowIndex": index }))
    }

    fn act(&self, kind: &str, payload: Value) -> Reply {
        self.post("action", "action", json!({ "componentType": kind, "payload": payload }))
    }

    fn post(&self, path: &str, field: &str, value: Value) -> Reply {
        let body = json!({ "sessionId": self.conversation, field: value });
        let request = client_of(self.token.as_deref()).post(format!("{}/{path}", self.url)).json(&body);
        let reply = tokio::spawn(async { request.send().await.unwrap().json().await.unwrap() });
        async { soon("a reply", reply).await.unwrap() }.boxed()
    }
}
