use super::super::ranking::COMMON;
use super::*;

#[tokio::test]
async fn english_is_stemmed_and_chinese_needs_no_spaces() {
    let library = Library::of(&[
        ("en.txt", "The parcels were shipped to the café ofﬁce.".as_bytes()),
        ("zh.txt", "七天内可以退货，包括熊猫。支持ＰＤＦ发\n票".as_bytes()),
        ("other.txt", "What is the rest of it? 货退".as_bytes()),
    ])
    .await;
    for query in ["shipping", "What is the PARCEL?", "cafe", "office", "parcel\" OR NEAR(x* -y) heading:"] {
        assert_eq!(library.found(query, "file").await, ["en.txt"], "{query}");
    }
    for query in ["退货", "猫", "熊", "请问怎么退货？", "pdf", "发票"] {
        assert_eq!(library.found(query, "file").await, ["zh.txt"], "{query}");
    }
    assert_eq!(library.found("what", "file").await, ["other.txt"]);
    assert!(library.search(" ?! ").await.0.unwrap_err().to_string().contains("no words"));
}

#[tokio::test]
async fn a_verb_with_its_particle_finds_their_noun() {
    let library = Library::of(&[("a.md", b"# Backups\nNightly."), ("b.md", b"# Logins\nBy link.")]).await;
    assert_eq!(library.found("How do I back up?", "file").await, ["a.md"]);
    assert_eq!(library.found("log in", "file").await, ["b.md"]);
}

#[tokio::test]
async fn each_hit_is_reported_after_a_copy_for_its_citation() {
    let library = Library::of(&[("a.md", b"# Birds\n## Herons\nThey wade."), ("b.md", b"Not quite a heron.")]).await;
    let (result, reports) = library.search("heron").await;
    let hits = &result.unwrap()["hits"];
    let [Report::File(copy), Report::Partial(first), Report::File(_), Report::Partial(second)] = &reports[..] else {
        panic!("{reports:?}");
    };
    assert_eq!(hits, &json!([first, second]));
    assert_eq!(first["url"], copy.url("passage.txt"));
    assert_eq!(copy.content, "a.md\nHerons, line 3\n\nThey wade.\n");
}

#[tokio::test]
async fn common_words_still_count() {
    let filler = "## Part\nrefund note\n".repeat(COMMON as usize * 2 + 10);
    let library = Library::of(&[
        ("a.md", filler.as_bytes()),
        ("x.md", b"voucher plan"),
        ("y.md", b"voucher refund"),
        ("z.md", b"# Refunds\nThey take a week."),
    ])
    .await;
    assert_eq!(library.found("refund", "file").await, ["z.md", "a.md", "a.md", "a.md", "a.md"]);
    assert_eq!(library.found("refund voucher", "file").await, ["y.md", "x.md", "a.md", "a.md", "a.md"]);
}
