use std::sync::Arc;

use leptos::prelude::*;
use regex::Regex;
use serde_json::json;

use super::{damaged, documented, seeds};
use crate::protocol::{Action, Component, ComponentState, Payload, read_components};
use crate::ui::ComponentRenderer;

#[test]
fn a_component_is_refused_or_else_stored_shown_and_answered_soundly() {
    let ((components, actions), mut taken) = (documented(), (0, 0));
    let result = json!({ "days": [{ "day": "Mon", "high": 7 }, { "day": "Tue", "high": 9 }] });
    // Text may say "NaN", but no coordinate may be one.
    let unsound =
        Regex::new(r#"<script|="-?inf"| (\w?[xy]\d?|d|points|viewBox|height|(data-)?width)="[^"]*(NaN|inf)"#).unwrap();
    for (seed, mut dice) in seeds(3000) {
        let (json, result) = (dice.choice(&components).unwrap().clone(), damaged(result.clone(), &mut dice));
        let Ok(read) = read_components(damaged(json, &mut dice), |_| Some(Arc::new(result.clone()))) else { continue };
        for component in read {
            assert_eq!(component.kind.check(), Ok(()), "seed {seed}");
            assert_eq!(Component::from(json!(component)), component, "seed {seed}");
            let action = |json| serde_json::from_value::<Action>(damaged(json, &mut dice)).ok();
            let answer =
                actions.iter().cloned().filter_map(action).find_map(|it| component.kind.accept(it.payload).ok());
            if let Some(answer) = &answer {
                assert_eq!(component.kind.accept(answer.clone()).as_ref(), Ok(answer), "seed {seed}");
                component.kind.describe(answer);
            }
            taken = (taken.0 + 1, taken.1 + usize::from(answer.is_some()));
            let state = answer.map_or(ComponentState::Open, ComponentState::Answered);
            let html = Owner::new().with(|| {
                let on_action = Callback::new(|_: Payload| {});
                view! { <ComponentRenderer component state on_action post_to="/answer" /> }.to_html()
            });
            assert_eq!(unsound.find(&html), None, "seed {seed}: {html}");
        }
    }
    assert!(taken.0 > 500 && taken.1 > 20, "too few got through to show anything: {taken:?}");
}
