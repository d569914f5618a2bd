//! The API for a person's conversations as a whole: list, search, export and import.

use axum::Json;
use axum::body::Bytes;
use axum::extract::rejection::{PathRejection, QueryRejection};
use axum::extract::{Path, Query};
use axum::http::header;
use axum::response::{IntoResponse, Response};
use percent_encoding::utf8_percent_encode;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Door, Operation};
use crate::agent::Export;
use crate::conversation::Listing;
use crate::outbound::RESERVED;
use crate::protocol::{ConversationId, Hit, Problem};

pub(super) const IMPORT: &str = "/api/import";
const MARKDOWN: &str = "text/markdown; charset=utf-8";
const USUAL_PAGE: u32 = 50;
const LONGEST_PAGE: u32 = 500;

pub(super) fn operations() -> Vec<Operation> {
    vec![
        Operation::get("/api/conversations", list)
            .named("listConversations", "Your conversations, pinned and then newest first")
            .query::<Wanted>()
            .reply::<Listings>(),
        Operation::get("/api/search", search)
            .named("search", "The titles that hold a text, then the 30 newest turns that have all its words")
            .query::<Words>()
            .reply::<Vec<Hit>>(),
        Operation::get("/api/conversations/{id}/export/{format}", export)
            .named("exportConversation", "A conversation as JSON with all its branches, or as Markdown")
            .path::<(ConversationId, Format)>()
            .reply::<Export>()
            .reply_in(MARKDOWN),
        Operation::post(IMPORT, import)
            .named("importConversation", "Store a JSON export as a new conversation")
            .body_as_given::<Export>()
            .reply::<Imported>(),
    ]
}

#[derive(Deserialize, JsonSchema)]
struct Wanted {
    /// Lists the archive instead.
    #[serde(default)]
    archived: bool,
    /// The most to give. 50 by default.
    #[schemars(range(min = 1, max = LONGEST_PAGE))]
    limit: Option<u32>,
    /// The `next` of the page before.
    after: Option<String>,
}

/// A page of the list.
#[derive(Serialize, JsonSchema)]
struct Listings {
    conversations: Vec<Listing>,
    /// Asks for the next page, as `after`. The last page has none.
    next: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
struct Words {
    /// What to look for.
    q: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Format {
    Json,
    Markdown,
}

/// The conversation that an import made.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Imported {
    session_id: ConversationId,
}

async fn list(door: Door, wanted: Result<Query<Wanted>, QueryRejection>) -> Result<Json<Listings>, Problem> {
    let Query(Wanted { archived, limit, after }) = wanted?;
    let limit = Some(limit.unwrap_or(USUAL_PAGE)).filter(|limit| (1..=LONGEST_PAGE).contains(limit));
    let limit = limit.ok_or_else(|| Problem::invalid("limit", format!("Ask for 1 to {LONGEST_PAGE} at a time.")))?;
    let unreadable = || Problem::invalid("after", "Pass the `next` of the page before, as it came.");
    let last = after.map(|cursor| read_cursor(&cursor).ok_or_else(unreadable)).transpose()?;
    let mut conversations = door.agent.listings(&door.owner, archived, last.as_ref(), limit + 1).await?;
    let has_more = conversations.len() > limit as usize;
    conversations.truncate(limit as usize);
    Ok(Json(Listings { next: conversations.last().filter(|_| has_more).map(cursor), conversations }))
}

/// A place in the list's order, which stays good when its conversation moves or goes.
fn cursor(Listing { id, updated_at, pinned, .. }: &Listing) -> String {
    format!("{pinned}.{updated_at}.{id}")
}

fn read_cursor(cursor: &str) -> Option<Listing> {
    let mut parts = cursor.splitn(3, '.');
    let (pinned, updated_at) = (parts.next()?.parse().ok()?, parts.next()?.parse().ok()?);
    Some(Listing { id: parts.next()?.to_owned().try_into().ok()?, title: String::new(), updated_at, pinned })
}

async fn search(door: Door, words: Result<Query<Words>, QueryRejection>) -> Result<Json<Vec<Hit>>, Problem> {
    door.agent.search(&door.owner, &words?.q).await.map(Json)
}

async fn export(door: Door, path: Result<Path<(ConversationId, Format)>, PathRejection>) -> Result<Response, Problem> {
    let Path((id, format)) = path?;
    let export = door.agent.export(&door.key(id.clone())).await?;
    // Browsers take the second name, and make it safe for their file system.
    let title = utf8_percent_encode(export.title(), RESERVED).to_string();
    let named = |extension| {
        let names = format!("attachment; filename=\"{id}.{extension}\"; filename*=UTF-8''{title}.{extension}");
        [(header::CONTENT_DISPOSITION, names)]
    };
    Ok(match format {
        Format::Json => (named("json"), Json(export)).into_response(),
        Format::Markdown => (named("md"), [(header::CONTENT_TYPE, MARKDOWN)], export.to_markdown()).into_response(),
    })
}

async fn import(door: Door, file: Bytes) -> Result<Json<Imported>, Problem> {
    let text =
        crate::saved::text(&file).map_err(|cause| Problem::new(422, format!("This can't be imported: {cause}.")))?;
    let export = serde_json::from_str(&text);
    let export = export.map_err(|error| Problem::new(422, format!("This isn't a Glassbox JSON export: {error}.")))?;
    Ok(Json(Imported { session_id: door.agent.import(&door.owner, export).await? }))
}
