//! Damages valid JSON at random, and gives it to the readers of components, actions, imports and
//! models' streams. `GLASSBOX_FUZZ` multiplies the number of seeds.

mod ag_ui;
mod components;
mod import;
mod run;
mod streams;

use fastrand::Rng;
use serde_json::{Value, json};

const MARKUP: &str = "</textarea>\"><script>";

fn seeds(count: u64) -> impl Iterator<Item = (u64, Rng)> {
    let times: u64 = std::env::var("GLASSBOX_FUZZ").map_or(1, |times| times.parse().unwrap());
    (0..count * times).map(|seed| (seed, Rng::with_seed(seed)))
}

fn pointers(value: &Value, at: String, all: &mut Vec<String>) {
    match value {
        Value::Array(items) => {
            items.iter().enumerate().for_each(|(index, it)| pointers(it, format!("{at}/{index}"), all))
        }
        Value::Object(fields) => {
            for (name, field) in fields {
                pointers(field, format!("{at}/{}", name.replace('~', "~0").replace('/', "~1")), all);
            }
        }
        _ => {}
    }
    all.push(at);
}

/// Most changes keep a value's type, or little would get past serde.
fn damaged(mut whole: Value, dice: &mut Rng) -> Value {
    let texts = ["", " ", "\0", "-1", "1e999", "NaN", "9999-12-31", "(", "/0/*", "İß天\u{202e}👩‍🔬", MARKUP];
    let numbers = json!([0, 1, 2, -1, 0.1, 5e-324, 1.7e308, -1.7e308, u32::MAX, i64::MIN, i64::MAX, u64::MAX]);
    for _ in 0..dice.usize(1..4) {
        let mut all = Vec::new();
        pointers(&whole, String::new(), &mut all);
        let other = whole.pointer(&all[dice.usize(..all.len())]).cloned().unwrap();
        let value = whole.pointer_mut(&all[dice.usize(..all.len())]).unwrap();
        match (dice.u8(..8), &mut *value) {
            (0, _) => *value = other,
            (1, _) => *value = dice.choice([json!(null), json!([]), json!({}), json!(7), json!("7")]).unwrap(),
            (2, Value::String(text)) => *text = text.repeat(300),
            (_, Value::String(text)) => *text = dice.choice(texts).unwrap().into(),
            (_, Value::Number(_) | Value::Null) => *value = dice.choice(numbers.as_array().unwrap()).unwrap().clone(),
            (_, Value::Bool(flag)) => *flag ^= true,
            (2 | 3, Value::Array(items)) => items.truncate(dice.usize(..=items.len())),
            (4 | 5, Value::Array(items)) => dice.shuffle(items),
            (_, Value::Array(items)) => items.extend(dice.choice(items.clone())),
            (_, Value::Object(fields)) => fields.retain(|_, _| dice.u8(..4) > 0),
        }
    }
    whole
}

/// Damages a few of a stream's frames, their order, or its bytes.
fn damaged_stream(stream: &str, dice: &mut Rng) -> Vec<u8> {
    let mut frames: Vec<String> = stream.split_inclusive("\n\n").map(Into::into).chain([String::new()]).collect();
    for _ in 0..dice.usize(1..4) {
        let (one, other) = (dice.usize(..frames.len()), dice.usize(..frames.len()));
        let frame = frames[one].clone();
        let data = frame.split_once("data: ").and_then(|(head, data)| Some((head, serde_json::from_str(data).ok()?)));
        match (dice.u8(..6), data) {
            (0..3, Some((head, data))) => frames[one] = format!("{head}data: {}\n\n", damaged(data, dice)),
            (3, _) => frames[one].clear(),
            (4, _) => frames.insert(other, frame),
            _ => frames.swap(one, other),
        }
    }
    let mut bytes = frames.concat().into_bytes();
    let at = dice.usize(..=bytes.len());
    match dice.u8(..10) {
        0 => bytes.truncate(at),
        1 => bytes.insert(at, dice.choice(*b"\n\r\0\xff\"{}").unwrap()),
        _ => {}
    }
    bytes
}

/// The pieces in which a network might deliver these bytes.
fn cut<'a>(bytes: &'a [u8], dice: &mut Rng) -> Vec<&'a [u8]> {
    let mut ends: Vec<_> = (0..dice.usize(1..24)).map(|_| dice.usize(..=bytes.len())).chain([0, bytes.len()]).collect();
    ends.sort_unstable();
    ends.windows(2).map(|piece| &bytes[piece[0]..piece[1]]).collect()
}

/// The manual's examples of components, and of actions.
fn documented() -> (Vec<Value>, Vec<Value>) {
    let blocks = include_str!("../../docs/components.md").split("```json").skip(1);
    let all = blocks.map(|block| serde_json::from_str::<Value>(block.split("```").next().unwrap()).unwrap());
    all.partition(|json| json.get("payload").is_none())
}
