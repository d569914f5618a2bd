//! Rendered Markdown as a flat list, which can be cut anywhere and walked without recursion.

use std::borrow::Cow;

/// A tag's or an attribute's name.
pub(crate) type Name = Cow<'static, str>;

/// One piece of HTML. Every `Open` has its `Close`, even that of a void element.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Token {
    Open { tag: Name, attributes: Vec<(Name, String)> },
    Text(String),
    Close,
}

impl Token {
    pub(super) fn open(tag: &'static str, attributes: &[(&'static str, &str)]) -> Self {
        let attributes = attributes.iter().map(|&(name, value)| (name.into(), value.into())).collect();
        Self::Open { tag: tag.into(), attributes }
    }
}

/// Puts `base` before the addresses of stored files.
pub(crate) fn relocate(tokens: &mut [Token], base: &str) {
    if base.is_empty() {
        return;
    }
    for token in tokens {
        let Token::Open { tag, attributes } = token else { continue };
        let is_file =
            |(name, url): &&mut (Name, String)| matches!(&**name, "href" | "src") && url.starts_with(super::FILES);
        let Some((_, url)) = attributes.iter_mut().find(is_file) else { continue };
        url.insert_str(0, base);
        if tag == "a" {
            // The router of the app around the chat would take the link for one of its own pages.
            attributes.push(("rel".into(), "external".into()));
        }
    }
}

/// The HTML that a browser parses into exactly these nodes. On the server, formulas are filled in too.
pub(super) fn html(tokens: &[Token]) -> String {
    let mut html = String::new();
    let mut open = Vec::new();
    for token in tokens {
        match token {
            Token::Open { tag, attributes } => {
                html.extend(["<", tag]);
                for (name, value) in attributes {
                    html.extend([" ", name, "=\""]);
                    escape(value, &mut html);
                    html.push('"');
                }
                html.push('>');
                open.push(tag.as_ref());
                #[cfg(feature = "ssr")]
                if let [(_, class), .., (name, tex)] = attributes.as_slice()
                    && name == super::TEX
                {
                    html.push_str(&super::mathml(tex, class.ends_with("gb-display")));
                }
            }
            Token::Text(text) => escape(text, &mut html),
            Token::Close => match open.pop() {
                None | Some("br" | "hr" | "img" | "input") => {}
                Some(tag) => html.extend(["</", tag, ">"]),
            },
        }
    }
    html
}

fn escape(text: &str, html: &mut String) {
    for character in text.chars() {
        match character {
            '&' => html.push_str("&amp;"),
            '<' => html.push_str("&lt;"),
            '>' => html.push_str("&gt;"),
            '"' => html.push_str("&quot;"),
            '\r' => html.push_str("&#13;"),
            '\0' => html.push(char::REPLACEMENT_CHARACTER),
            _ => html.push(character),
        }
    }
}
