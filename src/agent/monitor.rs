//! What an operator sees of the agent: lines in the server's log, and metrics.
//!
//! Nothing here takes a message, an argument, a result or an error's text, since any of them may quote a person or a
//! secret. Nor is any of it reached for each token.

use std::collections::HashSet;
use std::time::Duration;

use parking_lot::Mutex;
use prometheus_client::encoding::text::encode;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::Histogram;
use prometheus_client::registry::{Metric, Registry};
use tracing::{info, warn};

use super::Agent;
use crate::protocol::{CallId, CallStatus, RunId, RunStatus, Usage};
use crate::store::{Key, Store};

/// An MCP server can list new tools without end, and each name costs series for good.
const MOST_NAMES: usize = 256;
const WAITS: [f64; 12] = [0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 10.0, 30.0, 60.0, 300.0];
const COMMITS: [f64; 10] = [0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.25, 1.0, 5.0];

type Labels<const N: usize> = [(&'static str, String); N];

pub(super) struct Monitor {
    registry: Registry,
    /// The names of the models and tools that have series of their own.
    names: Mutex<HashSet<String>>,
    runs: Family<Labels<1>, Counter>,
    live_runs: Gauge,
    first_token: Family<Labels<1>, Histogram>,
    model_failures: Family<Labels<2>, Counter>,
    tokens: Family<Labels<2>, Counter>,
    calls: Family<Labels<2>, Histogram>,
    open_streams: Gauge,
    commits: Histogram,
    writable: Gauge,
}

/// Counts as an open stream until it is dropped.
pub(super) struct OpenStream(Gauge);

/// A log line that says whose conversation and which run it is about.
macro_rules! about {
    ($level:ident, $key:expr, $run:expr, $($rest:tt)*) => {
        $level!(user = $key.owner.as_str(), conversation = $key.id.as_str(), run = $run.as_str(), $($rest)*)
    };
}

impl Agent {
    /// This agent's metrics since it opened, as OpenMetrics text for Prometheus.
    pub fn metrics(&self) -> String {
        let (monitor, mut text) = (&self.0.monitor, String::new());
        monitor.live_runs.set(self.0.live.lock().len() as i64);
        monitor.writable.set(self.trouble().borrow().is_none().into());
        encode(&mut text, &monitor.registry).expect("a string takes any text");
        text
    }
}

impl Monitor {
    fn new() -> Self {
        fn add<M: Metric + Clone>(registry: &mut Registry, name: &str, help: &str, metric: M) -> M {
            registry.register(name, help, metric.clone());
            metric
        }
        fn waits<const N: usize>() -> Family<Labels<N>, Histogram> {
            Family::new_with_constructor(|| Histogram::new(WAITS))
        }
        let mut registry = Registry::with_prefix("glassbox");
        let all = &mut registry;
        Self {
            runs: add(all, "runs", "Runs that have ended", Family::default()),
            live_runs: add(all, "live_runs", "Runs under way", Gauge::default()),
            first_token: add(all, "first_token_seconds", "From a model request to its first token", waits()),
            model_failures: add(all, "model_failures", "Model requests that failed", Family::default()),
            tokens: add(all, "tokens", "Tokens, as the providers count them", Family::default()),
            calls: add(all, "call_seconds", "How long tools ran", waits()),
            open_streams: add(all, "open_streams", "Event streams, tabs and waiting requests", Gauge::default()),
            commits: add(all, "commit_seconds", "How long the log's commits took", Histogram::new(COMMITS)),
            writable: add(all, "database_writable", "1, or 0 while commits fail", Gauge::default()),
            names: Mutex::default(),
            registry,
        }
    }

    pub(super) fn watching(store: &Store) -> Self {
        let monitor = Self::new();
        store.time_commits(monitor.commits.clone());
        monitor
    }

    pub(super) fn run_started(&self, key: &Key, run: &RunId) {
        about!(info, key, run, "run started");
    }

    pub(super) fn run_ended(&self, key: &Key, run: &RunId, status: RunStatus) {
        let is_fault = matches!(status, RunStatus::Failed | RunStatus::Interrupted);
        let status = word(status);
        match is_fault {
            true => about!(warn, key, run, status, "run ended"),
            false => about!(info, key, run, status, "run ended"),
        }
        self.runs.get_or_create(&[("status", status)]).inc();
    }

    pub(super) fn first_token(&self, model: &str, wait: Duration) {
        self.first_token.get_or_create(&[("model", self.name(model))]).observe(wait.as_secs_f64());
    }

    pub(super) fn model_failed(&self, key: &Key, run: &RunId, model: &str, kind: &'static str) {
        about!(warn, key, run, model, kind, "model request failed");
        self.model_failures.get_or_create(&[("model", self.name(model)), ("kind", kind.into())]).inc();
    }

    pub(super) fn tokens(&self, model: &str, usage: Option<Usage>) {
        let Some(Usage { input_tokens, output_tokens, cached_tokens }) = usage else { return };
        for (kind, count) in [("input", input_tokens), ("output", output_tokens), ("cached", cached_tokens)] {
            self.tokens.get_or_create(&[("model", self.name(model)), ("kind", kind.into())]).inc_by(count);
        }
    }

    /// `tool` is the id of one that the registry has, never a name that the model made up.
    pub(super) fn call_ended(&self, key: &Key, run: &RunId, call: &CallId, tool: &str, end: (CallStatus, Duration)) {
        let (call, status, ms) = (call.as_str(), word(end.0), end.1.as_millis() as u64);
        match end.0 {
            CallStatus::Error | CallStatus::Timeout => about!(warn, key, run, call, tool, status, ms, "call ended"),
            _ => about!(info, key, run, call, tool, status, ms, "call ended"),
        }
        self.calls.get_or_create(&[("tool", self.name(tool)), ("status", status)]).observe(end.1.as_secs_f64());
    }

    pub(super) fn stream_opened(&self) -> OpenStream {
        self.open_streams.inc();
        OpenStream(self.open_streams.clone())
    }

    fn name(&self, name: &str) -> String {
        let mut names = self.names.lock();
        let has_room = names.contains(name) || (names.len() < MOST_NAMES && names.insert(name.into()));
        if has_room { name } else { "other" }.into()
    }
}

impl Drop for OpenStream {
    fn drop(&mut self) {
        self.0.dec();
    }
}

/// A status as events spell it.
fn word(status: impl serde::Serialize) -> String {
    serde_json::json!(status).as_str().unwrap_or_default().into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_beyond_the_most_share_one_series() {
        let monitor = Monitor::new();
        (0..1000).chain([0]).for_each(|number| monitor.first_token(&format!("model {number}"), Duration::ZERO));
        let mut text = String::new();
        encode(&mut text, &monitor.registry).unwrap();
        assert_eq!(text.matches("first_token_seconds_count").count(), MOST_NAMES + 1);
        assert!(text.contains("_count{model=\"model 0\"} 2\n") && text.contains("_count{model=\"other\"} 744\n"));
    }
}
