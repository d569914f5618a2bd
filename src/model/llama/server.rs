//! Keeps `llama-server` running.

use std::collections::BTreeMap;
use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;
use tokio::sync::watch;
use tokio::time::{Instant, sleep};
use tokio_util::task::AbortOnDropHandle;

use super::{Hub, State, Weights};
use crate::child::{Child, Launch};
use crate::model::remote::{Endpoint, Remote};
use crate::protocol::HealthState;

/// Many models allow ten times this, but llama.cpp sets memory aside for all of it.
const WINDOW: u32 = 16_384;
/// A server that dies this often, each time within [`SETTLED`], waits for the next request.
const EARLY_DEATHS: u8 = 3;
const SETTLED: Duration = Duration::from_secs(60);
const POLL: Duration = Duration::from_millis(200);
const INSTALL: &str = "Install llama.cpp with `brew install llama.cpp`, `winget install llama.cpp` or `conda install -c \
    conda-forge llama.cpp`, or from https://github.com/ggml-org/llama.cpp/releases. It must be on PATH.";

pub(crate) struct Setup {
    pub(crate) weights: Weights,
    pub(crate) hub: Hub,
    pub(crate) program: PathBuf,
    pub(crate) args: Vec<String>,
    pub(crate) env: BTreeMap<String, String>,
    /// Where relative paths start from.
    pub(crate) folder: PathBuf,
    /// Each server's, but for its port and key.
    pub(crate) endpoint: Endpoint,
}

/// Runs the server again whenever it dies, until one can't start.
pub(super) async fn supervise(setup: Arc<Setup>, state: watch::Sender<State>) {
    let mut early_deaths = 0;
    let error = loop {
        let (last_words, lasted) = match setup.run(&state).await {
            Ok(death) => death,
            Err(error) => break error,
        };
        let error = format!("llama-server stopped.{last_words}");
        early_deaths = if lasted < SETTLED { early_deaths + 1 } else { 0 };
        if early_deaths == EARLY_DEATHS {
            break error;
        }
        state.send_modify(|state| state.health.last_error = Some(error));
    };
    // Not the error, since what the server last printed may quote a prompt.
    tracing::warn!(model = setup.endpoint.model, "a local model is down; the Models page says why");
    state.send_modify(|state| {
        state.working("Tries again when it is next used", None);
        (state.is_watched, state.health.state, state.health.last_error) = (false, HealthState::Down, Some(error));
    });
}

impl Setup {
    pub(super) fn window(&self) -> u32 {
        self.endpoint.context_window.unwrap_or(WINDOW)
    }

    /// Runs one server. Gives its last words and how long it served, or why it never did.
    async fn run(&self, state: &watch::Sender<State>) -> Result<(String, Duration), String> {
        let report = |detail: &str, progress| state.send_modify(|state| state.working(detail, progress));
        // Found first, so that nothing is downloaded in vain.
        let program = self.find().ok_or_else(|| format!("`{}` was not found. {INSTALL}", self.program.display()))?;
        let weights = self.weights.file(&self.folder, &self.hub, &report).await?;
        report("Loading the model", None);
        let (launch, endpoint) =
            self.launch(program, &weights).map_err(|error| format!("No port is free: {error}."))?;
        let (mut child, (mut printed, _input)) = Child::start(&launch)?;
        let draining = async move { tokio::io::copy(&mut printed, &mut tokio::io::sink()).await };
        let _draining = AbortOnDropHandle::new(tokio::spawn(draining));
        let secrets = endpoint.secrets.clone();
        let remote = tokio::select! {
            remote = loaded(endpoint) => remote,
            _ = child.exited() => return Err(format!("llama-server could not load the model.{}", child.stop(&secrets).await)),
        };
        state.send_modify(|state| {
            (state.health.state, state.health.detail) = (HealthState::Ready, "Running".into());
            state.remote = Some(Arc::new(remote));
        });
        let since = Instant::now();
        child.exited().await;
        report("Restarting", None);
        Ok((child.stop(&secrets).await, since.elapsed()))
    }

    fn find(&self) -> Option<PathBuf> {
        let folders = match self.program.components().count() {
            1 => std::env::split_paths(self.env.get("PATH")?).collect(),
            _ => vec![self.folder.clone()],
        };
        let mut found = folders.iter().map(|folder| folder.join(&self.program));
        found.find(|path| path.is_file() || path.with_extension(std::env::consts::EXE_EXTENSION).is_file())
    }

    fn launch(&self, program: PathBuf, weights: &Path) -> std::io::Result<(Launch, Endpoint)> {
        let address: SocketAddr = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?.local_addr()?;
        // It answers any origin, so without a key every web page could use it.
        let key = uuid::Uuid::new_v4().simple().to_string();
        let mut endpoint = self.endpoint.clone();
        endpoint.base.set_port(Some(address.port())).expect("an HTTP address takes a port");
        endpoint.set_key(&key).expect("the key is hexadecimal");
        let (window, port) = (self.window().to_string(), address.port().to_string());
        // The last of a repeated flag counts.
        let first = ["--model", &weights.to_string_lossy(), "--ctx-size", &window, "--jinja"].map(str::to_owned);
        let last = ["--host", "127.0.0.1", "--port", &port].map(str::to_owned);
        let mut env = self.env.clone();
        env.insert("LLAMA_API_KEY".into(), key);
        let args = [&first[..], &self.args, &last].concat();
        Ok((Launch { program, args, env, folder: self.folder.clone() }, endpoint))
    }
}

/// The server refuses every route until the model is loaded. It may then give less of a window than was asked for.
async fn loaded(mut endpoint: Endpoint) -> Remote {
    loop {
        if let Ok(properties) = endpoint.get::<Value>("props").await {
            let window = properties["default_generation_settings"]["n_ctx"].as_u64();
            endpoint.context_window = window.and_then(|window| window.try_into().ok());
            return Remote::new(endpoint);
        }
        sleep(POLL).await;
    }
}
