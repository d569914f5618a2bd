use serde_json::{Value, json};

use crate::model::remote::tests::{Case, EMPTY, body, decode, endpoint, typed};
use crate::model::{Message, OfferedTool, Request};

fn block(index: usize, start: Value, deltas: &[Value]) -> String {
    let deltas = deltas.iter().map(|delta| json!({ "type": "content_block_delta", "index": index, "delta": delta }));
    let start = json!({ "type": "content_block_start", "index": index, "content_block": start });
    typed([start].into_iter().chain(deltas).chain([json!({ "type": "content_block_stop", "index": index })]))
}

fn say(index: usize, text: &str) -> String {
    block(index, json!({ "type": "text", "text": "" }), &[json!({ "type": "text_delta", "text": text })])
}

fn call(index: usize, name: &str, pieces: &[&str]) -> String {
    let deltas: Vec<_> =
        pieces.iter().map(|piece| json!({ "type": "input_json_delta", "partial_json": piece })).collect();
    block(index, json!({ "type": "tool_use", "id": "toolu_1", "name": name, "input": {} }), &deltas)
}

fn stop(reason: &str) -> String {
    typed([json!({ "type": "message_delta", "delta": { "stop_reason": reason } }), json!({ "type": "message_stop" })])
}

/// Signed reasoning around text, then two calls.
pub(crate) fn signed() -> String {
    let thinking = |index, text: &str, signature: &str| {
        let deltas = [
            json!({ "type": "thinking_delta", "thinking": text }),
            json!({ "type": "signature_delta", "signature": signature }),
        ];
        block(index, json!({ "type": "thinking", "thinking": "", "signature": "" }), &deltas)
    };
    [
        thinking(0, "Hm é\n", "sealed/1=="),
        block(1, json!({ "type": "redacted_thinking", "data": "sealed2" }), &[]),
        say(2, "北京"),
        thinking(3, "", "sealed3"),
        say(4, "!"),
        call(5, "find", &["", "{\"q\":", "1}"]),
        call(6, "clock", &[""]),
        stop("tool_use"),
    ]
    .concat()
}

pub(crate) fn cases() -> Vec<Case> {
    let error = |kind: &str| typed([json!({ "type": "error", "error": { "type": kind, "message": "No" } })]);
    let counts = json!({ "input_tokens": 3, "cache_creation_input_tokens": 20, "cache_read_input_tokens": 100, "output_tokens": 1 });
    let counted = typed([
        json!({ "type": "message_start", "message": { "content": [], "usage": counts } }),
        json!({ "type": "ping" }),
        json!({ "type": "message_delta", "delta": { "stop_reason": "end_turn" }, "usage": { "input_tokens": null, "output_tokens": 9 } }),
    ]);
    let searched = block(0, json!({ "type": "server_tool_use", "name": "search" }), &[json!({ "partial_json": "{}" })]);
    vec![
        ("signed", signed(), "(Hm é\n) 北京! find{\"q\":1} clock{}"),
        ("usage", counted, "#123/9/100"),
        ("unknown parts", searched + &typed([json!({ "type": "new" })]) + &say(1, "Hi") + &stop("end_turn"), "Hi"),
        ("length", say(0, "Hi") + &stop("max_tokens"), "Hi !Length"),
        ("window", say(0, "Hi") + &stop("model_context_window_exceeded"), "Hi !Length"),
        ("refusal", stop("refusal"), "!Refused"),
        ("overload", say(0, "Hi") + &error("overloaded_error"), "Hi !passing"),
        ("invalid", error("invalid_request_error"), "!lasting"),
        ("lost", say(0, "Hi"), "Hi !passing"),
    ]
}

#[test]
fn blocks_go_back_in_order_and_as_they_came_though_the_log_was_masked() {
    let mut reply = decode("anthropic", [signed().as_bytes()]);
    reply.reasoning = "[masked]".into();
    let messages = [reply.message(), Message::user("More")];
    let sent = body(&endpoint("anthropic", ""), Request { system: "Be brief.", messages: &messages, ..EMPTY });
    let expected = json!([
        { "type": "thinking", "thinking": "Hm é\n", "signature": "sealed/1==" },
        { "type": "redacted_thinking", "data": "sealed2" },
        { "type": "text", "text": "北京" },
        { "type": "thinking", "thinking": "", "signature": "sealed3" },
        { "type": "text", "text": "!" },
        { "type": "tool_use", "id": "c0", "name": "find", "input": { "q": 1 } },
        { "type": "tool_use", "id": "c1", "name": "clock", "input": {} },
    ]);
    assert_eq!(sent["messages"][0]["content"], expected);
    for marked in [&sent["system"][0], &sent["messages"][1]["content"][0]] {
        assert_eq!(marked["cache_control"]["type"], "ephemeral");
    }
}

#[test]
fn a_thinking_budget_waits_while_another_models_calls_are_answered() {
    let endpoint = endpoint("anthropic", "extra = { thinking = { type = 'enabled', budget_tokens = 2000 } }");
    let mut reply = decode("anthropic", [signed().as_bytes()]);
    let mut budgets = Vec::new();
    for replay in [reply.replay.clone(), None] {
        reply.replay = replay;
        let messages =
            [Message::user("Hi"), reply.message(), Message::Tool { call_id: "c0".into(), content: "1".into() }];
        budgets.push(body(&endpoint, Request { messages: &messages, ..EMPTY })["thinking"]["budget_tokens"].as_u64());
    }
    assert_eq!(budgets, [Some(2000), None]);
}

#[test]
fn what_a_schema_may_not_hold_moves_to_its_description() {
    let parameters =
        json!({ "type": "object", "properties": { "$top": { "type": "integer" }, "minimum": { "minimum": 1 } } });
    let tools =
        [OfferedTool { name: "find".into(), description: String::new(), parameters: parameters.clone().into() }];
    let sent = body(&endpoint("anthropic", ""), Request { tools: &tools, output: Some(&parameters), ..EMPTY });
    let (input, output) = (&sent["tools"][0]["input_schema"], &sent["output_config"]["format"]["schema"]);
    assert_eq!(input["properties"], json!({ "minimum": { "minimum": 1 } }));
    assert!(input["description"].as_str().unwrap().contains("$top"));
    assert_eq!(output["additionalProperties"], false);
    assert_eq!(output["properties"]["minimum"], json!({ "description": r#"It must also fit {"minimum":1}"# }));
}
