//! A log as a stream of bytes, in server-sent event frames. The API and the page read the same ones.

use std::collections::{HashMap, VecDeque};
use std::fmt::Write;
use std::sync::{Arc, Weak};
use std::time::Duration;

use axum::http::{HeaderName, HeaderValue, header};
use axum::response::{IntoResponse, Response};
use bytes::Bytes;
use futures::{Stream, StreamExt, stream};
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use crate::agent::Follower;
use crate::own_json;
use crate::protocol::{Accepted, Body, Event, Problem, RunId};
use crate::store::Owner;

/// Tells nginx to pass each frame on as it comes.
pub(super) const UNBUFFERED: [(HeaderName, HeaderValue); 1] =
    [(HeaderName::from_static("x-accel-buffering"), HeaderValue::from_static("no"))];

pub(super) const KEEP_ALIVE: Duration = Duration::from_secs(15);
pub(super) const KEEP_ALIVE_FRAME: Bytes = Bytes::from_static(b":\n\n");
/// A browser opens six HTTP/1.1 connections to a server. This leaves it three for pages and commands.
const SEATS: usize = 3;

/// Where a stream ends.
pub(crate) enum Until {
    /// It has only this run's events, and ends with them, in `[DONE]`.
    RunEnds(RunId),
    /// When it has all that is committed.
    CaughtUp,
    /// When its reader goes.
    Closed,
}

/// The streams that each browser holds, oldest first. Its other tabs poll.
#[derive(Clone, Default)]
pub(crate) struct Seats(Arc<Mutex<HashMap<Browser, VecDeque<Weak<CancellationToken>>>>>);

/// A browser names itself, so its name counts only among its user's.
type Browser = (Owner, String);

pub(crate) fn frames(follower: Follower, until: Until) -> impl Stream<Item = Bytes> + Send {
    // Proxies and clients see a response only once it has a first byte.
    let opening = (!matches!(until, Until::RunEnds(_))).then_some(KEEP_ALIVE_FRAME);
    stream::iter(opening).chain(stream::unfold(Some((follower, until)), |reader| async {
        let (mut follower, until) = reader?;
        let (mut text, deadline) = (String::new(), tokio::time::Instant::now() + KEEP_ALIVE);
        while text.is_empty() {
            if matches!(until, Until::CaughtUp) && follower.events.backlog() <= 0 {
                return None;
            }
            let Ok(events) = tokio::time::timeout_at(deadline, follower.events.next()).await else {
                return Some((KEEP_ALIVE_FRAME, Some((follower, until))));
            };
            let events = events.inspect_err(|error| tracing::error!("a stream ends early: {error}")).ok()?;
            text.reserve(events.iter().map(|event| event.json.len() + 24).sum());
            for event in events {
                if matches!(&until, Until::RunEnds(run) if *run != event.run_id) {
                    continue;
                }
                let _ = write!(text, "id: {}\ndata: {}\n\n", event.seq, event.json);
                if event.is_last && matches!(until, Until::RunEnds(_)) {
                    return Some(((text + "data: [DONE]\n\n").into(), None));
                }
            }
        }
        Some((text.into(), Some((follower, until))))
    }))
}

pub(super) fn event_stream(frames: impl Stream<Item = Bytes> + Send + 'static) -> Response {
    let body = axum::body::Body::from_stream(frames.map(Ok::<_, !>));
    ([(header::CONTENT_TYPE, "text/event-stream")], UNBUFFERED, body).into_response()
}

/// Hands over each event of the run that a command led to, until that run ends.
pub(super) async fn run_events(
    mut follower: Follower,
    accepted: Accepted,
    mut each: impl FnMut(Body),
) -> Result<(), Problem> {
    let Some(run_id) = accepted.run_id else { return Ok(()) };
    follower.events.move_to(accepted.after);
    loop {
        for event in follower.events.next().await?.into_iter().filter(|event| event.run_id == run_id) {
            each(own_json::read(&*event.json).map_or(Body::Unknown, |event: Event| event.body));
            if event.is_last {
                return Ok(());
            }
        }
    }
}

impl Seats {
    /// A seat for a tab, held until it is dropped or fires. A tab in use takes the oldest if none is free.
    pub(crate) fn take(&self, browser: Browser, in_use: bool) -> Option<Arc<CancellationToken>> {
        let mut browsers = self.0.lock();
        browsers.retain(|_, seats| {
            seats.retain(|seat| seat.strong_count() > 0);
            !seats.is_empty()
        });
        let seats = browsers.entry(browser).or_default();
        if seats.len() >= SEATS {
            let oldest = in_use.then(|| seats.pop_front())??;
            oldest.upgrade().inspect(|seat| seat.cancel());
        }
        let seat = Arc::new(CancellationToken::new());
        seats.push_back(Arc::downgrade(&seat));
        Some(seat)
    }
}
