//! A model that was described on the Models page. It gets no variable, program or flag of the server's.

use std::num::NonZeroU32;
use std::sync::Arc;

use serde_json::Value;

use super::Table;
use crate::model::Model;
use crate::model::remote::{Endpoint, KeySource};
use crate::outbound::{WebUrl, process_environment};
use crate::protocol::{ModelSettings, OfferedModel, Problem, Provider};

const LONGEST_SETTING: usize = 2048;
const MOST_OFFERED: usize = 2000;

impl ModelSettings {
    /// The settings as they are stored, unless the address or the window is wrong.
    pub(crate) fn tidied(self) -> Result<Self, Problem> {
        let mut base_url = String::new();
        if self.provider != Provider::LlamaCpp {
            let WebUrl(url) = self.address()?;
            let is_secret =
                |name: &str| ["key", "token", "secret"].iter().any(|word| name.to_lowercase().contains(word));
            if !url.username().is_empty()
                || url.password().is_some()
                || url.query_pairs().any(|(name, _)| is_secret(&name))
            {
                return Err(Problem::invalid(
                    "base_url",
                    "An address is stored unencrypted, so move its secret to the key.",
                ));
            }
            // An agent's address is used as it is.
            base_url = url.as_str().trim_end_matches(|it| it == '/' && self.provider != Provider::AgUi).into();
        }
        if self.context_window == Some(0) {
            return Err(Problem::invalid("context_window", "Write a number of tokens above 0, or leave it empty."));
        }
        if base_url.len().max(self.name.len()) > LONGEST_SETTING {
            return Err(Problem::too_large(format!("An address or a name is at most {LONGEST_SETTING} bytes long.")));
        }
        Ok(Self { base_url, name: self.name.trim().into(), ..self })
    }

    /// The model. It contacts nothing.
    pub(crate) fn connect(&self, key: Option<&str>) -> Result<Arc<dyn Model>, Problem> {
        if self.name.is_empty() {
            return Err(Problem::invalid("name", "Write the model's name, as its server knows it."));
        }
        if self.provider != Provider::LlamaCpp {
            return Ok(Table { base_url: Some(self.address()?), ..self.table() }.behind(self.endpoint(key)?));
        }
        let model = self.table().local(&process_environment);
        Ok(Arc::new(model.map_err(|error| Problem::invalid("name", format!("This can't be used, as {error}.")))?))
    }

    /// The models that the server offers for chat, by name.
    pub(crate) async fn offered(&self, key: Option<&str>) -> Result<Vec<OfferedModel>, Problem> {
        let endpoint = self.endpoint(key)?;
        let route = match self.provider {
            Provider::Anthropic => "models?limit=1000",
            Provider::Gemini => "models?pageSize=1000",
            _ => "models",
        };
        let listing: Value =
            endpoint.get(route).await.map_err(|fault| Problem::new(502, fault.explain(&endpoint).to_string()))?;
        let entries = [&listing["data"], &listing["models"], &listing].into_iter().find_map(Value::as_array);
        let mut models: Vec<_> = entries.into_iter().flatten().filter_map(offered).take(MOST_OFFERED).collect();
        models.sort_by(|one, other| one.name.cmp(&other.name));
        Ok(models)
    }

    fn address(&self) -> Result<WebUrl, Problem> {
        let mend = "Write a whole address that starts with http:// or https://.";
        self.base_url.trim().to_owned().try_into().map_err(|_| Problem::invalid("base_url", mend))
    }

    fn table(&self) -> Table {
        let context_window = self.context_window.and_then(NonZeroU32::new);
        Table { provider: Some(self.provider), context_window, ..Table::named(super::Name(self.name.clone())) }
    }

    fn endpoint(&self, key: Option<&str>) -> Result<Endpoint, Problem> {
        let mut endpoint = self.table().endpoint(self.address()?.0);
        endpoint.key_source = KeySource::Page;
        // A key that is copied from a file or a web page may bring a character that can't be seen.
        if key.is_some_and(|key| key.len() > 8 * LONGEST_SETTING || !key.is_ascii() || endpoint.set_key(key).is_err()) {
            return Err(Problem::invalid("key", "That can't be a key. Paste the key alone, on one line."));
        }
        Ok(endpoint)
    }
}

fn offered(entry: &Value) -> Option<OfferedModel> {
    // As OpenRouter, vLLM, Anthropic, Gemini, Groq and llama.cpp give it.
    const WINDOW: [&str; 6] = [
        "/context_length",
        "/max_model_len",
        "/max_input_tokens",
        "/inputTokenLimit",
        "/context_window",
        "/meta/n_ctx",
    ];
    let chats =
        entry["supportedGenerationMethods"].as_array().is_none_or(|all| all.contains(&"generateContent".into()));
    let name = entry["id"].as_str().or_else(|| Some(entry["name"].as_str()?.trim_start_matches("models/")));
    let context_window = WINDOW.iter().find_map(|place| entry.pointer(place)?.as_u64()?.try_into().ok());
    Some(OfferedModel {
        name: name.filter(|name| chats && name.len() <= LONGEST_SETTING)?.into(),
        context_window: context_window.filter(|size| *size > 0),
    })
}
