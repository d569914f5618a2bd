//! Links, passwords, sessions and tokens, and the limits on strangers.

use axum::Router;
use glassbox::config::Config;
use glassbox::server::{Access, router};
use reqwest::{RequestBuilder, Response};
use serde_json::json;

use super::{PASSWORD, PUBLIC, accounts, cookie, form, member, own_sign_in, send, session, use_link};
use crate::harness::{Events, Server, check, client, refusal, serve, soon};

const SEARCH: &str = "/api/search?q=plans";

async fn start(settings: &str) -> Server {
    Server::start([]).await.open_to(own_sign_in(settings)).await
}

fn sign_in(server: &Server, name: &str, password: &str) -> RequestBuilder {
    form(server, "/sign-in", &[("name", name), ("password", password)])
}

async fn status(request: RequestBuilder) -> u16 {
    send(request).await.status().as_u16()
}

async fn says(response: Response, status: u16, text: &str) -> String {
    let (got, page) = (response.status().as_u16(), response.text().await.unwrap());
    assert!(got == status && page.contains(text), "{got}: {page}");
    page
}

#[tokio::test]
async fn the_first_administrator_takes_over_by_a_link_that_works_once() {
    let server = Server::start([]).await;
    let mut chat = server.ask("old", "Old plans").await;
    server.step().await.end();
    chat.done().await;
    let server = server.open_to(own_sign_in("")).await;
    let nodes = [accounts(&server).await, accounts(&server).await];
    let links =
        futures::future::join_all(nodes.iter().map(async |node| node.first_link().await.unwrap().unwrap())).await;

    for _preview in 0..2 {
        says(send(server.get(&links[0])).await, 200, "first administrator").await;
    }
    says(use_link(&server, &links[0], "Ada", "too short").await, 422, "12 to 1000 characters").await;
    let (one, other) =
        tokio::join!(use_link(&server, &links[0], "Ada", PASSWORD), use_link(&server, &links[1], "Ada", PASSWORD));
    let (won, lost) = if one.status() == 303 { (one, other) } else { (other, one) };
    says(lost, 410, "has been used").await;
    let set = won.headers()["set-cookie"].to_str().unwrap();
    assert!(
        ["__Host-", "HttpOnly", "SameSite=Lax", "Secure;", "Path=/;"].iter().all(|part| set.contains(part)),
        "{set}"
    );
    says(send(server.get(SEARCH).header("cookie", cookie(&won))).await, 200, "Old plans").await;
    assert_eq!(nodes[1].first_link().await, Ok(None));

    assert_eq!(status(form(&server, "/sign-out", &[]).header("cookie", cookie(&won))).await, 303);
    assert_eq!(status(server.get(SEARCH).header("cookie", cookie(&won))).await, 401);
    for (name, password) in [("ada", "not her password"), ("nobody", PASSWORD)] {
        says(send(sign_in(&server, name, password)).await, 401, "The name or the password is wrong.").await;
    }
    let again = cookie(&send(sign_in(&server, " ADA ", PASSWORD)).await);
    says(send(server.get(SEARCH).header("cookie", again)).await, 200, "Old plans").await;
}

#[tokio::test]
async fn a_new_link_resets_the_password_but_not_the_name_and_each_secret_is_good_for_one_thing() {
    let server = start("").await;
    let (bob, accounts) = (member(&server, "bob", false).await, accounts(&server).await);
    let before = session(&server, &bob.user).await;
    let (replaced, link) = (accounts.invite(&bob.user).await.unwrap(), accounts.invite(&bob.user).await.unwrap());
    assert_eq!(status(server.get(&replaced)).await, 410);
    for secret in [link.split_once('=').unwrap().1, &bob.token] {
        assert_eq!(status(server.get(SEARCH).header("cookie", format!("__Host-glassbox_session={secret}"))).await, 401);
    }
    let after = cookie(&use_link(&server, &link, "boss@example.com", "another password").await);
    assert_eq!(status(server.get(SEARCH).header("cookie", before)).await, 401);
    assert_eq!(status(sign_in(&server, "bob", PASSWORD)).await, 401);
    assert_eq!(status(sign_in(&server, "bob", "another password")).await, 303);

    let create = |name| form(&server, "/account", &[("create", name)]);
    let page = says(send(create("<b>").header("cookie", &after)).await, 200, "&lt;b&gt;").await;
    let token = &page[page.find("gbx_").unwrap()..][..47];
    assert_eq!(status(server.get(SEARCH).bearer_auth(token)).await, 200);
    assert_eq!(status(create("more").bearer_auth(token)).await, 403);
    says(send(create("<b>").header("cookie", &after)).await, 409, "has that name already").await;
    assert!(!says(send(server.get("/account").header("cookie", &after)).await, 200, "bob").await.contains(token));
    assert_eq!(status(form(&server, "/account", &[("revoke", "<b>")]).header("cookie", &after)).await, 303);
    assert_eq!(status(server.get(SEARCH).bearer_auth(token)).await, 401);
}

#[tokio::test]
async fn the_database_holds_no_secret() {
    let folder = tempfile::tempdir().unwrap();
    let agent = glassbox::agent::Agent::builder().open(folder.path().join("glassbox.db")).await.unwrap();
    let (accounts, url) = (agent.accounts(), serve(router(agent.clone(), own_sign_in(""))).await);
    let user = accounts.add("findable", false).await.unwrap();
    let (token, link) = (accounts.create_token(&user, "t").await.unwrap(), accounts.invite(&user).await.unwrap());
    let code = link.split_once('=').unwrap().1;
    let post = client().post(format!("{url}/sign-in/link")).header("content-type", "application/x-www-form-urlencoded");
    let session = cookie(&send(post.body(format!("code={code}&password=unfindable-password"))).await);
    let files = std::fs::read_dir(folder.path()).unwrap().flat_map(|file| std::fs::read(file.unwrap().path()).unwrap());
    let stored = String::from_utf8_lossy(&files.collect::<Vec<_>>()).into_owned();
    assert!(stored.contains("findable") && stored.contains("$argon2id$v=19$m=19456,t=2"));
    for secret in [&token, code, session.split_once('=').unwrap().1, "unfindable-password"] {
        assert!(!stored.contains(secret), "{secret}");
    }
}

#[tokio::test]
async fn signing_out_revoking_and_disabling_each_end_their_own_streams() {
    let server = start("").await;
    let (bob, eve, accounts) =
        (member(&server, "bob", false).await, member(&server, "eve", false).await, accounts(&server).await);
    let (session, spare) =
        (session(&server, &bob.user).await, accounts.create_token(&bob.user, "spare").await.unwrap());
    let events = || server.get("/api/conversations/a/events");
    let by_cookie = Events::open(events().header("cookie", &session)).await;
    let (by_token, by_spare) =
        (Events::open(events().bearer_auth(&bob.token)).await, Events::open(events().bearer_auth(&spare)).await);
    let mut of_eve = Events::open(events().bearer_auth(&eve.token)).await;
    let waiting = server.post("/api/ui-chat/chat", &json!({ "sessionId": "b", "input": "Hi" })).bearer_auth(&spare);
    let (waiting, _step) = (tokio::spawn(refusal(waiting)), server.step().await);

    send(form(&server, "/sign-out", &[]).header("cookie", &session)).await;
    accounts.revoke_token(&bob.user, "tests").await.unwrap();
    soon("the session's stream to end", by_cookie.response.text()).await.unwrap();
    soon("the token's stream to end", by_token.response.text()).await.unwrap();
    assert!(!waiting.is_finished());
    accounts.set_disabled(&bob.user, true).await.unwrap();
    soon("the last stream to end", by_spare.response.text()).await.unwrap();
    check(waiting.await.unwrap(), json!({ "status": 401 }));
    server.chat("a").by(&eve.token).send("Still here").await;
    assert!(of_eve.next().await.is_some());

    says(send(sign_in(&server, "bob", PASSWORD)).await, 403, "disabled").await;
    accounts.set_disabled(&bob.user, false).await.unwrap();
    assert_eq!(status(server.get(SEARCH).bearer_auth(&spare)).await, 401);
    assert_eq!(status(sign_in(&server, "bob", PASSWORD)).await, 303);
}

#[tokio::test]
async fn other_names_and_other_sites_are_refused() {
    let server = start("").await;
    let bob = member(&server, "bob", false).await;
    for (host, origin, expected) in [
        ("chat.example", PUBLIC, 200),
        ("127.0.0.1:3000", PUBLIC, 200),
        ("192.0.2.1:3000", "http://192.0.2.1:3000", 200),
        ("chat.example", "http://chat.example", 403),
        ("chat.example", "https://other.chat.example", 403),
        ("other.example", "http://other.example", 403),
    ] {
        let request = server.get(SEARCH).bearer_auth(&bob.token).header("host", host).header("origin", origin);
        assert_eq!(status(request).await, expected, "{origin} at {host}");
    }
    assert_eq!(status(sign_in(&server, "bob", PASSWORD).header("sec-fetch-site", "cross-site")).await, 403);
    assert_eq!(status(server.get("/healthz").header("host", "other.example")).await, 200);
}

#[tokio::test]
async fn an_address_is_limited_and_only_a_trusted_proxy_can_name_another() {
    for (proxies, elsewhere) in [("[]", 429), ("['127.0.0.0/8']", 401)] {
        let server = start(&format!("attempts_per_minute = 1\ntrusted_proxies = {proxies}")).await;
        let guess = |from| sign_in(&server, "ada", "a guess").header("x-forwarded-for", from);
        assert_eq!(status(guess("192.0.2.1")).await, 401);
        let refused = send(guess("192.0.2.9, 192.0.2.1")).await;
        assert!((1..=61).contains(&refused.headers()["retry-after"].to_str().unwrap().parse::<u32>().unwrap()));
        says(refused, 429, "Try again in").await;
        assert_eq!(status(guess("192.0.2.2")).await, elsewhere);

        let bob = member(&server, "bob", false).await;
        soon("a flood to be refused", async { while status(server.get(SEARCH)).await != 429 {} }).await;
        assert_eq!(status(server.get(SEARCH).bearer_auth(&bob.token)).await, 200);
    }
}

#[tokio::test]
async fn a_browser_is_led_back_to_its_page_and_never_off_the_site_even_under_a_path() {
    let server = start("").await;
    let session = session(&server, &member(&server, "bob", false).await.user).await;
    for (next, expected) in
        [("/c/a", "/c/a"), ("//other.example", "/"), ("/\\other.example", "/"), ("/\t/a", "/"), (PUBLIC, "/")]
    {
        let response = send(server.get("/sign-in").query(&[("next", next)]).header("cookie", &session)).await;
        assert_eq!(response.headers()["location"], expected);
    }

    let url = serve(Router::new().nest("/agent", router(server.agent().clone(), own_sign_in("")))).await;
    let turned = send(client().get(format!("{url}/agent/c/a")).header("accept", "text/html")).await;
    let location = turned.headers()["location"].to_str().unwrap();
    assert_eq!(location, "/agent/sign-in?next=%2Fc%2Fa");
    says(send(client().get(format!("{url}{location}")).header("accept-language", "zh")).await, 200, "登录").await;
    let post =
        client().post(format!("{url}/agent/sign-in")).header("content-type", "application/x-www-form-urlencoded");
    let signed_in = send(post.body(format!("name=bob&password={PASSWORD}&next=/c/a"))).await;
    assert_eq!(signed_in.headers()["location"], "/agent/c/a");
    assert!(signed_in.headers()["set-cookie"].to_str().unwrap().contains("Path=/agent;"));
    assert_eq!(status(client().get(format!("{url}/agent{SEARCH}")).header("cookie", cookie(&signed_in))).await, 200);
}

#[tokio::test]
async fn the_settings_turn_sign_in_on_and_a_server_without_it_stays_on_loopback() {
    let access = |settings: &str| {
        let config = toml::from_str::<Config>(settings).map_err(|error| error.message().to_owned())?;
        config.access().map(|access| access.is_sign_in()).map_err(|error| error.to_string())
    };
    assert_eq!(access("listen = 'localhost:3000'"), Ok(false));
    assert_eq!(access("listen = '0.0.0.0:3000'"), Ok(true));
    assert_eq!(access("public_url = 'https://chat.example/agent/'"), Ok(true));
    for (settings, mend) in [
        ("public_url = 'chat.example'", "…such as…"),
        ("public_url = 'https://ada@chat.example'", "…such as…"),
        ("sign_in.trusted_proxies = ['proxy.example']", "…a range…"),
        ("sign_in.session_days = 1", "…needs `public_url`…"),
        ("sign_in.oidc = { issuer = 'https://id.example', client_id = 'a', allow = [] }", "…who may sign in…"),
        ("sign_in.oidc = { issuer = 'http://id.example', client_id = 'a', allow = ['@a.example'] }", "…https…"),
    ] {
        check(access(settings).unwrap_err(), json!(mend));
    }

    let server = Server::start([]).await;
    check(
        refusal(server.get(SEARCH).header("x-forwarded-for", "192.0.2.1")).await,
        json!({ "detail": "…`public_url`…" }),
    );
    let remote = axum::extract::ConnectInfo(std::net::SocketAddr::from(([192, 0, 2, 1], 4000)));
    let url = serve(router(server.agent().clone(), Access::this_machine()).layer(axum::Extension(remote))).await;
    check(refusal(client().get(format!("{url}{SEARCH}"))).await, json!({ "detail": "…its own machine…" }));
}
