//! Downloads weights from Hugging Face. `llama-server` can too, but it reports progress only to a terminal.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::time::Duration;

use digest_io::IoWrapper;
use reqwest::header::{LOCATION, RANGE};
use reqwest::{Method, Response, StatusCode};
use serde::Deserialize;
use sha2::{Digest, Sha256};
use tokio::io::AsyncWriteExt;
use tokio::time::timeout;
use url::Url;

use super::weights::is_plain;
use crate::outbound::{self, NetworkError};

const USUAL_QUANTISATION: &str = "Q4_K_M";
const STALL: Duration = Duration::from_secs(60);
const STALLED: &str = "the connection stalled";

type Failure = Box<dyn Error + Send + Sync>;

pub(crate) struct Hub {
    pub(crate) url: Url,
    pub(crate) token: Option<String>,
    /// Where downloads are kept.
    pub(crate) cache: PathBuf,
}

#[derive(Deserialize)]
struct Entry {
    path: String,
    lfs: Option<Content>,
}

#[derive(Deserialize)]
struct Content {
    /// Its SHA-256.
    oid: String,
    size: u64,
}

impl Hub {
    /// The file to load. Once it is here, nothing is contacted.
    pub(super) async fn fetch(
        &self,
        repository: &str,
        quantisation: Option<&str>,
        report: &(impl Fn(&str, Option<u8>) + Sync),
    ) -> Result<PathBuf, Failure> {
        let folder = self.cache.join(repository).join(quantisation.unwrap_or("default"));
        if let Some(file) = first_file(&folder) {
            return Ok(file);
        }
        report("Looking the model up", None);
        let listing = self.get(&format!("api/models/{repository}/tree/main?recursive=true"), 0).await?;
        let listing = timeout(STALL, outbound::read_capped(listing, 8 << 20)).await.or(Err(STALLED))??;
        let files = choose(serde_json::from_slice(&listing.bytes)?, quantisation)?;
        tokio::fs::create_dir_all(&folder).await?;
        let total = files.iter().fold(0, |sum, (_, content)| content.size.saturating_add(sum));
        let mut done = 0;
        // The first part comes last, so that it is there only if all of them are.
        for (path, content) in files.iter().rev() {
            let file = folder.join(path.rsplit('/').next().unwrap_or_default());
            if !file.exists() {
                let progress = |bytes: u64| {
                    let detail = format!("Downloading {} of {} MB", (done + bytes) / 1_000_000, total / 1_000_000);
                    report(&detail, Some(((done + bytes) as f64 * 100.0 / total as f64) as u8));
                };
                self.download(&format!("{repository}/resolve/main/{path}"), content, &file, progress).await?;
            }
            done += content.size;
        }
        Ok(first_file(&folder).ok_or("its first part is missing")?)
    }

    /// Goes on from where an earlier try stopped.
    async fn download(
        &self,
        route: &str,
        content: &Content,
        target: &Path,
        progress: impl Fn(u64),
    ) -> Result<(), Failure> {
        let partial = target.with_added_extension("part");
        let file = std::fs::File::options().create(true).append(true).open(&partial)?;
        file.try_lock().or(Err("it is already being downloaded"))?;
        let mut length = file.metadata()?.len();
        let mut file = tokio::fs::File::from_std(file);
        if length < content.size {
            let mut response = self.get(route, length).await?;
            if response.status() != StatusCode::PARTIAL_CONTENT {
                file.set_len(0).await?;
                length = 0;
            }
            while length <= content.size
                && let Some(piece) =
                    timeout(STALL, response.chunk()).await.or(Err(STALLED))?.map_err(NetworkError::from)?
            {
                file.write_all(&piece).await?;
                // A write goes on in the background, and would keep the lock after a lost connection.
                file.flush().await?;
                length += piece.len() as u64;
                progress(length.min(content.size));
            }
            file.sync_all().await?;
        }
        let (mut written, mut hash) = (std::fs::File::open(&partial)?, IoWrapper(Sha256::new()));
        let hashing = tokio::task::spawn_blocking(move || std::io::copy(&mut written, &mut hash).map(|_| hash));
        if hex::encode(hashing.await??.0.finalize()) != content.oid {
            tokio::fs::remove_file(&partial).await?;
            return Err("what arrived does not match its checksum, so it was deleted".into());
        }
        Ok(tokio::fs::rename(partial, target).await?)
    }

    /// Files are on other hosts, which the shared client won't follow to. They are not given the token.
    async fn get(&self, route: &str, from: u64) -> Result<Response, Failure> {
        let mut url = Url::parse(&format!("{}/{route}", self.url.as_str().trim_end_matches('/')))?;
        for _ in 0..5 {
            let mut request = outbound::request(Method::GET, url.clone())?;
            if let Some(token) = self.token.as_ref().filter(|_| url.origin() == self.url.origin()) {
                request = request.bearer_auth(token);
            }
            if from > 0 {
                request = request.header(RANGE, format!("bytes={from}-"));
            }
            let response = timeout(STALL, request.send()).await.or(Err(STALLED))?.map_err(NetworkError::from)?;
            match (response.status().as_u16(), response.headers().get(LOCATION)) {
                (200..=299, _) => return Ok(response),
                (300..=399, Some(location)) => url = response.url().join(location.to_str()?)?,
                (401 | 403 | 404, _) => return Err("check its name, and set HF_TOKEN if it is private or gated".into()),
                (status, _) => return Err(format!("the server's status was {status}").into()),
            }
        }
        Err("the server redirects too often".into())
    }
}

/// The parts of one quantisation, in order.
fn choose(listing: Vec<Entry>, quantisation: Option<&str>) -> Result<Vec<(String, Content)>, String> {
    // A projector adds vision to a model, and is not one itself.
    let is_model = |path: &str| path.ends_with(".gguf") && !path.contains("mmproj") && path.split('/').all(is_plain);
    let mut files: Vec<_> =
        listing.into_iter().filter_map(|it| Some((it.path, it.lfs?))).filter(|it| is_model(&it.0)).collect();
    files.sort_by(|one, other| one.0.cmp(&other.0));
    let mut models: Vec<_> = files.iter().map(|(path, _)| split(path).0.to_owned()).collect();
    models.dedup();
    let wanted = quantisation.unwrap_or(USUAL_QUANTISATION);
    let is_wanted = |model: &&String| {
        model.to_ascii_uppercase().strip_suffix(wanted).is_some_and(|it| it.ends_with(['-', '.', '_', '/']))
    };
    let only = models.first().filter(|_| models.len() == 1 && quantisation.is_none());
    let Some(chosen) = models.iter().filter(is_wanted).min_by_key(|model| model.len()).or(only) else {
        let kinds: Vec<_> = models.iter().filter_map(|model| model.rsplit(['-', '.']).next()).take(30).collect();
        let kinds = kinds.join(", ");
        return Err(if models.is_empty() {
            "it has no GGUF files".into()
        } else {
            format!("it has no {wanted}, only {kinds}")
        });
    };
    files.retain(|(path, _)| split(path).0 == chosen);
    Ok(files)
}

/// A file's model, and which part of it the file is: `big-00002-of-00003.gguf` is part 2 of `big`.
fn split(path: &str) -> (&str, u32) {
    let stem = path.trim_end_matches(".gguf");
    let part = stem.rsplit_once("-of-").and_then(|(rest, _)| rest.rsplit_once('-'));
    part.and_then(|(model, number)| Some((model, number.parse().ok()?))).unwrap_or((stem, 1))
}

fn first_file(folder: &Path) -> Option<PathBuf> {
    let is_first = |name: &str| name.ends_with(".gguf") && split(name).1 == 1;
    std::fs::read_dir(folder)
        .ok()?
        .flatten()
        .find(|it| it.file_name().to_str().is_some_and(is_first))
        .map(|it| it.path())
}
