use super::super::read::{Unreadable, isolated};
use super::*;

const GUIDE: &str = "# Guide\n\nHello.\n\n## Refunds\n\nMoney comes back\nin five days. 退款\n";

#[tokio::test]
async fn a_file_reads_the_same_however_it_was_saved() {
    let [little, big, windows, mac] = crate::saved::spellings(GUIDE);
    let library = Library::of(&[
        ("plain.md", GUIDE.as_bytes()),
        ("WINDOWS.MD", &windows),
        ("a/b c/little.Markdown", &little),
        ("big.md", &big),
        ("mac.md", &mac),
    ])
    .await;
    assert_eq!(library.found("money", "text").await, ["Money comes back\nin five days. 退款"; 5]);
    assert_eq!(library.found("money", "place").await, ["Refunds, lines 7–8"; 5]);
    assert_eq!(library.found("money", "title").await, ["Guide"; 5]);
    assert_eq!(library.found("little", "file").await[0], "a/b c/little.Markdown");
    library.check_problems(&[]);
}

#[tokio::test]
async fn markdown_is_cut_at_its_real_headings() {
    let text = "---\ntitle: \"Set-up\"\n---\nInstall\n=======\n```sh\n# comment\nmake\n```\n## *Empty*\n## Last\nend";
    let library = Library::of(&[("notes.md", text.as_bytes())]).await;
    assert_eq!(library.found("comment", "title").await, ["Set-up"]);
    assert_eq!(library.found("comment", "place").await, ["Install, lines 6–9"]);
    assert_eq!(library.found("empty", "place").await, ["Install › Empty"]);
    assert_eq!(library.found("end", "place").await, ["Install › Last, line 12"]);
}

#[tokio::test]
async fn long_text_is_cut_into_passages_that_know_their_lines() {
    let lines: String = (1..=300).map(|line| format!("This is line n{line} of the log.\n")).collect();
    let library = Library::of(&[("log.txt", lines.as_bytes()), ("run.txt", "长".repeat(1000).as_bytes())]).await;
    let text = library.found("n250", "text").await.concat();
    let numbers: Vec<_> = text.lines().map(|line| &line.split(' ').nth(3).unwrap()[1..]).collect();
    assert!(text.len() <= 1200 && numbers.contains(&"250"));
    assert_eq!(library.found("n250", "place").await, [format!("lines {}–{}", numbers[0], numbers.last().unwrap())]);
    assert_eq!(library.found("长", "text").await.concat().chars().count(), 1000);
}

#[tokio::test]
async fn a_spreadsheets_rows_are_found() {
    let library = Library::of(&[("Stock.CSV", "\u{feff}item;price\r\n;\r\nkettle;12,50\r\n".as_bytes())]).await;
    assert_eq!(library.found("kettle", "text").await, ["item;price\n;\nkettle;12,50"]);
}

#[tokio::test]
async fn html_gives_only_what_a_reader_sees() {
    let page = "<!doctype html><TITLE>Fish &amp; chips</TITLE><style>p { hidden: 1 }</style>\
                <script>if (a < b) hidden('<p>')</script><nav><nav>hidden</nav>hidden</nav><!-- hidden -->\
                <svg><title>hidden</title></svg><svg/><h2>Pri<b>ces</b></h2><p>Cod\n  is&nbsp;fr<i>ied</i><p>Daily\
                <table><tr><td>Small<td>5 €</table>";
    let library = Library::of(&[("menu.HTM", page.as_bytes())]).await;
    assert_eq!(library.found("fry fried", "text").await, ["Cod is fried\n\nDaily\n\nSmall | 5 €"]);
    assert_eq!(library.found("cod", "title").await, ["Fish & chips"]);
    assert_eq!(library.found("cod", "place").await, ["Prices"]);
    assert!(library.found("hidden", "text").await.is_empty());
}

#[tokio::test]
async fn what_cannot_be_read_is_named_and_clutter_is_not() {
    let mut library = Library::new();
    for clutter in [".a.md", ".git/a.md", "~$a.docx", "a.md~", "#a.md#", "a.md.swp", "__MACOSX/._a.md", "a.png"] {
        library.write(clutter, "clutter");
    }
    library.write("empty.txt", "");
    library.write("gbk.txt", b"\xcd\xcb\xbb\xf5");
    library.write("plan.docx", "PK");
    library.write("unmarked.txt", "h\0i\0");
    fs::File::create(library.path("huge.txt")).unwrap().set_len(11 << 20).unwrap();
    library.start().await;
    library.check_problems(&[
        ("gbk.txt", "Save it as UTF-8"),
        ("huge.txt", "limit of 10 MB"),
        ("plan.docx", "Save it as PDF"),
        ("unmarked.txt", "byte order mark"),
    ]);
    let result = library.search("clutter").await.0.unwrap();
    assert_eq!(result["hits"], json!([]));
    assert!(result["warning"].as_str().unwrap().contains("could not be read in full: 4"));
}

#[cfg(unix)]
#[tokio::test]
async fn links_are_followed_only_within_the_folder_and_only_once() {
    let mut library = Library::new();
    library.write("real/a.md", "inside");
    library.write("..data/b.md", "mounted");
    library.write("../private/c.md", "outside");
    for (link, target) in [
        ("real/loop", ".."),
        ("twin", "real"),
        ("b.md", "..data/b.md"),
        ("c.md", "../private/c.md"),
        ("out", "../private"),
        ("self.md", "self.md"),
        (".#a.md", "nowhere"),
    ] {
        std::os::unix::fs::symlink(target, library.path(link)).unwrap();
    }
    library.start().await;
    assert_eq!(library.found("inside outside", "file").await, ["real/a.md"]);
    assert_eq!(library.found("mounted", "file").await, ["b.md"]);
    library.check_problems(&[("c.md", "outside the folder"), ("out", "outside the folder"), ("self.md", "opened")]);
}

#[tokio::test]
async fn a_reader_that_panics_or_hangs_fails_alone() {
    let crashed = isolated(Duration::from_secs(60), || -> u8 { panic!("on purpose") }).await;
    assert!(matches!(crashed, Err(Unreadable::Crashed)));
    let (_held, never) = std::sync::mpsc::channel::<()>();
    assert!(matches!(isolated(Duration::from_millis(1), move || never.recv()).await, Err(Unreadable::TooSlow)));
}
