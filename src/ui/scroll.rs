//! Follows the end of the thread until the person scrolls up.

use std::time::Duration;

use leptos::ev;
use leptos::html::Div;
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use wasm_bindgen::closure::Closure;
use web_sys::{Element, ResizeObserver};

use super::reactive::{change, every, listen};
use crate::markdown::Progress;

/// This close to the end, in pixels, counts as at it.
const NEAR: i32 = 24;

/// This close to an edge, the turns beyond it are loaded.
const NEARING: i32 = 800;

/// Text that pauses for this long no longer keeps the end in view by itself.
const PAUSE: Duration = Duration::from_millis(300);

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Edge {
    Start,
    End,
}

/// Where a thread opens, if not at its end: at the element with this id, or further into it for the text `found`.
pub(super) struct Landing {
    pub(super) id: String,
    pub(super) found: String,
}

#[derive(Clone, Copy)]
pub(super) struct Scroll {
    pub(super) viewport: NodeRef<Div>,
    pub(super) content: NodeRef<Div>,
    pub(super) following: RwSignal<bool>,
    /// Where the viewport last was, so that a move up can be told from the content growing.
    top: StoredValue<i32>,
    /// Set at each scroll towards an edge that is near.
    pub(super) nearing: RwSignal<Option<Edge>>,
    /// Whether the page has the thread's end, which can be followed.
    has_end: Signal<bool>,
    /// The id of a turn in view and its place in the viewport, to restore at the next change of size.
    held: StoredValue<Option<(String, f64)>>,
    /// Each piece of a text is settling the scroll. Watching the content's size as well would add to every frame.
    is_paced: RwSignal<bool>,
    has_grown: StoredValue<bool>,
}

impl Landing {
    /// How far to scroll down. `found` comes no lower than the middle of the viewport.
    fn below(&self, viewport: &Element) -> Option<f64> {
        let (turn, view) = (document().get_element_by_id(&self.id)?, viewport.get_bounding_client_rect());
        let blocks =
            turn.query_selector_all(".gb-said, .gb-markdown :is(p, li, tr, pre, h1, h2, h3, h4, h5, h6)").ok()?;
        let mut blocks = (0..blocks.length()).filter_map(|index| blocks.item(index));
        let block = blocks.find(|block| block.text_content().is_some_and(|text| text.contains(&self.found)));
        let block = block.filter(|_| !self.found.is_empty());
        let block = block.map(|block| block.unchecked_into::<Element>().get_bounding_client_rect().top());
        let top = turn.get_bounding_client_rect().top();
        Some(block.map_or(top, |block| top.max(block - view.height() / 2.0)) - view.top())
    }
}

impl Scroll {
    pub(super) fn new(at: Option<Landing>, has_end: Signal<bool>) -> Self {
        let scroll = Self {
            viewport: NodeRef::new(),
            content: NodeRef::new(),
            following: RwSignal::new(at.is_none()),
            nearing: RwSignal::new(None),
            has_end,
            top: StoredValue::new(0),
            held: StoredValue::new(None),
            is_paced: RwSignal::new(false),
            has_grown: StoredValue::new(false),
        };
        provide_context(scroll);
        Effect::new(move |_| {
            let (viewport, content) = (scroll.viewport.get()?, scroll.content.get()?);
            // An observer runs after layout and before paint: no frame is seen out of place.
            let resized = Closure::<dyn Fn()>::new(move || _ = scroll.settle());
            let observer = ResizeObserver::new(resized.as_ref().unchecked_ref()).ok()?;
            // `scroll_into_view` would move the page around an embedded chat too.
            if let Some(below) = at.as_ref().and_then(|at| at.below(&viewport)) {
                viewport.set_scroll_top(viewport.scroll_top() + below.round() as i32);
            }
            scroll.top.set_value(viewport.scroll_top());
            observer.observe(&viewport);
            scroll.watch(observer.clone(), content.into());
            let scrolled = viewport.on(ev::scroll, move |_| _ = scroll.moved());
            // A form that is answered shrinks as it loses the focus, and the reply comes ahead of that scroll's event.
            let left = viewport.on(ev::focusout, move |_| _ = scroll.moved());
            let attached = StoredValue::new_local((observer, resized, scrolled, left));
            listen(ev::resize, move |_| _ = scroll.keep_field());
            on_cleanup(move || attached.read_value().0.disconnect());
            Some(())
        });
        scroll
    }

    pub(super) fn follow(self) {
        // A scroll up whose event is still to come doesn't count against this.
        self.top.set_value(self.viewport.get_untracked().map_or(0, |viewport| viewport.scroll_top()));
        self.following.set(true);
        self.settle();
    }

    /// Follows a text as `grow` adds to it, ahead of the frame. A scroll from within a frame, as the observer's is,
    /// takes a second frame to send its event.
    pub(super) fn keep_up(self, progress: Progress, grow: impl FnOnce()) {
        // Asked first: afterwards, a move up that came of something shrinking would look like the person's.
        let is_paced = progress == Progress::Streaming && !document().hidden() && self.still_follows();
        grow();
        if is_paced {
            self.place();
            self.has_grown.set_value(true);
        }
        change(&self.is_paced, &is_paced);
    }

    /// Keeps what is in view where it is while turns come and go above it.
    pub(super) fn hold(self) -> Option<()> {
        let top = self.viewport.get_untracked()?.get_bounding_client_rect().top();
        let turns = self.content.get_untracked()?.get_elements_by_class_name("gb-turn");
        let turn = (0..turns.length())
            .filter_map(|index| turns.item(index))
            .find(|turn| turn.get_bounding_client_rect().bottom() > top)?;
        self.held.set_value(Some((turn.id(), turn.get_bounding_client_rect().top())));
        // What comes may be just as tall as what goes, and then the observer sees no change.
        request_animation_frame(move || _ = self.settle());
        Some(())
    }

    /// An element that is observed anew is reported at once, which makes up for whatever was missed meanwhile.
    fn watch(self, observer: ResizeObserver, content: Element) {
        Effect::new(move |_| {
            if self.is_paced.get() {
                observer.unobserve(&content);
                every(PAUSE, move || change(&self.is_paced, &std::mem::take(&mut self.has_grown.write_value())));
            } else {
                observer.observe(&content);
            }
        });
    }

    /// Keeps a field of the thread in view when a touch keyboard comes up for it, even if the end is then out of view.
    fn keep_field(self) -> Option<()> {
        let field = self.content.get_untracked()?.query_selector(":is(input, textarea):focus").ok()??;
        self.settle();
        let (view, place) =
            (self.viewport.get_untracked()?.get_bounding_client_rect(), field.get_bounding_client_rect());
        if place.top() < view.top() || place.bottom() > view.bottom() {
            field.scroll_into_view_with_bool(false);
        }
        self.moved()
    }

    fn settle(self) -> Option<()> {
        self.still_follows();
        self.place()
    }

    /// The person may have scrolled since the last frame, ahead of the event that says so.
    fn still_follows(self) -> bool {
        let Some(Some(viewport)) = self.viewport.try_get_untracked() else { return false };
        if self.following.get_untracked() && viewport.scroll_top() < self.top.get_value() {
            self.moved();
        }
        self.following.get_untracked()
    }

    /// Scrolls to the end, or to where the held turn was.
    fn place(self) -> Option<()> {
        let viewport = self.viewport.try_get_untracked()??;
        let held = self.held.write_value().take();
        let top = if self.following.get_untracked() {
            viewport.scroll_height() - viewport.client_height()
        } else {
            let (id, was) = held?;
            viewport.scroll_top()
                + (document().get_element_by_id(&id)?.get_bounding_client_rect().top() - was).round() as i32
        };
        if top != self.top.get_value() {
            viewport.set_scroll_top(top);
            self.top.set_value(viewport.scroll_top());
        }
        Some(())
    }

    fn moved(self) -> Option<()> {
        let viewport = self.viewport.try_get_untracked()??;
        let top = viewport.scroll_top();
        let before = std::mem::replace(&mut *self.top.write_value(), top);
        let following = match top.cmp(&before) {
            std::cmp::Ordering::Equal => return None,
            // Content that shrinks also moves the viewport up, but leaves it at the end.
            std::cmp::Ordering::Less => from_end(&viewport) <= 1,
            std::cmp::Ordering::Greater => from_end(&viewport) <= NEAR,
        };
        let following = following && self.has_end.get_untracked();
        let (edge, distance) = if top < before { (Edge::Start, top) } else { (Edge::End, from_end(&viewport)) };
        if distance < NEARING && !following {
            self.nearing.set(Some(edge));
        }
        change(&self.following, &following);
        Some(())
    }
}

fn from_end(viewport: &Element) -> i32 {
    viewport.scroll_height() - viewport.client_height() - viewport.scroll_top()
}
