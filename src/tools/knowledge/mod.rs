//! `search_knowledge`: full-text search over a folder of documents.
//!
//! The [`indexer`] compares the [`folder`] with the [`index`], and has changed files [`read`] into passages. The
//! [`tool`] asks the index in the way that [`ranking`] plans.

mod coverage;
mod folder;
mod index;
mod indexer;
mod ranking;
mod read;
mod tool;
mod words;

#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

use serde::Deserialize;

use self::coverage::Coverage;
use self::indexer::{Indexer, LONGEST_REST, SHORTEST_REST};
pub(crate) use self::read::Reading;
use self::tool::Search;
use super::{Offer, Source, Tool};
use crate::protocol::Health;
use crate::saved::TypedPath;

/// The `[knowledge]` table.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct KnowledgeConfig {
    pub(crate) folder: TypedPath,
}

/// Offers `search_knowledge` over a folder of Markdown, text, CSV, HTML and PDF files, and follows changes.
///
/// ```no_run
/// # async fn open() -> Result<(), Box<dyn std::error::Error>> {
/// use glassbox::{agent::Agent, tools::Knowledge};
///
/// let handbook = Knowledge::new("handbook", "handbook.index")?;
/// let agent = Agent::builder().source(handbook).open("glassbox.db").await?;
/// # Ok(()) }
/// ```
#[derive(Debug, Clone)]
pub struct Knowledge {
    folder: PathBuf,
    index: PathBuf,
}

/// Why a folder can't be searched.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum KnowledgeError {
    /// The folder can't be listed.
    #[error("can't read the knowledge folder {0}: {1}. Create it, or correct `folder`")]
    Folder(PathBuf, std::io::Error),
    /// The index can't be read or written.
    #[error("the index {0} failed: {1}. Delete it, and check its folder and the free space")]
    Index(PathBuf, Box<dyn std::error::Error + Send + Sync>),
}

impl Knowledge {
    /// Searches `folder`. The file at `index` is a cache, which is made again if it is missing or damaged.
    pub fn new(folder: impl AsRef<Path>, index: impl Into<PathBuf>) -> Result<Self, KnowledgeError> {
        let folder = folder.as_ref().to_owned();
        match folder.read_dir() {
            Ok(_) => Ok(Self { folder, index: index.into() }),
            Err(error) => Err(KnowledgeError::Folder(folder, error)),
        }
    }

    /// Indexes the folder to the end and follows no changes, as when preparing an index ahead of a start.
    /// Gives the tool, and a report that names the files that can't be read.
    pub async fn index_once(self) -> Result<(impl Tool, Health), KnowledgeError> {
        let failed = |error: sqlx::Error| KnowledgeError::Index(self.index.clone(), error.into());
        let index = index::open(&self.index).await.map_err(failed)?;
        let mut indexer = Indexer::new(&self.folder, &index).await.map_err(failed)?;
        indexer.look().await.map_err(failed)?;
        let mut health = Health::default();
        indexer.coverage().borrow().describe(&mut health);
        Ok((Search::new(index.clone(), indexer.coverage()).0, health))
    }

    /// Runs until the agent closes or the index fails.
    async fn follow(&self, offer: &Offer) -> sqlx::Result<()> {
        let index = index::open(&self.index).await?;
        let follow = async {
            let mut indexer = Indexer::new(&self.folder, &index).await?;
            let mut coverage = indexer.coverage();
            let (search, mut damage) = Search::new(index.clone(), indexer.coverage());
            offer.tools(vec![Box::new(search)]);
            let tell = async {
                while coverage.changed().await.is_ok() {
                    offer.health(|health| coverage.borrow().describe(health));
                }
            };
            tokio::select! {
                outcome = indexer.follow() => outcome,
                Some(error) = damage.recv() => Err(error),
                () = tell => Ok(()),
            }
        };
        let outcome = offer.closing().run_until_cancelled(follow).await;
        index.close().await;
        outcome.unwrap_or(Ok(()))
    }
}

#[async_trait::async_trait]
impl Source for Knowledge {
    fn name(&self) -> &str {
        "Knowledge"
    }

    /// Only lists the folder, since a server may be writing the index.
    async fn try_out(self: Box<Self>, offer: Offer) {
        let coverage = match indexer::list(&self.folder).await {
            Ok(it) => Coverage::Listed { done: it.files.len(), total: it.files.len(), problems: it.problems },
            Err(cut_off) => cut_off,
        };
        offer.health(|health| coverage.describe(health));
    }

    async fn serve(self: Box<Self>, offer: Offer) {
        let mut pause = SHORTEST_REST;
        while let Err(error) = self.follow(&offer).await {
            let is_discarded = index::is_damage(&error) && index::discard(&self.index).is_ok();
            let mend = if is_discarded { "It is being made again" } else { "Check its folder and the free space" };
            let error = format!("The index {} failed: {error}. {mend}.", self.index.display());
            offer.tools(Vec::new());
            offer.health(|health| coverage::down(health, "The index can't be used", error));
            if offer.closing().run_until_cancelled(tokio::time::sleep(pause)).await.is_none() {
                return;
            }
            pause = (pause * 2).min(LONGEST_REST);
        }
    }
}
