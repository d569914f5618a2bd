use axum::Router;
use axum::body::Body;
use axum::routing::get;
use futures::{StreamExt, stream};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio_util::sync::CancellationToken;

use super::{UNBUFFERED, accept};

const TWO: &str = "GET /two HTTP/1.1\r\n\r\n";
const CHUNKS: &str = "\r\n\r\n1\r\na\r\n10\r\n0123456789abcdef\r\n0\r\n\r\n";

/// A connection to a server, and a token that fires when its endless stream is dropped.
async fn connect() -> (TcpStream, CancellationToken) {
    let streaming =
        |pieces: stream::BoxStream<'static, &'static str>| (UNBUFFERED, Body::from_stream(pieces.map(Ok::<_, !>)));
    let dropped = CancellationToken::new();
    let token = dropped.clone();
    let endless = move || {
        let guard = token.clone().drop_guard();
        std::future::ready(streaming(stream::iter(["a"]).chain(stream::pending()).inspect(move |_| _ = &guard).boxed()))
    };
    let routes = Router::new()
        .route("/two", get(move || async move { streaming(stream::iter(["a", "", "0123456789abcdef"]).boxed()) }))
        .route("/endless", get(endless))
        .route("/whole", get(async || "whole"));
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap();
    tokio::spawn(accept(listener, routes));
    (TcpStream::connect(address).await.unwrap(), dropped)
}

async fn ask(socket: &mut TcpStream, request: &str, end: &str) -> String {
    socket.write_all(request.as_bytes()).await.unwrap();
    let mut answer = String::new();
    while !answer.ends_with(end) {
        answer.push(socket.read_u8().await.unwrap_or_else(|_| panic!("only {answer:?} came")).into());
    }
    answer
}

#[tokio::test]
async fn a_connection_takes_more_requests_after_a_stream() {
    let (mut socket, _) = connect().await;
    for _ in 0..2 {
        let answer = ask(&mut socket, TWO, CHUNKS).await;
        assert!(answer.starts_with("HTTP/1.1 200 OK\r\n") && answer.contains("transfer-encoding: chunked"), "{answer}");
        assert!(answer.contains(" GMT\r\n") && !answer.contains("close"), "{answer}");
        ask(&mut socket, "GET /whole HTTP/1.1\r\n\r\n", "whole").await;
    }
}

#[tokio::test]
async fn a_connection_closes_after_a_stream_if_it_must() {
    for (request, end) in [
        ("GET /two HTTP/1.1\r\nConnection: TE, Close\r\n\r\n", CHUNKS),
        (&TWO.repeat(2), CHUNKS),
        ("GET /two HTTP/1.0\r\n\r\n", "\r\n\r\na0123456789abcdef"),
        ("HEAD /two HTTP/1.1\r\nConnection: close\r\n\r\n", "\r\n\r\n"),
    ] {
        let (mut socket, _) = connect().await;
        ask(&mut socket, request, end).await;
        assert_eq!(socket.read(&mut [0]).await.unwrap(), 0, "{request}");
    }
}

#[tokio::test]
async fn a_silent_stream_is_dropped_when_its_reader_hangs_up() {
    let (mut socket, dropped) = connect().await;
    ask(&mut socket, "GET /endless HTTP/1.1\r\n\r\n", "1\r\na\r\n").await;
    assert!(!dropped.is_cancelled());
    drop(socket);
    dropped.cancelled().await;
}

#[tokio::test]
async fn an_idle_connection_closes_when_serving_stops() {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let mut socket = TcpStream::connect(listener.local_addr().unwrap()).await.unwrap();
    let serving = tokio::spawn(accept(listener, Router::new().fallback(async || "whole")));
    ask(&mut socket, TWO, "whole").await;
    serving.abort();
    assert_eq!(socket.read(&mut [0]).await.unwrap(), 0);
}
