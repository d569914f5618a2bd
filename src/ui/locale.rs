//! The page in English or Chinese.
//!
//! Text is written in English and translated as it is shown, so the log needs no language, and the server's messages
//! are translated by the same table. In `locales/zh.tsv`, `{}` in the English stands for any text. The Chinese puts the
//! first such piece back as `{0}`, or translated in turn as `{0t}`.

use std::collections::HashMap;
use std::sync::OnceLock;

use leptos::prelude::{document, location, use_context};

use super::browser::{cookie, set_cookie};
use super::deferred;
use crate::protocol::Language;

const COOKIE: &str = "glassbox_language";
/// A longer text is some service's own, and stays as it is.
const LONGEST: usize = 2000;

struct Table {
    whole: HashMap<&'static str, &'static str>,
    patterns: Vec<(&'static str, &'static str)>,
}

/// A text of Glassbox's own, in the page's language.
pub(crate) fn t(english: impl AsRef<str>) -> String {
    translated(english.as_ref())
}

fn translated(english: &str) -> String {
    match page_language() {
        Language::English => english.to_owned(),
        Language::Chinese => chinese(english),
    }
}

/// In the browser it is the root element's `lang`, which the server sets from the [`Language`] in its context.
pub(super) fn page_language() -> Language {
    let of_root =
        || document().document_element().and_then(|root| of_tag(&root.get_attribute("lang")?)).unwrap_or_default();
    if cfg!(feature = "page") {
        // Glassbox's own page reloads to change it.
        static OWN: OnceLock<Language> = OnceLock::new();
        *OWN.get_or_init(of_root)
    } else if cfg!(target_arch = "wasm32") {
        of_root()
    } else {
        use_context().unwrap_or_default()
    }
}

impl Language {
    /// The language for a request with these `Cookie` and `Accept-Language` headers.
    pub fn for_request(cookies: &str, accepted: &str) -> Self {
        cookie(cookies, COOKIE).into_iter().chain(accepted.split(',')).find_map(of_tag).unwrap_or_default()
    }

    /// Its value for the `lang` attribute.
    pub fn tag(self) -> &'static str {
        self.pick("en", "zh-Hans")
    }

    pub(super) fn choose(self) {
        set_cookie(COOKIE, self.tag());
        let _ = location().reload();
    }
}

fn of_tag(tag: &str) -> Option<Language> {
    match tag.trim().split(['-', ';']).next()?.to_ascii_lowercase().as_str() {
        "en" => Some(Language::English),
        "zh" => Some(Language::Chinese),
        _ => None,
    }
}

fn table() -> &'static Table {
    static TABLE: OnceLock<Table> = OnceLock::new();
    // Asked for each time, since that is how the server learns that a page needs it.
    let tsv = deferred::CHINESE.get().unwrap_or_default();
    TABLE.get_or_init(|| {
        let (patterns, whole): (Vec<_>, _) = rows(tsv).partition(|(english, _)| english.contains("{}"));
        Table { whole: whole.into_iter().collect(), patterns }
    })
}

fn rows(tsv: &str) -> impl Iterator<Item = (&str, &str)> {
    tsv.lines().filter_map(|line| line.split_once('\t'))
}

fn chinese(text: &str) -> String {
    let table = table();
    if let Some(whole) = table.whole.get(text) {
        return (*whole).to_owned();
    }
    if text.len() > LONGEST {
        return text.to_owned();
    }
    // Messages are often put together from sentences.
    let first = text.split_inclusive(". ").next().unwrap_or_default();
    if let Some(known) = table.whole.get(first.trim_end()) {
        return format!("{known}{}", chinese(&text[first.len()..]));
    }
    // A pattern of one sentence fits no more than one, unless its last piece is a text of ours.
    let is_short = |(english, chinese): &&(&str, &str)| {
        english.ends_with("{}.") && !english.contains(". ") && !chinese.ends_with("t}。")
    };
    let mut patterns = table.patterns.iter().filter(|row| first.len() == text.len() || !is_short(row));
    let filled = patterns.find_map(|(english, chinese)| Some(fill(chinese, &pieces(english, text)?)));
    filled.unwrap_or_else(|| {
        if first.len() < text.len() {
            let start = chinese(first.trim_end());
            format!("{start}{}{}", if start.ends_with('。') { "" } else { " " }, chinese(&text[first.len()..]))
        } else {
            text.to_owned()
        }
    })
}

/// What stands in `text` where the pattern has `{}`, if the rest is the same.
fn pieces<'a>(pattern: &str, text: &'a str) -> Option<Vec<&'a str>> {
    let (start, rest) = pattern.split_once("{}")?;
    let (middle, end) = rest.rsplit_once("{}").map_or((None, rest), |(middle, end)| (Some(middle), end));
    let (mut text, mut pieces) = (text.strip_prefix(start)?.strip_suffix(end)?, Vec::new());
    for between in middle.into_iter().flat_map(|middle| middle.split("{}")) {
        let (piece, after) = text.split_once(between)?;
        pieces.push(piece);
        text = after;
    }
    pieces.push(text);
    // With nothing to anchor it at one end, a pattern such as "{} of {}" would fit any sentence.
    let is_loose = start.is_empty() && end.is_empty() && pieces.iter().any(|piece| piece.contains(' '));
    // One such as "{} files" counts something.
    let is_count = start.is_empty() && end.strip_prefix(' ').is_some_and(|unit| unit.chars().all(char::is_alphabetic));
    let miscounts = is_count && !pieces[0].contains(|it: char| it.is_ascii_digit());
    (!is_loose && !miscounts).then_some(pieces)
}

fn fill(template: &str, pieces: &[&str]) -> String {
    let mut parts = template.split('{');
    let start = parts.next().unwrap_or_default().to_owned();
    parts.filter_map(|part| part.split_once('}')).fold(start, |text, (slot, after)| {
        let piece = slot.trim_end_matches('t').parse().ok().and_then(|index: usize| pieces.get(index)).unwrap_or(&"");
        text + &(if slot.ends_with('t') { chinese(piece) } else { (*piece).to_owned() }) + after
    })
}

#[cfg(all(test, feature = "ssr"))]
mod tests {
    use super::*;

    #[test]
    fn translates_what_it_knows_and_keeps_the_rest() {
        for (english, expected) in [
            ("Approve", "批准"),
            ("Calling Weather", "正在调用天气"),
            ("Deleted “Search {0}”.", "已删除“Search {0}”。"),
            ("Retry 1 of 4 after 300 ms: The server stopped.", "300 ms 后第 1 次重试（共 4 次）：服务器已停止。"),
            ("Stopped. Outcome unknown: it may have taken effect.", "已停止。结果未知：可能已经生效。"),
            (
                "The model's server refused access. Check the API key in KEY. It said (401): No.",
                "模型服务器拒绝访问。请检查 KEY 中的 API 密钥。对方的回复（401）：No.",
            ),
            (
                "a can't be attached: it isn't text in UTF-8, a PDF, or a PNG, JPEG or WebP image. Save it as one of those.",
                "无法添加 a：它不是 UTF-8 文本、PDF，也不是 PNG、JPEG 或 WebP 图片。请另存为其中一种。",
            ),
            (
                "Could not reach the agent at http://a: refused. Check that it is running, and check `url`.",
                "无法连接位于 http://a 的智能体：refused。请确认它正在运行，并检查 `url`。",
            ),
            ("12 files", "12 个文件"),
            ("List files", "List files"),
            ("Out of stock. Ask one of us", "Out of stock. Ask one of us"),
        ] {
            assert_eq!(chinese(english), expected);
        }
    }

    #[test]
    fn the_switch_comes_before_the_browsers_first_known_language() {
        assert_eq!(Language::for_request("", "fr, zh-CN;q=0.9, en;q=0.8"), Language::Chinese);
        assert_eq!(Language::for_request("a=b; glassbox_language=en", "zh"), Language::English);
        assert_eq!(Language::for_request("", "fr"), Language::English);
    }

    #[test]
    fn the_table_and_the_source_agree() {
        let files = walkdir::WalkDir::new(concat!(env!("CARGO_MANIFEST_DIR"), "/src")).into_iter().map(Result::unwrap);
        let source: String = files.filter_map(|file| std::fs::read_to_string(file.path()).ok()).collect();
        let source = regex::Regex::new(r"\\\n\s*").unwrap().replace_all(&source, "").replace("\\\"", "\"");
        let unused = rows(deferred::CHINESE.get().unwrap())
            .map(|row| row.0)
            .filter(|english| !english.split("{}").all(|piece| source.contains(piece)));
        assert_eq!(unused.collect::<Vec<_>>(), [""; 0], "no longer in the source");
        let literal = regex::Regex::new(r#"\bt\(\s*"([^"]+)""#).unwrap();
        let missing =
            literal.captures_iter(&source).map(|found| found[1].to_owned()).filter(|text| chinese(text) == *text);
        assert_eq!(missing.collect::<Vec<_>>(), [""; 0], "not in the table");
    }
}
