//! `generate_image`, on the OpenAI Images API.

mod config;
mod picture;
mod refusal;
mod reply;

#[cfg(test)]
mod tests;

use reqwest::header::AUTHORIZATION;
use reqwest::{Method, Response};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use self::config::Endpoint;
pub use self::config::{ImagesConfig, ImagesConfigError};
use self::picture::Picture;
use self::refusal::Refusal;
use self::reply::Reply;
use super::{Approval, Tool, ToolContext, ToolError, ToolSpec, Upstream};
use crate::outbound::{self, Environment, NetworkError, process_environment};

const NOTE: &str = "The user already sees this image. Don't embed it or link to it.";
/// Fields that some models and servers refuse, in the groups in which they are dropped.
const OPTIONAL: [&[&str]; 2] = [&["stream", "partial_images"], &["response_format"]];

/// The `generate_image` tool. It reads its key from the environment, and contacts nothing until it is called.
pub fn generate_image(config: ImagesConfig) -> Result<impl Tool, ImagesConfigError> {
    Images::new(config, &process_environment)
}

struct Images {
    spec: ToolSpec,
    config: ImagesConfig,
    endpoint: Endpoint,
}

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    /// What the image shows, in detail
    prompt: String,
    #[serde(default)]
    shape: Shape,
}

#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Shape {
    #[default]
    Square,
    Landscape,
    Portrait,
}

impl Images {
    fn new(config: ImagesConfig, environment: Environment<'_>) -> Result<Self, ImagesConfigError> {
        let description = "Makes a new image from a description, and shows it to the user.";
        let mut spec = ToolSpec::of::<Arguments>("generate_image", description);
        spec.title = "Generate image".into();
        spec.card = Some("image".into());
        spec.timeout = config.timeout();
        spec.needs_approval = matches!(config.approval, Some(Approval::Always));
        let endpoint = config.endpoint(environment)?;
        spec.upstreams.push(Upstream::new(&endpoint.url, "`base_url` in `[images]`"));
        Ok(Self { spec, endpoint, config })
    }

    fn body(&self, Arguments { prompt, shape }: Arguments) -> Map<String, Value> {
        let ImagesConfig { model, partial_images, extra, .. } = &self.config;
        let size = match (shape, model.as_str()) {
            (Shape::Square, _) | (_, "dall-e-2") => "1024x1024",
            (Shape::Landscape, "dall-e-3") => "1792x1024",
            (Shape::Portrait, "dall-e-3") => "1024x1792",
            (Shape::Landscape, _) => "1536x1024",
            (Shape::Portrait, _) => "1024x1536",
        };
        let mut body = vec![("model", json!(model)), ("prompt", prompt.into()), ("size", size.into())];
        if partial_images.0 > 0 && !model.starts_with("dall-e") {
            body.extend([("stream", true.into()), ("partial_images", partial_images.0.into())]);
        }
        // The GPT models always answer in Base64, and refuse to be asked to.
        if !model.contains("gpt-image") {
            body.push(("response_format", "b64_json".into()));
        }
        body.into_iter().map(|(name, value)| (name.to_owned(), value)).chain(extra.0.clone()).collect()
    }

    /// Asks again only after a field was refused, when no image has been made or paid for.
    async fn request(&self, mut body: Map<String, Value>) -> Result<Response, ToolError> {
        loop {
            let response = self.post(&body).await?;
            if response.status().is_success() {
                return Ok(response);
            }
            let refusal = Refusal::read(response).await;
            let is_blamed = |name: &&str| body.contains_key(*name) && refusal.blames(name);
            let Some(group) = OPTIONAL.iter().find(|group| group.iter().any(is_blamed)) else {
                return Err(refusal.explain(&self.endpoint));
            };
            body.retain(|name, _| !group.contains(&name.as_str()));
        }
    }

    async fn post(&self, body: &Map<String, Value>) -> Result<Response, ToolError> {
        let Endpoint { url, authorization, .. } = &self.endpoint;
        let headers = authorization.iter().map(|key| (AUTHORIZATION, key.clone())).collect();
        let request = outbound::request(Method::POST, url.clone()).map_err(cut_off)?.headers(headers).json(body);
        request.send().await.map_err(|error| cut_off(error.into()))
    }
}

#[async_trait::async_trait]
impl Tool for Images {
    fn spec(&self) -> &ToolSpec {
        &self.spec
    }

    async fn call(&self, arguments: Value, context: ToolContext) -> Result<Value, ToolError> {
        let arguments = Arguments::deserialize(arguments).ok().filter(|given| !given.prompt.trim().is_empty());
        let arguments = arguments.ok_or_else(|| ToolError::Failed("Describe the image in `prompt`.".into()))?;
        let mut reply = Reply::new(self.request(self.body(arguments)).await?);
        let (steps, mut previews) = (u32::from(self.config.partial_images.0) + 1, 0);
        while let Some(message) = reply.next().await? {
            if message["type"] == "error" || !message["error"].is_null() {
                return Err(Refusal::within_reply(message).explain(&self.endpoint));
            }
            if message["type"] == "image_generation.partial_image" {
                // The final image may well be sound, so a preview that isn't is no reason to give up.
                if let Ok(preview) = Picture::of(&message) {
                    previews += 1;
                    context.preview((previews * 100 / steps).min(95) as u8, preview.save("preview", &context));
                }
            } else if message["type"] == "image_generation.completed" || message["data"].is_array() {
                let image = Picture::of(message["data"].get(0).unwrap_or(&message))?;
                return Ok(json!({ "image_url": image.save("image", &context), "note": NOTE }));
            }
        }
        Err(ToolError::Lost("The image server's reply ended with no image.".into()))
    }
}

fn cut_off(error: NetworkError) -> ToolError {
    match error {
        NetworkError::Unreachable(cause) => {
            ToolError::Unavailable(format!("Could not reach the image server: {cause}."))
        }
        NetworkError::Lost(cause) => ToolError::Lost(format!("The connection to the image server broke: {cause}.")),
    }
}
