//! Streaming gives what a full render gives, for a bounded cost, and leaves finished nodes alone.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::documents;
use super::page::Page;
use crate::markdown::Progress::{Finished, Streaming};
use crate::markdown::{html, to_html};

/// `PROPTEST_CASES` asks for a longer search.
fn seeded(share: u32) -> Config {
    let config = Config::default();
    Config { cases: config.cases * share / 100, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..config }
}

/// The prefixes of `text` that chunks of these sizes make.
fn prefixes<'t>(text: &'t str, sizes: &[usize]) -> impl Iterator<Item = &'t str> {
    sizes.iter().cycle().scan(0, |end, size| {
        (*end < text.len()).then(|| {
            *end = text.ceil_char_boundary(*end + size);
            &text[..*end]
        })
    })
}

fn check(text: &str, sizes: &[usize]) -> Result<(), TestCaseError> {
    let mut page = Page::new();
    for prefix in prefixes(text, sizes) {
        page.show(prefix, Streaming);
        same(&page.html(), &html(prefix, Streaming, Default::default(), ""))?;
    }
    page.show(text, Finished);
    same(&page.html(), &to_html(text))
}

/// Reports only the place where they part, as the documents are long.
fn same(streamed: &str, full: &str) -> Result<(), TestCaseError> {
    let agreed = streamed.chars().zip(full.chars()).take_while(|(a, b)| a == b).count();
    let around = |html: &str| html.chars().skip(agreed.saturating_sub(80)).take(200).collect::<String>();
    prop_assert!(streamed == full, "streamed {:?}\nin full {:?}", around(streamed), around(full));
    Ok(())
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn any_chunking_equals_a_full_render(text in documents::tangled(), sizes in vec(1..9_usize, 1..5)) {
        check(&text, &sizes)?;
    }

    #[test]
    fn a_replaced_text_equals_a_full_render(first in documents::tangled(), second in documents::tangled()) {
        let mut page = Page::new();
        page.show(&first, Streaming);
        page.show(&second, Finished);
        prop_assert_eq!(page.html(), to_html(&second));
    }
}

proptest! {
    #![proptest_config(seeded(15))]

    #[test]
    fn any_chunking_of_a_long_block_equals_a_full_render(text in documents::long(), sizes in vec(1..40_usize, 1..5)) {
        let scale = text.len() / 1000 + 1;
        check(&text, &sizes.iter().map(|size| size * scale).collect::<Vec<_>>())?;
    }
}

const SENTENCE: &str = "The worker reads **each record** and [its schema](https://e.org/s), then calls `send()`. ";

/// Answers of one shape each, about `size` bytes long.
fn answers(size: usize) -> Vec<(&'static str, String)> {
    let answer = |opening: &str, part: &str| opening.to_owned() + &part.repeat(size / part.len());
    let table = "| n | name |\n|---|---:|\n";
    let row = "| 12 | a `key` |\n";
    let mixed = format!("## Title\n\n{SENTENCE}\n\n- [ ] one\n- two\n\n```rust\nlet a = 1;\n```\n\n{table}{row}\n");
    vec![
        ("mixed", answer("", &mixed)),
        ("code", answer("```rust\n", "    let a = b[0] * c_d;\n")),
        ("table", answer(table, row)),
        ("list", answer("", &format!("- {SENTENCE}\n"))),
        ("loose list", answer("", &format!("1. {SENTENCE}\n\n"))),
        ("nested list", answer("- top\n  - middle\n", &format!("    - {SENTENCE}\n"))),
        ("code in a list", answer("1. Run:\n   ```\n", "   make all\n")),
        ("quote", answer("", &format!("> {SENTENCE}\n"))),
        ("lines", answer("", &format!("{SENTENCE}\n"))),
        ("one line", answer("", SENTENCE)),
        ("Chinese", answer("", "系统会**逐条检查**记录。然后生成报告。")),
        ("raw HTML", answer("<div>\n", "<p>Some text</p>\n")),
    ]
}

/// The work of streaming `text` in chunks of `size` bytes: in all, and for the dearest chunk.
fn work(text: &str, size: usize) -> (usize, usize) {
    let mut page = Page::new();
    let sizes = [size];
    let each = prefixes(text, &sizes).map(|prefix| {
        let before = page.stream.total_work;
        page.show(prefix, Streaming);
        page.stream.total_work - before
    });
    each.fold((0, 0), |(total, most), work| (total + work, most.max(work)))
}

#[test]
fn no_update_of_a_long_answer_parses_more_than_its_end() {
    // 160 KB is about 40,000 tokens.
    for (shape, text) in answers(160_000) {
        let (_, most) = work(&text, 499);
        assert!(most < 10_000, "{shape}: {most}");
    }
}

#[test]
fn streaming_an_ordinary_answer_only_adds_nodes() {
    for (shape, text) in answers(1200) {
        let mut page = Page::new();
        for prefix in prefixes(&text, &[1]) {
            // A tag is a paragraph until it is known to start raw HTML.
            let allowed = usize::from(shape == "raw HTML" && prefix.len() < 6);
            assert!(page.show(prefix, Streaming) <= allowed, "{shape}: {prefix:?}");
        }
        assert_eq!(page.show(&text, Finished), 0, "{shape}");
    }
}

#[test]
fn a_late_definition_changes_only_the_text_that_uses_it() {
    let text = "One.\n\nSee [a].\n\nThree.\n\n[a]: /there\n";
    let mut page = Page::new();
    page.show(&text[..24], Streaming);
    assert_eq!(page.show(text, Streaming), 0);
    assert_eq!(page.html(), r#"<p>One.</p><p>See <a href="/there">a</a>.</p><p>Three.</p>"#);
}

#[test]
fn hostile_text_costs_linear_work_on_a_small_stack() {
    let parts = [">", "> - ", "*a ", "**a*", "[", "![", "[a](", "`a``", "<a ", "a|", "\\", "&", "a", "[a]: b\n", "\n"];
    let test = move || {
        let wide_table = format!("{}\n{}\n", "a|".repeat(50), "-|".repeat(50)) + &"b\n".repeat(1000);
        let nested = ["*a ".repeat(8000), "b* ".repeat(8000)].concat();
        let repeated = parts.map(|part| part.repeat(48_000 / part.len()) + "a");
        for text in repeated.into_iter().chain([wide_table, nested]) {
            let mut page = Page::new();
            page.show(&text[..text.len() / 2], Streaming);
            page.show(&text, Finished);
            assert_eq!(page.html(), to_html(&text));
        }
        // An unclosed bracket keeps the whole paragraph open.
        let text = "[".to_owned() + &"word ".repeat(40_000);
        let (total, _) = work(&text, 200);
        assert!(total < text.len() * 80, "{total}");
    };
    std::thread::Builder::new().stack_size(512 * 1024).spawn(test).unwrap().join().unwrap();
}

#[test]
fn text_shows_at_once_even_while_parsing_waits() {
    let text = "[".to_owned() + &"word ".repeat(8000);
    let mut page = Page::new();
    for prefix in prefixes(&text, &[100]).skip(150) {
        page.show(prefix, Streaming);
        assert_eq!(page.html().matches('w').count(), prefix.matches('w').count());
    }
    page.show(&text, Finished);
    assert_eq!(page.html(), to_html(&text));
}
