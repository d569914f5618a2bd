//! How the page's server functions travel.

use std::marker::PhantomData;

use leptos::server_fn::client::Client;
use leptos::server_fn::codec::Json;
use leptos::server_fn::server::Server;
use leptos::server_fn::{Http, Protocol};

use super::base::under_base;
use crate::protocol::Problem;

/// JSON to the agent's router, wherever that is nested.
///
/// Another app's `leptos_routes` also serves every server function at its bare path, where no guard has seen the
/// request. There this refuses it, unread.
pub struct Routed<Output = Json>(PhantomData<Output>);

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
