//! Where a request may come from.

use std::net::{IpAddr, SocketAddr};

use axum::extract::ConnectInfo;
use axum::http::Method;
use axum::http::request::Parts;
use axum::http::uri::Authority;

use super::access::Rule;
use crate::protocol::Problem;

const PROXY_HEADERS: [&str; 6] =
    ["forwarded", "via", "x-forwarded-for", "x-forwarded-host", "x-forwarded-proto", "x-real-ip"];

/// Another site's page can reach a server by rebinding its own name, or by posting across origins.
pub(super) fn check(rule: &Rule, parts: &Parts) -> Result<(), Problem> {
    let (host, origin, site) = (host(parts), header(parts, "origin"), header(parts, "sec-fetch-site"));
    let is_own = |origin: &str| origin.split_once("://").is_some_and(|(_, authority)| authority == host);
    let foreign_origin = match rule {
        Rule::ThisMachine => {
            check_local(parts)?;
            origin.is_some_and(|origin| !is_own(origin))
        }
        // The app's proxy may have rewritten `Host`, so the browser's own word comes first.
        Rule::Users(_) => site.is_none() && origin.is_some_and(|origin| !is_own(origin)),
    };
    let follows_link = parts.method == Method::GET && header(parts, "sec-fetch-mode") == Some("navigate");
    if foreign_origin || (matches!(site, Some("cross-site" | "same-site")) && !follows_link) {
        return Err(Problem::new(403, "Requests from other sites are refused."));
    }
    Ok(())
}

/// A header's value. One that isn't text counts as empty.
pub(super) fn header<'a>(parts: &'a Parts, name: &str) -> Option<&'a str> {
    parts.headers.get(name).map(|value| value.to_str().unwrap_or_default())
}

fn check_local(parts: &Parts) -> Result<(), Problem> {
    if PROXY_HEADERS.iter().any(|name| parts.headers.contains_key(*name)) {
        let mend = "Set `public_url` to the proxy's address, which turns sign-in on.";
        return Err(Problem::new(403, format!("This request came through a proxy, and nobody signs in here. {mend}")));
    }
    let is_local = |host: Authority| {
        let name = host.host().trim_matches(['[', ']']);
        name.eq_ignore_ascii_case("localhost") || name.parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
    };
    if !host(parts).parse().is_ok_and(is_local) || peer(parts).is_some_and(|peer| !peer.is_loopback()) {
        let mend = "To serve others, set `public_url`, which turns sign-in on.";
        return Err(Problem::new(403, format!("This server answers only on its own machine, at localhost. {mend}")));
    }
    Ok(())
}

/// HTTP/2 has the host in the URI.
fn host(parts: &Parts) -> &str {
    header(parts, "host").or(parts.uri.authority().map(Authority::as_str)).unwrap_or_default()
}

fn peer(parts: &Parts) -> Option<IpAddr> {
    parts.extensions.get::<ConnectInfo<SocketAddr>>().map(|peer| peer.ip().to_canonical())
}
