//! The settings of a model that Glassbox runs itself.

use std::path::PathBuf;

use etcetera::BaseStrategy;

use super::{ModelConfigError, Table};
use crate::child;
use crate::model::llama::{Hub, LlamaCpp, Setup, Weights};
use crate::outbound::{Environment, WebUrl};

/// What finds a GPU and its libraries, beside what every child gets.
const FOR_DEVICES: [&str; 7] = ["CUDA_", "HIP_", "HSA_", "GGML_", "VK_", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH"];

impl Table {
    pub(super) fn check_local(&self) -> Result<(), &'static str> {
        if self.base_url.is_some() || self.api_key_env.is_some() {
            return Err(
                "Glassbox runs this server itself. For one that is running, use provider = \"openai-compatible\"",
            );
        }
        Weights::named(&self.name.0).map(drop)
    }

    pub(super) fn local(&self, environment: Environment<'_>) -> Result<LlamaCpp, ModelConfigError> {
        let unusable = |cause: &dyn std::fmt::Display| ModelConfigError::Local(cause.to_string());
        let weights = Weights::named(&self.name.0).map_err(|mend| unusable(&mend))?;
        let url = WebUrl::try_from(environment("HF_ENDPOINT").unwrap_or_else(|| "https://huggingface.co".into()));
        let hub = Hub {
            url: url.map_err(|mend| unusable(&format!("in HF_ENDPOINT, {mend}")))?.0,
            token: environment("HF_TOKEN"),
            cache: etcetera::choose_base_strategy()
                .map_err(|error| unusable(&error))?
                .cache_dir()
                .join("glassbox/models"),
        };
        let mut env = child::inherited(environment);
        let all = std::env::vars_os().filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
        env.extend(all.filter(|(name, _)| FOR_DEVICES.iter().any(|start| name.starts_with(start))));
        let mut endpoint = self.endpoint("http://127.0.0.1".parse().expect("it is an address"));
        endpoint.model = weights.title();
        let program = self.command.clone().map_or_else(|| "llama-server".into(), |path| path.0);
        let folder = std::path::absolute(PathBuf::from(".").join(&self.folder)).map_err(|error| unusable(&error))?;
        Ok(LlamaCpp::new(Setup { weights, hub, program, args: self.args.clone(), env, folder, endpoint }))
    }
}
