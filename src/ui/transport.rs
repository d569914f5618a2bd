//! How data travels between the server and the page.

use std::marker::PhantomData;

use bytes::Bytes;
use leptos::prelude::*;
use leptos::server::codee::{Decoder, Encoder};
use leptos::server_fn::client::Client;
use leptos::server_fn::codec::{Json, JsonEncoding, Post};
use leptos::server_fn::server::Server;
use leptos::server_fn::{ContentType, Decodes, Encodes, Format, FormatType, Http, Protocol};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::base::under_base;
use super::erase::Erase;
use crate::own_json;
use crate::protocol::Problem;

/// Shows `view` of what `load` gives. The server loads it for a page that it renders, and sends it along.
pub(super) fn preloaded<T: Serialize + DeserializeOwned + Clone + Send + Sync + 'static>(
    load: impl Future<Output = T> + Send + 'static,
    fallback: fn() -> AnyView,
    view: impl FnOnce(T) -> AnyView + Send + 'static,
) -> AnyView {
    let loaded = OnceResource::<T, ByValue>::new_with_options(load, false);
    suspended(fallback, Box::pin(async move { view(loaded.await) }))
}

fn suspended(fallback: fn() -> AnyView, view: futures::future::BoxFuture<'static, AnyView>) -> AnyView {
    view! { <Suspense fallback>{Suspend::new(view)}</Suspense> }.erase()
}

/// Reads JSON by way of a `Value`. Serde compiles a type's reader anew for each source, so the page keeps to that one.
pub(super) fn read<T: DeserializeOwned>(json: &[u8]) -> serde_json::Result<T> {
    serde_json::from_value(own_json::read(json)?)
}

/// JSON, as [`read`] reads it.
pub struct ByValue;

/// JSON to the agent's router, wherever that is nested.
///
/// Another app's `leptos_routes` also serves every server function at its bare path, where no guard has seen the
/// request. There this refuses it, unread.
pub struct Routed<Output = Post<ByValue>>(PhantomData<Output>);

impl<Encoding, Input, Output, C, S> Protocol<Input, Output, C, S, Problem> for Routed<Encoding>
where
    Http<Json, Encoding>: Protocol<Input, Output, C, S, Problem>,
    Input: Send,
    C: Client<Problem>,
    S: Server<Problem>,
{
    const METHOD: gloo_net::http::Method = <Http<Json, Encoding>>::METHOD;

    async fn run_server<F, Fut>(request: S::Request, function: F) -> Result<S::Response, Problem>
    where
        F: Fn(Input) -> Fut + Send,
        Fut: Future<Output = Result<Output, Problem>> + Send,
    {
        #[cfg(feature = "ssr")]
        super::functions::server::door()?;
        <Http<Json, Encoding>>::run_server(request, function).await
    }

    async fn run_client(path: &str, input: Input) -> Result<Output, Problem> {
        <Http<Json, Encoding>>::run_client(&under_base(path), input).await
    }
}

impl ContentType for ByValue {
    const CONTENT_TYPE: &str = JsonEncoding::CONTENT_TYPE;
}

impl FormatType for ByValue {
    const FORMAT_TYPE: Format = Format::Text;
}

impl<T: Serialize> Encodes<T> for ByValue {
    type Error = serde_json::Error;

    fn encode(value: &T) -> serde_json::Result<Bytes> {
        JsonEncoding::encode(value)
    }
}

impl<T: DeserializeOwned> Decodes<T> for ByValue {
    type Error = serde_json::Error;

    fn decode(json: Bytes) -> serde_json::Result<T> {
        read(&json)
    }
}

impl<T: Serialize> Encoder<T> for ByValue {
    type Error = serde_json::Error;
    type Encoded = String;

    fn encode(value: &T) -> serde_json::Result<String> {
        serde_json::to_string(value)
    }
}

impl<T: DeserializeOwned> Decoder<T> for ByValue {
    type Error = serde_json::Error;
    type Encoded = str;

    fn decode(json: &str) -> serde_json::Result<T> {
        read(json.as_bytes())
    }
}
