//! What came of the last thing that was asked about a model.

use leptos::prelude::*;
use leptos::task::spawn_local;

use crate::protocol::{Problem, ToolUse};
use crate::ui::erase::Erase;
use crate::ui::icon::Icon;
use crate::ui::locale::t;

#[derive(Clone, Default)]
pub(super) enum Outcome {
    #[default]
    Nothing,
    Waiting(&'static str),
    Tested(ToolUse),
    Failed(Problem),
}

#[derive(Clone, Copy, Default)]
pub(super) struct Status {
    outcome: RwSignal<Outcome>,
    /// Counts requests, so that only the newest one's outcome shows.
    asked: StoredValue<u64>,
}

impl Status {
    pub(super) fn follow(self, doing: &'static str, work: impl Future<Output = Result<Outcome, Problem>> + 'static) {
        self.clear();
        self.outcome.set(Outcome::Waiting(doing));
        let number = self.asked.get_value();
        spawn_local(async move {
            let outcome = work.await.unwrap_or_else(Outcome::Failed);
            if self.asked.try_get_value() == Some(number) {
                self.outcome.set(outcome);
            }
        });
    }

    pub(super) fn clear(self) {
        *self.asked.write_value() += 1;
        self.outcome.set(Outcome::Nothing);
    }

    pub(super) fn blames(self, field: &str) -> bool {
        matches!(&*self.outcome.read(), Outcome::Failed(problem) if problem.errors.contains_key(field))
    }

    pub(super) fn view(self) -> AnyView {
        use icondata_lu::{LuCircleCheck, LuCircleDashed, LuCircleX, LuTriangleAlert};
        let line = move || {
            let (tone, icon, text) = match self.outcome.get() {
                Outcome::Nothing => return None,
                Outcome::Waiting(doing) => ("muted", LuCircleDashed, doing.into()),
                Outcome::Tested(ToolUse::Works) => ("success", LuCircleCheck, "It answers, and calls tools.".into()),
                Outcome::Tested(ToolUse::Ignored) => {
                    ("warning", LuTriangleAlert, "It answers, but didn't call the tool that it was asked to.".into())
                }
                Outcome::Tested(ToolUse::Refused) => {
                    ("warning", LuTriangleAlert, "It answers, but has no tool support. It can still chat.".into())
                }
                Outcome::Failed(problem) => ("danger", LuCircleX, problem.detail),
            };
            Some(view! { <p class="gb-outcome" data-tone=tone><Icon icon /><span>{t(text)}</span></p> })
        };
        view! { <div role="status">{line}</div> }.erase()
    }
}
