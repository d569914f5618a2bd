//! The plain form posts that work before the page is live, and with JavaScript off.

use std::time::Duration;

use super::Door;
use super::feed::run_events;
use crate::protocol::{Action, Command, Problem};
use crate::store::Key;

/// How long a post waits for its run, so that a quick answer is on the page that follows.
const LINGER: Duration = Duration::from_secs(2);

/// Sends the composer's message, a button's command, or the answer to a component.
pub(super) async fn take(
    door: &Door,
    key: Key,
    component: Option<&str>,
    fields: &[(String, String)],
) -> Result<(), Problem> {
    let field = |wanted: &str| fields.iter().find(|(name, _)| name == wanted).map(|(_, value)| value.as_str());
    let command = match component {
        None => match field("command") {
            Some(json) => serde_json::from_str(json).map_err(|error| Problem::invalid("command", error.to_string()))?,
            None => Command::send(field("message").unwrap_or_default()),
        },
        Some(id) => {
            let state = door.agent.snapshot(&key).await?;
            let shown = state.open_components().find(|(_, shown)| shown.component.id == id);
            let kind = &shown.ok_or_else(Problem::not_open)?.1.component.kind;
            let payload = kind.payload_from_form(fields)?;
            Command::Act {
                action: Action { component_type: kind.type_name().into(), component_id: Some(id.into()), payload },
            }
        }
    };
    let follower = door.agent.follow(&key, 0).await?;
    let accepted = door.agent.command(key, command, None).await?;
    let _ = tokio::time::timeout(LINGER, run_events(follower, accepted, drop)).await;
    Ok(())
}
