//! Each test plays the server by hand, so nothing depends on timing. A shell script relays a child's pipes to it.

mod calls;
mod http;
mod process;
mod questions;
mod settings;

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Lines};
use tokio::net::unix::pipe;
use tokio::sync::mpsc;
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;

use super::McpServer;
use crate::protocol::{HealthState, SourceListing};
use crate::tools::{Answer, Outcome, Registry, Report, ToolContext};

/// Exits with an error on a request that holds `$FATAL`.
const RELAY: &str = r#"
cat out &
while read -r line; do
  case $line in *"$FATAL"*) echo "out of cheese for $API_KEY" >&2; exit 3;; esac
  printf '%s\n' "$line"
done > in
"#;
const KEY: &str = "s3cret-value";

struct Rig {
    registry: Arc<Registry>,
    folder: TempDir,
    heard: Lines<BufReader<pipe::Receiver>>,
    mouth: pipe::Sender,
}

struct Running {
    outcome: JoinHandle<Outcome>,
    reports: mpsc::UnboundedReceiver<Report>,
}

fn environment(name: &str) -> Option<String> {
    match name {
        "KEY" => Some(KEY.into()),
        "PATH" => std::env::var(name).ok(),
        _ => None,
    }
}

fn serve(settings: Value, folder: &Path) -> Arc<Registry> {
    let config = serde_json::from_value(settings).unwrap();
    let registry = Registry::new(Vec::new(), Vec::new()).unwrap();
    registry
        .serve(Box::new(McpServer::with_environment("test".into(), config, folder, &environment).unwrap()))
        .unwrap();
    registry
}

fn fifo(path: &Path) {
    assert!(std::process::Command::new("mkfifo").arg(path).status().unwrap().success());
}

fn tool(name: &str) -> Value {
    json!({ "name": name, "inputSchema": { "type": "object" } })
}

fn text(text: &str) -> Value {
    json!({ "content": [{ "type": "text", "text": text }] })
}

fn initialized() -> Value {
    let info = json!({ "name": "scripted", "version": "1.0" });
    json!({ "protocolVersion": "2025-06-18", "capabilities": { "tools": {} }, "serverInfo": info })
}

async fn soon<T>(future: impl Future<Output = T>) -> T {
    tokio::time::timeout(Duration::from_secs(120), future).await.expect("it was due")
}

async fn until(registry: &Registry, holds: impl Fn(&SourceListing) -> bool) -> SourceListing {
    soon(async {
        loop {
            if let Some(listing) = registry.listings().pop().filter(&holds) {
                return listing;
            }
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
    })
    .await
}

async fn in_state(registry: &Registry, state: HealthState) -> SourceListing {
    until(registry, |listing| listing.health.state == state).await
}

fn call(registry: &Registry, name: &str, user: &str, answer: Option<Answer>) -> Running {
    let (sender, reports) = mpsc::unbounded_channel();
    let context = ToolContext::new(CancellationToken::new(), move |report| drop(sender.send(report)));
    let tool = registry.by_id(&format!("test/{name}")).unwrap();
    Running { outcome: tokio::spawn(tool.run(json!({}), context.for_user(user).with_answer(answer))), reports }
}

impl Running {
    async fn outcome(self) -> Outcome {
        soon(self.outcome).await.unwrap()
    }

    async fn result(self) -> Value {
        match self.outcome().await {
            Outcome::Success { result, .. } => (*result).clone(),
            other => panic!("{other:?}"),
        }
    }
}

impl Rig {
    /// Starts the relay after `prelude`, with `settings` added to its own.
    fn start(prelude: &str, settings: Value) -> Self {
        let folder = tempfile::tempdir().unwrap();
        // Holding both ends keeps the pipes open through the child's restarts.
        let [input, output] = ["in", "out"].map(|name| {
            fifo(&folder.path().join(name));
            std::fs::File::options().read(true).write(true).open(folder.path().join(name)).unwrap()
        });
        let env = json!({ "API_KEY": "${KEY}", "FATAL": "\"name\":\"die\"" });
        let mut config = json!({ "command": "sh", "args": ["-c", format!("{prelude}{RELAY}")], "env": env });
        config.as_object_mut().unwrap().extend(settings.as_object().unwrap().clone());
        let heard = BufReader::new(pipe::Receiver::from_file(input).unwrap()).lines();
        Self { registry: serve(config, folder.path()), folder, heard, mouth: pipe::Sender::from_file(output).unwrap() }
    }

    async fn offering(tools: &[Value], settings: Value) -> Self {
        let mut rig = Self::start("", settings);
        rig.greet().await;
        rig.list(tools).await;
        rig
    }

    /// The handshake of a server from before 2026.
    async fn greet(&mut self) {
        let probe = self.hear("server/discover").await;
        self.say(json!({ "id": probe["id"], "error": { "code": -32601, "message": "Method not found" } })).await;
        self.answer("initialize", initialized()).await;
    }

    async fn list(&mut self, tools: &[Value]) {
        self.answer("tools/list", json!({ "tools": tools })).await;
        in_state(&self.registry, HealthState::Ready).await;
    }

    fn call(&self, name: &str) -> Running {
        call(&self.registry, name, "one", None)
    }

    async fn next(&mut self) -> Value {
        serde_json::from_str(&soon(self.heard.next_line()).await.unwrap().unwrap()).unwrap()
    }

    /// The next message with this method, or with this id if it is a reply.
    async fn hear(&mut self, method: &str) -> Value {
        loop {
            let message = self.next().await;
            if message["method"] == method || message["id"] == method {
                return message;
            }
        }
    }

    async fn answer(&mut self, method: &str, result: Value) -> Value {
        let request = self.hear(method).await;
        self.reply(&request, result).await;
        request
    }

    async fn reply(&mut self, request: &Value, result: Value) {
        self.say(json!({ "id": request["id"], "result": result })).await;
    }

    async fn say(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        self.mouth.write_all(format!("{message}\n").as_bytes()).await.unwrap();
    }
}
