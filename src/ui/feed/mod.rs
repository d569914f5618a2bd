//! Keeps a chat in step with the server's log, through any number of lost connections.

mod pipe;

use std::cell::Cell;
use std::rc::Rc;
use std::time::Duration;

use futures::future::{Either, select};
use gloo_timers::future::sleep;
use leptos::ev;
use leptos::prelude::*;

use self::pipe::{Pipe, lost};
use super::base::under_base;
use super::browser::{recall, remember};
use super::functions::Feed;
use super::live::Live;
use super::reactive::{change, listen, task};
use crate::own_json;
use crate::protocol::{ConversationId, Problem};

/// The server sends a keep-alive every 15 s, so this much silence is a dead connection.
const SILENCE: Duration = Duration::from_secs(25);
/// How often a tab without a stream of its own asks for news: when shown, and when hidden.
const POLL: (Duration, Duration) = (Duration::from_millis(300), Duration::from_secs(2));
const LONGEST_WAIT: Duration = Duration::from_secs(3);

/// Follows the log for as long as the calling component lives. The signal says why it is behind, if it is.
pub(super) fn follow(live: Live) -> Signal<Option<Problem>> {
    let (trouble, restart) = (RwSignal::new(None), Trigger::new());
    Effect::new(move || {
        restart.track();
        task(keep_up(live, trouble));
    });
    listen(ev::focus, move |_| restart.notify());
    listen(ev::online, move |_| restart.notify());
    listen(ev::offline, move |_| restart.notify());
    trouble.into()
}

async fn keep_up(live: Live, trouble: RwSignal<Option<Problem>>) {
    let browser = recall("browser").unwrap_or_else(|| ConversationId::random().to_string());
    remember("browser", &browser);
    let mut in_use = !document().hidden();
    loop {
        let heard = Rc::new(Cell::new(false));
        let watchdog = async {
            sleep(SILENCE).await;
            while heard.take() {
                sleep(SILENCE).await;
            }
        };
        let reading = read(live, trouble, browser.clone(), in_use, heard.clone());
        let outcome = match select(Box::pin(reading), Box::pin(watchdog)).await {
            Either::Left((outcome, _)) => outcome,
            Either::Right(silence) => Err(lost(silence)),
        };
        in_use = false;
        match outcome {
            Ok(()) => sleep(if document().hidden() { POLL.1 } else { POLL.0 }).await,
            Err(problem) => {
                let refused = problem.status != 0;
                trouble.set(Some(problem));
                if refused { sleep(LONGEST_WAIT).await } else { server_is_back().await }
            }
        }
    }
}

async fn read(
    live: Live,
    trouble: RwSignal<Option<Problem>>,
    browser: String,
    in_use: bool,
    heard: Rc<Cell<bool>>,
) -> Result<(), Problem> {
    let pipe = Pipe::open(Feed { id: live.id.get_value(), after: live.seq(), browser, in_use }).await?;
    // The server is back, so "can't be reached" is no longer so.
    if trouble.read_untracked().is_some() && live.refusal.read_untracked().as_ref().is_some_and(|it| it.status == 0) {
        live.refusal.set(None);
    }
    change(&trouble, &None);
    let mut unread = Vec::new();
    pipe.pour(move |bytes| {
        // The pipe outlives the chat by a moment.
        if live.id.is_disposed() {
            return;
        }
        heard.set(true);
        // A read may end anywhere, even inside a character, so only whole lines are taken.
        let whole = bytes.iter().rposition(|byte| *byte == b'\n').map_or(0, |end| unread.len() + end);
        unread.extend_from_slice(&bytes);
        let lines = unread[..whole].split(|byte| *byte == b'\n');
        live.apply(lines.filter_map(|line| own_json::read(line.strip_prefix(b"data: ")?).ok()));
        unread.drain(..whole);
    })
    .await
}

async fn server_is_back() {
    let mut wait = Duration::from_millis(200);
    loop {
        sleep(wait).await;
        if gloo_net::http::Request::get(&under_base("/healthz")).send().await.is_ok_and(|response| response.ok()) {
            return;
        }
        wait = LONGEST_WAIT.min(wait * 2);
    }
}
