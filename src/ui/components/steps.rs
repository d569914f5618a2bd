//! The stages of a process.

use leptos::prelude::*;

use crate::protocol::{Step, StepStatus, Steps};
use crate::ui::erase::Erase;
use crate::ui::icon::Icon;
use crate::ui::locale::t;

/// Stages along a line: across when they fit, and down when they don't.
#[component]
pub fn StepsProgress(
    /// The stages, which may move on.
    #[prop(into)]
    steps: Signal<Steps>,
) -> impl IntoView {
    let items = move || {
        let Steps { steps, current_step } = steps.get();
        steps.into_iter().enumerate().map(|(index, it)| step(it, index + 1, index == current_step)).collect_view()
    };
    view! { <div class="gb-ui-steps"><ol aria-label=t("Progress")>{items}</ol></div> }
}

fn step(step: Step, number: usize, current: bool) -> AnyView {
    let (status, spoken, icon) = match step.status {
        StepStatus::Pending => ("pending", ", not started", None),
        StepStatus::Active => ("active", ", in progress", None),
        StepStatus::Completed => ("completed", ", completed", Some(icondata_lu::LuCheck)),
        StepStatus::Error => ("error", ", failed", Some(icondata_lu::LuX)),
    };
    let mark = icon.map_or_else(|| number.erase(), |icon| view! { <Icon icon /> }.erase());
    view! {
        <li data-status=status aria-current=current.then_some("step")>
            <span class="gb-ui-step-mark" aria-hidden="true">{mark}</span>
            <span>{step.label}<span class="gb-unseen">{t(spoken)}</span></span>
        </li>
    }
    .erase()
}
