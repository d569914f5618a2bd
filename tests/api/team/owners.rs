//! What belongs to one user, and what the team shares.

use std::time::Duration;

use glassbox::apps::requirements::Requirements;
use glassbox::server::{Access, User};
use serde_json::json;

use super::{member, own_sign_in, send};
use crate::flows::Notes;
use crate::harness::{Person, Server, check, refusal, safe};
use crate::requirements::{details, edit, field, file};

/// A host app whose bearer token is the user's name.
fn host_users() -> Access {
    Access::users(async |request| {
        let name = request.headers.get("authorization")?.to_str().ok()?.strip_prefix("Bearer ")?;
        Some(User::new(format!("id-{name}"), name).administrator(name == "root"))
    })
}

#[tokio::test]
async fn a_cached_result_serves_only_the_user_who_asked() {
    let mut tool = safe("find");
    tool.cache_for = Some(Duration::from_secs(600));
    let server = Server::start([tool]).await.open_to(host_users()).await;
    check(refusal(server.get("/api/search?q=a")).await, json!({ "status": 401 }));
    for (user, id, runs) in [("ada", "a", true), ("bob", "a", true), ("ada", "b", false)] {
        server.chat(id).by(user).send("Go").await;
        server.step().await.call("find", "{}").end();
        if runs {
            server.call().await.give(json!(format!("for {user}")));
        }
        let step = server.step().await;
        check(step.last(), json!(format!("…for {user}…")));
        step.end();
    }
    server.assert_quiet();
}

#[tokio::test]
async fn one_users_tabs_take_no_seat_from_anothers() {
    let server = Server::start([]).await.open_to(host_users()).await;
    let tab = json!({ "id": "a", "after": 0, "browser": "same", "in_use": true });
    let open = async |user| send(server.post("/api/page/feed", &tab).bearer_auth(user)).await;
    let mut ada = open("ada").await;
    let _bob = [open("bob").await, open("bob").await, open("bob").await];
    server.chat("a").by("ada").send("Still seated").await;
    while !String::from_utf8_lossy(&ada.chunk().await.unwrap().expect("it stays open")).contains("Still seated") {}
}

#[tokio::test]
async fn requirements_are_read_by_all_and_changed_by_their_author_or_an_administrator() {
    let (own, hosted) = (Server::from_settings("").await, Server::from_settings("").await);
    let (own, hosted) = (own.open_to(own_sign_in("")).await, hosted.open_to(host_users()).await);
    let mut tokens = Vec::new();
    for name in ["ada", "bob", "root"] {
        tokens.push(member(&own, name, name == "root").await.token);
    }
    for (server, tokens) in [(own, tokens), (hosted, ["ada", "bob", "root"].map(String::from).into())] {
        let [ada, bob, root] = [0, 1, 2].map(|index| Person::new(&server, "c").by(&tokens[index]));
        let (hers, his) =
            (file(&ada, details("Import spreadsheets")).await, file(&bob, details("Import spreadsheets fast")).await);
        assert_ne!(hers, his);
        let similar = bob.press_on_card("similar").await;
        assert_eq!(similar["components"][0]["rows"][0][0], hers);

        let card = bob.say(&format!("/requirements show {hers}")).await["components"][0].take();
        assert_eq!(field(&card, "Submitter"), "ada");
        check(&card["actions"], json!([{ "id": "similar" }]));
        for verb in ["edit", "delete", "analyse"] {
            check(bob.say(&format!("/requirements {verb} {hers}")).await, json!({ "message": "…Only its author…" }));
        }
        for (editor, title) in [(&root, "By root"), (&ada, "By ada")] {
            editor.say(&format!("/requirements edit {hers}")).await;
            editor.submit(edit(title)).await;
            check(&bob.say(&format!("/requirements show {hers}")).await["components"][0], json!({ "title": title }));
        }
    }
}

#[tokio::test]
async fn a_flow_that_forgets_to_ask_still_cannot_change_anothers_shared_record() {
    let server = Server::with([], |agent| agent.flow(Notes).flow(Requirements)).await.open_to(host_users()).await;
    let [ada, bob] = ["ada", "bob"].map(|name| Person::new(&server, "c").by(name));
    check(ada.say("/notes requirements 1").await, json!({ "message": "Filled." }));
    let mut chat = server.chat("d").by("bob");
    chat.send("/notes requirements 2").await;
    chat.event(json!({ "type": "error", "message": "…author or an administrator…" })).await;
    check(bob.say("/requirements list").await, json!({ "message": "…1 to 1 of 1…" }));
    for person in [ada, bob] {
        check(person.say("/notes number").await, json!({ "message": "1" }));
    }
}
