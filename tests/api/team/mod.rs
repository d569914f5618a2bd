//! Several users on one server.

mod nodes;
mod owners;
mod sign_in;
mod walk;

use glassbox::accounts::Accounts;
use glassbox::server::{Access, User};
use reqwest::{RequestBuilder, Response};

use crate::harness::{Server, client, soon};

const PUBLIC: &str = "https://chat.example";
const PASSWORD: &str = "correct horse battery";

/// A user with a token.
struct Member {
    user: User,
    token: String,
}

fn own_sign_in(settings: &str) -> Access {
    Access::sign_in(PUBLIC.parse().ok(), toml::from_str(settings).unwrap()).unwrap()
}

/// Opened beside the server, as `glassbox user` or another node would.
async fn accounts(server: &Server) -> Accounts {
    Accounts::open(&server.database.location).await.unwrap()
}

async fn member(server: &Server, name: &str, is_administrator: bool) -> Member {
    let accounts = server.agent().accounts();
    let user = accounts.add(name, is_administrator).await.unwrap();
    Member { token: accounts.create_token(&user, "tests").await.unwrap(), user }
}

fn form(server: &Server, path: &str, fields: &[(&str, &str)]) -> RequestBuilder {
    let body = url::form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish();
    client()
        .post(format!("{}{path}", server.url))
        .header("content-type", "application/x-www-form-urlencoded")
        .body(body)
}

async fn send(request: RequestBuilder) -> Response {
    soon("an answer", request.send()).await.unwrap()
}

/// Posts the form that a one-time link shows.
async fn use_link(server: &Server, link: &str, name: &str, password: &str) -> Response {
    let (path, code) = link.split_once("?code=").unwrap();
    send(form(server, path, &[("code", code), ("name", name), ("password", password)])).await
}

/// What a browser would send back.
#[track_caller]
fn cookie(response: &Response) -> String {
    assert_eq!(response.status(), 303);
    response.headers()["set-cookie"].to_str().unwrap().split(';').next().unwrap().into()
}

async fn session(server: &Server, user: &User) -> String {
    cookie(&use_link(server, &server.agent().accounts().invite(user).await.unwrap(), &user.name, PASSWORD).await)
}
