//! The list of conversations.

use leptos::ev::{self, MouseEvent};
use leptos::html::{Dialog, Nav};
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::Page;
use super::base::under_base;
use super::erase::{Erase, list};
use super::functions::{self, LIST_PAGE, MOST_LISTED};
use super::icon::{Icon, icon_button};
use super::keeping::Shelf;
use super::locale::t;
use super::reactive::listen;
use super::transport::preloaded;
use super::viewer::{is_administrator, signed_in_as};
use crate::conversation::Listing;

#[component]
pub(super) fn Sidebar(shelf: Shelf, palette: NodeRef<Dialog>) -> impl IntoView {
    let (router, drawer) = (shelf.router, NodeRef::<Nav>::new());
    let open = Callback::new(move |(click, address): (MouseEvent, String)| {
        let _ = drawer.get_untracked().map(|drawer| drawer.hide_popover());
        router.follow(&click, &address);
    });
    let link = move |page: Page, icon, text: &'static str| {
        let address = move || page.address(&router.conversation.read());
        view! {
            <a
                class="gb-nav-link"
                href=address
                aria-current=move || (router.page.get() == page).then_some("page")
                on:click=move |event| open.run((event, address()))
            >
                <Icon icon />
                {t(text)}
            </a>
        }
    };
    let listings = move |first: Result<_, _>| view! { <Listings first=first.unwrap_or_default() shelf open /> }.erase();
    view! {
        <nav id="gb-sidebar" class="gb-sidebar" popover="auto" aria-label=t("Conversations") node_ref=drawer>
            <div class="gb-brand">
                <Icon icon=icondata_lu::LuBox />
                "Glassbox"
            </div>
            <a class="gb-nav-link" href=under_base("/") on:click=move |event| open.run((event, under_base("/")))>
                <Icon icon=icondata_lu::LuSquarePen />
                {t("New conversation")}
            </a>
            <button class="gb-nav-link" aria-keyshortcuts="Control+K" on:click=move |_| _ = palette.get_untracked().map(|it| it.show_modal())>
                <Icon icon=icondata_lu::LuSearch />
                {t("Search")}
            </button>
            {link(Page::Tools, icondata_lu::LuWrench, "Tools")}
            {is_administrator().then(|| link(Page::Models, icondata_lu::LuCpu, "Models"))}
            {preloaded(functions::list(false, None, None), || ().erase(), listings)}
            <div class="gb-sidebar-foot">
                <button class="gb-nav-link" aria-pressed=move || shelf.archive.get().to_string() on:click=move |_| shelf.archive.update(|shown| *shown = !*shown)>
                    <Icon icon=icondata_lu::LuArchive />
                    {t("Archived")}
                </button>
                <label class="gb-nav-link">
                    <Icon icon=icondata_lu::LuUpload />
                    {t("Import")}
                    <input class="gb-unseen" type="file" accept=".json" on:change=move |event| shelf.import(&event_target(&event)) />
                </label>
            </div>
            {signed_in_as()}
        </nav>
    }
}

#[component]
fn Listings(first: Vec<Listing>, shelf: Shelf, open: Callback<(MouseEvent, String)>) -> impl IntoView {
    let (router, current) = (shelf.router, shelf.router.conversation);
    let has_more = RwSignal::new(first.len() == LIST_PAGE as usize);
    let (listings, asked) = (RwSignal::new(first), StoredValue::new(0_u64));
    // Reads as many pages as are shown, or one more, from the top: any row may have moved or gone.
    let load = move |more: usize| {
        *asked.write_value() += 1;
        let (number, archive) = (asked.get_value(), shelf.archive.get_untracked());
        let pages = listings.read_untracked().len().div_ceil(LIST_PAGE as usize).max(1) + more;
        let wanted = pages * LIST_PAGE as usize;
        spawn_local(async move {
            let (mut all, mut is_full) = (Vec::<Listing>::new(), true);
            while is_full && all.len() < wanted {
                let count = MOST_LISTED.min((wanted - all.len()) as u32);
                let Ok(page) = functions::list(archive, all.last().cloned(), Some(count)).await else { return };
                is_full = page.len() == count as usize;
                all.extend(page);
            }
            if asked.get_value() == number {
                has_more.set(is_full);
                listings.set(all);
            }
        });
    };
    Effect::watch(move || (shelf.changed.track(), shelf.archive.track()), move |_, _, _| load(0), false);
    listen(ev::focus, move |_| load(0));
    Effect::new(move || {
        let title = listings.read().iter().find(|listing| listing.id == *current.read()).map(|open| open.title.clone());
        document().set_title(&title.map_or_else(|| "Glassbox".to_owned(), |title| format!("{title} · Glassbox")));
    });

    let link = move |listing: Listing| {
        let Listing { id, title, pinned, .. } = listing.clone();
        let (href, row) = (Page::Chat.address(&id), format!("gb-listing-{id}"));
        view! {
            <li id=row>
                <a
                    class="gb-nav-link"
                    href=href.clone()
                    aria-current=move || (*current.read() == id && matches!(router.page.get(), Page::Chat | Page::At(_))).then_some("page")
                    on:click=move |event| open.run((event, href.clone()))
                >
                    {pinned.then(|| view! { <Icon icon=icondata_lu::LuPin /><span class="gb-unseen">{t("Pinned: ")}</span> })}
                    <span>{title}</span>
                </a>
                {icon_button("Options", icondata_lu::LuEllipsis, move || shelf.chosen.set(Some(listing.clone())))}
            </li>
        }
        .erase()
    };
    view! {
        <div class="gb-listings">
            <p hidden=move || !shelf.archive.get()>{move || t(if listings.read().is_empty() { "Nothing is archived. A conversation's options put it here." } else { "Archived" })}</p>
            <ul>{list(move || listings.get(), |listing| (listing.id.clone(), listing.title.clone(), listing.pinned), link)}</ul>
            <button
                class="gb-button"
                data-variant="ghost"
                hidden=move || !has_more.get()
                on:click=move |_| load(1)
            >
                {t("Show older")}
            </button>
        </div>
    }
}
