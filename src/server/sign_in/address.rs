//! Whose address a stranger's request counts against.

use std::net::{IpAddr, SocketAddr};

use axum::http::HeaderMap;
use ipnet::{IpNet, Ipv6Net};

use super::config::Network;

/// The nearest address that is no trusted proxy's. What lies before it in `X-Forwarded-For` is the sender's own claim.
pub(super) fn sender(peer: IpAddr, headers: &HeaderMap, proxies: &[Network]) -> IpNet {
    let lines = headers.get_all("x-forwarded-for").iter().rev();
    let mut hops = lines.flat_map(|line| line.as_bytes().rsplit(|byte| *byte == b',')).map_while(parse);
    let mut address = peer;
    while proxies.iter().any(|proxy| proxy.0.contains(&address))
        && let Some(hop) = hops.next()
    {
        address = hop;
    }
    match address {
        // One subscriber has a whole /64 to choose from.
        IpAddr::V6(address) => Ipv6Net::new_assert(address, 64).trunc().into(),
        address => address.into(),
    }
}

/// Some proxies add the port.
fn parse(hop: &[u8]) -> Option<IpAddr> {
    let hop = str::from_utf8(hop).ok()?.trim();
    let address: IpAddr = hop.parse().or_else(|_| hop.parse().map(|socket: SocketAddr| socket.ip())).ok()?;
    Some(address.to_canonical())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_trusted_proxy_is_believed() {
        let proxies = ["127.0.0.1", "10.0.0.0/24"].map(|proxy| Network::try_from(proxy.to_owned()).unwrap());
        for (peer, lines, expected) in [
            ("192.0.2.1", &["192.0.2.2"][..], "192.0.2.1/32"),
            ("127.0.0.1", &[], "127.0.0.1/32"),
            ("127.0.0.1", &["192.0.2.9, 192.0.2.2"], "192.0.2.2/32"),
            ("127.0.0.1", &["é, 192.0.2.2:4000, 10.0.0.7"], "192.0.2.2/32"),
            ("127.0.0.1", &["192.0.2.9", "::ffff:192.0.2.2"], "192.0.2.2/32"),
            ("127.0.0.1", &["192.0.2.9, unknown"], "127.0.0.1/32"),
            ("127.0.0.1", &["2001:db8:1:2:3:4:5:6"], "2001:db8:1:2::/64"),
        ] {
            let mut headers = HeaderMap::new();
            for line in lines {
                headers.append("x-forwarded-for", line.as_bytes().try_into().unwrap());
            }
            assert_eq!(sender(peer.parse().unwrap(), &headers, &proxies).to_string(), expected, "{lines:?}");
        }
    }
}
