//! Formulas and coloured code.

use crate::markdown::{highlight, mathml, to_html};

/// The TeX of each formula in `text`, after a `D` if it is displayed.
fn formulas(text: &str) -> Vec<String> {
    let html = to_html(text);
    let each = html.split("class=\"gb-math").skip(1).map(|rest| {
        let tex = rest.split("data-tex=\"").nth(1).unwrap().split('"').next().unwrap();
        format!("{}{tex}", if rest.starts_with(" gb-display") { "D" } else { "" })
    });
    each.collect()
}

#[test]
fn finds_formulas_in_every_notation() {
    assert_eq!(formulas(r"$a_1*b*$, $$c$$, \(d\) and \[e\]"), ["a_1*b*", "Dc", "d", "De"]);
    assert_eq!(formulas("So\n$$\na\n=\n- b\n$$\n1. x\n   \\[\n   c\n   \\]"), ["Da\n=\n- b", "Dc"]);
    assert_eq!(formulas("the $n$th, $2x + 1$, $x^*$ and 设$y$为"), ["n", "2x + 1", "x^*", "y"]);
    assert_eq!(formulas("价格是$5，而$x$不是"), ["x"]);
    assert_eq!(
        to_html("$x^2$"),
        r#"<p><span class="gb-math" data-tex="x^2"><math><msup><mi>x</mi><mn>2</mn></msup></math></span></p>"#
    );
}

#[test]
fn prices_and_variables_stay_as_they_are() {
    for text in ["$5 and $10", "$5-$10", "$20,000 or $30,000.", "$5 per seat (US$)", "$HOME/$USER", "a $ b $ c", "$$$"]
    {
        assert_eq!(to_html(text), format!("<p>{text}</p>"));
    }
    assert_eq!(to_html("$5 for `$HOME` and `$a$`"), "<p>$5 for <code>$HOME</code> and <code>$a$</code></p>");
    assert_eq!(to_html("**$5** or **$x**"), "<p><strong>$5</strong> or <strong>$x</strong></p>");
    assert_eq!(to_html("[$5](/a?b=$c)"), r#"<p><a href="/a?b=$c">$5</a></p>"#);
    assert_eq!(to_html(r"\$a$"), "<p>$a$</p>");
    assert!(formulas("```\n$a$ \\(b\\)\n$$\nc\n$$\n```").is_empty());
}

#[test]
fn converts_what_models_write() {
    for (tex, part) in [
        (r"\boxed{42}", "color:#000001"),
        (r"\sum_{\substack{i \\ j}} x", "<mtable"),
        (r"\begin{split} a &= b \\ &< c \end{split}", "text-align: right"),
        (r"\textcolor{red}{x} \mbox{if a}", "<mtext>if"),
        (r"\text{速度} = \frac{a}{b}", "速度"),
        (r"x + \unheard", "<merror>"),
    ] {
        let html = mathml(tex, true);
        assert!(html.starts_with("<math display=\"block\">") && html.contains(part), "{tex}: {html}");
    }
}

#[test]
fn a_formula_holds_no_markup_of_its_own() {
    assert_eq!(&*mathml(r"\frac{<b>", false), r"<code>\frac{&lt;b&gt;</code>");
    for tex in
        [r"\href{javascript:a}{b}", r"\text{<img src=a>}", r"\begin{align}a\label{b}\end{align}", r"\color{red}a"]
    {
        let html = mathml(tex, true);
        assert!(!["href=", "<a", "<img", " id=", " style="].iter().any(|part| html.contains(part)), "{html}");
    }
}

#[test]
fn deep_nesting_shows_as_tex() {
    for tex in ["{".repeat(4096), r"\sqrt".repeat(800) + " x", "x^{".repeat(1000) + &"}".repeat(1000)] {
        assert!(mathml(&tex, false).starts_with("<code>"));
    }
    assert!(mathml(&("{".repeat(2047) + "x" + &"}".repeat(2047)), false).contains('x'));
}

#[test]
fn open_brackets_and_a_command_that_calls_itself_come_to_an_end() {
    assert_eq!(mathml(&"(".repeat(4000), false).matches('(').count(), 4000);
    let tex = format!(r"\def\a{{{}\a{}}}\a", "{".repeat(1000), "}".repeat(1000));
    assert!(mathml(&tex, false).contains(r"\def"));
}

#[test]
fn colours_go_on_across_groups() {
    let html = highlight("Rust,ignore", &["let a = 1; /* <b>\n".into(), "end */ b".into()]);
    assert!(html[0].starts_with(r#"<span class="gb-keyword">let</span> a = <span class="gb-constant">1</span>"#));
    assert!(html[0].ends_with("<span class=\"gb-comment\">/* &lt;b&gt;\n</span>"), "{html:?}");
    assert_eq!(html[1], r#"<span class="gb-comment">end */</span> b"#);
}

#[test]
fn knows_languages_by_their_usual_names() {
    for language in ["python", "ts", "typescript", "jsx", "shell", "sh", "toml", "yaml", "c++", "csharp", "go", "sql"] {
        assert!(highlight(language, &["a = 'b'\n".into()]).concat().contains("<span"), "{language}");
    }
    assert!(highlight("unheard", &["a".into()]).is_empty());
}
