//! The browser's side of a file: where it comes from, and its way to the server.

use futures::channel::oneshot;
use js_sys::{Array, Function, encode_uri_component};
use wasm_bindgen::prelude::*;
use web_sys::ProgressEvent;

use crate::protocol::{Attachment, ConversationId, Problem};
use crate::ui::base::under_base;
use crate::ui::transport::read;

#[wasm_bindgen]
extern "C" {
    /// A `File`.
    pub(super) type Picked;
    #[wasm_bindgen(method, getter)]
    pub(super) fn name(this: &Picked) -> String;
    #[wasm_bindgen(method, getter)]
    pub(super) fn size(this: &Picked) -> f64;

    /// A file input, or what was pasted or dragged.
    pub(super) type Source;
    #[wasm_bindgen(method, getter)]
    fn files(this: &Source) -> JsValue;
    #[wasm_bindgen(method, getter)]
    fn types(this: &Source) -> Array;

    /// A paste or a drag.
    pub(super) type Transfer;
    #[wasm_bindgen(method, getter, js_name = clipboardData)]
    pub(super) fn pasted(this: &Transfer) -> Option<Source>;
    #[wasm_bindgen(method, getter, js_name = dataTransfer)]
    pub(super) fn dragged(this: &Transfer) -> Option<Source>;

    // `fetch` tells nothing of an upload's progress.
    #[derive(Clone)]
    type XMLHttpRequest;
    #[wasm_bindgen(constructor)]
    fn new() -> XMLHttpRequest;
    #[wasm_bindgen(method)]
    fn open(this: &XMLHttpRequest, method: &str, url: &str);
    #[wasm_bindgen(method)]
    fn send(this: &XMLHttpRequest, body: &Picked);
    #[wasm_bindgen(method)]
    fn abort(this: &XMLHttpRequest);
    #[wasm_bindgen(method, getter)]
    fn upload(this: &XMLHttpRequest) -> web_sys::EventTarget;
    #[wasm_bindgen(method, getter, js_name = responseText)]
    fn response_text(this: &XMLHttpRequest) -> String;
    #[wasm_bindgen(method, setter)]
    fn set_onloadend(this: &XMLHttpRequest, handler: &Function);
}

impl Source {
    pub(super) fn picked(&self) -> Vec<Picked> {
        Array::from(&self.files()).iter().map(JsCast::unchecked_into).collect()
    }

    pub(super) fn has(&self, kind: &str) -> bool {
        self.types().includes(&kind.into(), 0)
    }
}

/// Sends a file. `progress` gets the share that has gone, and returns whether the file is still wanted.
pub(super) async fn upload(
    conversation: &ConversationId,
    file: &Picked,
    progress: impl Fn(f64) -> bool + 'static,
) -> Result<Attachment, String> {
    let (request, name) = (XMLHttpRequest::new(), file.name());
    let path = format!("/api/conversations/{conversation}/files?name={}", encode_uri_component(&name));
    request.open("POST", &under_base(&path));
    let running = request.clone();
    let moved = Closure::<dyn Fn(ProgressEvent)>::new(move |event: ProgressEvent| {
        if !progress(event.loaded() / event.total().max(1.0)) {
            running.abort();
        }
    });
    let _ = request.upload().add_event_listener_with_callback("progress", moved.as_ref().unchecked_ref());
    let (end, ended) = oneshot::channel();
    request.set_onloadend(Closure::once_into_js(move || _ = end.send(())).unchecked_ref());
    request.send(file);
    let _ = ended.await;

    let answer = request.response_text();
    read(answer.as_bytes()).map_err(|_| match read::<Problem>(answer.as_bytes()) {
        Ok(problem) => problem.detail,
        Err(_) => format!("{name} wasn't uploaded. Check that it is a file and that the server is up, then try again."),
    })
}
