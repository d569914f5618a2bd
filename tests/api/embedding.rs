//! The agent inside another Leptos app. `end2end/full/embedded.spec.ts` has the browser's side.

use axum::Router;
use axum::routing::get;
use glassbox::protocol::{Choice, ComponentKind, CustomComponent, Selection, Text};
use glassbox::server::{Access, User, mount};
use glassbox::tools::show;
use glassbox::ui::Chat;
use leptos::prelude::*;
use leptos_axum::{LeptosRoutes, render_app_async};
use reqwest::RequestBuilder;
use serde_json::json;

use crate::harness::{Server, check, client, refusal, serve};

/// An app whose users name themselves in a header.
struct Host(String);

impl Host {
    async fn around(server: &Server) -> Self {
        Self::with(
            server,
            Access::users(async |request| Some(User::new(request.headers.get("user")?.to_str().ok()?, ""))),
        )
        .await
    }

    async fn with(server: &Server, access: Access) -> Self {
        let page = |base, conversation| get(render_app_async(move || view! { <Chat base conversation /> }));
        let options = LeptosOptions::builder().output_name("host").build();
        let app = Router::new()
            .leptos_routes(&options, Vec::new(), || ())
            .route("/help", page("/my/agent/", "a"))
            .route("/lost", page("/elsewhere", "a"))
            .route("/misnamed", page("/my/agent", "a b"))
            .with_state(options);
        Self(serve(mount(app, "/my/agent", server.agent().clone(), access)).await)
    }

    async fn page(&self, path: &str, user: Option<&str>) -> String {
        let request = user.into_iter().fold(client().get(self.at(path)), |request, user| request.header("user", user));
        request.send().await.unwrap().error_for_status().unwrap().text().await.unwrap()
    }

    fn form(&self, back: &str, body: &'static str) -> RequestBuilder {
        let request = client().post(self.at("/my/agent/c/a/form")).query(&[("back", back)]).header("user", "one");
        request.header("content-type", "application/x-www-form-urlencoded").body(body)
    }

    fn at(&self, path: &str) -> String {
        format!("{}{path}", self.0)
    }
}

#[derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
struct Seats {
    free: Vec<String>,
}

impl CustomComponent for Seats {
    const TYPE: &str = "seats";

    fn fallback(&self) -> ComponentKind {
        match &self.free[..] {
            [] => Text { content: "Sold out".into() }.into(),
            free => Selection::new("Which seat?", free.iter().map(|seat| Choice::new(seat, seat))).into(),
        }
    }
}

#[tokio::test]
async fn a_page_has_its_own_users_conversation_or_says_what_is_wrong() {
    let server = Server::start([]).await;
    let host = Host::around(&server).await;
    let model = async { server.step().await.say("At nine.").end() };
    let (posted, ()) = tokio::join!(host.form("/help?tab=2", "message=When+do+you+open").send(), model);
    assert_eq!(posted.unwrap().headers()["location"], "/help?tab=2");
    let page = host.page("/help?tab=2", Some("one")).await;
    for part in ["When do you open", r#"action="/my/agent/c/a/form?back=%2Fhelp%3Ftab%3D2""#] {
        assert!(page.contains(part), "no {part} in {page}");
    }

    for (path, user, shown) in [
        ("/help", Some("two"), "What shall we work on?"),
        ("/help", None, "not signed in"),
        ("/lost", Some("one"), "No agent is mounted at /elsewhere."),
        ("/misnamed", Some("one"), "a conversation id is 1 to 128"),
    ] {
        let page = host.page(path, user).await;
        assert!(page.contains(shown) && !page.contains("When do you open"), "{path} for {user:?}: {page}");
    }
}

#[tokio::test]
async fn a_refused_post_is_shown_once_to_its_sender_and_leads_only_to_this_site() {
    let server = Server::start([]).await;
    let host = Host::around(&server).await;
    let refused = "That component isn";
    let post = host.form("/lost", "selectedId=1").query(&[("component", "gone")]);
    post.send().await.unwrap().error_for_status().unwrap();
    for (user, is_shown) in [("two", false), ("one", true), ("one", false)] {
        assert_eq!(host.page("/help", Some(user)).await.contains(refused), is_shown, "{user}");
    }

    let elsewhere = server.url.trim_start_matches("http://");
    for back in [server.url.clone(), format!("//{elsewhere}"), format!("/\\{elsewhere}"), format!("/\t/{elsewhere}")] {
        check(refusal(host.form(&back, "message=Hi")).await, json!({ "status": 422 }));
    }
    server.assert_quiet();
}

#[tokio::test]
async fn earlier_turns_are_a_link_to_the_same_page() {
    let server = Server::start([]).await;
    let host = Host::with(&server, Access::this_machine()).await;
    let mut chat = server.chat("a");
    for number in 0..=glassbox::conversation::WINDOW {
        chat.send(&format!("Question {number}.")).await;
        server.step().await.say("Yes.").end();
        chat.done().await;
    }
    let page = host.page("/help?tab=2", None).await;
    assert!(!page.contains("Question 0.<"));
    let turn =
        page.split("href=\"/help?tab=2&amp;glassbox_at=").nth(1).and_then(|rest| rest.split('"').next()).unwrap();
    assert!(host.page(&format!("/help?tab=2&glassbox_at={turn}"), None).await.contains("Question 0.<"));
}

#[tokio::test]
async fn server_functions_refuse_at_the_bare_paths_that_the_host_gives_them() {
    let server = Server::start([]).await;
    let host = Host::around(&server).await;
    let paths: Vec<_> = leptos::server_fn::axum::server_fn_paths().map(|(path, _)| path).collect();
    assert!(paths.contains(&"/api/page/command"));
    for path in paths {
        let response = client().post(host.at(path)).header("user", "one").body("not JSON").send().await.unwrap();
        assert_eq!(response.status(), 404, "{path} must have `protocol = Routed`");
        check(response.json::<serde_json::Value>().await.unwrap(), json!({ "status": 404 }));
    }
    let open = client().post(host.at("/my/agent/api/page/open")).json(&json!({ "id": "a" }));
    check(refusal(open.try_clone().unwrap()).await, json!({ "status": 401 }));
    assert_eq!(open.header("user", "one").send().await.unwrap().status(), 200);
}

#[tokio::test]
async fn anyone_gets_the_styles_and_only_once() {
    let server = Server::start([]).await;
    let sheet = client().get(Host::around(&server).await.at("/my/agent/glassbox.css"));
    let first = sheet.try_clone().unwrap().send().await.unwrap();
    assert_eq!(sheet.header("if-none-match", &first.headers()["etag"]).send().await.unwrap().status(), 304);
    assert_eq!(first.text().await.unwrap(), glassbox::ui::STYLES);
}

#[cfg(feature = "bundle")]
#[tokio::test]
async fn the_whole_page_has_every_address_under_its_path() {
    let server = Server::start([]).await;
    let host = Host::around(&server).await;
    let page = host.page("/my/agent", Some("one")).await.replace("data-user=\"/", "");
    let addresses: Vec<_> = page.split("=\"/").skip(1).filter_map(|rest| rest.split('"').next()).collect();
    assert!(addresses.len() > 5 && addresses.iter().all(|it| it.starts_with("my/agent")), "{addresses:?}");
    let script = addresses.iter().find(|it| it.ends_with(".js")).unwrap();
    assert!(host.page(&format!("/{script}"), None).await.contains("hydrate"));
}

#[tokio::test]
async fn a_component_of_the_apps_own_is_checked_answered_and_shown_as_its_fallback() {
    let server = Server::with([], |agent| agent.tool(show::<Seats>("Offers seats."))).await;
    let mut chat = server.ask("a", "A seat, please").await;
    server.step().await.call("show_seats", json!({ "free": ["1A", "1A"] })).end();
    let step = server.step().await;
    assert!(step.last().contains("must be unique"), "{}", step.last());
    step.call("show_seats", json!({ "free": [] })).end();
    server.step().await.call("show_seats", json!({ "free": ["1A", "4C"] })).end();
    check(chat.done().await, json!({ "status": "waiting" }));
    let seats = json!({ "type": "seats", "data": { "free": ["1A", "4C"] }, "fallback": { "type": "selection" } });
    check(chat.event(json!({ "type": "ui" })).await, json!({ "components": [seats] }));

    let page = Host::with(&server, Access::this_machine()).await.page("/help", None).await;
    assert!(page.contains("<p>Sold out</p>") && page.contains(r#"name="selectedId" value="4C""#), "{page}");

    let choose = |seat| json!({ "type": "act", "action": { "componentType": "seats", "payload": { "type": "select", "selectedId": seat } } });
    check(chat.refused(choose("9F")).await, json!({ "status": 422 }));
    chat.command(choose("4C")).await;
    let step = server.step().await;
    assert!(step.last().contains(r#""answer":"4C""#), "{}", step.last());

    step.call(glassbox::model::UI_TOOL, json!({ "message": "More", "components": [{ "type": "seats", "data": {}, "fallback": { "type": "text", "content": "a" } }] })).end();
    assert!(server.step().await.last().contains("`type` must be"));
}

#[test]
fn the_manual_quotes_the_example() {
    let read = |path: &str| std::fs::read_to_string(format!("{}/{path}", env!("CARGO_MANIFEST_DIR"))).unwrap();
    let squeeze = |text: &str| text.split_whitespace().collect::<String>();
    let files = ["Cargo.toml", "src/main.rs", "src/lib.rs", "src/assistant.rs", "src/order.rs", "style/main.css"];
    let example = squeeze(&files.map(|file| read(&format!("examples/embedded/{file}"))).concat());
    let manual = read("docs/library.md");
    let blocks = manual.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n'));
    let quotes: Vec<_> = blocks.filter(|(kind, _)| ["rust,ignore", "css"].contains(kind)).collect();
    assert!(!quotes.is_empty());
    for paragraph in quotes.iter().flat_map(|(_, code)| code.split("\n\n")) {
        assert!(example.contains(&squeeze(paragraph)), "the example doesn't have:\n{paragraph}");
    }
}
