//! Where a link or an image leads, read as a browser would read it.

/// A reference repeats its address at each use, so a long one would multiply the size of the page.
const MAX_LENGTH: usize = 4096;

/// How the address of each stored file begins.
pub(crate) const FILES: &str = "/api/files/";

#[derive(Debug, PartialEq)]
pub(super) enum Address<'a> {
    /// A path, query or fragment of this site.
    Local,
    /// An `http` or `https` address, or one that starts with two slashes.
    Outside {
        host: &'a str,
    },
    Mail,
    /// Anything else: it is never put in an attribute.
    Refused,
}

impl<'a> Address<'a> {
    pub(super) fn of(url: &'a str) -> Self {
        // Browsers drop control characters and outer spaces, which could hide a scheme or a second slash.
        if url.is_empty() || url.len() > MAX_LENGTH || url.starts_with(' ') || url.contains(char::is_control) {
            return Self::Refused;
        }
        if url.bytes().take_while(|byte| b"/\\".contains(byte)).count() >= 2 {
            return Self::outside(url);
        }
        match url.split_once(':').filter(|(scheme, _)| !scheme.contains(['/', '?', '#'])) {
            None => Self::Local,
            Some((scheme, rest)) => match scheme.to_ascii_lowercase().as_str() {
                "http" | "https" if rest.starts_with("//") => Self::outside(rest),
                "mailto" => Self::Mail,
                _ => Self::Refused,
            },
        }
    }

    fn outside(after_scheme: &'a str) -> Self {
        let authority = after_scheme.trim_start_matches(['/', '\\']).split(['/', '\\', '?', '#']).next();
        match authority.and_then(|authority| authority.rsplit('@').next()) {
            None | Some("") => Self::Refused,
            Some(host) => Self::Outside { host },
        }
    }
}

/// Whether `url` is `/api/files/{hash}/{name}`, with no way to climb out to another route.
pub(crate) fn is_stored_file(url: &str) -> bool {
    url.strip_prefix(FILES).and_then(|rest| rest.split_once('/')).is_some_and(|(hash, name)| {
        let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.%".contains(&byte));
        hash.len() == 32 && hash.bytes().all(|byte| byte.is_ascii_hexdigit()) && is_plain
    })
}
