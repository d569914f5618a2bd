//! Serves connections. hyper answers each request, but gives the socket up while an event stream runs, because it
//! would hold about 28 KB of buffers for each stream that waits.

use std::future::{pending, poll_fn};
use std::io;
use std::net::SocketAddr;
use std::pin::{Pin, pin};
use std::sync::Arc;
use std::task::Poll;

use axum::Router;
use axum::body::{Body, HttpBody};
use axum::extract::ConnectInfo;
use axum::http::{HeaderValue, Method, Request, Version, header};
use axum::response::Response;
use axum::serve::Listener;
use futures::{FutureExt, TryStreamExt};
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::TokioIo;
use hyper_util::service::TowerToHyperService;
use jiff::fmt::rfc2822::DateTimePrinter;
use parking_lot::Mutex;
use tokio::io::AsyncWriteExt;
use tokio::net::{TcpListener, TcpStream};
use tokio_util::sync::CancellationToken;

use super::feed::UNBUFFERED;
use crate::outbound::message_head;

/// A connection whose request has been read whole, and the stream that answers it.
struct Handover {
    socket: TcpStream,
    response: Response,
    is_last: bool,
}

/// Once this is dropped, each connection closes after the answer that it is giving.
pub(super) async fn accept(mut listener: TcpListener, routes: Router) -> ! {
    // Turns the handlers into services now, and not for each request.
    let (routes, closing) = (routes.with_state(()), CancellationToken::new());
    let _closing = closing.clone().drop_guard();
    loop {
        let (socket, peer) = Listener::accept(&mut listener).await;
        // Events are already grouped, so they shouldn't wait for Nagle's algorithm too.
        let _ = socket.set_nodelay(true);
        tokio::spawn(serve(socket, peer, routes.clone(), closing.clone()));
    }
}

async fn serve(mut socket: TcpStream, peer: SocketAddr, routes: Router, closing: CancellationToken) -> Option<()> {
    loop {
        socket = answer_until_stream(socket, peer, routes.clone(), &closing).boxed().await?.stream().await?;
    }
}

/// Gives `None` when the connection is over.
async fn answer_until_stream(
    socket: TcpStream,
    peer: SocketAddr,
    routes: Router,
    closing: &CancellationToken,
) -> Option<Handover> {
    let (routes, found) = (TowerToHyperService::new(routes), Arc::new(Mutex::new(None)));
    let finder = found.clone();
    let service = service_fn(move |mut request: Request<Incoming>| {
        request.extensions_mut().insert(ConnectInfo(peer));
        let takes_chunks = request.version() == Version::HTTP_11 && request.method() != Method::HEAD;
        let is_last = request.headers().get_all(header::CONNECTION).iter().any(says_close);
        let (response, finder) = (routes.call(request), finder.clone());
        async move {
            let Ok(response) = response.await;
            if takes_chunks && is_stream(&response) {
                *finder.lock() = Some((response, is_last));
                return pending().await;
            }
            Ok::<_, !>(response)
        }
    });
    let mut connection = http1::Builder::new().serve_connection(TokioIo::new(socket), service);
    let mut closing = pin!(closing.cancelled().fuse());
    let (response, is_last) = poll_fn(|context| {
        if closing.poll_unpin(context).is_ready() {
            Pin::new(&mut connection).graceful_shutdown();
        }
        match connection.poll_unpin(context) {
            Poll::Ready(_) => Poll::Ready(None),
            Poll::Pending => found.lock().take().map_or(Poll::Pending, |found| Poll::Ready(Some(found))),
        }
    })
    .await?;
    let http1::Parts { io, read_buf, .. } = connection.into_parts();
    // A client that sent its next request early sends it again when it sees the connection close.
    Some(Handover { socket: io.into_inner(), response, is_last: is_last || !read_buf.is_empty() })
}

/// Such a response comes only from behind `guard::admit`, which leaves none of a request's body unread.
fn is_stream(response: &Response) -> bool {
    response.body().size_hint().exact().is_none()
        && UNBUFFERED.iter().all(|(name, _)| response.headers().contains_key(name))
}

fn says_close(options: &HeaderValue) -> bool {
    options.as_bytes().split(|byte| *byte == b',').any(|option| option.trim_ascii().eq_ignore_ascii_case(b"close"))
}

impl Handover {
    /// Sends the response, and gives the socket back if it can take another request.
    fn stream(self) -> impl Future<Output = Option<TcpStream>> {
        let Self { mut socket, response, is_last } = self;
        let (mut parts, body) = response.into_parts();
        let date = DateTimePrinter::new().timestamp_to_rfc9110_string(&jiff::Timestamp::now());
        parts.headers.extend(date.ok().and_then(|date| Some((header::DATE, date.parse().ok()?))));
        parts.headers.insert(header::TRANSFER_ENCODING, HeaderValue::from_static("chunked"));
        parts.headers.extend(is_last.then(|| (header::CONNECTION, HeaderValue::from_static("close"))));
        let head = message_head(&format!("HTTP/1.1 {}", parts.status), &parts.headers);
        async move {
            let (mut reading, writing) = socket.split();
            let hung_up = async {
                if reading.peek(&mut [0]).await.is_ok_and(|bytes| bytes > 0) {
                    pending().await
                }
            };
            tokio::select! {
                biased;
                sent = send(writing, head, body) => sent.ok()?,
                () = hung_up => return None,
            }
            (!is_last).then_some(socket)
        }
    }
}

async fn send(mut socket: impl AsyncWriteExt + Unpin, head: Vec<u8>, body: Body) -> io::Result<()> {
    socket.write_all(&head).await?;
    drop(head);
    let mut body = body.into_data_stream();
    while let Some(bytes) = body.try_next().await.map_err(io::Error::other)? {
        // An empty chunk would end the body.
        if !bytes.is_empty() {
            socket.write_all(&[format!("{:x}\r\n", bytes.len()).as_bytes(), &bytes, b"\r\n"].concat()).await?;
        }
    }
    socket.write_all(b"0\r\n\r\n").await
}

#[cfg(test)]
mod tests;
