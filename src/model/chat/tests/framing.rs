//! How replies are wrapped, how they end, and how they fail.

use serde_json::json;

use super::{Case, event, finish, say};

#[rustfmt::skip]
pub(super) fn cases() -> Vec<Case> {
    let (hi, stop, done) = (say("Hi"), finish("stop"), event("[DONE]"));
    let plain = format!("{hi}{stop}{done}");
    let usage = |usage| format!("{hi}{stop}{}{done}", event(json!({ "choices": [], "usage": usage })));
    let unstreamed = json!({ "choices": [{ "message": { "content": "Hi", "tool_calls": [{ "function": { "name": "clock", "arguments": "{}" } }] } }] });
    vec![
        ("plain", plain.clone(), "Hi"),
        ("CRLF", plain.replace('\n', "\r\n"), "Hi"),
        ("CR", plain.replace('\n', "\r"), "Hi"),
        ("no space", plain.replace("data: ", "data:"), "Hi"),
        ("no blank lines", plain.replace("\n\n", "\n"), "Hi"),
        ("no data prefix", format!("{hi}{stop}").replace("data: ", ""), "Hi"),
        ("no last line break", format!("{hi}{}", stop.trim_end()), "Hi"),
        ("byte order mark", format!("\u{feff}{plain}"), "Hi"),
        ("data over several lines", plain.replace("\"choices\":", "\r\ndata: \"choices\":\r\ndata: "), "Hi"),
        ("comments and other fields", format!(": wait\n\nid: 1\nretry: 5\nevent: message\n{plain}"), "Hi"),
        ("pings", format!("data:\n\ndata: ping\n\ndata: null\n\nevent: ping\ndata: {{\"type\":\"ping\"}}\n\n{plain}"), "Hi"),
        ("frames with nothing in them", event(json!({ "choices": null, "error": null })) + &event(json!({ "choices": [{ "delta": null, "finish_reason": "" }], "error": {} })) + &plain, "Hi"),
        ("no [DONE]", format!("{hi}{stop}"), "Hi"),
        ("no finish reason", format!("{hi}{done}"), "Hi"),
        ("neither", hi.clone(), "Hi !passing"),
        ("empty finish reason", hi.clone() + &finish(""), "Hi !passing"),
        ("lost after going on past a finish", format!("{hi}{stop}{hi}"), "HiHi !passing"),
        ("more after [DONE]", format!("{plain}{hi}data: {{]\n\n"), "Hi"),
        ("length", hi.clone() + &finish("length") + &stop + &done, "Hi !Length"),
        ("length by another name", hi.clone() + &finish("MAX_TOKENS"), "Hi !Length"),
        ("filtered", hi.clone() + &finish("content_filter"), "Hi !Filtered"),
        ("usage", usage(json!({ "prompt_tokens": 9, "completion_tokens": 2, "prompt_tokens_details": { "cached_tokens": 4 } })), "Hi #9/2/4"),
        ("reasoning only in the total", usage(json!({ "prompt_tokens": 9, "completion_tokens": 2, "total_tokens": 20 })), "Hi #9/11/0"),
        ("unreadable usage", usage(json!({ "prompt_tokens": "many" })), "Hi"),
        ("Groq's usage", hi.clone() + &event(json!({ "choices": [], "x_groq": { "usage": { "prompt_tokens": 3 } } })) + &done, "Hi #3/0/0"),
        ("not streamed", unstreamed.to_string(), "Hi clock{}"),
        ("not streamed, indented", format!("{unstreamed:#}\n"), "Hi clock{}"),
        ("an empty message as a list", event(json!({ "choices": [{ "delta": { "content": "Hi" }, "message": [] }] })) + &stop, "Hi"),
        ("deltas repeated as a message", hi.clone() + &event(json!({ "choices": [{ "message": { "content": "Hi" }, "finish_reason": "stop" }] })), "Hi"),
    ]
}

#[rustfmt::skip]
pub(super) fn errors() -> Vec<Case> {
    let (hi, done) = (say("Hi"), event("[DONE]"));
    let inside = |error| format!("{hi}{}{done}", event(error));
    vec![
        ("empty body", String::new(), "!passing"),
        ("web page", "<!doctype html>\n<p>Sign in".into(), "!lasting"),
        ("plain text", "Server is running".into(), "!lasting"),
        ("other JSON", json!({ "ok": true }).to_string(), "!lasting"),
        ("broken frame", format!("{hi}data: {{\"choices\":[{{\"del\n\n{hi}{done}"), "Hi !passing"),
        ("code 400", inside(json!({ "error": { "message": "No", "code": 400 } })), "Hi !lasting"),
        ("code 502 as text", inside(json!({ "error": { "message": "No", "code": "502" } })), "Hi !passing"),
        ("overloaded", inside(json!({ "type": "error", "error": { "type": "overloaded_error" } })), "Hi !passing"),
        ("rate limit", inside(json!({ "error": { "code": "rate_limit_exceeded" } })), "Hi !passing"),
        ("only words", inside(json!({ "error": "bad template" })), "Hi !lasting"),
        ("flat", inside(json!({ "object": "error", "message": "No", "code": 503 })), "Hi !passing"),
        ("beside choices", inside(json!({ "choices": [], "error": { "code": 429 } })), "Hi !passing"),
        ("in a choice", inside(json!({ "choices": [{ "error": { "code": 403 }, "finish_reason": "error" }] })), "Hi !lasting"),
        ("as a finish reason", hi.clone() + &finish("insufficient_system_resource") + &done, "Hi !passing"),
        ("error event", format!("{hi}event: error\ndata: {{\"message\":\"No\"}}\n\n{done}"), "Hi !lasting"),
        ("error event in words", format!("{hi}event: error\ndata: Overloaded\n\n{done}"), "Hi !passing"),
        ("error field", format!("{hi}error: {{\"code\":400}}\n\n{done}"), "Hi !lasting"),
        ("bare list", format!("{hi}{:#}", json!([{ "error": { "code": 400 } }])), "Hi !lasting"),
        ("whole body", json!({ "error": { "code": 429, "type": "insufficient_quota" } }).to_string(), "!lasting"),
    ]
}
