use axum::http::{HeaderMap, StatusCode};
use axum::response::sse::{Event, Sse};
use axum::response::{IntoResponse, Redirect};
use axum::routing::{any, post};
use axum::{Json, Router};
use futures::channel::mpsc::{UnboundedSender, unbounded};
use futures::{SinkExt, StreamExt};

use super::questions::{elicitation, question, two_seats};
use super::*;
use crate::outbound;

/// A message, and the stream of its response.
type Exchange = (Value, UnboundedSender<Value>);

/// Shakes hands and lists one tool by itself, and leaves every other message to the test.
async fn remote() -> (String, mpsc::UnboundedReceiver<Exchange>) {
    let (sender, exchanges) = mpsc::unbounded_channel();
    let handle = move |headers: HeaderMap, Json(message): Json<Value>| async move {
        assert_eq!(headers["authorization"], format!("Bearer {KEY}"));
        let reply = |result| Json(json!({ "jsonrpc": "2.0", "id": message["id"], "result": result })).into_response();
        let (stream, events) = unbounded::<Value>();
        let events = events.map(|mut message| {
            message["jsonrpc"] = "2.0".into();
            Ok::<_, !>(Event::default().data(message.to_string()))
        });
        let response = match message["method"].as_str() {
            Some("server/discover") => return StatusCode::BAD_REQUEST.into_response(),
            Some("initialize") => return reply(initialized()),
            Some("notifications/initialized") => return StatusCode::ACCEPTED.into_response(),
            Some("tools/list") => return reply(json!({ "tools": [tool("book")] })),
            Some("tools/call") => Sse::new(events).into_response(),
            _ => StatusCode::ACCEPTED.into_response(),
        };
        sender.send((message, stream)).unwrap();
        response
    };
    (outbound::serve(Router::new().route("/", post(handle))).await, exchanges)
}

fn connect(url: &str) -> Arc<Registry> {
    serve(json!({ "url": url, "headers": { "Authorization": "Bearer ${KEY}" } }), Path::new(""))
}

async fn refusal(url: &str) -> String {
    in_state(&connect(url), HealthState::Down).await.health.last_error.unwrap()
}

#[tokio::test]
async fn a_question_goes_to_the_call_on_whose_stream_it_came() {
    let (url, mut exchanges) = remote().await;
    let registry = connect(&url);
    in_state(&registry, HealthState::Ready).await;
    let other = call(&registry, "book", "two", None);
    let (other_request, _open) = exchanges.recv().await.unwrap();
    let running = call(&registry, "book", "one", None);
    let (request, mut stream) = exchanges.recv().await.unwrap();

    stream.send(elicitation()).await.unwrap();
    let running = call(&registry, "book", "one", two_seats(question(running).await));
    assert_eq!(exchanges.recv().await.unwrap().0["result"]["content"], json!({ "seats": 2 }));
    stream.send(json!({ "id": request["id"], "result": text("booked") })).await.unwrap();
    assert_eq!(running.result().await, "booked");

    other.outcome.abort();
    assert_eq!(exchanges.recv().await.unwrap().0["params"]["requestId"], other_request["id"]);
}

#[tokio::test]
async fn a_stream_that_ends_without_a_result_loses_the_call() {
    let (url, mut exchanges) = remote().await;
    let registry = connect(&url);
    in_state(&registry, HealthState::Ready).await;
    let running = call(&registry, "book", "one", None);
    drop(exchanges.recv().await);
    let outcome = running.outcome().await;
    assert!(matches!(outcome, Outcome::Broken(_)), "{outcome:?}");
}

#[tokio::test]
async fn a_key_stays_out_of_errors_and_other_origins() {
    let (elsewhere, _exchanges) = remote().await;
    let router = Router::new()
        .route("/moved", any(move || async move { Redirect::temporary(&elsewhere) }))
        .route("/denied", any(|| async { (StatusCode::FORBIDDEN, format!("No such key: {KEY}")) }))
        .route("/oauth", any(|| async { (StatusCode::UNAUTHORIZED, [("www-authenticate", "Bearer")]) }));
    let url = outbound::serve(router).await;
    for (path, expected) in [("moved", "HTTP 307"), ("denied", "No such key: [redacted]"), ("oauth", "OAuth")] {
        let error = refusal(&format!("{url}/{path}")).await;
        assert!(error.contains(expected), "{error}");
    }
    let (_socket, closed) = outbound::refusing();
    let error = refusal(&format!("{closed}/private-path")).await;
    assert!(error.starts_with("Could not reach the server") && !error.contains("private-path"), "{error}");
}
