//! A model in one word, `SERVICE/NAME`, as `--model` takes it.

use super::{ModelConfig, Name, Table, address};
use crate::outbound::{Environment, WebUrl, process_environment};
use crate::protocol::{Preset, Provider};

impl std::str::FromStr for ModelConfig {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        Self::parse(text, &process_environment)
    }
}

impl ModelConfig {
    pub(super) fn parse(text: &str, environment: Environment<'_>) -> Result<Self, String> {
        let (service, name) = text.split_once('/').unwrap_or(if text == "llama-cpp" {
            (text, Preset::SUGGESTED)
        } else {
            ("openai", text)
        });
        let service = service.to_ascii_lowercase();
        if service == "ag-ui" {
            let base_url = Some(name.to_owned().try_into().map_err(|mend| format!("after ag-ui/, {mend}"))?);
            return Table { provider: Some(Provider::AgUi), base_url, ..Table::named(Name::default()) }.try_into();
        }
        let mut table = Table::named(name.to_owned().try_into()?);
        let preset = Preset::ALL.iter().find(|preset| preset.id == service).ok_or_else(|| {
            let services: Vec<_> = Preset::ALL.iter().map(|preset| preset.id).collect();
            format!("write SERVICE/NAME, where SERVICE is one of {}", services.join(", "))
        })?;
        let moved = environment("OLLAMA_HOST").filter(|_| service == "ollama");
        table.base_url = moved.map(|host| ollama_at(&host)).transpose()?.or_else(|| address(preset).map(WebUrl));
        table.provider = Some(preset.provider);
        table.try_into()
    }
}

/// `OLLAMA_HOST` may lack a scheme and a port, and may be the address that Ollama listens on.
fn ollama_at(host: &str) -> Result<WebUrl, String> {
    let host = host.trim_end_matches('/').replacen("0.0.0.0", "127.0.0.1", 1);
    let has_port = host.rsplit_once(':').is_some_and(|(_, port)| port.parse::<u16>().is_ok());
    let (scheme, port) =
        if host.contains("://") { ("", "") } else { ("http://", if has_port { "" } else { ":11434" }) };
    format!("{scheme}{host}{port}/v1").try_into().map_err(|mend| format!("in OLLAMA_HOST, {mend}"))
}
