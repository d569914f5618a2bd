//! What each stage shows.

use glassbox::agent::flow::{FlowContext, FlowError, Screen};
use glassbox::protocol::{ActionButtons, Button, ButtonVariant, Card, CardFieldKind, Language, Steps, Table};

use super::flow::{Data, Stage, View};
use super::intent::Verb;
use super::library::{Library, PAGE};
use super::requirement::{Draft, Labels, Requirement};
use super::rules::{Finding, findings};
use super::{forms, jira, report};

pub(super) const OLDER: &str = "older";
pub(super) const NEWER: &str = "newer";

const HELP: [&str; 2] = [include_str!("help.en.md"), include_str!("help.zh.md")];

/// Each item's request, label and icon.
pub(super) fn menu(language: Language) -> [(&'static str, &'static str, &'static str); 4] {
    [
        ("new", language.pick("New requirement", "新建需求"), "plus"),
        ("list", language.pick("List requirements", "需求列表"), "list"),
        ("find", language.pick("Find similar", "查找相似需求"), "search"),
        ("help", language.pick("Help", "帮助"), "help"),
    ]
}

pub(super) async fn show(stage: &Stage, Data { id, draft }: &Data, context: &FlowContext) -> Result<Screen, FlowError> {
    let (language, library) = (context.language(), Library(context));
    let say = |english: &str, chinese: &str| Screen::new(language.pick(english, chinese));
    let mut buttons = Vec::from(menu(language).map(|(request, label, icon)| Button::new(request, label).icon(icon)));
    let screen = match stage {
        Stage::Type => {
            return Ok(say("What type of requirement is it?", "这是哪一类需求？").with(forms::kind(language)));
        }
        Stage::Details => {
            return Ok(say("Fill in the details.", "请填写需求详情。").with(forms::details(draft, language)));
        }
        Stage::Confirm => return Ok(say("Check it over.", "请核对以下内容。").with(forms::confirm(draft, language))),
        Stage::Search => return Ok(say("What is it about?", "要查找哪方面的需求？").with(forms::search(language))),
        Stage::Menu => say("What would you like to do with requirements?", "想对需求做些什么？"),
        Stage::Help => say(HELP[0], HELP[1]),
        Stage::Deleted(id) => say(&format!("{id} is deleted."), &format!("已删除 {id}。")),
        &Stage::List(page) => {
            let (rows, total) = library.page(page).await?;
            let (first, last) = (page * PAGE + 1, page * PAGE + rows.len() as u32);
            let older = (last < total).then(|| Button::new(OLDER, language.pick("Older", "更早")).icon("arrow_right"));
            let newer = (page > 0).then(|| Button::new(NEWER, language.pick("Newer", "更新")).icon("arrow_left"));
            buttons.splice(..0, newer.into_iter().chain(older));
            match (total, rows.is_empty()) {
                (0, _) => say("No requirement is stored yet.", "还没有任何需求。"),
                (_, true) => say("There are no older requirements.", "没有更早的需求了。"),
                _ => say(
                    &format!("Requirements {first} to {last} of {total}, newest first. Choose one to open it."),
                    &format!("共 {total} 条需求，这是第 {first} 至 {last} 条，最新的在前。选择一行即可打开。"),
                )
                .with(table(&rows, language)),
            }
        }
        Stage::Found(words) => match &library.find(words).await?[..] {
            [] => say("No requirement has any of those words.", "没有需求包含这些关键词。"),
            rows => say("These have some of those words, best match first.", "以下需求包含这些关键词，最匹配的在前。")
                .with(table(rows, language)),
        },
        Stage::One(view) => match library.get(id).await? {
            Some(requirement) => return show_one(view, &requirement, draft, context).await,
            None => {
                say(&format!("{id} is unknown: no stored requirement has that id."), &format!("没有找到需求 {id}。"))
            }
        },
    };
    Ok(screen.with(ActionButtons::new(buttons)))
}

async fn show_one(
    view: &View,
    requirement: &Requirement,
    edited: &Draft,
    context: &FlowContext,
) -> Result<Screen, FlowError> {
    let (id, language, library) = (&requirement.id, context.language(), Library(context));
    let say = |english: &str, chinese: &str| Screen::new(language.pick(english, chinese));
    let may_change = library.may_change(id).await?;
    let buttons = |verbs: &[Verb]| -> Vec<_> {
        verbs.iter().filter(|verb| may_change || !verb.changes()).map(|verb| button(*verb, language)).collect()
    };
    let actions = [Verb::Analyse, Verb::Similar, Verb::Edit, Verb::Delete];
    let card = || Card { actions: buttons(&actions), ..card(requirement, language) };
    let screen = match view {
        View::Edit(_, overtaken) => {
            let screen = match overtaken {
                false => say("Change what you need.", "请修改需求。"),
                true => say(
                    "Not saved: it was edited elsewhere, and now reads as on this card. Save again to replace that.",
                    "尚未保存：这条需求刚在别处被修改，现在的内容见卡片。再次保存将覆盖它。",
                )
                .with(Card { actions: Vec::new(), ..card() }),
            };
            return Ok(screen.with(forms::edit(id, edited, language)));
        }
        View::Delete => {
            return Ok(say("Check before deleting.", "删除前请确认。").with(forms::delete(requirement, language)));
        }
        View::Scope => {
            return Ok(say(&format!("What should the analysis of {id} cover?"), &format!("要从哪些方面分析 {id}？"))
                .with(forms::scope(language)));
        }
        View::Clarify(inquiry) => {
            let screen = say(
                "The model has questions. Answer those that you can.",
                "模型有几个问题，能答的请回答，其余可以留空。",
            );
            return Ok(screen.with(forms::clarify(inquiry, language)));
        }
        View::Submitted => {
            let steps = language.pick(
                ["Type", "Details", "Confirmation", "Analysis"],
                ["选择类型", "填写详情", "确认提交", "需求分析"],
            );
            say(&format!("{id} is submitted."), &format!("需求 {id} 已提交。")).with(Steps::new(steps, 3)).with(card())
        }
        View::Card => say(&format!("Here is {id}."), &format!("这是需求 {id}。")).with(card()),
        View::Saved => say(&format!("{id} is saved."), &format!("已保存 {id}。")).with(card()),
        View::Synced => say(&format!("{id} has its issue in Jira."), &format!("{id} 已同步到 Jira。")).with(card()),
        View::Analysed => say("The analysis is saved in the report.", "分析已保存到报告中。"),
        View::Stories => say("The stories are saved in the report.", "用户故事已保存到报告中。"),
        View::Report => report::with_download(requirement, context).await?,
        View::Unavailable => say(
            "That isn't set up. User stories need a model, and syncing needs `[requirements.jira]` in glassbox.toml.",
            "该功能尚未配置：用户故事需要模型，同步需要在 glassbox.toml 中设置 `[requirements.jira]`。",
        ),
        View::Refused => say(
            &format!("Only its author or an administrator can change {id}."),
            &format!("只有作者或管理员可以修改 {id}。"),
        ),
        View::Similar => match library.similar(requirement).await? {
            similar if similar.is_empty() => say(
                &format!("No other requirement shares many words with {id}."),
                &format!("没有与 {id} 用词相近的需求。"),
            ),
            similar => say(
                &format!("These share many words with {id}, closest first."),
                &format!("以下需求与 {id} 用词相近，最接近的在前。"),
            )
            .with(table(similar.iter().map(|it| &it.0), language)),
        },
        View::Checked => {
            checked(&findings(&requirement.draft, &library.similar(requirement).await?, language), language)
        }
    };
    let has_card = matches!(view, View::Submitted | View::Card | View::Saved | View::Synced);
    let can_sync = context.has_tool(jira::TOOL) && requirement.issue.is_none();
    let follow_ups = [
        (Verb::View, !has_card),
        (Verb::Edit, matches!(view, View::Checked | View::Analysed)),
        (Verb::Stories, context.has_model()),
        (Verb::Report, !matches!(view, View::Report)),
        (Verb::Sync, can_sync),
    ];
    let follow_ups = buttons(&follow_ups.into_iter().filter(|it| it.1).map(|it| it.0).collect::<Vec<_>>());
    let onward = menu(language)
        .map(|(request, label, icon)| Button::new(request, label).icon(icon).variant(ButtonVariant::Ghost));
    Ok(screen.with(ActionButtons::new(follow_ups.into_iter().chain(onward.into_iter().take(2)))))
}

fn checked(findings: &[Finding], language: Language) -> Screen {
    let found = match findings.len() {
        0 => language.pick("Rule checks found nothing to mend.", "规则检查没有发现问题。"),
        _ => language.pick("Rule checks found the points below.", "规则检查发现了以下问题。"),
    };
    let limits = language.pick(
        " They only match words. Judging completeness, conflicts, complexity and risk, and writing user stories, need a \
         model, and none is set.",
        "规则只比对用词。判断完整性、冲突、复杂度和风险，以及编写用户故事，都需要模型，当前尚未设置。",
    );
    let screen = Screen::new([found, limits].concat());
    let row = |table: Table, finding: &Finding| table.row([finding.check.name(language), &finding.text]);
    let table = Table::new(language.pick(["Check", "Finding"], ["检查项", "问题"]));
    if findings.is_empty() { screen } else { screen.with(findings.iter().fold(table, row)) }
}

fn card(Requirement { id, draft, submitter, date, status, issue, .. }: &Requirement, language: Language) -> Card {
    let labels = Labels::of(language);
    let mut card = Card::new(&draft.title).subtitle(id).icon("file");
    card = card.field(CardFieldKind::Status, labels.status, status.name(language));
    card = card.field(CardFieldKind::Date, labels.date, date.to_string());
    let texts =
        draft.facts(language).into_iter().chain([(labels.submitter, &**submitter)]).chain(draft.passages(language));
    card = texts.fold(card, |card, (label, value)| card.field(CardFieldKind::Text, label, value));
    issue.iter().fold(card, |card, issue| card.field(CardFieldKind::Link, "Jira", &issue.url))
}

/// The id comes first, since that is how a chosen row is opened.
fn table<'a>(rows: impl IntoIterator<Item = &'a Requirement>, language: Language) -> Table {
    let Labels { id, title, kind, priority, status, .. } = Labels::of(language);
    rows.into_iter().fold(Table::new([id, title, kind, priority, status]).selectable(), |table, row| {
        let Requirement { id, draft, status, .. } = row;
        table.row([id, &draft.title, draft.kind_name(language), &draft.priority, status.name(language)])
    })
}

fn button(verb: Verb, language: Language) -> Button {
    let (english, chinese, icon) = match verb {
        Verb::View => ("View", "查看需求", "eye"),
        Verb::Analyse => ("Analyse", "分析", "sparkles"),
        Verb::Similar => ("Find similar", "查找相似", "search"),
        Verb::Edit => ("Edit", "编辑", "edit"),
        Verb::Delete => ("Delete", "删除", "trash"),
        Verb::Stories => ("User stories", "用户故事", "users"),
        Verb::Report => ("Report", "查看报告", "file"),
        Verb::Sync => ("Sync to Jira", "同步到 Jira", "upload"),
    };
    let variant = if verb == Verb::Analyse { ButtonVariant::Primary } else { ButtonVariant::Secondary };
    Button::new(verb.id(), language.pick(english, chinese)).icon(icon).variant(variant)
}
