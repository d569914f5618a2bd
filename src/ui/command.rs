//! Buttons that send a command, and that post it as a plain form while the page has no script.

use leptos::ev::MouseEvent;
use leptos::prelude::*;

use super::erase::Erase;
use super::plain::form_address;
use crate::protocol::{Command, ConversationId};

/// The id of the form that a chat's buttons post through.
#[derive(Clone)]
struct PostsThrough(String);

/// The form for the buttons that are built after it, in the calling component.
pub(super) fn command_form(conversation: &ConversationId) -> AnyView {
    let id = format!("gb-commands-{conversation}");
    provide_context(PostsThrough(id.clone()));
    view! { <form id=id method="post" action=form_address(conversation, None) hidden></form> }.erase()
}

/// With a script, a click calls `press` with the command and posts nothing.
pub(super) fn command_button(
    content: impl IntoView + 'static,
    variant: Option<&'static str>,
    command: Command,
    press: impl Fn(Command) + Send + 'static,
) -> AnyView {
    button(content.erase(), variant, command, Box::new(press))
}

fn button(
    content: AnyView,
    variant: Option<&'static str>,
    command: Command,
    press: Box<dyn Fn(Command) + Send>,
) -> AnyView {
    let (form, json) = (use_context::<PostsThrough>().map(|form| form.0), serde_json::to_string(&command).ok());
    let click = move |click: MouseEvent| {
        click.prevent_default();
        press(command.clone());
    };
    view! { <button class="gb-button" data-variant=variant form=form name="command" value=json on:click=click>{content}</button> }
        .erase()
}
