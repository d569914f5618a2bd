//! What an empty conversation shows.

use leptos::ev::MouseEvent;
use leptos::prelude::*;

use super::live::Live;
use super::locale::t;
use super::models::ModelsLink;
use super::plain::form_address;
use super::viewer::is_administrator;
use crate::protocol::{Command, Starter};

#[component]
pub(super) fn Welcome(live: Live, has_model: bool, starters: Vec<Starter>) -> impl IntoView {
    let starter = move |Starter { label, message }| {
        let value = message.clone();
        let send = move |click: MouseEvent| {
            click.prevent_default();
            live.command(Command::send(message.clone()));
        };
        view! { <button class="gb-button" name="message" value=value on:click=send>{t(label)}</button> }
    };
    view! {
        <div class="gb-welcome">
            <h1>{t("What shall we work on?")}</h1>
            <p>{t("Each thought, tool call and result shows here as it happens.")}</p>
            <form class="gb-starters" method="post" action=form_address(&live.id.read_value(), None)>
                {starters.into_iter().map(starter).collect_view()}
            </form>
            {(!has_model && is_administrator()).then(|| view! { <SetUp live /> })}
        </div>
    }
}

#[component]
fn SetUp(live: Live) -> impl IntoView {
    view! {
        <details class="gb-setup" open>
            <summary>{t("No model is set, so keyword rules answer. How to set one")}</summary>
            <p><ModelsLink live text="Add a model" /> {t(" from a service or this computer, or name one when you start Glassbox:")}</p>
            <pre>"OPENAI_API_KEY=… glassbox --model openai/gpt-5-mini\nglassbox --model ollama/qwen3.5:4b"</pre>
        </details>
    }
}
