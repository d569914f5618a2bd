//! Keeps the index in step with the folder.
//!
//! It looks again and again rather than wait for the system's notices, which network drives and many container
//! mounts never send.

use std::collections::HashMap;
use std::path::Path;
use std::time::{Duration, Instant};

use sqlx::SqlitePool;
use tokio::sync::watch;

use super::coverage::Coverage;
use super::folder::{self, Found, Listing};
use super::index::{self, Known};
use super::read::{self, isolated};

pub(super) const SHORTEST_REST: Duration = Duration::from_millis(if cfg!(test) { 20 } else { 1000 });
pub(super) const LONGEST_REST: Duration = Duration::from_secs(60);
/// Resting this many times as long as a listing took keeps a large folder to 2% of one core.
const REST_FACTOR: u32 = 50;
const LONGEST_LISTING: Duration = Duration::from_secs(600);
/// How long files are gathered into one commit, after which they can be found.
const BATCH: Duration = Duration::from_millis(400);

pub(super) struct Indexer<'a> {
    folder: &'a Path,
    index: &'a SqlitePool,
    known: HashMap<String, Known>,
    coverage: watch::Sender<Coverage>,
}

pub(super) async fn list(folder: &Path) -> Result<Listing, Coverage> {
    let path = folder.to_owned();
    let listing = isolated(LONGEST_LISTING, move || folder::list(&path)).await.and_then(|listed| Ok(listed?));
    listing.map_err(|cause| Coverage::CutOff(format!("{}: {cause}.", folder.display())))
}

impl<'a> Indexer<'a> {
    pub(super) async fn new(folder: &'a Path, index: &'a SqlitePool) -> sqlx::Result<Self> {
        Ok(Self { folder, index, known: index::known(index).await?, coverage: watch::Sender::new(Coverage::Starting) })
    }

    pub(super) fn coverage(&self) -> watch::Receiver<Coverage> {
        self.coverage.subscribe()
    }

    /// Runs until the index fails.
    pub(super) async fn follow(&mut self) -> sqlx::Result<()> {
        loop {
            let rest = self.look().await?;
            tokio::time::sleep(rest).await;
        }
    }

    /// Brings the index up to date, and gives the time to rest before the next look.
    pub(super) async fn look(&mut self) -> sqlx::Result<Duration> {
        let started = Instant::now();
        let listing = list(self.folder).await;
        let rest = (started.elapsed() * REST_FACTOR).clamp(SHORTEST_REST, LONGEST_REST);
        match listing {
            Ok(listing) => self.catch_up(listing).await?,
            // The index is kept, since a drive that is away for a moment should not cost a whole new one.
            Err(cut_off) => self.publish(cut_off),
        }
        Ok(rest)
    }

    async fn catch_up(&mut self, Listing { files, problems }: Listing) -> sqlx::Result<()> {
        let gone: Vec<_> = self.known.extract_if(|name, _| !files.contains_key(name)).collect();
        if !gone.is_empty() {
            let mut batch = self.index.begin().await?;
            for (name, _) in gone {
                index::remove(&mut batch, &name).await?;
            }
            batch.commit().await?;
        }

        let total = files.len();
        let is_changed =
            |(name, found): &(String, Found)| self.known.get(name).is_none_or(|known| known.stamp != found.stamp);
        let mut changed: Vec<_> = files.into_iter().rev().filter(is_changed).collect();
        // Taken from the end, so a slow PDF holds up no quick file.
        changed.sort_by_key(|(_, found)| found.format != read::Format::Pdf);
        while !changed.is_empty() {
            self.report(total - changed.len(), total, &problems);
            let (started, mut batch) = (Instant::now(), self.index.begin().await?);
            while let Some((name, Found { path, format, stamp })) = changed.pop_if(|_| started.elapsed() < BATCH) {
                let document = read::document(path, format).await;
                if self.known.contains_key(&name) {
                    index::remove(&mut batch, &name).await?;
                }
                // Stored with no stamp, a file is read again at the next start.
                index::add(&mut batch, &name, if document.may_mend { "" } else { &stamp }, &document).await?;
                self.known.insert(name, Known { stamp, problem: document.problem });
            }
            batch.commit().await?;
        }
        self.report(total, total, &problems);
        Ok(())
    }

    fn report(&self, done: usize, total: usize, unlisted: &[String]) {
        let unread = self.known.iter().filter_map(|(name, known)| Some(format!("{name}: {}", known.problem.as_ref()?)));
        let mut problems: Vec<_> = unread.chain(unlisted.iter().cloned()).collect();
        problems.sort_unstable();
        self.publish(Coverage::Listed { done, total, problems });
    }

    fn publish(&self, coverage: Coverage) {
        self.coverage.send_if_modified(|current| std::mem::replace(current, coverage) != *current);
    }
}
