//! Calls a streaming server function, and has the browser pipe its answer to a closure.
//!
//! Its `ByteStream` would make two closures and wake a task for each piece.

use gloo_net::http::Request;
use js_sys::{Object, Promise, Reflect};
use leptos::server_fn::ServerFn;
use leptos::server_fn::error::FromServerFnError;
use serde::Serialize;
use wasm_bindgen::prelude::*;
use web_sys::AbortController;

use crate::protocol::Problem;
use crate::ui::base::under_base;

#[wasm_bindgen]
extern "C" {
    type ReadableStream;
    #[wasm_bindgen(method, js_name = pipeTo)]
    fn pipe_to(this: &ReadableStream, sink: &WritableStream) -> Promise;

    type WritableStream;
    #[wasm_bindgen(constructor)]
    fn new(sink: &Object) -> WritableStream;
}

/// An answer that has begun. Dropping it ends the request.
pub(super) struct Pipe {
    body: Option<ReadableStream>,
    request: AbortController,
}

impl Pipe {
    pub(super) async fn open<F: ServerFn + Serialize>(call: F) -> Result<Self, Problem> {
        let mut pipe = Self { body: None, request: AbortController::new().map_err(lost)? };
        let signal = pipe.request.signal();
        let request = Request::post(&under_base(F::PATH)).abort_signal(Some(&signal)).json(&call).map_err(lost)?;
        let response = request.send().await.map_err(lost)?;
        if !response.ok() {
            return Err(Problem::de(response.binary().await.map_err(lost)?.into()));
        }
        pipe.body = response.body().map(JsCast::unchecked_into);
        Ok(pipe)
    }

    /// Gives `each` every piece, until the answer ends.
    pub(super) async fn pour(self, each: impl FnMut(Vec<u8>) + 'static) -> Result<(), Problem> {
        let (sink, write) = (Object::new(), Closure::<dyn FnMut(Vec<u8>)>::new(each));
        Reflect::set(&sink, &"write".into(), write.as_ref()).map_err(lost)?;
        let body = self.body.as_ref().ok_or_else(|| lost(()))?;
        body.pipe_to(&WritableStream::new(&sink)).await.map(drop).map_err(lost)
    }
}

impl Drop for Pipe {
    fn drop(&mut self) {
        self.request.abort();
    }
}

/// The connection failed, which the page has one wording for.
pub(super) fn lost<E>(_: E) -> Problem {
    Problem::new(0, "")
}
