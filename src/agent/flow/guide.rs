//! The built-in flow that runs a tool from `/`, and answers by keyword rules when no model is set.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::routing::shortcut;
use super::{About, Flow, FlowContext, FlowError, MenuItem, Next, Screen, async_trait};
use crate::protocol::{Action, ActionButtons, Button, FieldKind, Form, Payload, Table, ToolListing, form_arguments};
use crate::tools::Named;

/// No other flow can have this name.
pub(super) const NAME: &str = "/guide";
/// The flows' buttons that fit in the menu. `/` lists the rest.
const MENU_ROOM: usize = 7;
const ALL_TOOLS: &str = "tools";

pub(super) struct Guide;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Stage {
    Menu,
    Tools,
    Unknown,
    Arguments { tool: String, typed: String },
    Ran,
}

type Step = Result<Next<Stage>, FlowError>;

#[async_trait]
impl Flow for Guide {
    type Stage = Stage;
    type Data = ();

    fn about(&self) -> About {
        About::new(NAME, "Guide", "Reaches the tools and flows without a model.")
    }

    async fn start(&self, request: &str, _: &mut (), context: &FlowContext) -> Step {
        let tools = tools(context);
        match shortcut(request) {
            Some(("", _)) => return Ok(list(context)),
            Some((name, typed)) if tools.iter().any(|named| named.name == name) => {
                return open(name, typed, context).await;
            }
            Some(_) => return Ok(Next::To(Stage::Unknown)),
            _ => {}
        }
        match tools.iter().find_map(|named| Some((named, named.tool.spec().keyword_rule?(request)?))) {
            Some((named, arguments)) => run(named, arguments, context).await,
            None => Ok(Next::To(Stage::Menu)),
        }
    }

    async fn answer(&self, stage: Stage, action: Action, _: &mut (), context: &FlowContext) -> Step {
        match (stage, action.payload) {
            (_, Payload::Click { action_id }) if action_id == ALL_TOOLS => Ok(list(context)),
            (_, Payload::Click { action_id }) => {
                let (flow, request) = shortcut(&action_id).unwrap_or_default();
                Ok(Next::Start { flow: flow.into(), request: request.into() })
            }
            (_, Payload::RowSelect { .. }) => {
                let name = context.chosen_row().first().and_then(Value::as_str).unwrap_or_default();
                open(name.trim_start_matches('/'), "", context).await
            }
            (Stage::Arguments { tool, .. }, Payload::Submit { form_data }) => {
                let named = find(&tool, context)?;
                run(&named, form_arguments(&named.tool.spec().parameters, &form_data), context).await
            }
            _ => Ok(Next::Stay),
        }
    }

    async fn show(&self, stage: &Stage, _: &(), context: &FlowContext) -> Result<Screen, FlowError> {
        let language = context.language();
        Ok(match stage {
            Stage::Menu => Screen::new(language.pick(
                "No model is set, so keyword rules are answering. Try “weather in Paris”, type `/` for the tools, or choose below.",
                "尚未设置模型，当前由关键词规则回答。可以试试“北京天气怎么样”，输入 `/` 查看工具，或在下面选择。",
            ))
            .with(menu(context)),
            Stage::Unknown => Screen::new(language.pick(
                "No tool of that name is switched on. Type `/` for those that are.",
                "没有启用这个名称的工具。输入 `/` 查看可用的工具。",
            ))
            .with(menu(context)),
            Stage::Tools => {
                let row = |table: Table, tool: ToolListing| {
                    table.row([format!("/{}", tool.name), format!("{:.200}", tool.description)])
                };
                let columns = language.pick(["Tool", "What it does"], ["工具", "用途"]);
                let table = shortcuts(context).into_iter().fold(Table::new(columns).selectable(), row);
                Screen::new(language.pick("Choose a tool to run.", "请选择要运行的工具。")).with(table)
            }
            Stage::Arguments { tool, typed } => {
                let form = form(&find(tool, context)?).labels(language.pick("Run", "运行"), language.pick("Cancel", "取消"));
                let first = form.fields.iter().find(|field| field.kind == FieldKind::Text && !typed.is_empty());
                let values = Map::from_iter(first.map(|field| (field.name.clone(), typed.as_str().into())));
                Screen::new(language.pick("Fill in the tool's arguments.", "请填写工具的参数。")).with(form.filled(&values))
            }
            Stage::Ran if context.has_model() => Screen::new(language.pick("The tool's result is above: open its line to see all of it.", "工具的结果如上，点开那一行可查看全部。")),
            Stage::Ran => Screen::new(language.pick(
                "That is the tool's own result, as no model is set to explain it. Open its line to see all of it.",
                "以上是工具的原始结果，尚未设置模型来解读它。点开那一行可查看全部。",
            ))
            .with(menu(context)),
        })
    }
}

fn tools(context: &FlowContext) -> Vec<Named> {
    context.run.log.read(|state| context.run.agent.tools_on(&state.head))
}

fn find(name: &str, context: &FlowContext) -> Result<Named, FlowError> {
    let named = tools(context).into_iter().find(|named| named.name == name);
    named.ok_or_else(|| FlowError::Failed(format!("The tool “{name}” isn't available now. See the Tools page.")))
}

fn form(named: &Named) -> Form {
    Form::from_schema(&named.tool.spec().title, &named.tool.spec().parameters)
}

fn shortcuts(context: &FlowContext) -> Vec<ToolListing> {
    context.run.log.read(|state| context.run.agent.shortcuts(&state.head))
}

fn list(context: &FlowContext) -> Next<Stage> {
    if shortcuts(context).is_empty() {
        return Next::End(Screen::new(context.language().pick("No tool is switched on.", "没有已启用的工具。")));
    }
    Next::To(Stage::Tools)
}

async fn open(name: &str, typed: &str, context: &FlowContext) -> Step {
    if context.run.agent.0.flows.get(name).is_some() {
        return Ok(Next::Start { flow: name.into(), request: typed.into() });
    }
    let named = find(name, context)?;
    if form(&named).fields.is_empty() {
        return run(&named, json!({}), context).await;
    }
    Ok(Next::To(Stage::Arguments { tool: name.into(), typed: typed.into() }))
}

async fn run(named: &Named, arguments: Value, context: &FlowContext) -> Step {
    context.call(&named.name, arguments).await?;
    Ok(Next::Fresh(Stage::Ran))
}

fn menu(context: &FlowContext) -> ActionButtons {
    let (language, mut buttons) = (context.language(), Vec::new());
    context.run.log.read(|state| {
        for flow in context.run.agent.0.flows.on(&state.head) {
            for MenuItem { label, request, icon } in flow.machine.menu(language) {
                buttons
                    .push(Button { icon, ..Button::new(format!("/{} {request}", flow.about.name).trim_end(), label) });
            }
        }
    });
    buttons.truncate(MENU_ROOM);
    buttons.push(Button::new(ALL_TOOLS, language.pick("All tools", "全部工具")).icon("wrench"));
    ActionButtons::new(buttons)
}
