//! An AG-UI agent's stream, from the socket to the log.

use std::num::NonZeroU32;
use std::sync::Arc;

use axum::body::Body;
use axum::{Json, Router};
use fastrand::Rng;
use futures::{StreamExt, stream};
use serde_json::{Value, json};

use super::run::{Strict, turn_after};
use super::{cut, damaged_stream, seeds};
use crate::agent::{Agent, Limits};
use crate::model::ModelConfig;
use crate::protocol::{CallStatus, Command, ConversationId, Decision, RunStatus};
use crate::store::{Key, Owner};

#[rustfmt::skip]
fn runs() -> [Value; 4] {
    let finished = |outcome| json!({ "type": "RUN_FINISHED", "threadId": "t", "runId": "r", "outcome": outcome, "usage": [{ "inputTokens": 9, "outputTokens": 2 }] });
    let asks = |interrupts| finished(json!({ "type": "interrupt", "interrupts": interrupts }));
    let call = json!({ "id": "a", "type": "function", "function": { "name": "find", "arguments": "{}" } });
    let schema = json!({ "type": "object", "properties": { "size": { "enum": ["s", "l"] }, "count": { "type": "integer", "minimum": 1 } } });
    [
        json!([
            { "type": "REASONING_MESSAGE_CONTENT", "messageId": "r", "delta": "Hm" },
            { "type": "REASONING_ENCRYPTED_VALUE", "entityId": "r", "encryptedValue": "sealed" },
            { "type": "TEXT_MESSAGE_START", "messageId": "m", "role": "assistant" },
            { "type": "TEXT_MESSAGE_CONTENT", "messageId": "m", "delta": "北京" },
            { "type": "TOOL_CALL_START", "toolCallId": "a", "toolCallName": "find", "parentMessageId": "m" },
            { "type": "TOOL_CALL_ARGS", "toolCallId": "a", "delta": "{\"password\": \"hidden-" },
            { "type": "TOOL_CALL_ARGS", "toolCallId": "a", "delta": "value\"}" },
            { "type": "TOOL_CALL_END", "toolCallId": "a" },
            { "type": "TOOL_CALL_RESULT", "messageId": "t", "toolCallId": "a", "content": "{\"found\": 1}" },
            finished(json!({ "type": "success" })),
        ]),
        json!([
            { "type": "TEXT_MESSAGE_CHUNK", "messageId": "m", "delta": "One" },
            { "type": "TOOL_CALL_CHUNK", "toolCallId": "a", "toolCallName": "find", "delta": "{" },
            { "type": "TOOL_CALL_CHUNK", "delta": "}" },
            { "type": "TOOL_CALL_CHUNK", "toolCallId": "b", "toolCallName": "pay", "delta": "{}" },
            asks(json!([{ "id": "i", "reason": "tool_call", "toolCallId": "b", "message": "Pay?", "expiresAt": "2999-01-01T00:00:00Z" }])),
        ]),
        json!([
            { "type": "STATE_SNAPSHOT", "snapshot": { "items": [1] } },
            { "type": "STATE_DELTA", "delta": [{ "op": "add", "path": "/items/-", "value": 2 }, { "op": "copy", "from": "/items", "path": "/old" }] },
            { "type": "MESSAGES_SNAPSHOT", "messages": [
                { "id": "u", "role": "user", "content": "Hi" },
                { "id": "m", "role": "assistant", "content": "Looking", "toolCalls": [call] },
                { "id": "t", "role": "tool", "toolCallId": "a", "content": [{ "type": "text", "text": "Found" }] },
            ] },
            finished(json!(null)),
        ]),
        json!([asks(json!([
            { "id": "i", "reason": "input_required", "message": "Which?", "responseSchema": schema },
            { "id": "j", "reason": "confirmation", "message": "Sure?", "metadata": { "a": 1 } },
        ]))]),
    ]
}

/// The first message is the seed. Each request of a conversation gets another damaged run.
async fn answer(Json(input): Json<Value>) -> impl axum::response::IntoResponse {
    let (messages, runs) = (input["messages"].as_array().unwrap(), runs());
    let seed: u64 = messages[0]["content"].as_str().unwrap().parse().unwrap();
    let mut dice = Rng::with_seed(seed << 8 | messages.len() as u64);
    let events = dice.choice(&runs).unwrap().as_array().unwrap().iter().map(|event| format!("data: {event}\n\n"));
    let body = damaged_stream(&events.collect::<String>(), &mut dice);
    let pieces: Vec<_> = cut(&body, &mut dice).into_iter().map(|piece| Ok::<_, !>(piece.to_vec())).collect();
    ([("content-type", "text/event-stream")], Body::from_stream(stream::iter(pieces)))
}

#[tokio::test(flavor = "multi_thread")]
async fn an_agents_run_ends_and_leaves_a_conversation_that_any_model_can_carry_on() {
    let (folder, url) =
        (tempfile::TempDir::new().unwrap(), crate::outbound::serve(Router::new().fallback(answer)).await);
    let remote = format!("ag-ui/{url}").parse::<ModelConfig>().unwrap().connect().unwrap();
    let limits = Limits { runs_per_minute: NonZeroU32::MAX, ..Limits::default() };
    let agent = Agent::builder().model(remote).fallback_model(Arc::new(Strict)).limits(limits);
    let agent = &agent.open(folder.path().join("db")).await.unwrap();
    let converse = async |(seed, _): (u64, Rng)| {
        let key = Key { owner: Owner::local(), id: ConversationId::try_from(seed.to_string()).unwrap() };
        let first = turn_after(seed, agent, &key, Command::send(seed.to_string())).await;
        let next = match first.calls().find(|call| call.status == CallStatus::AwaitingApproval) {
            Some(call) => Command::Decide {
                call_id: call.id.clone(),
                decision: Decision::Approve { arguments: None, always: false },
            },
            None => Command::send("And then?"),
        };
        turn_after(seed, agent, &key, next).await;
        agent.command(key.clone(), Command::ChooseModel { model: "fallback".into() }, None).await.unwrap();
        let last = turn_after(seed, agent, &key, Command::send("Go on")).await.ending.unwrap();
        assert_eq!((last.status, last.error), (RunStatus::Completed, None), "seed {seed}");
        first.ending.unwrap().status
    };
    let endings: Vec<_> = stream::iter(seeds(300)).map(converse).buffer_unordered(8).collect().await;
    for status in [RunStatus::Completed, RunStatus::Waiting, RunStatus::Failed] {
        assert!(endings.iter().filter(|it| **it == status).count() > 10, "too few runs ended as {status:?}");
    }
}
