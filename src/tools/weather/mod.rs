//! `get_weather`, on Open-Meteo.

mod forecast;
mod place;
mod request;

#[cfg(test)]
mod tests;

use std::sync::Arc;
use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use self::forecast::{Day, Unit};
use super::{Tool, ToolContext, ToolError, ToolSpec, Upstream, from_fn};
use crate::outbound::{self, NetworkError, Secrets, WebUrl};

const MAX_REPLY_BYTES: usize = 1 << 20;

/// The `[weather]` table: where Open-Meteo is. A query in either address, such as `?apikey=…`, is kept.
#[derive(Debug, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct WeatherConfig {
    geocoding_url: WebUrl,
    forecast_url: WebUrl,
}

impl Default for WeatherConfig {
    fn default() -> Self {
        let url = |url: &str| WebUrl(url.parse().expect("the constant is a URL"));
        Self {
            geocoding_url: url("https://geocoding-api.open-meteo.com/v1/search"),
            forecast_url: url("https://api.open-meteo.com/v1/forecast"),
        }
    }
}

/// The `get_weather` tool: a city's weather now, or on a given day.
pub fn weather(config: WeatherConfig) -> impl Tool {
    let mut spec = ToolSpec::of::<Question>("get_weather", "Gets the weather in a city.");
    spec.title = "Weather".into();
    spec.card = Some("weather".into());
    spec.safe_to_repeat = true;
    spec.cache_for = Some(Duration::from_secs(30));
    spec.keyword_rule = Some(request::arguments);
    spec.output = Some(json!({
        "type": "object",
        "properties": { "city": { "type": "string" }, "temperature": { "type": "number" }, "unit": { "type": "string" } },
        "required": ["city", "temperature", "unit"],
    }));
    let usual = WeatherConfig::default();
    for (url, usual) in [(&config.geocoding_url, usual.geocoding_url), (&config.forecast_url, usual.forecast_url)] {
        spec.upstreams.push(Upstream { is_default: url.0 == usual.0, ..Upstream::new(&url.0, "`[weather]`") });
    }
    spec.upstreams.dedup();
    let config = Arc::new(config);
    from_fn(spec, move |question: Question, context: ToolContext| {
        let config = config.clone();
        async move {
            let day = Day::parse(&question.date)?;
            context.progress(10, format!("Finding {}", question.city.trim()));
            let place = place::find(&config.geocoding_url, &question.city).await?;
            context.progress(55, format!("Getting the forecast for {}", place.name));
            forecast::at(&config.forecast_url, place, day, question.unit).await
        }
    })
}

#[derive(Deserialize, JsonSchema)]
struct Question {
    /// City, or "City, Country"
    city: String,
    #[serde(default)]
    unit: Unit,
    /// YYYY-MM-DD; omit for now
    #[serde(default, skip_serializing_if = "String::is_empty")]
    date: String,
}

/// Asks one of Open-Meteo's services. They report an error as `{"error": true, "reason": …}`.
async fn get<T: DeserializeOwned>(url: &WebUrl, query: &[(&str, &str)]) -> Result<T, ToolError> {
    let fetch = async {
        let response = outbound::request(reqwest::Method::GET, url.0.clone())?.query(query).send().await?;
        Ok::<_, NetworkError>((response.status(), outbound::read_capped(response, MAX_REPLY_BYTES).await?))
    };
    let (status, body) = fetch
        .await
        .map_err(|cause| ToolError::Unavailable(format!("Could not reach the weather service: {cause}.")))?;
    let json: Value = serde_json::from_slice(&body.bytes).unwrap_or_default();
    if status.is_success() && json["error"] != true {
        return T::deserialize(json)
            .map_err(|_| ToolError::Failed("The weather service's reply could not be read.".into()));
    }
    let mut secrets = Secrets::default();
    secrets.add_url(&url.0);
    let reason = json["reason"].as_str().map_or_else(|| status.to_string(), |reason| secrets.quote(reason));
    Err(match status.as_u16() {
        408 | 429 | 500.. => ToolError::Unavailable(format!("The weather service is not available: {reason}")),
        _ => ToolError::Failed(format!("The weather service refused the request: {reason}")),
    })
}
