//! The page's server functions: thin doors onto the agent.

use std::collections::BTreeSet;

use leptos::prelude::*;
use leptos::server_fn::codec::{ByteStream, Streaming};
use leptos::server_fn::error::{FromServerFnError, ServerFnErrorErr};
use serde::{Deserialize, Serialize};

use super::transport::{ByValue, Routed};
use crate::conversation::{Conversation, Listing, Turn};
use crate::inspection::{Exchange, Report, Side};
use crate::protocol::{Accepted, Command, ConversationId, Hit, ModelListing, Problem, Seq, SourceListing, Starter};

/// How many conversations the list shows at first, and adds each time.
pub(super) const LIST_PAGE: u32 = 40;
/// The most that one request lists.
pub(super) const MOST_LISTED: u32 = 25 * LIST_PAGE;

/// All that a chat needs to start.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Opening {
    pub(super) state: Conversation,
    /// The turn to open at, and the page around it.
    pub(super) at: Option<(Seq, Vec<Turn>)>,
    pub(super) models: Vec<ModelListing>,
    pub(super) starters: Vec<Starter>,
    pub(super) refused: Option<Refused>,
}

/// A plain form post that was refused, which the page shows again.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Refused {
    /// The component that it answered, unless it came from the composer.
    pub(crate) component: Option<String>,
    pub(crate) entered: Vec<(String, String)>,
    pub(crate) problem: Problem,
}

/// The tools, and what a conversation has made of them.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Toolbox {
    pub(super) sources: Vec<SourceListing>,
    pub(super) off: BTreeSet<String>,
    pub(super) allowed: BTreeSet<String>,
}

#[server(prefix = "/api/page", endpoint = "open", protocol = Routed)]
pub(super) async fn open(id: ConversationId, at: Option<Seq>) -> Result<Opening, Problem> {
    let (door, refused) = (server::door()?, use_context());
    let key = door.key(id);
    // A turn that isn't on the current branch opens the conversation at its end.
    let at = match at {
        Some(turn) => door.agent.page(&key, turn, crate::conversation::WINDOW / 2).await.ok().map(|page| (turn, page)),
        None => None,
    };
    let state = door.agent.snapshot(&key).await?;
    let starters = if state.turns.is_empty() { door.agent.starters(&state.head) } else { Vec::new() };
    Ok(Opening { state, at, models: door.agent.models(), starters, refused })
}

#[server(name = OpenToolbox, prefix = "/api/page", endpoint = "toolbox", protocol = Routed)]
pub(super) async fn toolbox(id: ConversationId) -> Result<Toolbox, Problem> {
    let door = server::door()?;
    let head = door.agent.head(&door.key(id)).await?;
    Ok(Toolbox { sources: door.agent.sources(), off: head.off, allowed: head.allowed })
}

#[server(name = OpenPage, prefix = "/api/page", endpoint = "page", protocol = Routed)]
pub(super) async fn page(id: ConversationId, turn: Seq, ahead: usize) -> Result<Vec<Turn>, Problem> {
    let door = server::door()?;
    door.agent.page(&door.key(id), turn, ahead).await
}

#[server(prefix = "/api/page", endpoint = "list", protocol = Routed)]
pub(super) async fn list(archived: bool, last: Option<Listing>, count: Option<u32>) -> Result<Vec<Listing>, Problem> {
    let door = server::door()?;
    door.agent.listings(&door.owner, archived, last.as_ref(), count.unwrap_or(LIST_PAGE).min(MOST_LISTED)).await
}

#[server(prefix = "/api/page", endpoint = "search", protocol = Routed)]
pub(super) async fn search(text: String) -> Result<Vec<Hit>, Problem> {
    let door = server::door()?;
    door.agent.search(&door.owner, &text).await
}

#[server(prefix = "/api/page", endpoint = "inspect", protocol = Routed)]
pub(super) async fn inspect(
    id: ConversationId,
    turn: Seq,
    seen: Option<Seq>,
    after: Option<Seq>,
) -> Result<Option<Report>, Problem> {
    let door = server::door()?;
    door.agent.inspect(&door.key(id), turn, seen, after).await
}

#[server(name = OpenExchange, prefix = "/api/page", endpoint = "exchange", protocol = Routed)]
pub(super) async fn exchange(
    id: ConversationId,
    turn: Seq,
    row: usize,
    side: Side,
    limit: usize,
) -> Result<Exchange, Problem> {
    let door = server::door()?;
    door.agent.exchange(&door.key(id), turn, (row, side), limit).await
}

#[server(name = SendCommand, prefix = "/api/page", endpoint = "command", protocol = Routed)]
pub(super) async fn command(
    id: ConversationId,
    command: Command,
    request_id: Option<String>,
) -> Result<Accepted, Problem> {
    let door = server::door()?;
    door.agent.command(door.key(id), command, request_id).await
}

/// The log after a position. It stays open if the tab gets one of its browser's seats, and otherwise ends.
#[server(prefix = "/api/page", endpoint = "feed", protocol = Routed<Streaming>)]
pub(super) async fn feed(
    id: ConversationId,
    after: Seq,
    browser: String,
    in_use: bool,
) -> Result<ByteStream<Problem>, Problem> {
    use futures::StreamExt;

    use crate::server::feed::{Until, frames};

    let door = server::door()?;
    // The stream ends when the store fails, so that the page asks again and is told why nothing comes.
    let mut trouble = door.agent.trouble();
    trouble.borrow_and_update().clone().map_or(Ok(()), Err)?;
    let follower = door.agent.follow(&door.key(id), after).await?;
    if follower.events.backlog() < 0 {
        return Err(Problem::conflict("The stored conversation has changed. Reload the page."));
    }
    Ok(match door.seats.take((door.owner, browser), in_use) {
        Some(seat) => {
            let end = async move { _ = seat.run_until_cancelled(trouble.changed()).await };
            frames(follower, Until::Closed).take_until(end).into()
        }
        None => frames(follower, Until::CaughtUp).into(),
    })
}

impl FromServerFnError for Problem {
    type Encoder = ByValue;

    fn from_server_fn_error(error: ServerFnErrorErr) -> Self {
        match error {
            ServerFnErrorErr::Args(detail) | ServerFnErrorErr::MissingArg(detail) => Self::new(400, detail),
            _ => Self::new(0, "The server can't be reached. Check the connection, then try again."),
        }
    }
}

#[cfg(feature = "ssr")]
pub(super) mod server {
    use axum::http::StatusCode;
    use leptos::prelude::use_context;
    use leptos_axum::ResponseOptions;

    use crate::protocol::Problem;
    use crate::server::Door;

    /// Only the agent's own router gives a request one.
    pub(in crate::ui) fn door() -> Result<Door, Problem> {
        use_context().ok_or_else(|| {
            use_context::<ResponseOptions>().inspect(|response| response.set_status(StatusCode::NOT_FOUND));
            Problem::new(404, "There is nothing at this address.")
        })
    }
}
