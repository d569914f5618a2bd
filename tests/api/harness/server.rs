//! The server under test, and plain requests to it.

use std::net::TcpListener;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use glassbox::agent::{Agent, AgentBuilder};
use glassbox::config::Config;
use glassbox::server::Access;
use glassbox::tools::ToolSpec;
use reqwest::header::AUTHORIZATION;
use reqwest::redirect::Policy;
use reqwest::{Client, RequestBuilder};
use serde_json::{Value, json};
use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{ConnectOptions, SqliteConnection};
use tokio_util::task::AbortOnDropHandle;

use super::script::{Call, Script};
use super::{Chat, Step, TestDatabase, soon};

pub(crate) struct Server {
    pub(crate) url: String,
    pub(crate) database: Rc<TestDatabase>,
    /// Kept across restarts, so that the address stays the same.
    listener: TcpListener,
    script: Arc<Script>,
    access: Access,
    /// `None` for an agent from the settings file.
    builder: Option<Rc<dyn Fn() -> AgentBuilder>>,
    running: Option<(Agent, AbortOnDropHandle<std::io::Result<()>>)>,
}

impl Server {
    /// A server with the scripted model, and a scripted tool for each spec.
    pub(crate) async fn start(tools: impl IntoIterator<Item = ToolSpec>) -> Self {
        Self::with(tools, |agent| agent).await
    }

    /// The same, with more said to the builder.
    pub(crate) async fn with(
        tools: impl IntoIterator<Item = ToolSpec>,
        adjust: impl Fn(AgentBuilder) -> AgentBuilder + 'static,
    ) -> Self {
        Self::on(TestDatabase::of_this_run().await, tools, adjust).await
    }

    /// The same, for a test of one kind of database.
    pub(crate) async fn on(
        database: TestDatabase,
        tools: impl IntoIterator<Item = ToolSpec>,
        adjust: impl Fn(AgentBuilder) -> AgentBuilder + 'static,
    ) -> Self {
        let mut server = Self::stopped(database.into());
        let (script, tools) = (server.script.clone(), Vec::from_iter(tools));
        server.builder = Some(Rc::new(move || {
            let agent = Agent::builder().model(script.clone());
            adjust(tools.iter().fold(agent, |agent, spec| agent.tool(script.tool(spec.clone()))))
        }));
        server.restart().await;
        server
    }

    /// A server from the text of a settings file, with nothing scripted.
    pub(crate) async fn from_settings(settings: &str) -> Self {
        let mut server = Self::stopped(TestDatabase::of_this_run().await.into());
        let settings = format!("database = '{}'\nauto_titles = false\n{settings}", server.database.url());
        std::fs::write(server.database.folder.path().join("glassbox.toml"), settings).unwrap();
        server.restart().await;
        server
    }

    /// A second server on the same database, with the same script.
    pub(crate) async fn another_node(&self) -> Self {
        let (script, builder) = (self.script.clone(), self.builder.clone());
        let mut server = Self { script, builder, ..Self::stopped(self.database.clone()) };
        server.restart().await;
        server
    }

    /// The same server, started again for other users.
    pub(crate) async fn open_to(mut self, access: Access) -> Self {
        self.access = access;
        self.restart().await;
        self
    }

    fn stopped(database: Rc<TestDatabase>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        listener.set_nonblocking(true).unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        Self {
            url,
            database,
            listener,
            script: Arc::default(),
            access: Access::this_machine(),
            builder: None,
            running: None,
        }
    }

    /// Stops the server, leaving its live runs open in the log as a crash would, and starts another on the same file.
    pub(crate) async fn restart(&mut self) {
        if let Some((agent, serving)) = self.running.take() {
            serving.abort();
            agent.close().await;
        }
        let agent = match &self.builder {
            Some(builder) => builder().open(self.database.location.clone()).await.unwrap(),
            None => Config::read(&self.database.folder.path().join("glassbox.toml")).unwrap().open().await.unwrap(),
        };
        let listener = self.listener.try_clone().unwrap().try_into().unwrap();
        let serving = tokio::spawn(glassbox::server::serve(listener, agent.clone(), self.access.clone()));
        self.running = Some((agent, AbortOnDropHandle::new(serving)));
    }

    pub(crate) fn agent(&self) -> &Agent {
        &self.running.as_ref().expect("the server is running").0
    }

    /// The database's file, on SQLite.
    pub(crate) fn database(&self) -> PathBuf {
        self.database.folder.path().join("glassbox.db")
    }

    /// Another program's connection to that file.
    pub(crate) async fn intruder(&self) -> SqliteConnection {
        SqliteConnectOptions::new().filename(self.database()).connect().await.unwrap()
    }

    /// The conversation with this id, with none of its events read yet.
    pub(crate) fn chat(&self, id: &str) -> Chat {
        Chat::new(format!("{}/api/conversations/{id}", self.url))
    }

    /// The conversation with this id, once a message has been sent to it.
    pub(crate) async fn ask(&self, id: &str, message: &str) -> Chat {
        let chat = self.chat(id);
        chat.send(message).await;
        chat
    }

    /// The same, once the model has answered it.
    pub(crate) async fn talk(&self, id: &str, message: &str, answer: &str) -> Chat {
        let mut chat = self.ask(id, message).await;
        self.step().await.say(answer).end();
        chat.done().await;
        chat
    }

    /// The JSON that the page opens a conversation with.
    pub(crate) async fn opening(&self, id: &str) -> String {
        self.post("/api/page/open", &json!({ "id": id })).send().await.unwrap().text().await.unwrap()
    }

    /// Waits until `/healthz` gives this status.
    pub(crate) async fn until_health(&self, status: u16) {
        let changed = async { while self.get("/healthz").send().await.unwrap().status() != status {} };
        soon(&format!("/healthz to give {status}"), changed).await;
    }

    /// The next request to the model.
    pub(crate) async fn step(&self) -> Step {
        soon("a request to the model", self.script.steps.next()).await
    }

    /// The next execution of a scripted tool.
    pub(crate) async fn call(&self) -> Call {
        soon("a tool to run", self.script.calls.next()).await
    }

    /// The next few executions, in the order of their argument `n`.
    pub(crate) async fn calls<const N: usize>(&self) -> [Call; N] {
        let mut calls = futures::future::join_all((0..N).map(|_| self.call())).await;
        calls.sort_by_key(|call| call.arguments["n"].as_u64());
        calls.try_into().ok().unwrap()
    }

    /// Fails if the model or a tool was asked something that the test has not taken.
    #[track_caller]
    pub(crate) fn assert_quiet(&self) {
        assert_eq!((self.script.steps.len(), self.script.calls.len()), (0, 0), "(model requests, executions)");
    }

    pub(crate) fn get(&self, path: &str) -> RequestBuilder {
        client().get(format!("{}{path}", self.url))
    }

    pub(crate) fn post(&self, path: &str, body: &Value) -> RequestBuilder {
        client().post(format!("{}{path}", self.url)).json(body)
    }
}

/// A client of its own for each request, so that no connection outlives a restart.
pub(crate) fn client() -> Client {
    client_of(None)
}

/// The same, with a user's token. It follows no redirect.
pub(super) fn client_of(token: Option<&str>) -> Client {
    let bearer = token.map(|token| (AUTHORIZATION, format!("Bearer {token}").parse().unwrap()));
    #[allow(deprecated, reason = "the provider that the crate itself uses")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    Client::builder()
        .no_proxy()
        .tls_certs_only([])
        .redirect(Policy::none())
        .default_headers(bearer.into_iter().collect())
        .build()
        .unwrap()
}

/// The problem that a request is refused with.
pub(crate) async fn refusal(request: RequestBuilder) -> Value {
    let response = soon("a refusal", request.send()).await.unwrap();
    let status = response.status().as_u16();
    assert_eq!(response.headers()["content-type"], "application/problem+json", "status {status}");
    let problem: Value = response.json().await.unwrap();
    assert_eq!(problem["status"], status);
    problem
}

/// Serves a stand-in for an outside service until the test ends, and gives its address.
pub(crate) async fn serve(service: axum::Router) -> String {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(axum::serve(listener, service).into_future());
    url
}
