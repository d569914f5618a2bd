//! Requests whose answers trickle in for a long time, as a model's do.
//!
//! reqwest keeps a task and about 28 KB for each connection, and passes each token from that task to its reader.
//! Here the reader holds only the socket. A request that needs a proxy or a redirect still goes through reqwest.

use std::io;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use hyper::Uri;
use hyper::header::{ACCEPT, CONTENT_LENGTH, HOST, HeaderValue, USER_AGENT};
use hyper::service::Service;
use hyper_rustls::{HttpsConnector, MaybeHttpsStream};
use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::client::proxy::matcher::Matcher;
use hyper_util::rt::TokioIo;
use hyper_util::service::TowerToHyperService;
use parking_lot::Mutex;
use reqwest::{Request, RequestBuilder, Response};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::sync::oneshot;
use tokio::time::{sleep, timeout};
use url::Position;

use super::answer::Answer;
use super::{CONNECTING, MOST_IDLE, NAME, NetworkError, is_loopback, last_cause, message_head, tls};

const IDLE_FOR: Duration = Duration::from_secs(90);
/// Keeps a NAT from forgetting a connection while a model thinks.
const PROBE_AFTER: Duration = Duration::from_secs(15);

pub(super) type Socket = Box<TokioIo<MaybeHttpsStream<TokioIo<TcpStream>>>>;

/// A client for one origin. Each of its idle sockets waits in a task, which gives it to whoever asks.
#[derive(Clone, Default)]
pub(crate) struct Streaming(Arc<Mutex<Vec<oneshot::Sender<oneshot::Sender<Socket>>>>>);

impl Streaming {
    /// Sends a request that has its whole body and does no harm if it arrives twice.
    pub(crate) async fn send(&self, request: RequestBuilder) -> Result<Response, NetworkError> {
        static PROXIES: LazyLock<Matcher> = LazyLock::new(Matcher::from_system);
        let (client, request) = request.build_split();
        let request = request?;
        let origin = request.url().origin().ascii_serialization().parse();
        if let Some(origin) =
            origin.ok().filter(|origin| is_loopback(request.url()) || PROXIES.intercept(origin).is_none())
        {
            let response = self.send_directly(origin, &request).await?;
            if !response.status().is_redirection() {
                return Ok(response);
            }
        }
        Ok(client.execute(request).await?)
    }

    async fn send_directly(&self, origin: Uri, request: &Request) -> Result<Response, NetworkError> {
        // A server may close an idle connection just as it is taken.
        if let Some(socket) = self.take_idle().await
            && let Ok(response) = self.exchange(socket, request).await
        {
            return Ok(response);
        }
        let socket = connect(origin).await?;
        self.exchange(socket, request).await.map_err(|error| NetworkError::Lost(last_cause(&error)))
    }

    async fn exchange(&self, mut socket: Socket, request: &Request) -> io::Result<Response> {
        let (url, mut headers) = (request.url(), request.headers().clone());
        let body = request.body().and_then(reqwest::Body::as_bytes).unwrap_or_default();
        headers.insert(HOST, url[Position::BeforeHost..Position::AfterPort].parse().map_err(io::Error::other)?);
        headers.insert(CONTENT_LENGTH, body.len().into());
        headers.entry(USER_AGENT).or_insert(HeaderValue::from_static(NAME));
        headers.entry(ACCEPT).or_insert(HeaderValue::from_static("*/*"));
        let line = format!("{} {} HTTP/1.1", request.method(), &url[Position::BeforePath..Position::AfterQuery]);
        let head = message_head(&line, &headers);
        let sent = async {
            socket.write_all_buf(&mut bytes::Buf::chain(&head[..], body)).await?;
            socket.flush().await
        };
        // A server that refuses a request before it has all of it still says why.
        let idle = sent.await.ok().map(|()| self.clone());
        Answer::read(socket, idle).await
    }

    async fn take_idle(&self) -> Option<Socket> {
        loop {
            let (asker, socket) = oneshot::channel();
            let _ = self.0.lock().pop()?.send(asker);
            if let Ok(socket) = socket.await {
                return Some(socket);
            }
        }
    }

    pub(super) fn keep_idle(&self, mut socket: Socket) {
        let mut idle = self.0.lock();
        idle.retain(|waiting| !waiting.is_closed());
        if idle.len() < MOST_IDLE {
            let (waiting, asker) = oneshot::channel::<oneshot::Sender<Socket>>();
            idle.push(waiting);
            tokio::spawn(async move {
                tokio::select! {
                    biased;
                    _closed = socket.read_u8() => {}
                    asker = asker => drop(asker.map(|asker| asker.send(socket))),
                    () = sleep(IDLE_FOR) => {}
                }
            });
        }
    }
}

async fn connect(origin: Uri) -> Result<Socket, NetworkError> {
    let mut tcp = HttpConnector::new();
    tcp.enforce_http(false);
    tcp.set_nodelay(true);
    tcp.set_keepalive(Some(PROBE_AFTER));
    tcp.set_keepalive_interval(Some(PROBE_AFTER));
    tcp.set_keepalive_retries(Some(3));
    // Shared among the host's addresses, so that a dead one leaves time for the next.
    tcp.set_connect_timeout(Some(CONNECTING));
    let connecting = TowerToHyperService::new(HttpsConnector::from((tcp, tls()?))).call(origin);
    match timeout(CONNECTING, connecting).await {
        Ok(Ok(socket)) => Ok(Box::new(TokioIo::new(socket))),
        Ok(Err(error)) => Err(NetworkError::Unreachable(last_cause(&*error))),
        Err(_) => Err(NetworkError::Unreachable("operation timed out".into())),
    }
}

#[cfg(test)]
mod tests;
