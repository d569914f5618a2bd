//! The page's files, from inside the binary.

use axum::Router;
use axum::http::{HeaderMap, header};
use axum::response::IntoResponse;
use axum::routing::get;

/// A hash of the files, which makes their addresses safe to cache for good.
pub(super) const VERSION: &str = env!("GLASSBOX_ASSETS");

macro_rules! built {
    ($name:literal, $media_type:literal) => {
        Asset {
            name: $name,
            media_type: $media_type,
            plain: include_bytes!(concat!(env!("OUT_DIR"), "/", $name)),
            brotli: include_bytes!(concat!(env!("OUT_DIR"), "/", $name, ".br")),
        }
    };
}

static ASSETS: [Asset; 3] = [
    built!("glassbox.js", "text/javascript"),
    built!("glassbox_bg.wasm", "application/wasm"),
    built!("glassbox.css", "text/css"),
];

struct Asset {
    name: &'static str,
    media_type: &'static str,
    plain: &'static [u8],
    brotli: &'static [u8],
}

pub(super) fn routes() -> Router {
    let icon = ([(header::CONTENT_TYPE, "image/svg+xml")], include_str!("../../public/favicon.svg"));
    let folder = &super::page::OPTIONS.site_pkg_dir;
    ASSETS.iter().fold(Router::new().route("/favicon.svg", get(icon)), |routes, asset| {
        routes.route(&format!("/{folder}/{}", asset.name), get(async |headers| asset.respond(&headers)))
    })
}

impl Asset {
    fn respond(&self, headers: &HeaderMap) -> impl IntoResponse + use<> {
        let accepted = headers.get(header::ACCEPT_ENCODING).and_then(|value| value.to_str().ok()).unwrap_or_default();
        let brotli = accepted.split(',').any(|coding| coding.trim() == "br");
        let headers = [
            (header::CONTENT_TYPE, self.media_type),
            (header::CACHE_CONTROL, "public, max-age=31536000, immutable"),
            (header::VARY, "accept-encoding"),
        ];
        (headers, brotli.then_some([(header::CONTENT_ENCODING, "br")]), if brotli { self.brotli } else { self.plain })
    }
}
