//! The HTML form behind every component that can be answered.

use leptos::ev::SubmitEvent;
use leptos::html;
use leptos::prelude::*;
use web_sys::HtmlFormElement;

use super::draft::{self, Post};
use crate::protocol::{ComponentKind, ComponentState, Faults, Payload};
use crate::ui::erase::Erase;
use crate::ui::locale::t;

/// How a view is answered. The default is open, and does nothing with an answer.
#[derive(Clone, Default)]
pub struct Answering {
    /// Whether it is open, answered or closed.
    pub state: Signal<ComponentState>,
    /// Takes each answer that the validator accepts.
    pub on_action: Option<Callback<Payload>>,
    /// Whether an answer is on its way, during which no other is taken.
    pub busy: Signal<bool>,
    /// Why the server refused the last answer.
    pub faults: Signal<Faults>,
    /// Where the plain HTML form posts until the page is live. The address must identify the component.
    pub post_to: Option<String>,
    /// Keeps what is typed in the browser's storage, under this key, while the component is open.
    pub draft_key: Option<String>,
    /// A plain form post that was refused, to show again.
    pub entered: Vec<(String, String)>,
}

impl Answering {
    /// Shows `state`, and hands answers to `on_action`.
    pub fn new(state: impl Into<Signal<ComponentState>>, on_action: impl Fn(Payload) + Send + Sync + 'static) -> Self {
        Self { state: state.into(), on_action: Some(Callback::new(on_action)), ..Self::default() }
    }

    pub(super) fn locked(&self) -> Signal<bool> {
        let state = self.state;
        Signal::derive(move || state.with(|state| *state != ComponentState::Open))
    }

    /// Whether it has been answered with `payload`.
    pub(super) fn answered_with(&self, payload: Payload) -> Signal<bool> {
        let (state, answered) = (self.state, ComponentState::Answered(payload));
        Signal::derive(move || state.with(|state| *state == answered))
    }
}

/// Posts as plain HTML until the page is live, and from then on validates and calls `on_action`.
#[component]
pub(super) fn AnswerForm(
    kind: ComponentKind,
    answering: Answering,
    /// The faults on show, for a view that puts some beside its fields. The rest appear at the end.
    #[prop(optional)]
    faults: RwSignal<Faults>,
    /// What the controls hold at first, for a view that has something to keep a draft of.
    #[prop(optional_no_strip)]
    initial: Option<Post>,
    /// Whether a form's fields show their own faults.
    #[prop(default = true)]
    has_fields: bool,
    children: Children,
) -> impl IntoView {
    let locked = answering.locked();
    let Answering { on_action, busy, faults: refused, post_to, draft_key, entered, .. } = answering;
    let node = NodeRef::<html::Form>::new();
    let kind = StoredValue::new(kind);
    let draft_key = StoredValue::new(draft_key.filter(|_| initial.is_some()));

    faults.set(refused.get_untracked());
    let show = move |found: Faults| {
        if let (Some(form), Some((field, _))) = (node.get_untracked(), found.iter().next()) {
            draft::focus(&form, &kind.with_value(|kind| input_name(kind, field)).unwrap_or(field.into()));
        }
        faults.set(found);
    };
    Effect::new(move || show(refused.get()));
    Effect::new(move || match (node.get(), draft_key.get_value(), &initial) {
        (_, Some(key), _) if locked.get() => draft::forget(&key),
        (Some(form), Some(key), Some(initial)) if entered.is_empty() => draft::restore(&form, &key, initial),
        _ => {}
    });

    let read = move |post: &Post| kind.with_value(|kind| kind.payload_from_form(post));
    let on_submit = move |event: SubmitEvent| {
        event.prevent_default();
        if busy.get_untracked() || locked.get_untracked() {
            return;
        }
        let mut post = draft::read(&event_target::<HtmlFormElement>(&event));
        post.extend(event.submitter().and_then(|it| it.get_attribute("name").zip(it.get_attribute("value"))));
        let answer = read(&post);
        show(answer.as_ref().err().cloned().unwrap_or_default());
        if let (Ok(payload), Some(on_action)) = (answer, on_action) {
            on_action.run(payload);
        }
    };
    let on_input = move |_| {
        let Some(post) = node.get_untracked().map(|form| draft::read(&form)) else { return };
        if let Some(key) = draft_key.get_value() {
            draft::keep(&key, &post);
        }
        // A message follows the typing until it is mended, but no new one interrupts.
        let (shown, mut still) = (faults.get_untracked(), Faults::default());
        if !shown.is_empty() {
            let found = read(&post).err().unwrap_or_default();
            found
                .iter()
                .filter(|(field, _)| shown.get(field).is_some())
                .for_each(|(field, text)| still.insert(field, text));
            faults.set(still);
        }
    };
    let others = move || {
        let faults = faults.read();
        let others =
            faults.iter().filter(|(field, _)| !has_fields || kind.with_value(|kind| input_name(kind, field).is_none()));
        let text = others.map(|(_, message)| t(message)).collect::<Vec<_>>().join(" ");
        (!text.is_empty() && !locked.get()).then(|| view! { <p class="gb-ui-fault" role="alert">{text}</p> })
    };

    // Outside a dialog, the method `dialog` submits to nowhere.
    let method = if post_to.is_some() { "post" } else { "dialog" };
    view! {
        <form class="gb-ui-answer" node_ref=node method=method action=post_to novalidate
            aria-busy=move || busy.get().then_some("true") on:submit=on_submit on:input=on_input>
            {children()}
            {others}
        </form>
    }
    .erase()
}

fn input_name(kind: &ComponentKind, name: &str) -> Option<String> {
    let ComponentKind::Form(form) = kind else { return None };
    form.fields.iter().find(|field| field.name == name).map(|field| field.input_name())
}
