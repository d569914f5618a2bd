//! Reads what a message asks of the app, by keyword rules in English and Chinese.

use std::sync::LazyLock;

use regex::Regex;

use super::requirement::Draft;

const PREFILLED_TITLE: usize = 80;

#[derive(Debug, PartialEq)]
pub(super) enum Intent<'a> {
    Menu,
    Help,
    List,
    /// With the words that describe it.
    New(&'a str),
    /// With the words to look for.
    Find(&'a str),
    /// With the requirement's id.
    On(Verb, String),
}

/// What can be done with a stored requirement.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Verb {
    View,
    Analyse,
    Similar,
    Edit,
    Delete,
    Stories,
    Report,
    Sync,
}

/// Each verb with its button's id and its keywords. The first whose keywords are in a message wins.
const VERBS: [(Verb, &str, &[&str]); 8] = [
    (Verb::Report, "report", &["report", "download", "报告", "下载"]),
    (Verb::Stories, "stories", &["stories", "story", "故事"]),
    (Verb::Similar, "similar", &["similar", "duplicate", "相似", "类似", "重复"]),
    (Verb::Sync, "sync", &["jira", "sync", "同步"]),
    (Verb::Analyse, "analyse", &["analy", "check", "review", "分析", "检查", "评审"]),
    (Verb::Edit, "edit", &["edit", "change", "update", "编辑", "修改"]),
    (Verb::Delete, "delete", &["delete", "remove", "删"]),
    (Verb::View, "view", &[]),
];

macro_rules! patterns {
    ($($name:ident = $pattern:expr;)*) => {$(
        static $name: LazyLock<Regex> = LazyLock::new(|| Regex::new($pattern).expect("the pattern is valid"));
    )*};
}
pub(super) use patterns;

patterns! {
    ID = r"(?i)REQ-[0-9]{1,12}-[0-9]{1,12}";
    NEW = r"(?xi) ^[^:：最]*? (?:
        (?:\b(?:new|add|create|submit|file|raise)\s+(?:(?:an?|new|another)\s+)*) (?:\w+\s)? requirement\b
        | (?:提|提交|提出|新建|创建|添加|新增)(?:一个|一条|个)?(?:新的?)?需求 | 新的?需求 )";
    FIND = r"(?xi) ^[^:：]*? (?:
        \b(?:find|search)\s+(?:for\s+)?(?:similar(?:\s+requirements?)?|requirements?)\b(?:\s+(?:to|for|about|like)\b)?
        | \bsimilar\s+requirements?\b(?:\s+to\b)? | (?:查找|搜索)(?:相似|类似)?的?需求 | (?:相似|类似)的?需求 )";
    LIST = r"(?i)\b(?:list|show|all|my)\b.*\brequirements\b|\brequirements? list\b|需求列表|(?:查看|列出|所有|全部|我的).*需求";
    HELP = r"(?i)\bhelp\b|\bhow\b|帮助|怎么|如何";
    SUBJECT = r"(?i)\brequirements?\b|需求";
    COMMAND = r"(?i)^(?:(new|新建)|(list|列表)|(find|search|similar|查找|搜索)|(help|帮助)|(menu|菜单))(?:[\s:：]|$)";
    PRIORITY = r"(?-u:\b)[Pp]([0-3])(?-u:\b)";
    SENTENCE_END = r"[。！？；\n]|[.!?;](?:\s|$)";
}

impl<'a> Intent<'a> {
    /// What a message asks of the app, if it speaks of requirements at all.
    pub(super) fn of(message: &'a str) -> Option<Self> {
        let after = |pattern: &Regex| pattern.find(message).map(|found| tidy(&message[found.end()..]));
        let id = ID.find(message);
        if let Some(found) = NEW.find(message).filter(|new| id.is_none_or(|id| new.end() <= id.start())) {
            return Some(Self::New(tidy(&message[found.end()..])));
        }
        Some(match (id, after(&FIND)) {
            (Some(id), _) => Self::On(Verb::in_message(message), id.as_str().to_uppercase()),
            (_, Some(words)) => Self::Find(words),
            _ if LIST.is_match(message) => Self::List,
            _ if !SUBJECT.is_match(message) => return None,
            _ if HELP.is_match(message) => Self::Help,
            _ => Self::Menu,
        })
    }

    /// What a request that is known to be for the app asks. One word will do, and other text is a new requirement.
    pub(super) fn of_request(request: &'a str) -> Self {
        let request = request.trim();
        let command = COMMAND.captures(request).map(|found| {
            let rest = tidy(&request[found.get_match().end()..]);
            match (1..found.len()).find(|group| found.get(*group).is_some()) {
                Some(1) => Self::New(rest),
                Some(2) => Self::List,
                Some(3) => Self::Find(rest),
                Some(4) => Self::Help,
                _ => Self::Menu,
            }
        });
        match (Self::of(request), command) {
            (Some(said @ Self::New(_)), _) => said,
            (_, Some(new @ Self::New(_))) => new,
            (None | Some(Self::Menu), Some(command)) => command,
            (Some(said), _) => said,
            (None, None) if request.is_empty() => Self::Menu,
            (None, None) => Self::New(request),
        }
    }
}

impl Verb {
    /// Whether it is for the requirement's author and administrators alone.
    pub(super) fn changes(self) -> bool {
        !matches!(self, Self::View | Self::Similar | Self::Report)
    }

    pub(super) fn id(self) -> &'static str {
        VERBS.iter().find(|entry| entry.0 == self).map_or("", |entry| entry.1)
    }

    pub(super) fn with_id(id: &str) -> Option<Self> {
        VERBS.iter().find(|entry| entry.1 == id).map(|entry| entry.0)
    }

    fn in_message(message: &str) -> Self {
        let message = message.to_lowercase();
        VERBS.iter().find(|entry| entry.2.iter().any(|word| message.contains(word))).map_or(Self::View, |entry| entry.0)
    }
}

/// The form's first values: all the words as the description, and their first sentence as the title.
pub(super) fn prefill(words: &str) -> Draft {
    let sentence = SENTENCE_END.split(words).next().unwrap_or_default().trim();
    let title = match sentence.char_indices().nth(PREFILLED_TITLE) {
        Some((end, _)) => sentence[..end].rsplit_once([' ', '，']).map_or(&sentence[..end], |(start, _)| start),
        None => sentence,
    };
    let priority = PRIORITY.captures(words).map(|found| format!("P{}", &found[1])).unwrap_or_default();
    Draft { title: title.into(), description: words.into(), priority, ..Draft::default() }
}

fn tidy(words: &str) -> &str {
    words.trim_start_matches(|c: char| c.is_whitespace() || ":：,，.。!！?？—".contains(c)).trim_end()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn on(verb: Verb) -> Intent<'static> {
        Intent::On(verb, "REQ-20270102-001".into())
    }

    #[test]
    fn reads_messages_in_both_languages() {
        for (message, intent) in [
            ("我要提一个新需求：批量导入 Excel", Some(Intent::New("批量导入 Excel"))),
            ("I'd like to add a security requirement.", Some(Intent::New(""))),
            ("new requirement: like REQ-20270102-001", Some(Intent::New("like REQ-20270102-001"))),
            ("查看需求 REQ-20270102-001", Some(on(Verb::View))),
            ("show req-20270102-001", Some(on(Verb::View))),
            ("分析REQ-20270102-001", Some(on(Verb::Analyse))),
            ("查看REQ-20270102-001的分析报告", Some(on(Verb::Report))),
            ("find similar to REQ-20270102-001", Some(on(Verb::Similar))),
            ("find requirements about export", Some(Intent::Find("export"))),
            ("查找相似需求：导出", Some(Intent::Find("导出"))),
            ("查看最新需求", Some(Intent::List)),
            ("查看我提交的需求", Some(Intent::List)),
            ("show my new requirements", Some(Intent::List)),
            ("help with requirements", Some(Intent::Help)),
            ("需求分析", Some(Intent::Menu)),
            ("你好", None),
            ("list the tools", None),
        ] {
            assert_eq!(Intent::of(message), intent, "{message}");
        }
    }

    #[test]
    fn a_request_needs_no_subject() {
        for (request, intent) in [
            ("", Intent::Menu),
            ("list", Intent::List),
            ("find export", Intent::Find("export")),
            ("new requirement: Export", Intent::New("Export")),
            ("new List all requirements by owner", Intent::New("List all requirements by owner")),
            ("similar REQ-20270102-001", on(Verb::Similar)),
            ("Newsletters go out weekly", Intent::New("Newsletters go out weekly")),
        ] {
            assert_eq!(Intent::of_request(request), intent, "{request}");
        }
    }

    #[test]
    fn prefills_a_title_and_a_priority() {
        let draft = prefill("Export v1.2 as CSV. It is p1.");
        assert_eq!((&*draft.title, &*draft.priority), ("Export v1.2 as CSV", "P1"));
        assert_eq!(prefill(&"导".repeat(300)).title.chars().count(), PREFILLED_TITLE);
        assert_eq!(prefill("P2P transfers").priority, "");
    }
}
