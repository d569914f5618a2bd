//! The app's stages, and the moves between them.

use glassbox::agent::flow::{About, Flow, FlowContext, FlowError, MenuItem, Next, Screen, async_trait};
use glassbox::protocol::{Action, Language, Payload};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, from_value};

use super::analysis::{self, Inquiry, Scope};
use super::intent::{Intent, Verb, prefill};
use super::library::Library;
use super::requirement::{Draft, Requirement, Status};
use super::{jira, screens};

/// The requirement-analysis app.
pub struct Requirements;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    Menu,
    Help,
    Type,
    Details,
    Confirm,
    List(u32),
    Search,
    Found(String),
    Deleted(String),
    /// About the requirement whose id is in the data.
    #[serde(untagged)]
    One(View),
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum View {
    Submitted,
    Card,
    Similar,
    /// With the revision that the edit starts from, and whether another edit got in first.
    Edit(u32, bool),
    Saved,
    Delete,
    Checked,
    Scope,
    Clarify(Inquiry),
    Analysed,
    Stories,
    Report,
    Synced,
    Unavailable,
    Refused,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Data {
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub(super) id: String,
    #[serde(flatten)]
    pub(super) draft: Draft,
}

type Step = Result<Next<Stage>, FlowError>;

#[async_trait]
impl Flow for Requirements {
    type Stage = Stage;
    type Data = Data;

    fn about(&self) -> About {
        let description = "Files and analyses product requirements (需求). Begin the request with new, list, find or \
                           help, or give a verb and an id, as in: show REQ-20270102-001.";
        About::new("requirements", "Requirements", description)
    }

    fn menu(&self, language: Language) -> Vec<MenuItem> {
        screens::menu(language).map(|(request, label, icon)| MenuItem::new(label, request).icon(icon)).into()
    }

    fn matches(&self, message: &str) -> bool {
        Intent::of(message).is_some()
    }

    async fn start(&self, request: &str, data: &mut Data, context: &FlowContext) -> Step {
        Ok(match Intent::of_request(request) {
            Intent::Menu => Next::Fresh(Stage::Menu),
            Intent::Help => Next::Fresh(Stage::Help),
            Intent::List => Next::Fresh(Stage::List(0)),
            Intent::Find("") => Next::To(Stage::Search),
            Intent::Find(words) => Next::Fresh(Stage::Found(words.into())),
            Intent::New(words) => {
                *data = Data { id: String::new(), draft: prefill(words) };
                Next::Fresh(Stage::Type)
            }
            Intent::On(verb, id) => {
                data.id = id;
                return act(verb, data, context).await;
            }
        })
    }

    async fn answer(&self, stage: Stage, action: Action, data: &mut Data, context: &FlowContext) -> Step {
        Ok(match (stage, action.payload) {
            (stage, Payload::Click { action_id }) => match (stage, &*action_id, Verb::with_id(&action_id)) {
                (_, _, Some(verb)) => return act(verb, data, context).await,
                (Stage::List(page), screens::OLDER, _) => Next::Fresh(Stage::List(page + 1)),
                (Stage::List(page), screens::NEWER, _) => Next::Fresh(Stage::List(page.saturating_sub(1))),
                _ => return self.start(&action_id, data, context).await,
            },
            (_, Payload::RowSelect { .. }) => {
                data.id = context.chosen_row().first().and_then(Value::as_str).unwrap_or_default().into();
                Next::Fresh(Stage::One(View::Card))
            }
            (Stage::Type, Payload::Select { selected_id }) => {
                data.draft.kind = from_value(selected_id.ids().concat().into())?;
                Next::To(Stage::Details)
            }
            (Stage::Details, Payload::Submit { form_data }) => {
                data.draft = Draft { kind: data.draft.kind, ..from_value(form_data.into())? };
                Next::To(Stage::Confirm)
            }
            (Stage::Confirm, _) => {
                data.id = Library(context).add(data.draft.clone()).await?;
                Next::Fresh(Stage::One(View::Submitted))
            }
            (Stage::Search, Payload::Submit { form_data }) => {
                Next::Fresh(Stage::Found(form_data.get("words").and_then(Value::as_str).unwrap_or_default().into()))
            }
            (Stage::One(view), payload) => return answer_about(view, payload, data, context).await,
            _ => Next::Stay,
        })
    }

    async fn show(&self, stage: &Stage, data: &Data, context: &FlowContext) -> Result<Screen, FlowError> {
        screens::show(stage, data, context).await
    }
}

/// Does what a button or a message asks with the requirement in hand.
async fn act(verb: Verb, data: &mut Data, context: &FlowContext) -> Step {
    let library = Library(context);
    let Some(requirement) = library.get(&data.id).await? else { return arrive(View::Card) };
    if verb.changes() && !library.may_change(&data.id).await? {
        return arrive(View::Refused);
    }
    match verb {
        Verb::View => arrive(View::Card),
        Verb::Similar => arrive(View::Similar),
        Verb::Report => arrive(View::Report),
        Verb::Delete => ask(View::Delete),
        Verb::Edit => {
            data.draft = requirement.draft;
            ask(View::Edit(requirement.revision, false))
        }
        Verb::Analyse if context.has_model() => ask(View::Scope),
        Verb::Analyse => {
            if requirement.status == Status::Submitted {
                library.put(&Requirement { status: Status::Checked, ..requirement })?;
            }
            arrive(View::Checked)
        }
        Verb::Stories if context.has_model() => {
            analysis::write_stories(&requirement, context).await?;
            arrive(View::Stories)
        }
        Verb::Sync if requirement.issue.is_some() => arrive(View::Synced),
        Verb::Sync if context.has_tool(jira::TOOL) => {
            let issue = Some(jira::create_issue(&requirement, context).await?);
            if let Some(current) = library.get(&data.id).await? {
                library.put(&Requirement { issue, ..current })?;
            }
            arrive(View::Synced)
        }
        Verb::Stories | Verb::Sync => arrive(View::Unavailable),
    }
}

async fn answer_about(view: View, payload: Payload, data: &mut Data, context: &FlowContext) -> Step {
    let library = Library(context);
    let Some(requirement) = library.get(&data.id).await? else { return arrive(View::Card) };
    match (view, payload) {
        (View::Edit(from, _), Payload::Submit { form_data }) => {
            data.draft = from_value(form_data.into())?;
            if requirement.revision != from {
                return arrive(View::Edit(requirement.revision, true));
            }
            if requirement.draft != data.draft {
                let (draft, revision, status) = (data.draft.clone(), from + 1, Status::Submitted);
                library.put(&Requirement { draft, revision, status, ..requirement })?;
            }
            arrive(View::Saved)
        }
        (View::Delete, _) => {
            library.delete(&requirement.id);
            Ok(Next::Fresh(Stage::Deleted(std::mem::take(data).id)))
        }
        (View::Scope, Payload::Select { selected_id }) => {
            let scope: Scope = from_value(selected_id.ids().concat().into())?;
            let inquiry = analysis::inquire(&requirement, scope, context).await?;
            if !inquiry.questions.is_empty() {
                return ask(View::Clarify(inquiry));
            }
            analysis::conclude(&requirement, &inquiry, &Map::new(), context).await?;
            arrive(View::Analysed)
        }
        (View::Clarify(inquiry), Payload::Submit { form_data }) => {
            analysis::conclude(&requirement, &inquiry, &form_data, context).await?;
            arrive(View::Analysed)
        }
        _ => Ok(Next::Stay),
    }
}

fn arrive(view: View) -> Step {
    Ok(Next::Fresh(Stage::One(view)))
}

/// A question, whose Cancel comes back to the present stage.
fn ask(view: View) -> Step {
    Ok(Next::To(Stage::One(view)))
}
