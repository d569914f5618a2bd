//! `POST /ag-ui`: one command in, and its run out as AG-UI events.

mod request;
mod telling;
mod writer;

use axum::Json;
use axum::extract::rejection::JsonRejection;
use axum::response::{IntoResponse, Response};
use bytes::Bytes;
use futures::stream;
use serde_json::{Map, Value};
use tokio::time::{Instant, timeout_at};

use self::telling::Telling;
use super::Door;
use super::feed::{KEEP_ALIVE, KEEP_ALIVE_FRAME, event_stream};
use super::openapi::Operation;
use crate::ag_ui::RunInput;
use crate::agent::{Agent, Follower};
use crate::file::digest;
use crate::own_json;
use crate::protocol::{Accepted, Command, ConversationId, Event, Problem, RunId};
use crate::store::Key;

pub(super) fn operations() -> Vec<Operation> {
    vec![
        Operation::post("/ag-ui", run)
            .named("runAgUi", "Start or resume a run, as an AG-UI 1.0 client")
            .note("Its events are those of [AG-UI](https://docs.ag-ui.com).")
            .body::<RunInput>()
            .reply_of_events::<Map<String, Value>>(None)
            .reply_header::<ConversationId>("X-Session-Id"),
    ]
}

struct Reader {
    agent: Agent,
    key: Key,
    follower: Follower,
    /// The run to follow, until it is over.
    run_id: Option<RunId>,
    telling: Telling,
}

async fn run(door: Door, body: Result<Json<RunInput>, JsonRejection>) -> Result<Response, Problem> {
    let Json(input) = body?;
    if let Some((field, _)) =
        [("threadId", &input.thread_id), ("runId", &input.run_id)].iter().find(|it| it.1.is_empty())
    {
        return Err(Problem::invalid(field, format!("`{field}` is empty. Give any text that is unique.")));
    }
    // AG-UI's ids are any text.
    let id = ConversationId::try_from(input.thread_id.clone()).or_else(|_| digest(&input.thread_id).try_into());
    let key = door.key(id.expect("a digest is a valid id"));
    // Opened first, so that a refused stream starts no run.
    let mut follower = door.agent.follow(&key, 0).await?;
    let state = door.agent.snapshot(&key).await?;
    let telling = Telling::new(&input, &key.id, &state);
    let request_id = format!("ag-ui-{}", digest(&input.run_id));
    let request = Box::new(request::read(&door.agent, &key, &state, input).await?);
    let Accepted { run_id, after } =
        door.agent.command(key.clone(), Command::ServeClient { request }, Some(request_id)).await?;
    follower.events.move_to(after);

    let session = [("x-session-id", key.id.to_string())];
    let reader = Reader { agent: door.agent, key, follower, run_id, telling };
    let frames = stream::unfold(reader, async |mut reader| Some((reader.next().await?, reader)));
    Ok((session, event_stream(frames)).into_response())
}

impl Reader {
    async fn next(&mut self) -> Option<Bytes> {
        let deadline = Instant::now() + KEEP_ALIVE;
        loop {
            if let Some(frames) = self.telling.out.frames() {
                return Some(frames);
            }
            if self.telling.is_over() {
                return None;
            }
            match timeout_at(deadline, self.read()).await {
                Ok(Ok(())) => {}
                Ok(Err(problem)) => self.telling.fail(problem.detail),
                Err(_) => return Some(KEEP_ALIVE_FRAME),
            }
        }
    }

    /// Dropping the future loses nothing.
    async fn read(&mut self) -> Result<(), Problem> {
        if self.run_id.is_none() {
            self.telling.finish(&Box::pin(self.agent.snapshot(&self.key)).await?);
            return Ok(());
        }
        for logged in self.follower.events.next().await? {
            if self.run_id.as_ref() != Some(&logged.run_id) {
                continue;
            }
            if let Ok(Event { seq, body, .. }) = own_json::read(&*logged.json) {
                self.telling.tell(seq, body);
            }
            if logged.is_last {
                self.run_id = self.telling.next_run();
            }
        }
        Ok(())
    }
}
