//! The Tools page: how each source is doing, and a switch for each of its tools.

use std::time::Duration;

use leptos::prelude::*;
use leptos::task::spawn_local;

use super::banner::{banner, loading};
use super::erase::{Erase, list};
use super::functions::{self, Toolbox};
use super::icon::Icon;
use super::locale::t;
use super::progress::progress_bar;
use super::reactive::every;
use super::route::{Back, Router};
use super::transport::preloaded;
use crate::protocol::{Command, ConversationId, Health, HealthState, Problem, SourceListing, ToolListing};

const REFRESH: Duration = Duration::from_secs(2);

#[derive(Clone, Copy)]
struct Switches {
    id: StoredValue<ConversationId>,
    toolbox: RwSignal<Toolbox>,
    trouble: RwSignal<Option<Problem>>,
    /// Counts requests, so that a late answer can't undo a newer switch.
    asked: StoredValue<u64>,
}

pub(super) fn page(conversation: ConversationId, router: Router) -> AnyView {
    let first = functions::toolbox(conversation.clone());
    let id = conversation.clone();
    view! {
        <div class="gb-scroll">
            <section class="gb-column gb-sheet">
                <Back conversation=id router />
                <h1>{t("Tools")}</h1>
                <p>{t("The switches hold for this conversation alone.")}</p>
                {preloaded(first, loading, |first| view! { <Sources conversation first /> }.erase())}
            </section>
        </div>
    }
    .erase()
}

#[component]
fn Sources(conversation: ConversationId, first: Result<Toolbox, Problem>) -> impl IntoView {
    let switches = Switches {
        id: StoredValue::new(conversation),
        trouble: RwSignal::new(first.as_ref().err().cloned()),
        toolbox: RwSignal::new(first.unwrap_or_default()),
        asked: StoredValue::new(0),
    };
    every(REFRESH, move || switches.refresh(None));
    let names = move || switches.toolbox.read().sources.iter().map(|source| source.name.clone()).collect::<Vec<_>>();
    view! {
        {move || switches.trouble.get().map(banner)}
        {list(names, String::clone, move |name| view! { <Source name switches /> }.erase())}
    }
}

#[component]
fn Source(name: String, switches: Switches) -> impl IntoView {
    let title = name.clone();
    let source: Memo<Option<SourceListing>> =
        Memo::new(move |_| switches.toolbox.read().sources.iter().find(|source| source.name == name).cloned());
    let health = Memo::new(move |_| source.read().as_ref().map(|source| source.health.clone()).unwrap_or_default());
    let tools = move || source.get().map(|source| source.tools).unwrap_or_default();
    let key = |tool: &ToolListing| (tool.id.clone(), tool.name.clone(), tool.description.clone());
    view! {
        <section class="gb-source">
            <h2>{t(title)} {move || health_mark(health.read().state)}</h2>
            {move || health_notes(health.get())}
            <ul>{list(tools, key, move |tool| view! { <Switch tool switches /> }.erase())}</ul>
        </section>
    }
}

pub(super) fn health_mark(state: HealthState) -> AnyView {
    let (label, icon) = match state {
        HealthState::Starting => ("Starting", icondata_lu::LuCircleDashed),
        HealthState::Ready => ("Ready", icondata_lu::LuCircleCheck),
        HealthState::Down => ("Down", icondata_lu::LuCircleX),
    };
    view! { <span class="gb-health" data-state=label.to_lowercase()><Icon icon />{t(label)}</span> }.erase()
}

pub(super) fn health_notes(Health { detail, progress, last_error, problems, .. }: Health) -> AnyView {
    view! {
        {(!detail.is_empty()).then(|| view! { <p>{t(detail)}</p> })}
        {progress_bar("Progress", progress)}
        {last_error.map(|error| view! { <p data-tone="danger">{t("Last error: ")} {t(error)}</p> })}
        {problems.into_iter().map(|problem| view! { <p data-tone="warning">{t(problem)}</p> }).collect_view()}
    }
    .erase()
}

#[component]
fn Switch(tool: ToolListing, switches: Switches) -> impl IntoView {
    let ToolListing { id, name, title, description, needs_approval } = tool;
    let id = StoredValue::new(id);
    let is_on = move || !switches.toolbox.read().off.contains(&*id.read_value());
    let is_allowed = move || switches.toolbox.read().allowed.contains(&*id.read_value());
    let approval = move || t(if is_allowed() { "Allowed here" } else { "Needs approval" });
    view! {
        <li>
            <label>
                <span>
                    <strong>{t(title)}</strong>
                    <code>{name}</code>
                    {needs_approval.then(|| view! { <small>{approval}</small> })}
                </span>
                <input
                    type="checkbox"
                    role="switch"
                    checked=is_on
                    prop:checked=is_on
                    on:change=move |event| switches.switch(id.get_value(), event_target_checked(&event))
                />
            </label>
            <p>{t(description)}</p>
        </li>
    }
}

impl Switches {
    fn switch(self, tool: String, on: bool) {
        self.toolbox
            .update(|toolbox| _ = if on { toolbox.off.remove(&tool) } else { toolbox.off.insert(tool.clone()) });
        self.refresh(Some(Command::SwitchTool { tool, on }));
    }

    /// Reads the state again, after a command if there is one.
    fn refresh(self, command: Option<Command>) {
        *self.asked.write_value() += 1;
        let (id, number) = (self.id.get_value(), self.asked.get_value());
        spawn_local(async move {
            let refusal = match command {
                Some(command) => functions::command(id.clone(), command, None).await.err(),
                None => None,
            };
            let toolbox = functions::toolbox(id).await;
            if self.asked.try_get_value() == Some(number) {
                self.trouble.set(refusal.or(toolbox.map(|toolbox| self.toolbox.set(toolbox)).err()));
            }
        });
    }
}
