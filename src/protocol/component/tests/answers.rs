use proptest::prelude::*;
use serde_json::{Value, json};

use super::kind;
use crate::protocol::{Field, Payload};

/// `Err` holds a part of the message.
#[track_caller]
fn check(mut field: Value, cases: &[(Value, Result<Value, &str>)]) {
    (field["name"], field["label"]) = (json!("f"), json!("F"));
    let field: Field = serde_json::from_value(field).unwrap();
    for (given, expected) in cases {
        match (field.accept(given), expected) {
            (Ok(value), Ok(expected)) => {
                assert_eq!(value, *expected, "{given}");
                assert_eq!(field.accept(&value).as_ref(), Ok(expected), "{given}, accepted again");
                let post: Vec<_> = field.inputs(&value).into_iter().map(|it| (field.input_name(), it)).collect();
                assert_eq!(field.accept(&field.posted(&post)).as_ref(), Ok(expected), "{given}, shown and posted");
            }
            (Err(message), Err(part)) => assert!(message.contains(part), "{given}: {message}"),
            (got, _) => panic!("{given} gave {got:?}, not {expected:?}"),
        }
    }
}

fn ok(given: impl Into<Value>, value: impl Into<Value>) -> (Value, Result<Value, &'static str>) {
    (given.into(), Ok(value.into()))
}

fn no(given: impl Into<Value>, part: &str) -> (Value, Result<Value, &str>) {
    (given.into(), Err(part))
}

#[test]
fn numbers() {
    let forms =
        ["1,234.5", "1 234,5", "1.234,5", "1'234.5", "１，２３４．５", "1\u{202f}234,50", "+1234.5", "1.2345e3"];
    check(json!({"type": "number"}), &forms.map(|typed| ok(typed, 1234.5)));
    let junk = ["abc", "1,2,3", "12 34", "1.2.3", "NaN", "inf", "-", ".", "5 kg", "--1", "1e", "1,23.4"];
    check(json!({"type": "number"}), &junk.map(|typed| no(typed, "Enter a number")));
    check(
        json!({"type": "number"}),
        &[
            ok("−7", -7),
            ok("0,125", 0.125),
            ok(".5", 0.5),
            ok("1,23,456", 123_456),
            ok("1.234.567", 1_234_567),
            ok("1.5万", 15_000),
            ok(1.234, 1.234),
            ok(2.0, 2),
            ok(" ", Value::Null),
            ok("9007199254740993", 9_007_199_254_740_993_i64),
            no("1,234", "1234 or 1.2340"),
            no("1.234", "1234 or 1.2340"),
            no("1e999", "too large"),
            no("99999999999999999999", "too large"),
        ],
    );
    check(
        json!({"type": "number", "integer": true, "min": 1, "max": 2000}),
        &[ok("1,234", 1234), ok("1.234", 1234), no("1.000", "could be"), no("1.5", "whole"), no(0, "from 1 to 2000")],
    );
}

#[test]
fn dates() {
    let forms = [
        "2027-01-02",
        "2027/1/2",
        "2027年1月2日",
        "2 Jan 2027",
        "Sat, January 2nd, 2027",
        "20270102",
        "２０２７．１．２",
    ];
    check(json!({"type": "date"}), &forms.map(|typed| ok(typed, "2027-01-02")));
    check(
        json!({"type": "date", "min": "2027-01-01"}),
        &[
            ok("13/01/2027", "2027-01-13"),
            ok("1/13/2027", "2027-01-13"),
            ok("3.3.2027", "2027-03-03"),
            ok("2028-2-29", "2028-02-29"),
            no("01/02/2027", "2027-01-02 or 2027-02-01"),
            no("2027-02-29", "no such day"),
            no("1/2/27", "full year"),
            no("tomorrow", "Enter a date"),
            no("2026-12-31", "later"),
        ],
    );
}

#[test]
fn text() {
    check(
        json!({"required": true, "maxLength": 3}),
        &[
            ok(" a\0\nb\u{202e} ", "a b"),
            ok("需求单", "需求单"),
            no("abcd", "at most 3"),
            no(" \u{200b}", "Fill in"),
            no(json!({}), "single"),
        ],
    );
    check(json!({"type": "textarea", "minLength": 2}), &[ok("a\r\n\tb\n", "a\n\tb"), no("a", "at least 2")]);
    check(json!({"pattern": "a|b\\d"}), &[ok("b1", "b1"), no("ab1", "pattern")]);
    check(json!({"type": "email"}), &[ok("a+b@例子.cn", "a+b@例子.cn"), no("a@b", "email"), no("a@b@c.d", "email")]);
    check(json!({"json": true}), &[ok("[1]", "[1]"), no("[1", "JSON")]);
}

#[test]
fn choices() {
    let options =
        json!([{"id": "a", "label": "A"}, {"id": "b", "label": "B"}, {"id": "c", "label": "C", "disabled": true}]);
    check(
        json!({"type": "radio", "options": options}),
        &[ok("a", "a"), no("x", "offered"), no("c", "C is not"), no(["a"], "single")],
    );
    check(
        json!({"type": "multi_select", "options": options, "required": true}),
        &[ok(["b", "a", "b"], ["a", "b"]), ok("a", ["a"]), no(json!([]), "Choose"), no(["a", "x"], "offered")],
    );
    check(json!({"type": "checkbox"}), &[ok("on", true), ok(Value::Null, false), no("maybe", "true or false")]);
    check(json!({"type": "checkbox", "required": true}), &[ok(true, true), no(false, "Tick")]);
}

#[test]
fn only_what_was_offered_is_accepted() {
    let options = json!([{"id": "a", "label": "A"}, {"id": "b", "label": "B"}]);
    let selection = json!({"type": "selection", "title": "T", "options": options});
    let form = json!({"type": "form", "title": "T", "fields": [{"name": "n", "label": "N", "required": true}]});
    let table = |selectable| json!({"type": "table", "columns": ["C"], "rows": [["x"]], "selectable": selectable});
    for (component, payload, fields) in [
        (selection.clone(), json!({"type": "select", "selectedId": "x"}), "selectedId"),
        (selection.clone(), json!({"type": "select", "selectedId": ["a", "b"]}), "selectedId"),
        (selection, json!({"type": "cancel"}), "payload"),
        (form, json!({"type": "submit", "formData": {"extra": 1}}), "n extra"),
        (table(true), json!({"type": "row_select", "rowIndex": 1}), "rowIndex"),
        (table(false), json!({"type": "row_select", "rowIndex": 0}), "payload"),
        (json!({"type": "action_buttons", "buttons": options}), json!({"type": "click", "actionId": "x"}), "actionId"),
    ] {
        let faults = kind(component).accept(serde_json::from_value(payload).unwrap()).unwrap_err();
        assert_eq!(faults.iter().map(|(field, _)| field).collect::<Vec<_>>().join(" "), fields);
    }
}

#[test]
fn posts_become_described_payloads() {
    let options = json!([{"id": "a", "label": "A"}, {"id": "b", "label": "B"}]);
    let form = json!({"type": "form", "title": "T", "fields": [{"name": "cancel", "label": "N", "required": true}]});
    for (component, post, line) in [
        (
            json!({"type": "selection", "title": "T", "options": options, "allowMultiple": true}),
            "selectedId=b&selectedId=a",
            "A, B",
        ),
        (form.clone(), "field.cancel=x&other=y", "Submitted T"),
        (form, "cancel=true", "Cancelled"),
        (json!({"type": "confirmation", "title": "T"}), "confirmed=true", "Confirmed"),
        (json!({"type": "card", "title": "T", "actions": options}), "actionId=b", "B"),
        (json!({"type": "table", "columns": ["C"], "rows": [["x"], ["y"]], "selectable": true}), "rowIndex=1", "y"),
    ] {
        let post: Vec<_> = url::form_urlencoded::parse(post.as_bytes()).into_owned().collect();
        let kind = kind(component);
        let payload: Payload = kind.payload_from_form(&post).unwrap();
        assert_eq!(kind.describe(&payload), line);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn an_accepted_value_is_accepted_unchanged(typed in "[0-9０-９,. /eE年月万a\\-\u{0}\r\n]{0,12}", name in "number|date|text|textarea") {
        let field: Field = serde_json::from_value(json!({"name": "f", "label": "F", "type": name})).unwrap();
        if let Ok(value) = field.accept(&typed.into()) {
            prop_assert_eq!(field.accept(&value), Ok(value));
        }
    }
}
