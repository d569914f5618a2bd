//! The view of an MCP result that holds images, resources or links.

use icondata_lu::{LuFile, LuFileText, LuLink, LuVolume2};
use leptos::prelude::*;
use serde_json::Value;

use crate::markdown::is_stored_file;
use crate::ui::erase::Erase;
use crate::ui::file_address;
use crate::ui::icon::Icon;
use crate::ui::locale::t;
use crate::ui::size::size;

/// The rest are in the call's details, as is the rest of a long text.
const MOST_BLOCKS: usize = 24;
const LONGEST_TEXT: usize = 2000;
const IMAGES: [&str; 5] = ["image/png", "image/jpeg", "image/gif", "image/webp", "image/avif"];
const KINDS: [&str; 4] = ["image", "audio", "resource", "resource_link"];

pub(super) fn picture(result: &Value) -> Option<AnyView> {
    let blocks = result["content"].as_array()?;
    blocks.iter().find(|block| KINDS.iter().any(|kind| block["type"] == *kind))?;
    let hidden = blocks.len().saturating_sub(MOST_BLOCKS);
    let more = (hidden > 0).then(|| view! { <p>{t(format!("{hidden} more in the result"))}</p> });
    Some(
        view! { <div class="gb-content">{blocks.iter().take(MOST_BLOCKS).map(block).collect_view()}{more}</div> }
            .erase(),
    )
}

fn block(block: &Value) -> AnyView {
    // A server can write any `url` in a structured result.
    let stored = block["url"].as_str().filter(|url| is_stored_file(url)).map(file_address);
    match stored {
        _ if block["type"] == "text" => view! { <p>{start(&block["text"])}</p> }.erase(),
        Some(url) if IMAGES.iter().any(|kind| block["mimeType"] == *kind) => {
            let source = url.clone();
            view! { <a class="gb-content-image" href=url download=""><img alt=t("The tool's image") src=source /></a> }
                .erase()
        }
        stored => resource(block, stored),
    }
}

fn resource(block: &Value, stored: Option<String>) -> AnyView {
    let text = |key: &str| block[key].as_str().filter(|text| !text.is_empty());
    let (icon, unnamed) = match text("type") {
        Some("audio") => (LuVolume2, "Audio"),
        Some("resource_link") => (LuLink, "Link"),
        _ if text("text").is_some() => (LuFileText, "Text"),
        _ => (LuFile, "File"),
    };
    let name = ["title", "name", "uri"].into_iter().find_map(text).map_or_else(|| t(unnamed), str::to_owned);
    // The address is always on show, so that a name can't disguise where a link leads.
    let address = text("uri").filter(|uri| *uri != name);
    let facts = [address, text("mimeType")].into_iter().flatten().map(str::to_owned);
    let facts = facts.chain(block["size"].as_u64().map(size)).collect::<Vec<_>>().join(" · ");
    let outside = text("uri").filter(|uri| uri.starts_with("https://") || uri.starts_with("http://"));
    let name = match (stored, outside.map(str::to_owned)) {
        (Some(url), _) => view! { <a href=url download="">{name}</a> }.erase(),
        (_, Some(url)) => view! { <a href=url target="_blank" rel="noopener noreferrer">{name}</a> }.erase(),
        _ => view! { <strong>{name}</strong> }.erase(),
    };
    let card = view! {
        <div class="gb-resource">
            <Icon icon />
            {name}
            <small>{facts}</small>
            {start(&block["description"]).map(|description| view! { <p>{description}</p> })}
            {start(&block["text"]).map(|text| view! { <pre tabindex="0">{text}</pre> })}
        </div>
    };
    card.erase()
}

fn start(text: &Value) -> Option<String> {
    let text = text.as_str()?.trim();
    let end = text.floor_char_boundary(LONGEST_TEXT);
    Some(format!("{}{}", &text[..end], if end < text.len() { "…" } else { "" }))
}

#[cfg(all(test, feature = "ssr"))]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_stored_images_load_and_only_web_links_open() {
        let stored = format!("/api/files/{}/a.png", "0".repeat(32));
        let blocks = json!({ "content": [
            { "type": "text", "text": "<b>plain</b>" },
            { "type": "image", "mimeType": "image/png", "url": stored },
            { "type": "image", "mimeType": "image/png", "url": "https://outside.example/a.png" },
            { "type": "image", "mimeType": "image/png", "url": "/api/files/../healthz" },
            { "type": "resource_link", "name": "Script", "uri": "javascript:void(0)" },
            { "type": "resource_link", "name": "Page", "uri": "https://docs.example/" },
        ]});
        let html = Owner::new().with(|| picture(&blocks).unwrap().to_html());
        let values =
            |start: &str| -> Vec<_> { html.split(start).skip(1).filter_map(|it| it.split('"').next()).collect() };
        assert_eq!(values("src=\""), [&stored]);
        assert_eq!(values("href=\""), [&stored, "https://docs.example/"]);
        assert!(html.contains("&lt;b&gt;plain"));
        assert!(picture(&json!({ "content": [{ "type": "text", "text": "a" }] })).is_none());
    }
}
