//! The server functions behind the Models page and the picker.

use leptos::prelude::*;

use crate::protocol::{ModelDraft, ModelEdit, ModelListing, OfferedModel, Problem, ToolUse};
#[cfg(feature = "ssr")]
use crate::ui::functions::server::door;
use crate::ui::transport::Routed;

/// The models, after an edit if there is one.
#[server(name = ListModels, prefix = "/api/page", endpoint = "models", protocol = Routed)]
pub(super) async fn models(edit: Option<ModelEdit>) -> Result<Vec<ModelListing>, Problem> {
    let door = door()?;
    if let Some(edit) = edit {
        door.administer()?.edit_models(edit).await?;
    }
    Ok(door.agent.models())
}

#[server(prefix = "/api/page", endpoint = "test-model", protocol = Routed)]
pub(super) async fn test_model(id: String) -> Result<ToolUse, Problem> {
    door()?.administer()?.test_model(&id).await
}

#[server(prefix = "/api/page", endpoint = "test-draft", protocol = Routed)]
pub(super) async fn test_draft(draft: ModelDraft) -> Result<ToolUse, Problem> {
    door()?.administer()?.test_draft(draft).await
}

#[server(prefix = "/api/page", endpoint = "offered-models", protocol = Routed)]
pub(super) async fn offered_models(draft: ModelDraft) -> Result<Vec<OfferedModel>, Problem> {
    door()?.administer()?.offered_models(draft).await
}
