//! The page's files, from inside the binary.

use axum::Router;
use axum::http::{HeaderMap, header};
use axum::response::IntoResponse;
use axum::routing::get;

pub(super) static SITE: Site = include!(concat!(env!("OUT_DIR"), "/site.rs"));

/// What `build.rs` has made.
pub(super) struct Site {
    /// A hash of the files, which makes their addresses safe to cache for good.
    pub(super) version: &'static str,
    assets: &'static [Asset],
    /// Each deferred module's name, and the stems of its files' names.
    pub(super) modules: &'static [(&'static str, &'static [&'static str])],
}

struct Asset {
    name: &'static str,
    plain: &'static [u8],
    brotli: &'static [u8],
}

pub(super) fn routes() -> Router {
    let icon = ([(header::CONTENT_TYPE, "image/svg+xml")], include_str!("../../public/favicon.svg"));
    let folder = &super::page::OPTIONS.site_pkg_dir;
    SITE.assets.iter().fold(Router::new().route("/favicon.svg", get(icon)), |routes, asset| {
        routes.route(&format!("/{folder}/{}", asset.name), get(async |headers| asset.respond(&headers)))
    })
}

impl Asset {
    fn respond(&self, headers: &HeaderMap) -> impl IntoResponse + use<> {
        let accepted = headers.get(header::ACCEPT_ENCODING).and_then(|value| value.to_str().ok()).unwrap_or_default();
        let brotli = accepted.split(',').any(|coding| coding.trim() == "br");
        let media_type = match self.name.rsplit('.').next() {
            Some("js") => "text/javascript",
            Some("css") => "text/css",
            _ => "application/wasm",
        };
        let headers = [
            (header::CONTENT_TYPE, media_type),
            (header::CACHE_CONTROL, "public, max-age=31536000, immutable"),
            (header::VARY, "accept-encoding"),
        ];
        (headers, brotli.then_some([(header::CONTENT_ENCODING, "br")]), if brotli { self.brotli } else { self.plain })
    }
}
