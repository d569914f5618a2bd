//! The tool itself: from a query to passages that can be cited.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use sqlx::SqlitePool;
use tokio::sync::{mpsc, watch};

use super::coverage::Coverage;
use super::{index, ranking, words};
use crate::tools::{Tool, ToolContext, ToolError, ToolSpec};

const HITS: usize = 5;
const DESCRIPTION: &str = "Searches the user's documents by keyword and returns the best passages. Cite each passage \
                           that you use as a Markdown link to its `url`: [title](url).";

pub(super) struct Search {
    spec: ToolSpec,
    index: SqlitePool,
    coverage: watch::Receiver<Coverage>,
    damage: mpsc::Sender<sqlx::Error>,
}

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    /// Keywords, in the language of the documents
    query: String,
}

impl Search {
    /// The tool, and word of any damage that a search finds in the index.
    pub(super) fn new(index: SqlitePool, coverage: watch::Receiver<Coverage>) -> (Self, mpsc::Receiver<sqlx::Error>) {
        let mut spec = ToolSpec::of::<Arguments>("search_knowledge", DESCRIPTION);
        spec.title = "Search knowledge".into();
        spec.card = Some("passages".into());
        spec.safe_to_repeat = true;
        let (damage, found) = mpsc::channel(1);
        (Self { spec, index, coverage, damage }, found)
    }

    async fn hits(&self, terms: &[String], context: &ToolContext) -> sqlx::Result<Vec<Value>> {
        // One snapshot, since a file that is indexed meanwhile may take over another's ids.
        let mut snapshot = self.index.begin().await?;
        let mut hits = Vec::new();
        for id in ranking::best(&mut snapshot, terms, HITS).await? {
            let (title, file, place, text) = index::passage(&mut snapshot, id).await?;
            // A copy, so that the citation opens these very words whatever becomes of the file.
            let copy = format!("{}\n\n{text}\n", format!("{file}\n{place}").trim_end());
            let url = context.save("passage.txt", "text/plain; charset=utf-8", copy);
            let hit = json!({ "title": title, "file": file, "place": place, "url": url, "text": text });
            context.partial(hit.clone());
            hits.push(hit);
        }
        Ok(hits)
    }
}

#[async_trait::async_trait]
impl Tool for Search {
    fn spec(&self) -> &ToolSpec {
        &self.spec
    }

    async fn call(&self, arguments: Value, context: ToolContext) -> Result<Value, ToolError> {
        let terms = Arguments::deserialize(arguments).map(|given| words::asked(&given.query)).unwrap_or_default();
        if terms.is_empty() {
            return Err(ToolError::Failed("The query has no words in it. Give some keywords.".into()));
        }
        // From before the search, as a file that is indexed meanwhile may be missed.
        let if_incomplete = self.coverage.borrow().warning(false);
        let hits = self.hits(&terms, &context).await.map_err(|error| {
            let failure = ToolError::Unavailable(format!("The index could not be searched: {error}."));
            if index::is_damage(&error) {
                let _ = self.damage.try_send(error);
            }
            failure
        })?;
        let mut result = json!({});
        if let Some(warning) = if_incomplete.or_else(|| self.coverage.borrow().warning(hits.is_empty())) {
            result["warning"] = warning.into();
        }
        result["hits"] = hits.into();
        Ok(result)
    }
}
