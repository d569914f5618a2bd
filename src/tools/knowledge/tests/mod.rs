mod changes;
mod formats;
#[cfg(feature = "pdf")]
mod pdf;
mod searching;

use std::fs;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::Knowledge;
use crate::protocol::{Health, HealthState};
use crate::tools::{Registry, Report, ToolContext, ToolError};

/// A folder, and the source that follows it once started.
struct Library {
    home: TempDir,
    registry: Arc<Registry>,
}

impl Library {
    fn new() -> Self {
        let home = TempDir::new().unwrap();
        fs::create_dir(home.path().join("documents")).unwrap();
        Self { home, registry: registry() }
    }

    async fn of(files: &[(&str, &[u8])]) -> Self {
        let mut library = Self::new();
        files.iter().for_each(|(name, content)| library.write(name, content));
        library.start().await;
        library
    }

    fn path(&self, name: &str) -> PathBuf {
        self.home.path().join("documents").join(name)
    }

    fn index(&self) -> PathBuf {
        self.home.path().join("cache/index")
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    /// Starts the source, or starts it again, and waits until it has caught up.
    async fn start(&mut self) {
        std::mem::replace(&mut self.registry, registry()).close().await;
        self.registry.serve(Box::new(Knowledge::new(self.path(""), self.index()).unwrap())).unwrap();
        eventually(async || self.health().state == HealthState::Ready && self.health().progress.is_none()).await;
    }

    fn health(&self) -> Health {
        self.registry.listings().pop().unwrap().health
    }

    async fn search(&self, query: &str) -> (Result<Value, ToolError>, Vec<Report>) {
        let reports = Arc::new(Mutex::new(Vec::new()));
        let kept = reports.clone();
        let context = ToolContext::new(Default::default(), move |report| kept.lock().push(report));
        let tool = self.registry.by_id("Knowledge/search_knowledge").unwrap();
        let result = match tool.run(json!({ "query": query }), context).await {
            crate::tools::Outcome::Success { result, .. } => Ok(Value::clone(&result)),
            other => Err(ToolError::Failed(format!("{other:?}"))),
        };
        (result, reports.lock().clone())
    }

    /// One field of each hit.
    async fn found(&self, query: &str, field: &str) -> Vec<String> {
        let result = self.search(query).await.0.unwrap();
        result["hits"].as_array().unwrap().iter().map(|hit| hit[field].as_str().unwrap().into()).collect()
    }

    /// Holds the problems equal to these files, each with these words in its cause.
    fn check_problems(&self, expected: &[(&str, &str)]) {
        let problems = self.health().problems;
        assert_eq!(problems.len(), expected.len(), "{problems:#?}");
        for (problem, (name, cause)) in problems.iter().zip(expected) {
            assert!(problem.starts_with(&format!("{name}: ")) && problem.contains(cause), "{problem}");
        }
    }
}

fn registry() -> Arc<Registry> {
    Registry::new(Vec::new(), Vec::new()).unwrap()
}

async fn eventually(holds: impl AsyncFn() -> bool) {
    let wait = async {
        while !holds().await {
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
    };
    tokio::time::timeout(Duration::from_secs(60), wait).await.expect("it never came true");
}
