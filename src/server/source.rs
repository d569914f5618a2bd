//! Where a request may come from.

use std::net::{IpAddr, SocketAddr};

use axum::extract::ConnectInfo;
use axum::http::Method;
use axum::http::request::Parts;
use axum::http::uri::Authority;

use super::PublicUrl;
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
        Rule::SignIn { sign_in, .. } => {
            let public = sign_in.public_url.as_ref();
            let is_direct = check_host(public, &name(host))?;
            let is_public = |origin: &str| public.is_some_and(|public| public.origin() == origin);
            origin.is_some_and(|origin| !(is_public(origin) || is_direct && is_own(origin)))
        }
        // The app's proxy may have rewritten `Host`, so the browser's own word comes first.
        Rule::Users { .. } => site.is_none() && origin.is_some_and(|origin| !is_own(origin)),
    };
    let follows_link = parts.method == Method::GET && header(parts, "sec-fetch-mode") == Some("navigate");
    if (foreign_origin || matches!(site, Some("cross-site" | "same-site"))) && !follows_link {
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
    if !is_loopback(&name(host(parts))) || peer(parts).is_some_and(|peer| !peer.is_loopback()) {
        let mend = "To serve others, set `public_url`, which turns sign-in on.";
        return Err(Problem::new(403, format!("This server answers only on its own machine, at localhost. {mend}")));
    }
    Ok(())
}

/// Says whether the server was reached directly, at a name that no other site can point at it.
fn check_host(public: Option<&PublicUrl>, name: &str) -> Result<bool, Problem> {
    let is_direct = is_loopback(name) || address(name).is_some();
    if is_direct || public.is_some_and(|public| public.host().eq_ignore_ascii_case(name)) {
        return Ok(is_direct);
    }
    let mend = "Set `public_url` to the address that people open, and have any proxy pass `Host` on.";
    Err(Problem::new(403, format!("This server doesn't answer to that name. {mend}")))
}

pub(super) fn is_loopback(name: &str) -> bool {
    name.eq_ignore_ascii_case("localhost") || address(name).is_some_and(|address| address.is_loopback())
}

fn address(name: &str) -> Option<IpAddr> {
    name.trim_matches(['[', ']']).parse().ok()
}

/// A host without its port.
fn name(host: &str) -> String {
    host.parse::<Authority>().map(|host| host.host().to_owned()).unwrap_or_default()
}

/// HTTP/2 has the host in the URI.
fn host(parts: &Parts) -> &str {
    header(parts, "host").or(parts.uri.authority().map(Authority::as_str)).unwrap_or_default()
}

pub(super) fn peer(parts: &Parts) -> Option<IpAddr> {
    parts.extensions.get::<ConnectInfo<SocketAddr>>().map(|peer| peer.ip().to_canonical())
}
