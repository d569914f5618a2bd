//! One conversation: its thread, what is queued, and the composer.

use leptos::prelude::*;
use leptos::task::spawn_local;

use super::announcer::Announcer;
use super::banner::{banner, loading};
use super::command::{command_button, command_form};
use super::composer::Composer;
use super::erase::{Erase, list};
use super::feed;
use super::functions::{self, Opening};
use super::icon::Icon;
use super::inspector;
use super::live::Live;
use super::locale::t;
use super::queue::Queue;
use super::reactive::change;
use super::route::Router;
use super::scroll::{Landing, Scroll};
use super::streaming_text::typeset;
use super::thread::{Thread, turn_id};
use super::transport::preloaded;
use super::tray::Tray;
use super::viewer::sign_in_again;
use super::welcome::Welcome;
use crate::protocol::{Command, ConversationId, Filing, Problem, Seq};

/// A live conversation with the agent.
#[component]
pub(super) fn ChatPane(
    /// Which conversation. It is created by its first message.
    conversation: ConversationId,
    /// The turn to open at, instead of the end.
    #[prop(optional_no_strip)]
    at: Option<Seq>,
    /// Called when it is renamed, pinned, archived or deleted.
    #[prop(optional)]
    on_filed: Option<Callback<()>>,
    /// Called when a turn begins, from this page or any other.
    #[prop(optional)]
    on_turn: Option<Callback<()>>,
) -> impl IntoView {
    let opening = open(conversation.clone(), at);
    let calls = Calls { on_turn, on_filed };
    preloaded(opening, loading, move |first| view! { <Branches conversation at first calls /> }.erase())
}

async fn open(id: ConversationId, at: Option<Seq>) -> Result<Opening, Problem> {
    #[cfg(feature = "ssr")]
    let at = crate::server::mount::enter(&id).await?.or(at);
    functions::open(id, at).await
}

#[derive(Clone, Copy)]
struct Calls {
    on_turn: Option<Callback<()>>,
    on_filed: Option<Callback<()>>,
}

/// Builds the chat anew for each branch, once that has been fetched. Until the first has, it says why and asks again.
#[component]
fn Branches(
    conversation: ConversationId,
    at: Option<Seq>,
    first: Result<Opening, Problem>,
    calls: Calls,
) -> impl IntoView {
    let (id, failed) = (StoredValue::new(conversation), first.is_err());
    // The number of each opening, from the first that succeeded.
    let (opening, number) = (StoredValue::new(first), RwSignal::new(usize::from(!failed)));
    let on_branch = Callback::new(move |at| {
        let id = id.get_value();
        spawn_local(async move {
            while !number.is_disposed() {
                if let Ok(next) = functions::open(id.clone(), at).await {
                    opening.try_set_value(Ok(next));
                    if number.try_update(|number| std::mem::replace(number, *number + 1)) > Some(0) {
                        calls.on_turn.map(|on_turn| on_turn.try_run(()));
                    }
                    return;
                }
                gloo_timers::future::sleep(std::time::Duration::from_secs(1)).await;
            }
        });
    });
    Effect::new(move |_| failed.then(|| on_branch.run(at)));
    let opened = move |number| match opening.get_value() {
        Ok(opening) => {
            view! { <Opened conversation=id.get_value() opening is_first={number == 1} calls on_branch /> }.erase()
        }
        Err(problem) => view! { <div class="gb-column">{banner(problem)}</div> }.erase(),
    };
    list(move || [number.get()], |number| *number, opened)
}

#[component]
fn Opened(
    conversation: ConversationId,
    mut opening: Opening,
    is_first: bool,
    calls: Calls,
    on_branch: Callback<Option<Seq>>,
) -> impl IntoView {
    let (live, at) = (Live::new(conversation, &mut opening), opening.at.as_ref().map(|(turn, _)| *turn));
    let (trouble, form) = (feed::follow(live), command_form(&live.id.read_value()));
    let found = use_context::<Router>().map(|router| std::mem::take(&mut *router.found.write_value()));
    let scroll = Scroll::new(
        at.map(|turn| Landing { id: turn_id(turn), found: found.unwrap_or_default() }),
        Signal::derive(move || live.turns.read().last().map(|turn| turn.id) == live.newest.get()),
    );
    let to_end = move || {
        live.show_end();
        scroll.follow();
    };
    let filing = Memo::new(move |_| live.head.read().filing.clone());
    Effect::watch(move || live.newest.get(), move |_, _, _| calls.on_turn.map(|on_turn| on_turn.run(())), false);
    Effect::watch(move || filing.track(), move |(), _, _| calls.on_filed.map(|on_filed| on_filed.run(())), false);
    Effect::watch(move || live.branched.track(), move |(), _, _| on_branch.run(live.sought.get_value()), false);
    let running = Memo::new(move |_| live.newest.get().filter(|_| live.head.read().run.is_some()));
    // Never set by the server, since it takes a script to notice that the person has left the end.
    let is_pursuing = RwSignal::new(false);
    Effect::new(move || {
        change(&is_pursuing, &(scroll.following.get() && running.read().is_some()));
        typeset::rest(is_pursuing.get_untracked());
    });
    let is_empty = Memo::new(move |_| live.newest.read().is_none());
    let (has_model, starters) = (!opening.models.is_empty(), opening.starters);
    // With no script to follow the run, the page asks again until it is over.
    let refresh = live.head.read_untracked().run.is_some().then_some(r#"<meta http-equiv="refresh" content="2">"#);

    view! {
        <section class="gb-chat" data-empty=move || is_empty.get()>
            <div class="gb-scroll" data-following=move || scroll.following.get() data-pursuing=is_pursuing node_ref=scroll.viewport>
                <div class="gb-column" node_ref=scroll.content>
                    {move || is_empty.get().then(|| view! { <Welcome live has_model starters=starters.clone() /> })}
                    {move || (!is_empty.get()).then(|| view! { <h1 class="gb-unseen">{t("Conversation")}</h1> })}
                    <Thread live scroll marked=at.filter(|_| is_first) />
                </div>
                <div class="gb-scroll-end"></div>
            </div>
            <div class="gb-dock gb-column">
                <button
                    class="gb-button gb-jump"
                    aria-label=t("Jump to the latest")
                    hidden=move || scroll.following.get()
                    on:click=move |_| to_end()
                >
                    <Icon icon=icondata_lu::LuArrowDown />
                </button>
                {move || running.get().and_then(|turn| inspector::link(live, turn))}
                <Trouble trouble refusal=live.refusal />
                {move || filing.read().is_deleted().then(|| deleted(live))}
                <Announcer live />
                <Tray live />
                <Queue live />
                <Composer live models=opening.models is_new=is_empty is_first on_send=Callback::new(move |()| to_end()) />
            </div>
            {form}
            <noscript inner_html=refresh></noscript>
        </section>
    }
}

fn deleted(live: Live) -> AnyView {
    let undo = Command::File { change: Filing { deleted: Some(false), ..Filing::default() } };
    view! {
        <p class="gb-banner" data-tone="warning" role="status">
            <span>{t("This conversation was deleted. It is erased a minute after that.")}</span>
            {command_button(t("Undo"), None, undo, move |undo| live.command(undo))}
        </p>
    }
    .erase()
}

#[component]
fn Trouble(trouble: Signal<Option<Problem>>, refusal: RwSignal<Option<Problem>>) -> impl IntoView {
    let behind = |problem: Problem| {
        let way_in = sign_in_again(&problem);
        let text =
            if problem.status == 0 { "Reconnecting… Nothing is lost meanwhile.".into() } else { problem.detail };
        view! {
            <p class="gb-banner" data-tone="warning">
                <Icon icon=if way_in.is_some() { icondata_lu::LuCircleUser } else { icondata_lu::LuWifiOff } />
                <span>{t(text)}</span>
                {way_in}
            </p>
        }
    };
    let refused = move |problem: Problem| {
        view! {
            <p class="gb-banner">
                <Icon icon=icondata_lu::LuCircleAlert />
                <span>{t(problem.detail)}</span>
                <button class="gb-button" data-variant="ghost" aria-label=t("Dismiss") on:click=move |_| refusal.set(None)>
                    <Icon icon=icondata_lu::LuX />
                </button>
            </p>
        }
    };
    view! {
        <div role="status">{move || trouble.get().map(behind)}</div>
        <div role="alert">{move || refusal.get().map(refused)}</div>
    }
}
