//! An image as it is being made.

use leptos::prelude::*;
use serde_json::Value;

use crate::conversation::Call;
use crate::markdown::is_stored_file;
use crate::protocol::CallStatus;
use crate::ui::erase::Erase;
use crate::ui::file_address;
use crate::ui::icon::Icon;
use crate::ui::locale::t;
use crate::ui::progress::progress_bar;

/// The proportions of the room that is kept for an image.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum ImageShape {
    /// One to one.
    #[default]
    Square,
    /// Three to two.
    Landscape,
    /// Two to three.
    Portrait,
}

/// Shows previews that sharpen as they come, then the image with a link to download it. Its size never changes.
///
/// ```
/// use glassbox::ui::ImageGenerationCard;
/// use leptos::prelude::*;
///
/// #[component]
/// fn Drawing(preview: Signal<Option<String>>, image: Signal<Option<String>>) -> impl IntoView {
///     view! { <ImageGenerationCard prompt="A lighthouse at dusk" preview image /> }
/// }
/// ```
#[component]
pub fn ImageGenerationCard(
    /// What the image shows, for people who can't see it.
    #[prop(into)]
    prompt: Signal<String>,
    /// The address of the newest preview.
    #[prop(into, optional)]
    preview: Signal<Option<String>>,
    /// How far along it is, from 0 to 100. Previews are blurred less as it grows.
    #[prop(into, optional)]
    progress: Signal<Option<u8>>,
    /// The address of the finished image.
    #[prop(into, optional)]
    image: Signal<Option<String>>,
    /// An image of another shape is fitted inside this one.
    #[prop(into, optional)]
    shape: Signal<ImageShape>,
) -> impl IntoView {
    // One element throughout: a browser goes on showing its old source until the new one has loaded.
    let source = Memo::new(move |_| image.get().or_else(|| preview.get()));
    let is_done = Memo::new(move |_| image.read().is_some());
    let stage = move || match progress.get().unwrap_or(0) {
        _ if is_done.get() => "done",
        0..40 => "rough",
        40..70 => "clearer",
        _ => "close",
    };
    let shape = move || match shape.get() {
        ImageShape::Square => "square",
        ImageShape::Landscape => "landscape",
        ImageShape::Portrait => "portrait",
    };
    let alt = move || if is_done.get() { prompt.get() } else { t(format!("Preview: {}", prompt.read())) };
    view! {
        <figure class="gb-generated" data-stage=stage data-shape=shape aria-busy=move || (!is_done.get()).to_string()>
            <div class="gb-generated-frame">
                <Show when=move || source.read().is_some() fallback=|| view! { <Icon icon=icondata_lu::LuImage /> }>
                    <img src=source alt=alt />
                </Show>
            </div>
            <Caption prompt progress image />
        </figure>
    }
}

#[component]
fn Caption(prompt: Signal<String>, progress: Signal<Option<u8>>, image: Signal<Option<String>>) -> impl IntoView {
    let making = move || {
        view! {
            <span>{t("Making the image")}</span>
            {progress_bar("Image progress", Signal::derive(move || progress.get().or(Some(0))))}
        }
    };
    view! {
        <figcaption>
            <Show when=move || image.read().is_some() fallback=making>
                <span>{prompt}</span>
                <a class="gb-button" data-variant="ghost" href=image download="">
                    <Icon icon=icondata_lu::LuDownload />
                    {t("Download")}
                </a>
            </Show>
        </figcaption>
    }
}

/// The card for a call, while it runs and once it has its image.
pub(super) fn card(call: Signal<Call>) -> AnyView {
    let argument = move |name: &str| Some(call.read().arguments.as_ref()?[name].as_str()?.to_owned());
    let prompt = Memo::new(move |_| argument("prompt").unwrap_or_default());
    let shape = Memo::new(move |_| match argument("shape").as_deref() {
        Some("landscape") => ImageShape::Landscape,
        Some("portrait") => ImageShape::Portrait,
        _ => ImageShape::Square,
    });
    let preview =
        Memo::new(move |_| call.read().preview.as_deref().filter(|url| is_stored_file(url)).map(file_address));
    let progress = Memo::new(move |_| call.read().progress);
    let image = Memo::new(move |_| call.read().result.as_deref().and_then(stored_image).map(file_address));
    let is_shown = Memo::new(move |_| call.read().status == CallStatus::Running || image.read().is_some());
    let card = move || is_shown.get().then(|| view! { <ImageGenerationCard prompt preview progress image shape /> });
    card.erase()
}

/// Any tool may name this card, so it loads nothing but this server's files.
fn stored_image(result: &Value) -> Option<&str> {
    result["image_url"].as_str().filter(|url| is_stored_file(url))
}
