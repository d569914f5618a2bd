//! The API for the server's tools and models.

use axum::Json;
use axum::extract::Path;
use axum::extract::rejection::{JsonRejection, PathRejection};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Door, Operation};
use crate::protocol::{ModelDraft, ModelEdit, ModelListing, ModelRole, OfferedModel, Problem, SourceListing, ToolUse};

pub(super) fn operations() -> Vec<Operation> {
    let for_users = [
        Operation::get("/api/tools", async |door: Door| Json(door.agent.sources()))
            .named("listTools", "Each source of tools, with its health and its tools")
            .note("A conversation's `head` says which of them it has switched `off`, and which it has `allowed`.")
            .reply::<Vec<SourceListing>>(),
        Operation::get("/api/models", async |door: Door| Json(door.agent.models()))
            .named("listModels", "The models that a conversation can choose")
            .reply::<Vec<ModelListing>>(),
    ];
    let for_administrators = [
        Operation::post("/api/models", save)
            .named("saveModel", "Add a model, or replace the one with the same id")
            .body::<ModelDraft>()
            .reply::<ModelListing>(),
        Operation::delete("/api/models/{id}", remove)
            .named("removeModel", "Remove a model and its key, and list the rest")
            .path::<String>()
            .reply::<Vec<ModelListing>>(),
        Operation::put("/api/model-roles/{role}", appoint)
            .named("appointModel", "Make a model the default or the fallback, and list them all")
            .path::<ModelRole>()
            .body::<Appointment>()
            .reply::<Vec<ModelListing>>(),
        Operation::post("/api/models/{id}/test", test)
            .named("testModel", "Find out whether a model answers, and calls tools")
            .path::<String>()
            .reply::<ToolUse>(),
        Operation::post("/api/model-drafts/test", test_draft)
            .named("testDraft", "Test a model without saving it")
            .body::<ModelDraft>()
            .reply::<ToolUse>(),
        Operation::post("/api/model-drafts/offered", offered)
            .named("listOfferedModels", "The models that a draft's server offers. Its name may be empty")
            .body::<ModelDraft>()
            .reply::<Vec<OfferedModel>>(),
    ];
    for_users.into_iter().chain(for_administrators.map(|it| it.note("For administrators only."))).collect()
}

/// Who has a role from now on.
#[derive(Deserialize, JsonSchema)]
struct Appointment {
    /// A model's id, or none.
    model: Option<String>,
}

async fn save(door: Door, draft: Result<Json<ModelDraft>, JsonRejection>) -> Result<Json<ModelListing>, Problem> {
    let id = door.administer()?.edit_models(ModelEdit::Save(draft?.0)).await?;
    let saved = door.agent.models().into_iter().find(|model| Some(&model.id) == id.as_ref());
    saved.map(Json).ok_or_else(|| Problem::conflict("The model was saved, but has been removed since."))
}

async fn remove(door: Door, id: Result<Path<String>, PathRejection>) -> Result<Json<Vec<ModelListing>>, Problem> {
    door.administer()?.edit_models(ModelEdit::Remove(id?.0)).await?;
    Ok(Json(door.agent.models()))
}

async fn appoint(
    door: Door,
    role: Result<Path<ModelRole>, PathRejection>,
    appointment: Result<Json<Appointment>, JsonRejection>,
) -> Result<Json<Vec<ModelListing>>, Problem> {
    door.administer()?.edit_models(ModelEdit::Appoint(role?.0, appointment?.0.model)).await?;
    Ok(Json(door.agent.models()))
}

async fn test(door: Door, id: Result<Path<String>, PathRejection>) -> Result<Json<ToolUse>, Problem> {
    door.administer()?.test_model(&id?.0).await.map(Json)
}

async fn test_draft(door: Door, draft: Result<Json<ModelDraft>, JsonRejection>) -> Result<Json<ToolUse>, Problem> {
    door.administer()?.test_draft(draft?.0).await.map(Json)
}

async fn offered(
    door: Door,
    draft: Result<Json<ModelDraft>, JsonRejection>,
) -> Result<Json<Vec<OfferedModel>>, Problem> {
    door.administer()?.offered_models(draft?.0).await.map(Json)
}
