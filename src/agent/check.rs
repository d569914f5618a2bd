//! Tries an agent's database, models and tools without opening it, so that a server may be running meanwhile.

use std::sync::Arc;
use std::time::Duration;

use futures::future::{join, join_all};

use super::AgentBuilder;
use super::models::{Models, trial};
use crate::outbound::{self, NetworkError};
use crate::protocol::{HealthState, SourceListing, ToolUse};
use crate::store::{Database, Location, StoreError};
use crate::tools::{Registry, Source, Upstream};

/// `npx` may have to download its server first.
const STARTING: Duration = Duration::from_secs(90);
const ANSWERING: Duration = Duration::from_secs(15);

/// What a check found out about one thing.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Finding {
    /// Whether it works.
    pub verdict: Verdict,
    /// What was tried, such as `model gpt-5-mini`.
    pub subject: String,
    /// What was seen and, if that is wrong, how to mend it.
    pub detail: String,
}

/// Whether something works.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    /// It does.
    Works,
    /// The agent runs, with less than it could have.
    Lacks,
    /// It doesn't.
    Fails,
}

type Report<'a> = &'a (dyn Fn(Verdict, &str, String) + Sync);

impl AgentBuilder {
    /// Tries everything side by side, and reports each finding as it comes. It changes nothing in the database.
    ///
    /// Each model gets a short request, and each source of tools is started. No tool is called, and no
    /// AG-UI agent is run.
    pub async fn check(mut self, database: impl Into<Location>, found: impl Fn(Finding) + Sync) {
        let report: Report = &|verdict, subject, detail| found(Finding { verdict, subject: subject.into(), detail });
        let (location, tools) = (database.into(), self.registry());
        let models = Models::new(self.models, &location);
        let stored = async {
            let (database, state) = Database::check(&location).await?;
            if let Some(database) = database {
                let loaded = models.refresh(&database).await;
                database.close().await;
                loaded?;
            }
            Ok::<_, StoreError>(state)
        };
        match stored.await {
            Ok(state) => report(Verdict::Works, "database", format!("{location} {state}.")),
            Err(error) => report(Verdict::Fails, "database", format!("{error}.")),
        }
        let tools = async {
            match tools {
                Ok(tools) => check_tools(tools, self.sources, report).await,
                Err(error) => report(Verdict::Fails, "tools", format!("{error}.")),
            }
        };
        join(check_models(&models, report), tools).await;
    }
}

async fn check_models(models: &Models, report: Report<'_>) {
    if models.is_empty() {
        let mend = "Add one on the Models page, in `[model]` or with `--model`.";
        report(Verdict::Lacks, "model", format!("There is none, so keyword rules answer. {mend}"));
    }
    let trials = models.all().into_iter().map(|model| async move {
        let subject = format!("model {}", model.name());
        if let Some(agent) = model.remote_agent() {
            return reach(subject, &Upstream::new(agent.url(), "its address"), report).await;
        }
        let (verdict, detail) = match trial::run(&*model).await {
            Ok(ToolUse::Works) => (Verdict::Works, "It answers, and calls tools.".into()),
            Ok(ToolUse::Ignored) => (Verdict::Lacks, "It answers, but didn't call a tool when asked to.".into()),
            Ok(ToolUse::Refused) => {
                (Verdict::Lacks, "It answers, but refuses tools. Choose another to use them.".into())
            }
            Err(problem) => (Verdict::Fails, problem.detail),
        };
        report(verdict, &subject, detail);
    });
    join_all(trials).await;
}

async fn check_tools(tools: Arc<Registry>, sources: Vec<Box<dyn Source>>, report: Report<'_>) {
    let given = tools.all();
    let upstreams = given.iter().flat_map(|named| named.tool.spec().upstreams.iter().map(move |it| (named, it)));
    let reaching = join_all(upstreams.map(|(tool, upstream)| reach(format!("tool {}", tool.name), upstream, report)));
    let starting = async {
        for error in sources.into_iter().filter_map(|source| tools.try_out(source).err()) {
            report(Verdict::Fails, "tools", format!("{error}."));
        }
        let _ = tokio::time::timeout(STARTING, tools.all_started()).await;
        tools.listings().into_iter().skip(1).for_each(|source| judge(source, report));
        tools.close().await;
    };
    join(reaching, starting).await;
}

/// Asks for the headers of the server's root, with no key, since the tool's own address may act on any request.
async fn reach(subject: String, Upstream { root, setting, is_default }: &Upstream, report: Report<'_>) {
    let asked = async {
        let url = root.parse().map_err(|error: url::ParseError| NetworkError::Unreachable(error.to_string()))?;
        Ok::<_, NetworkError>(outbound::request(reqwest::Method::HEAD, url)?.timeout(ANSWERING).send().await?)
    };
    let (verdict, detail) = match asked.await {
        Ok(_) => (Verdict::Works, format!("{root} can be reached.")),
        Err(cause) => (
            if *is_default { Verdict::Lacks } else { Verdict::Fails },
            format!("{root} can't be reached: {cause}. Check {setting}, and that this machine may connect to it."),
        ),
    };
    report(verdict, &subject, detail);
}

fn judge(SourceListing { name, health, tools }: SourceListing, report: Report<'_>) {
    let subject = format!("tools of {name}");
    let (verdict, detail) = match health.state {
        HealthState::Ready if tools.is_empty() => (Verdict::Works, format!("{}.", health.detail)),
        HealthState::Ready => (Verdict::Works, format!("{} offers {}.", health.detail, tools.len())),
        HealthState::Down => (Verdict::Fails, health.last_error.unwrap_or(health.detail)),
        HealthState::Starting => {
            (Verdict::Fails, format!("It didn't start within {} s. Start it by hand to see why.", STARTING.as_secs()))
        }
    };
    report(verdict, &subject, detail);
    health.problems.into_iter().for_each(|problem| report(Verdict::Lacks, &subject, problem));
}
