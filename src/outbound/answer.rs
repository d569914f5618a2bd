//! Reads an HTTP/1.1 response from a socket, and holds no buffer while it waits.

use std::future::poll_fn;
use std::io;
use std::mem::MaybeUninit;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use futures::stream;
use tokio::io::{AsyncRead, ReadBuf};
use ureq_proto::BodyMode;
use ureq_proto::client::state::{RecvBody, RecvResponse};
use ureq_proto::client::{Call, RecvBodyResult, RecvResponseResult, SendRequestResult};

use super::streaming::{Socket, Streaming};

/// The most that a response's head or trailers may hold.
const MAX_UNREAD: usize = 256 << 10;

pub(super) struct Answer {
    socket: Socket,
    unread: Vec<u8>,
    /// Where the socket goes after the body, if it can serve again.
    idle: Option<Streaming>,
}

impl Answer {
    /// Reads the head. The body is read as its reader asks for it.
    pub(super) async fn read(socket: Socket, idle: Option<Streaming>) -> io::Result<reqwest::Response> {
        let (mut answer, mut call) = (Self { socket, unread: Vec::new(), idle }, awaiting_head()?);
        let head = loop {
            let (used, head) = call.try_response(&answer.unread, false).map_err(io::Error::other)?;
            answer.unread.drain(..used);
            match head {
                Some(head) => break head,
                None if used > 0 || poll_fn(|context| answer.poll_more(context)).await? => {}
                None => return Err(closed()),
            }
        };
        let reading = match call.proceed() {
            Some(RecvResponseResult::RecvBody(call)) => Some((answer, call)),
            _ => None,
        };
        let body = stream::try_unfold(reading, |reading| async move {
            let Some((mut answer, mut call)) = reading else { return io::Result::Ok(None) };
            let (bytes, is_last) = answer.next(&mut call).await?;
            if is_last {
                answer.finish(call);
                return Ok(Some((bytes, None)));
            }
            Ok(Some((bytes, Some((answer, call)))))
        });
        Ok(head.map(|()| reqwest::Body::wrap_stream(body)).into())
    }

    /// More of the body, and whether that is all.
    async fn next(&mut self, call: &mut Call<RecvBody>) -> io::Result<(Vec<u8>, bool)> {
        let ends_by_closing = call.body_mode() == BodyMode::CloseDelimited;
        loop {
            if !self.unread.is_empty() {
                let mut bytes = vec![0; self.unread.len()];
                let (used, given) = call.read(&self.unread, &mut bytes).map_err(io::Error::other)?;
                self.unread = self.unread[used..].to_vec();
                bytes.truncate(given);
                let is_last = !ends_by_closing && call.can_proceed();
                if given > 0 || is_last {
                    return Ok((bytes, is_last));
                }
            }
            if !poll_fn(|context| self.poll_more(context)).await? {
                return if ends_by_closing { Ok((Vec::new(), true)) } else { Err(closed()) };
            }
        }
    }

    /// Adds to `unread`, or gives false at the connection's end.
    fn poll_more(&mut self, context: &mut Context<'_>) -> Poll<io::Result<bool>> {
        if self.unread.len() > MAX_UNREAD {
            return Poll::Ready(Err(io::Error::other("the response's headers are too large")));
        }
        let mut room = [MaybeUninit::uninit(); 16 << 10];
        let mut room = ReadBuf::uninit(&mut room);
        ready!(Pin::new(&mut self.socket).poll_read(context, &mut room))?;
        self.unread.extend_from_slice(room.filled());
        Poll::Ready(Ok(!room.filled().is_empty()))
    }

    fn finish(self, call: Call<RecvBody>) {
        if let (Some(idle), Some(RecvBodyResult::Cleanup(call))) = (self.idle, call.proceed())
            && !call.must_close_connection()
            && self.unread.is_empty()
        {
            idle.keep_idle(self.socket);
        }
    }
}

/// A reader for the answer to any request but `HEAD`. It isn't given the real one, whose key it would put in a trace log.
fn awaiting_head() -> io::Result<Call<RecvResponse>> {
    let mut request = hyper::Request::new(());
    *request.uri_mut() = hyper::Uri::from_static("http://any/");
    let mut call = Call::new(request).map_err(io::Error::other)?.proceed();
    call.write(&mut [0; 64]).map_err(io::Error::other)?;
    match call.proceed() {
        Ok(Some(SendRequestResult::RecvResponse(call))) => Ok(call),
        _ => Err(io::Error::other("the response can't be read")),
    }
}

fn closed() -> io::Error {
    io::Error::new(io::ErrorKind::UnexpectedEof, "connection closed before message completed")
}
