//! Where a model's weights are.

use std::path::{Path, PathBuf};

use super::Hub;

pub(crate) enum Weights {
    File(PathBuf),
    Hub { repository: String, quantisation: Option<String> },
}

impl Weights {
    /// Reads `path/to/model.gguf` or `OWNER/REPOSITORY[:QUANTISATION]`.
    pub(crate) fn named(name: &str) -> Result<Self, &'static str> {
        if name.to_ascii_lowercase().ends_with(".gguf") {
            return Ok(Self::File(crate::saved::expand_home(name)));
        }
        let (repository, quantisation) = name.split_once(':').map_or((name, None), |(it, kind)| (it, Some(kind)));
        let parts = repository.split_once('/').map(|(owner, model)| [owner, model]);
        if !parts.is_some_and(|parts| parts.into_iter().chain(quantisation).all(is_plain)) {
            return Err("write the path of a .gguf file, or a Hugging Face name such as OWNER/MODEL-GGUF:Q4_K_M");
        }
        Ok(Self::Hub { repository: repository.into(), quantisation: quantisation.map(str::to_ascii_uppercase) })
    }

    /// A short name to show.
    pub(crate) fn title(&self) -> String {
        match self {
            Self::File(path) => path.file_stem().unwrap_or_default().to_string_lossy().into(),
            Self::Hub { repository, .. } => {
                repository.rsplit('/').next().unwrap_or_default().trim_end_matches("-GGUF").into()
            }
        }
    }

    /// The file to load, which is downloaded if it must be.
    pub(super) async fn file(
        &self,
        folder: &Path,
        hub: &Hub,
        report: &(impl Fn(&str, Option<u8>) + Sync),
    ) -> Result<PathBuf, String> {
        match self {
            Self::File(path) => Some(folder.join(path))
                .filter(|path| path.is_file())
                .ok_or_else(|| format!("There is no file {}. Check the model's name.", folder.join(path).display())),
            Self::Hub { repository, quantisation } => {
                let fetched = hub.fetch(repository, quantisation.as_deref(), report).await;
                fetched.map_err(|cause| format!("Could not download {repository}: {cause}."))
            }
        }
    }
}

/// Whether a name is safe as one part of a path or an address.
pub(super) fn is_plain(name: &str) -> bool {
    let allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"._-+".contains(&byte);
    !name.is_empty() && !name.starts_with('.') && name.bytes().all(allowed)
}
