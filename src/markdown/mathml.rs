//! TeX to MathML, which only the server does.

use std::sync::{Arc, LazyLock};

use html5gum::{StartTag, Tokenizer};
use math_core::{LatexToMathML, MathCoreConfig, MathDisplay};
use moka::sync::Cache;

use super::formula::MAX_FORMULA;
use super::token::{self, Token};

/// The converter recurses at most once for each byte, and has no limit of its own.
const STACK_PER_BYTE: usize = 64 << 10;
const MAX_DEPTH: usize = 128;

/// Commands that models write and the converter lacks. The styles draw a box around that one colour.
const MACROS: [(&str, &str); 3] = [
    ("boxed", r"{\color[rgb]{0,0,0.004}#1}"),
    ("substack", r"\begin{subarray}{c}#1\end{subarray}"),
    ("textcolor", "{#2}"),
];

#[rustfmt::skip]
const TAGS: &[&str] = &[
    "math", "menclose", "merror", "mfrac", "mi", "mmultiscripts", "mn", "mo", "mover", "mpadded", "mphantom",
    "mprescripts", "mroot", "mrow", "mspace", "msqrt", "mstyle", "msub", "msubsup", "msup", "mtable", "mtd", "mtext",
    "mtr", "munder", "munderover", "b", "code", "em", "i", "s", "u",
];

#[rustfmt::skip]
const ATTRIBUTES: &[&str] = &[
    "accent", "accentunder", "depth", "display", "displaystyle", "form", "height", "largeop", "linethickness", "lspace",
    "mathvariant", "maxsize", "minsize", "movablelimits", "notation", "rspace", "scriptlevel", "stretchy", "symmetric",
    "voffset", "width",
];

static CONVERTER: LazyLock<LatexToMathML> = LazyLock::new(|| {
    let macros = MACROS.map(|(name, body)| (name.into(), body.into())).into();
    LatexToMathML::new(MathCoreConfig { macros, ignore_unknown_commands: true, ..Default::default() })
        .expect("the macros are valid")
});

static CONVERTED: LazyLock<Cache<(String, bool), Arc<str>>> = LazyLock::new(|| {
    let weight = |(tex, _): &(String, bool), html: &Arc<str>| (tex.len() + html.len() + 128) as u32;
    Cache::builder().max_capacity(4 << 20).weigher(weight).build()
});

/// The HTML of a formula: MathML, or its TeX as code if that can't be read.
pub(crate) fn mathml(tex: &str, display: bool) -> Arc<str> {
    CONVERTED.get_with((tex.into(), display), || {
        let tokens = convert(tex, display).as_deref().and_then(harmless);
        token::html(&tokens.unwrap_or_else(|| vec![Token::open("code", &[]), Token::Text(tex.into()), Token::Close]))
            .into()
    })
}

/// Works on a thread whose stack fits the formula, since an overflow would end the server.
fn convert(tex: &str, display: bool) -> Option<String> {
    if tex.len() > MAX_FORMULA {
        return None;
    }
    let thread = std::thread::Builder::new().stack_size((tex.len() + 16) * STACK_PER_BYTE);
    let tex = tex.replace("{split}", "{aligned}").replace(r"\mbox", r"\text");
    let display = if display { MathDisplay::Block } else { MathDisplay::Inline };
    let work = move || Some(CONVERTER.convert_with_local_state(&tex, display).ok()?.mathml);
    thread.spawn(work).ok()?.join().ok()?
}

/// Keeps what lays a formula out, and nothing that links, names or covers: TeX has `\href` and `\label`.
fn harmless(mathml: &str) -> Option<Vec<Token>> {
    let mut tokens = Vec::new();
    let mut depth = 0_usize;
    for Ok(token) in Tokenizer::new(mathml) {
        match token {
            html5gum::Token::StartTag(tag) => {
                tokens.push(open(&tag));
                if tag.self_closing {
                    tokens.push(Token::Close);
                } else {
                    depth = Some(depth + 1).filter(|depth| *depth <= MAX_DEPTH)?;
                }
            }
            html5gum::Token::EndTag(_) => {
                depth = depth.checked_sub(1)?;
                tokens.push(Token::Close);
            }
            html5gum::Token::String(text) => tokens.push(Token::Text(String::from_utf8_lossy(&text).into())),
            _ => {}
        }
    }
    (depth == 0).then_some(tokens)
}

fn open(tag: &StartTag<()>) -> Token {
    let known = |names: &[&'static str], name: &[u8]| names.iter().copied().find(|known| known.as_bytes() == name);
    let attributes = tag.attributes.iter().filter_map(|(name, value)| {
        // The page's content security policy forbids inline styles, so the style sheet matches the ones that matter.
        let name = if name.as_slice() == b"style" { "data-style" } else { known(ATTRIBUTES, name)? };
        Some((name.into(), String::from_utf8_lossy(value).into_owned()))
    });
    Token::Open { tag: known(TAGS, &tag.name).unwrap_or("span").into(), attributes: attributes.collect() }
}
