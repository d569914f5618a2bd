//! The four providers' streams, from the cases of their own tests.

use serde_json::json;

use super::{cut, damaged_stream, seeds};
use crate::model::{Message, OfferedTool, Request, body, cases, decode, endpoint};

#[test]
fn a_reply_ends_the_same_however_it_is_cut_and_can_be_sent_back() {
    let (cases, mut whole) = (cases(), 0);
    let tools = [OfferedTool { name: "find".into(), description: String::new(), parameters: json!({}).into() }];
    for provider in ["openai-compatible", "anthropic", "gemini", "openai"] {
        let bodies: Vec<_> = cases.iter().filter(|case| case.0 == provider).map(|(_, case)| &case.1).collect();
        let endpoint = endpoint(provider, "");
        for (seed, mut dice) in seeds(1000) {
            let stream = damaged_stream(dice.choice(&bodies).unwrap(), &mut dice);
            let at = format!("{provider}, seed {seed}:\n{}", String::from_utf8_lossy(&stream));
            let reply = decode(provider, [&stream[..]]);
            assert_eq!(decode(provider, cut(&stream, &mut dice)), reply, "{at}");
            assert!(reply.ending.is_some() != reply.error.is_some(), "{at}");
            assert!(reply.calls.iter().all(|(name, _)| !name.is_empty()), "{at}");

            let mut messages = vec![Message::user("Hi"), reply.message()];
            let Message::Assistant { calls, .. } = &mut messages[1] else { unreachable!() };
            calls.iter_mut().for_each(|call| call.arguments = json!({ "of": format!("<{}>", call.id) }));
            let ids: Vec<_> = calls.iter().map(|call| call.id.clone()).collect();
            messages.extend(ids.iter().map(|id| Message::Tool { call_id: id.clone(), content: "Done.".into() }));
            let sent = body(&endpoint, Request { system: "", messages: &messages, tools: &tools, output: None });
            for id in ids {
                assert_eq!(sent.to_string().matches(&format!("<{id}>")).count(), 1, "{at}\n{sent}");
            }
            whole += usize::from(reply.ending.is_some());
        }
    }
    assert!(whole > 500, "too few got through to show anything: {whole}");
}
