use serde_json::{Value, json};

use super::masking;
use crate::tools::mask::{MARK, MaskConfig};

#[track_caller]
fn check(rules: &str, value: Value, shown: Value) {
    assert_eq!(masking(rules).value(&value).map(|masked| masked.shown), Some(shown));
}

#[test]
fn a_whole_name_marks_a_secret_in_any_spelling() {
    for name in ["password", "Secret", "apiKey", "API-Key", "access_token", "AUTHORIZATION"] {
        for secret in [json!("abc"), json!(1234), json!({ "a": ["b"] })] {
            check("", json!([{ name: secret, "n": 1 }]), json!([{ name: MARK, "n": 1 }]));
        }
    }
    let harmless = json!({
        "key": "a", "password_hint": "b", "secretary": "c", "secret": false, "password": null,
        "code": "struct Login { password: String }\nlogin(password=password)", "prose": "The secret: practice.",
    });
    assert_eq!(masking("").value(&harmless), None);
}

#[test]
fn a_long_value_is_masked_wherever_its_first_digit_is() {
    let (letters, dots) = ("a".repeat(2000), ".".repeat(2000));
    for value in [format!("{letters}1"), format!("a{dots}1"), format!("{{ hint: {letters}, pin: 1234 }}")] {
        check("", json!(format!("password: {value} b")), json!(format!("password: {MARK} b")));
    }
}

/// Work that grew with the square of these would take minutes, and 10 GB.
#[test]
fn text_that_repeats_itself_is_masked_in_one_reading() {
    for doubtful in ["password: {", "password:\\"].map(|piece| piece.repeat(10_000) + " ".repeat(600).as_str()) {
        check("", json!(format!("{doubtful}secret=abc")), json!(format!("{doubtful}secret={MARK}")));
    }
    let long = json!({ "password": "a".repeat(50_000), "note": format!("<{}>", "a".repeat(250_000)) });
    check("", long, json!({ "password": MARK, "note": format!("<{MARK}>") }));
    check("", json!(format!("password: 1{} b", "a".repeat(2000))), json!(format!("password: {MARK} b")));
}

#[test]
fn paths_reach_through_arrays_and_json_in_strings() {
    let rules = r#"{ path = "customer.id" }"#;
    check(
        rules,
        json!({ "orders": [{ "id": 1, "customer": [{ "id": 2 }] }] }),
        json!({ "orders": [{ "id": 1, "customer": [{ "id": MARK }] }] }),
    );
    check(
        rules,
        json!({ "text": r#"{"customer": {"id": 2}, "apiKey": "a"}"# }),
        json!({ "text": r#"{"customer":{"id":"[masked]"},"apiKey":"[masked]"}"# }),
    );
    check(rules, json!(r#"{"customer": {"id": "C-7"#), json!(r#"{"customer": {"id": "[masked]"#));
}

#[test]
fn a_masked_value_is_masked_where_it_recurs() {
    check(
        "",
        json!({ "url": "/a/t0ken-123/b", "t0ken-123": 1, "authorization": "Bearer t0ken-123" }),
        json!({ "url": "/a/[masked]/b", MARK: 1, "authorization": MARK }),
    );
    check(
        "",
        json!({ "note": "2024, not 120245", "password": 2024 }),
        json!({ "note": "[masked], not 120245", "password": MARK }),
    );
    check("", json!({ "password": "password" }), json!({ "password": MARK }));
}

#[test]
fn the_model_sees_only_what_a_rule_lets_it() {
    let masking = masking(r#"{ path = "parcel", model_sees = true }, { path = "password", model_sees = true }"#);
    let value = json!({ "parcel": { "number": "SF12345678", "password": "open-sesame" }, "note": "SF12345678 left" });
    let masked = masking.value(&value).unwrap();
    assert_eq!(masked.shown, json!({ "parcel": MARK, "note": "[masked] left" }));
    let for_model = json!({ "parcel": { "number": "SF12345678", "password": MARK }, "note": "SF12345678 left" });
    assert_eq!(masked.for_model, Some(for_model));
    assert_eq!(masked.secrets, ["SF12345678", "open-sesame"]);
    assert_eq!(masked.seen_by_model, ["SF12345678"]);

    let later = masking.with_known(masked.seen_by_model).value(&json!({ "q": "SF12345678" })).unwrap();
    assert_eq!((later.shown, later.for_model), (json!({ "q": MARK }), Some(json!({ "q": "SF12345678" }))));
    assert_eq!(masking.value(&json!({ "password": "a" })).unwrap().for_model, None);
}

#[test]
fn messages_lose_labelled_known_and_matching_values() {
    let masking = masking(r#"{ preset = "phone" }, { preset = "id_number" }, { preset = "email" }"#);
    let masking = masking.with_known(vec!["é\"quoted/1".into(), "short".into()]);
    for (message, shown) in [
        ("GET /a?api_key=abc&b=1 failed", "GET /a?api_key=[masked]&b=1 failed"),
        (r#"401: {"password": "a \" b", "c": 1}"#, r#"401: {"password": "[masked]", "c": 1}"#),
        (r#"said "{\"secret\":\"a\\\"b\"}""#, r#"said "{\"secret\":\"[masked]\"}""#),
        ("Authorization: Bearer a.b.c was refused", "Authorization: [masked] was refused"),
        ("API key: hunter, and hunter again", "API key: [masked], and [masked] again"),
        (r#"é"quoted/1, é\"quoted\/1, \u00e9\"quoted/1, short"#, "[masked], [masked], [masked], short"),
        ("电话13812345678，+44 20 7946 0958, (415) 555-0100", "电话[masked]，[masked], [masked]"),
        ("11010519491231002X 078-05-1120 a.b@shop.example", "[masked] [masked] [masked]"),
        ("key=1 at 1700000000000 on 2030-05-01", "key=1 at 1700000000000 on 2030-05-01"),
    ] {
        assert_eq!(masking.text(message), shown);
        assert_eq!(masking.text(shown), shown);
    }
}

#[test]
fn a_bad_rule_is_refused_at_its_line() {
    for (key, line, says) in [
        ("pattern = '('", 5, "unclosed group"),
        ("path = 'a..b'", 5, "joined by dots"),
        ("preset = 'fax'", 5, "\"phone\""),
        ("", 3, "exactly one"),
    ] {
        let text = format!("[[rules]]\npath = 'a'\n[[rules]]\nmodel_sees = true\n{key}");
        let error = toml::from_str::<MaskConfig>(&text).unwrap_err();
        assert!(error.message().contains(says), "{error}");
        assert_eq!(text[..error.span().unwrap().start].split('\n').count(), line, "{error}");
    }
}
