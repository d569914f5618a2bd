//! What particular texts look like.

use crate::markdown::{Progress, html, to_html};

#[track_caller]
fn check(text: &str, expected: &str) {
    assert_eq!(to_html(text).replace('"', "'"), expected, "{text:?}");
}

#[test]
fn renders_github_markdown() {
    check("# A\n*b* ~~c~~\n`d`\n\n---", "<h1>A</h1><p><em>b</em> <del>c</del><br><code>d</code></p><hr>");
    check("这是**重点。**然后", "<p>这是<strong>重点。</strong>然后</p>");
    check(
        "3. a\n\n   b",
        "<div class='gb-list' role='list'><ol role='none' start='3'><li role='listitem'>a<p>b</p></li></ol></div>",
    );
    check(
        "- [x] a",
        "<div class='gb-list' role='list'><ul role='none'><li role='listitem' class='gb-task'>\
         <input type='checkbox' disabled='' aria-label='Done' checked=''>a</li></ul></div>",
    );
    check(
        "a|b\n-|-:\nc",
        "<div class='gb-table' tabindex='0'><table><thead><tr><th>a</th><th align='right'>b</th></tr></thead>\
         <tbody><tr><td>c</td><td align='right'></td></tr></tbody></table></div>",
    );
    check(
        "```rust ignore\na < b\n```",
        "<div class='gb-code'><div class='gb-code-head'><span>rust</span><button type='button' class='gb-code-copy'>\
         Copy</button></div><pre tabindex='0'><code><span class='gb-group'>a &lt; b</span></code></pre>\
         <span data-end=''></span></div>",
    );
}

#[test]
fn a_long_list_keeps_its_numbers() {
    let html = to_html(&"1. a\n".repeat(20));
    assert_eq!(html.matches("role=\"list\"").count(), 1);
    assert_eq!(html.split_once("start=\"16\"").unwrap().0.matches("<li").count(), 15);
}

#[test]
fn raw_html_is_text() {
    check("a <img src=x onerror=y>", "<p>a &lt;img src=x onerror=y&gt;</p>");
    check("<script>a</script>", "<p class='gb-raw'><span class='gb-group'>&lt;script&gt;a&lt;/script&gt;</span></p>");
    check("[a](</\"b> '\" c=\"')", "<p><a href='/&quot;b' title='&quot; c=&quot;'>a</a></p>");
}

#[test]
fn links_keep_only_safe_addresses() {
    for url in ["#top", "/c/1?a=b:c", "notes.md", "mailto:me@e.org"] {
        check(&format!("[a]({url})"), &format!("<p><a href='{url}'>a</a></p>"));
    }
    for url in ["https://e.org", "HTTP://e.org", "//e.org", r"/\e.org"] {
        let expected = format!("<p><a target='_blank' rel='noopener noreferrer' href='{url}'>a</a></p>");
        check(&format!("[a]({url})"), &expected);
    }
    let refused = ["javascript:b", "JavaScript&colon;b", "java&#9;script:b", "&#32;//e.org", "data:,b", "http:e.org"];
    for url in refused {
        check(&format!("[a]({url})"), "<p><a>a</a></p>");
    }
    check("<javascript:b>", "<p><a>javascript:b</a></p>");
}

#[test]
fn only_stored_images_load_by_themselves() {
    let stored = format!("/api/files/{}/a%20b.png", "0".repeat(32));
    check(&format!("![a]({stored})"), &format!("<p><img src='{stored}' alt='a' loading='lazy'></p>"));
    check("![a](data:image/png,b)", "<p>a</p>");
    check("![a](/&#9;/e.org)", "<p>a</p>");
    for (url, host) in [
        ("https://e.org/a?secret", "e.org"),
        ("https://trusted.org@e.org", "e.org"),
        (r"https://e.org\a@trusted.org", "e.org"),
        ("//e.org/api/files/1", "e.org"),
        (r"/\e.org", "e.org"),
        ("/api/files/../other", "this site"),
        ("/api/files/%2e%2e/other", "this site"),
        ("/api/files/00000000000000000000000000000000/../../other", "this site"),
    ] {
        let expected = format!(
            "<p><button type='button' class='gb-image' data-src='{url}' data-alt='a'>a\
             <small>Load image from {host}</small></button></p>"
        );
        check(&format!("![a]({url})"), &expected);
    }
}

#[test]
fn half_written_syntax_looks_as_it_will() {
    for (partial, like) in [
        ("a **bo", "a **bo**"),
        ("a **bold*", "a **bold**"),
        ("a **b *c", "a **b *c***"),
        ("是**重", "是**重**"),
        ("a ~~b", "a ~~b~~"),
        ("a `__co", "a `__co`"),
        ("**a `b", "**a `b`**"),
        ("a [te", "a [te]()"),
        ("a [text](https://e.o", "a [text]()"),
        ("a ![alt](/api/files/1", "a alt"),
        ("a\n\n| b | c |\n|--", "a"),
        ("a\n| b", "a"),
        ("|a|\n|-|\n|**b", "|a|\n|-|\n|**b**"),
        ("a\n-", "a"),
        ("a\n\n#", "a"),
        ("a\n\n``", "a"),
        ("- a\n- [x", "- a"),
        ("1. a\n2", "1. a"),
        ("```\na\n``", "```\na"),
        ("a\n\n[b]: htt", "a"),
    ] {
        assert_eq!(html(partial, Progress::Streaming, Default::default(), ""), to_html(like), "{partial:?}");
    }
}

#[test]
fn stray_markers_stay_as_they_are_while_streaming() {
    for text in ["2*3 is", "2 * 3", "snake_case is", "about ~5", "a[0 is", "see [1] and", r"\*a", "*.rs", "```\n**a"] {
        assert_eq!(html(text, Progress::Streaming, Default::default(), ""), to_html(text), "{text:?}");
    }
}

#[test]
fn only_the_addresses_of_stored_files_move_under_a_base() {
    let file = format!("/api/files/{}/a.png", "0".repeat(32));
    assert_eq!(
        html(&format!("[a]({file}) ![b]({file}) [c](/help)"), Progress::Finished, Default::default(), "/agent"),
        format!(
            r#"<p><a target="_blank" href="/agent{file}" rel="external">a</a> <img src="/agent{file}" alt="b" loading="lazy"> <a href="/help">c</a></p>"#
        )
    );
}
