//! One record.

use leptos::prelude::*;

use super::panel::{Panel, fact, facts};
use super::{ActionButtons, Answering};
use crate::protocol::{self, Card, CardFieldKind};
use crate::ui::erase::Erase;

/// A record's values, and the buttons for what can be done with it.
#[component]
pub fn InfoCard(
    /// The record.
    card: Card,
    /// How its buttons are answered.
    #[prop(optional)]
    answering: Answering,
) -> impl IntoView {
    let Card { title, subtitle, icon, fields, actions } = card;
    let group = (!actions.is_empty()).then(|| protocol::ActionButtons::new(actions));
    view! {
        <Panel title description=subtitle icon>
            {facts(fields.into_iter().map(|field| (field.label, value(field.kind, field.value))))}
            {group.map(|group| view! { <ActionButtons group answering /> })}
        </Panel>
    }
}

fn value(kind: CardFieldKind, value: String) -> AnyView {
    match kind {
        _ if value.is_empty() => fact(value),
        CardFieldKind::Status => {
            let tone = tone(&value);
            view! { <span class="gb-ui-badge" data-tone=tone>{value}</span> }.erase()
        }
        CardFieldKind::Date => view! { <span class="gb-ui-date">{date(value)}</span> }.erase(),
        CardFieldKind::Code => view! { <code>{value}</code> }.erase(),
        CardFieldKind::Link if value.starts_with("https://") || value.starts_with("http://") => {
            let href = value.clone();
            view! { <a href=href target="_blank" rel="noopener noreferrer">{value}</a> }.erase()
        }
        CardFieldKind::Link | CardFieldKind::Text => fact(value),
    }
}

/// The colour of a common status. The word is always there too.
fn tone(status: &str) -> Option<&'static str> {
    match status.to_lowercase().replace(['_', '-'], " ").as_str() {
        "ok" | "active" | "approved" | "completed" | "done" | "paid" | "passed" | "success" | "已完成" | "已通过" => {
            Some("success")
        }
        "pending" | "pending review" | "in review" | "waiting" | "warning" | "待评审" | "待处理" => {
            Some("warning")
        }
        "blocked" | "error" | "failed" | "overdue" | "rejected" | "失败" | "已拒绝" => Some("danger"),
        "new" | "open" | "in progress" | "running" | "submitted" | "进行中" | "已提交" => Some("accent"),
        _ => None,
    }
}

/// Shortens a UTC timestamp to its minute. It stays in UTC, so that the server and the browser write the same text.
fn date(value: String) -> String {
    match value.split_once('T').and_then(|(day, time)| Some((day, time.strip_suffix('Z')?.get(..5)?))) {
        Some((day, minute)) if day.len() == 10 => format!("{day} {minute} UTC"),
        _ => value,
    }
}
