//! Walks every route and server function as a stranger and as another user. A new one fails it until it has a row.

use std::collections::BTreeSet;

use glassbox::server::router;
use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};

use self::Who::{Administrators, Anyone, Owner, Users};
use super::{member, own_sign_in, send, session};
use crate::harness::{Server, client, guarded, soon};

/// It is in the owner's title, message and file.
const SECRET: &str = "Zanzibar";

#[derive(Debug, Clone, Copy, PartialEq)]
enum Who {
    Anyone,
    /// Each gets an answer of their own, or one that is the same for all.
    Users,
    /// It answers the owner, and to others her conversation is one that was never used.
    Owner,
    Administrators,
}

/// Who may use a route, its method and path with any query, and a body. The rows that change things come last.
fn rows() -> Vec<(Who, &'static str, Value)> {
    let model = json!({ "provider": "openai-compatible", "base_url": "not an address", "name": "m" });
    let draft = json!({ "settings": model, "key": "remove" });
    let decide = json!({ "type": "decide", "callId": "{call}", "decision": { "type": "approve" } });
    let payload = json!({ "type": "confirm", "confirmed": true });
    let confirm = json!({ "componentType": "confirmation", "componentId": "approval-{call}", "payload": payload });
    let plain =
        |who, routes: &[&'static str]| routes.iter().map(|route| (who, *route, Value::Null)).collect::<Vec<_>>();
    [
        plain(Anyone, &["GET /healthz", "GET /glassbox.css", "GET /favicon.svg", "GET /assets", "POST /sign-out"]),
        plain(Anyone, &["GET /sign-in", "GET /sign-in/link", "GET /sign-in/oidc", "GET /sign-in/callback"]),
        plain(Anyone, &["POST /sign-in", "POST /sign-in/link"]),
        plain(Anyone, &["GET /schemas/event.json", "GET /schemas/component.json"]),
        plain(Users, &["GET /", "GET /tools", "GET /models", "GET /account", "GET /metrics"]),
        plain(Users, &["GET /openapi.json", "GET /api/tools", "GET /api/models"]),
        plain(Owner, &["GET /c/{id}", "GET /c/{id}/tools", "GET /c/{id}/models"]),
        plain(Owner, &["GET /c/{id}/at/{turn}", "GET /c/{id}/inspect/{turn}"]),
        plain(Owner, &["GET /api/conversations", "GET /api/search?q=Zanzibar", "GET /api/files/{hash}/{name}"]),
        plain(Owner, &["GET /api/conversations/{id}", "GET /api/conversations/{id}/starters"]),
        plain(Owner, &["GET /api/conversations/{id}/turns?turn={turn}", "GET /api/conversations/{id}/export/{format}"]),
        plain(Owner, &["GET /api/conversations/{id}/events?follow=false"]),
        plain(Owner, &["GET /api/conversations/{id}/turns/{turn}/report"]),
        plain(Owner, &["GET /api/conversations/{id}/turns/{turn}/report/{row}/{side}"]),
        vec![
            (Owner, "POST /api/page/open", json!({ "id": "{id}" })),
            (Owner, "POST /api/page/toolbox", json!({ "id": "{id}" })),
            (Owner, "POST /api/page/page", json!({ "id": "{id}", "turn": "{turn}", "ahead": 0 })),
            (Owner, "POST /api/page/list", json!({ "archived": false })),
            (Owner, "POST /api/page/search", json!({ "text": SECRET })),
            (Owner, "POST /api/page/inspect", json!({ "id": "{id}", "turn": "{turn}" })),
            (Owner, "POST /api/page/exchange", json!({ "id": "{id}", "turn": "{turn}", "row": 0, "side": "sent", "limit": 9 })),
            (Users, "POST /api/page/typeset", json!({ "snippets": [] })),
            (Users, "POST /api/page/models", json!({})),
            (Administrators, "POST /api/page/models", json!({ "edit": { "remove": "default" } })),
            (Administrators, "POST /api/page/test-model", json!({ "id": "default" })),
            (Administrators, "POST /api/page/test-draft", json!({ "draft": draft })),
            (Administrators, "POST /api/page/offered-models", json!({ "draft": draft })),
            (Administrators, "POST /api/models", draft.clone()),
            (Administrators, "DELETE /api/models/{id}", Value::Null),
            (Administrators, "POST /api/models/{id}/test", Value::Null),
            (Administrators, "PUT /api/model-roles/{role}", json!({ "model": null })),
            (Administrators, "POST /api/model-drafts/test", draft.clone()),
            (Administrators, "POST /api/model-drafts/offered", draft),
            (Owner, "POST /api/page/command", json!({ "id": "{id}", "command": decide })),
            (Owner, "POST /api/conversations/{id}/commands", decide),
            (Owner, "POST /api/ui-chat/action", json!({ "sessionId": "{id}", "action": confirm })),
            (Owner, "POST /chat/stream", json!({ "sessionId": "{id}", "message": "See", "attachments": [{ "id": "{file}", "name": "a" }] })),
            (Users, "POST /api/ui-chat/chat", json!({ "sessionId": "{id}", "input": "/" })),
            (Users, "POST /api/page/feed", json!({ "id": "{id}", "after": 0, "browser": "b", "in_use": true })),
            (Users, "POST /ag-ui", json!({ "threadId": "{id}", "runId": "r", "messages": [{ "id": "m", "role": "user", "content": "/" }] })),
            (Users, "POST /api/conversations/{id}/files?name=b.txt", json!("text=his")),
            (Users, "POST /api/import", json!({})),
            (Users, "POST /c/{id}", json!("message=/")),
            (Users, "POST /c/{id}/form", json!("message=/")),
            (Users, "POST /account", json!("revoke=tests")),
        ],
    ]
    .concat()
}

/// The owner's conversation, and how to fill a row in for it.
struct Scene {
    server: Server,
    blanks: Vec<(&'static str, String)>,
}

impl Scene {
    fn request(&self, route: &str, body: &Value, id: &str) -> RequestBuilder {
        let fill = |text: &str| {
            self.blanks.iter().fold(text.replace("{id}", id), |text, (blank, value)| text.replace(blank, value))
        };
        let (method, path) = route.split_once(' ').unwrap();
        let request = client().request(method.parse().unwrap(), format!("{}{}", self.server.url, fill(path)));
        match body {
            Value::Null => request,
            Value::String(form) => {
                request.header("content-type", "application/x-www-form-urlencoded").body(form.clone())
            }
            json => request
                .header("content-type", "application/json")
                .body(fill(&json.to_string().replace("\"{turn}\"", "{turn}"))),
        }
    }

    /// axum lists a router's paths only in its debug form, and a path's methods only in a 405.
    async fn routes(&self, cookie: &str) -> BTreeSet<String> {
        let described = format!("{:?}", router(self.server.agent().clone(), own_sign_in("")));
        let paths = regex::Regex::new(r#"RouteId\(\d+\): "(/[^"]*)""#).unwrap();
        let functions = leptos::server_fn::axum::server_fn_paths().map(|(path, method)| format!("{method} {path}"));
        let mut routes: BTreeSet<_> = functions.collect();
        for path in
            paths.captures_iter(described.split("fallback_router").next().unwrap()).map(|found| found[1].to_owned())
        {
            let refused =
                send(self.request(&format!("{} {path}", Method::TRACE), &Value::Null, "a").header("cookie", cookie))
                    .await;
            let name = if path.starts_with("/assets/") { "/assets" } else { &path };
            let methods = refused.headers()["allow"].to_str().unwrap().split(',').filter(|method| *method != "HEAD");
            routes.extend(methods.map(|method| format!("{method} {name}")));
        }
        assert!(routes.remove("POST /api/page/{function}") && routes.contains("POST /api/page/open"), "{routes:#?}");
        routes
    }
}

/// The status and the body. The page's feed has no end, so it is read up to the end of a run.
async fn answer(request: RequestBuilder) -> (u16, String) {
    let (mut response, mut body) = (send(request).await, String::new());
    let is_endless = response.url().path().ends_with("/feed");
    while !(is_endless && body.contains(r#""type":"done""#))
        && let Some(bytes) = soon("a body", response.chunk()).await.unwrap()
    {
        body += &String::from_utf8_lossy(&bytes);
    }
    (response.status().as_u16(), body)
}

#[tokio::test]
async fn every_route_refuses_a_stranger_and_shows_another_user_nothing() {
    let server = Server::start([guarded("pay")]).await.open_to(own_sign_in("")).await;
    let (ada, bob) = (member(&server, "ada", true).await, member(&server, "bob", false).await);
    let (hers, his) = (session(&server, &ada.user).await, session(&server, &bob.user).await);
    let upload = client().post(format!("{}/api/conversations/hers/files?name=a.txt", server.url)).body(SECRET);
    let file: Value = send(upload.bearer_auth(&ada.token)).await.json().await.unwrap();
    let mut chat = server.chat("hers").by(&ada.token);
    chat.command(json!({ "type": "send", "message": SECRET, "attachments": [{ "id": file["id"], "name": "a.txt" }] }))
        .await;
    server.step().await.call("pay", "{}").end();
    chat.done().await;
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let blanks = vec![
        ("{turn}", chat.event(json!({ "type": "user_message" })).await["seq"].to_string()),
        ("{call}", text(&chat.call_id(0).await)),
        ("{file}", text(&file["id"])),
        ("{hash}", text(&file["url"]).split('/').nth(3).unwrap().into()),
        ("{name}", "a.txt".into()),
        ("{format}", "json".into()),
        ("{row}", "0".into()),
        ("{side}", "sent".into()),
        ("{role}", "fallback".into()),
    ];
    let scene = Scene { server, blanks };
    let log = || {
        answer(
            scene
                .request("GET /api/conversations/{id}/events?follow=false", &Value::Null, "hers")
                .header("cookie", &hers),
        )
    };
    let before = log().await;

    let mut untried = scene.routes(&his).await;
    let served = untried.clone();
    for (who, route, body) in rows() {
        let name = route.split('?').next().unwrap();
        if !served.contains(name) {
            // The page's routes are only in a build with `bundle`.
            assert_eq!(cfg!(feature = "bundle").then_some(name), None, "this row has no route");
            continue;
        }
        untried.remove(name);
        if who == Anyone {
            let (status, said) = answer(scene.request(route, &body, "hers")).await;
            assert!(!said.contains(SECRET) && (status != 401 || route == "GET /assets"), "{route}: {said}");
            continue;
        }
        let stranger = || scene.request(route, &body, "hers");
        assert_eq!(send(stranger()).await.status(), 401, "{route}");
        assert_eq!(send(stranger().bearer_auth("gbx_guess")).await.status(), 401, "{route}");
        let turned = send(stranger().header("accept", "text/html")).await;
        assert!(turned.headers()["location"].to_str().unwrap().starts_with("/sign-in"), "{route}");

        let ask = |cookie, id| answer(scene.request(route, &body, id).header("cookie", cookie));
        let (status, said) = ask(&his, "hers").await;
        assert!(!said.contains(SECRET) && status != 401 && status < 500, "{route}: {status} {said}");
        assert_eq!(status == 403, who == Administrators, "{route}: {said}");
        if who == Owner {
            let unused = ask(&his, "none").await;
            // A page has a new nonce each time.
            let is_same = said.contains("<html") || said.replace("hers", "none") == unused.1.replace("hers", "none");
            assert!(status == unused.0 && is_same, "{route}: {status} {said} and {unused:?}");
            let is_command = ["{call}", "{file}"].iter().any(|blank| body.to_string().contains(blank));
            // Her own command would change things, so it is enough that his is understood and refused.
            let (status, expected) = if is_command {
                (status, [404, 409, 422].as_slice())
            } else {
                (ask(&hers, "hers").await.0, [200].as_slice())
            };
            assert!(expected.contains(&status), "{route}: {status} {said}");
        }
    }
    assert!(untried.is_empty(), "each needs a row: {untried:#?}");
    assert_eq!(log().await, before);
    assert!(before.1.contains(SECRET));
    scene.server.assert_quiet();
}
