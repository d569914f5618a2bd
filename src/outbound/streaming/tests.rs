use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use reqwest::{Method, RequestBuilder};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpListener;

use super::Streaming;
use crate::outbound::{NetworkError, request};

const CHUNKED: &str =
    "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nHe\r\n3;note\r\nllo\r\n0\r\nA: b\r\n\r\n";
const SIZED: &str = "HTTP/1.1 200 OK\r\nContent-Length: 5\r\n\r\nHello";

/// Answers each connection's requests with `answers`, in pieces of a size, then hangs up. Counts the connections.
async fn server(answers: &'static [&'static str], piece: usize) -> (String, Arc<AtomicUsize>) {
    let (listener, count) = (TcpListener::bind("127.0.0.1:0").await.unwrap(), Arc::<AtomicUsize>::default());
    let (address, counted) = (format!("http://{}", listener.local_addr().unwrap()), count.clone());
    tokio::spawn(async move {
        loop {
            let (mut socket, _) = listener.accept().await.unwrap();
            socket.set_nodelay(true).unwrap();
            counted.fetch_add(1, Ordering::Relaxed);
            for answer in answers {
                let mut request = Vec::new();
                while !request.ends_with(b"\r\n\r\nHi") {
                    request.push(socket.read_u8().await.unwrap());
                }
                for piece in answer.as_bytes().chunks(piece) {
                    socket.write_all(piece).await.unwrap();
                    tokio::task::yield_now().await;
                }
            }
        }
    });
    (address, count)
}

fn post(address: &str) -> RequestBuilder {
    request(Method::POST, address.parse().unwrap()).unwrap()
}

async fn ask(streaming: &Streaming, address: &str) -> Result<String, NetworkError> {
    Ok(streaming.send(post(address).body("Hi")).await?.text().await?)
}

#[tokio::test]
async fn each_framing_is_read_however_it_is_cut() {
    const ANSWERS: [&[&str]; 4] = [
        &[CHUNKED],
        &[SIZED],
        &["HTTP/1.0 200 OK\r\n\r\nHello"],
        &["HTTP/1.1 103 Early Hints\r\n\r\nHTTP/1.1 200 OK\r\nContent-Length: 5\r\n\r\nHello"],
    ];
    for answers in ANSWERS {
        for piece in [1, 2, 7, 1000] {
            let (address, _) = server(answers, piece).await;
            assert_eq!(ask(&Streaming::default(), &address).await.unwrap(), "Hello", "{answers:?} by {piece}");
        }
    }
}

#[tokio::test]
async fn an_answer_that_is_cut_short_or_is_not_http_is_lost() {
    const ANSWERS: [&[&str]; 5] = [
        &[""],
        &["HTTP/1.1 200 OK\r\nContent-"],
        &["HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nHello"],
        &["HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n5\r\nHello\r\n"],
        &["SSH-2.0\r\n"],
    ];
    for answers in ANSWERS {
        let (address, _) = server(answers, 1000).await;
        let outcome = ask(&Streaming::default(), &address).await;
        assert!(matches!(outcome, Err(NetworkError::Lost(_))), "{answers:?} gave {outcome:?}");
    }
}

#[tokio::test]
async fn a_connection_serves_until_the_server_closes_it_even_on_a_request() {
    let ((address, connections), streaming) = (server(&[CHUNKED, SIZED, ""], 1000).await, Streaming::default());
    for expected in [1, 1, 2, 2] {
        assert_eq!(ask(&streaming, &address).await.unwrap(), "Hello");
        assert_eq!(connections.load(Ordering::Relaxed), expected);
    }
}

#[tokio::test]
async fn a_refusal_that_comes_before_the_request_is_whole_is_heard() {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let request = post(&format!("http://{}", listener.local_addr().unwrap())).body(vec![0; 32 << 20]);
    tokio::spawn(async move {
        let (mut socket, _) = listener.accept().await.unwrap();
        socket.read_u8().await.unwrap();
        socket.write_all(b"HTTP/1.1 413 Too Large\r\nContent-Length: 0\r\n\r\n").await.unwrap();
    });
    assert_eq!(Streaming::default().send(request).await.unwrap().status(), 413);
}
