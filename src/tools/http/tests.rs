use axum::extract::Path;
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::Redirect;
use axum::routing::any;
use axum::{Json, Router};
use serde_json::{Value, json};
use tokio::io::AsyncReadExt;

use super::{HttpTool, HttpToolConfig, HttpToolError};
use crate::outbound::{refusing, serve};
use crate::tools::{Tool, ToolContext, ToolError};

const SECRET: &str = "s3cret&/key";

fn config(settings: &str) -> Result<HttpToolConfig, toml::de::Error> {
    let parameters = "parameters = { type = 'object', properties = { id = {}, q = {} } }";
    toml::from_str(&format!("{settings}\nname = 'look_up'\ndescription = 'Looks up.'\n{parameters}"))
}

fn tool(base: &str, settings: &str) -> Result<HttpTool, HttpToolError> {
    HttpTool::with_environment(config(settings).unwrap(), &|name| match name {
        "BASE" => Some(base.into()),
        "TOKEN" => Some(SECRET.into()),
        _ => None,
    })
}

async fn call_at(base: &str, settings: &str, arguments: Value) -> Result<Value, ToolError> {
    tool(base, settings).unwrap().call(arguments, ToolContext::new(Default::default(), drop)).await
}

/// Calls a service that repeats what it was sent.
async fn call(settings: &str, arguments: Value) -> Result<Value, ToolError> {
    let echo = async |uri: Uri, headers: HeaderMap, body: String| {
        let key = headers.get("x-key").map(|key| key.to_str().unwrap());
        Json(json!({ "uri": uri.to_string(), "key": key, "body": body }))
    };
    let status = async |Path(status): Path<u16>| (StatusCode::from_u16(status).unwrap(), format!("About {SECRET}"));
    let elsewhere = serve(Router::new().fallback(async || "Followed")).await;
    let router = Router::new()
        .route("/status/{status}", any(status))
        .route("/long", any(async || format!("{}{SECRET}", "é".repeat(47))))
        .route("/binary", any(async || vec![137_u8, 0, 1]))
        .route("/gbk", any(async || ([("content-type", "application/json; charset=GBK")], b"[\"\xb1\xb1\xbe\xa9\"]")))
        .route("/notepad", any(async || crate::saved::spellings("[\"北京\"]")[0].clone()))
        .route("/away", any(move || async move { Redirect::temporary(&elsewhere) }))
        .fallback(echo);
    call_at(&serve(router).await, settings, arguments).await
}

#[tokio::test]
async fn arguments_stay_in_their_part_of_the_url() {
    let url = "url = '${BASE}/items/{id}?scope=mine&term={q}'";
    for (arguments, uri) in [
        (json!({ "id": 7 }), "/items/7?scope=mine"),
        (json!({ "id": "a/b?c#d", "q": "x&scope=all" }), "/items/a%2Fb%3Fc%23d?scope=mine&term=x%26scope%3Dall"),
        (json!({ "id": "%2e%2e", "q": "${TOKEN}" }), "/items/%252e%252e?scope=mine&term=%24%7BTOKEN%7D"),
        (json!({ "id": "é", "tag": ["a b", 2], "none": null }), "/items/%C3%A9?scope=mine&tag=a+b&tag=2"),
    ] {
        assert_eq!(call(url, arguments).await.unwrap()["uri"], uri);
    }
    let bad_ids = [json!(".."), json!("."), json!(""), json!("a/../b"), json!(null)].map(|id| json!({ "id": id }));
    let overrides = ["scope", "Scope", "scope[]", "term"].map(|name| json!({ "id": 1, name: "all" }));
    for arguments in bad_ids.into_iter().chain(overrides) {
        assert!(matches!(call(url, arguments.clone()).await, Err(ToolError::Failed(_))), "{arguments}");
    }
}

#[tokio::test]
async fn other_arguments_are_the_body_and_secrets_do_not_come_back() {
    let settings = "method = 'POST'\nurl = '${BASE}/items/{id}?key=${TOKEN}'\nheaders = { X-Key = 'Key ${TOKEN}' }";
    let expected = json!({ "uri": "/items/7?key=[redacted]", "key": "Key [redacted]", "body": r#"{"q":[1]}"# });
    assert_eq!(call(settings, json!({ "id": 7, "q": [1] })).await, Ok(expected));
}

#[tokio::test]
async fn replies_that_are_not_json_are_described() {
    let get = async |path: &str| {
        call(&format!("url = '${{BASE}}{path}?k=${{TOKEN}}'\nmax_reply_bytes = 100"), json!({})).await
    };
    assert_eq!(get("/status/200").await, Ok(json!("About [redacted]")));
    assert_eq!(get("/status/204").await, Ok(json!({ "status": 204 })));
    assert_eq!(get("/binary").await.unwrap()["content_type"], "application/octet-stream");
    let long = get("/long").await.unwrap();
    assert!(long["truncated"] == true && long["text"].as_str().unwrap().ends_with('é'), "{long}");
    assert!(matches!(get("/away").await, Err(ToolError::Failed(message)) if message.contains("not followed")));
}

#[tokio::test]
async fn a_reply_is_read_in_its_own_encoding() {
    for path in ["gbk", "notepad"] {
        assert_eq!(call(&format!("url = '${{BASE}}/{path}'"), json!({})).await, Ok(json!(["北京"])));
    }
}

#[tokio::test]
async fn a_failure_says_whether_the_call_may_have_taken_effect() {
    for (method, status, kind) in [
        ("POST", 404, "Failed"),
        ("POST", 500, "Failed"),
        ("POST", 429, "Unavailable"),
        ("POST", 503, "Unavailable"),
        ("POST", 504, "Lost"),
        ("GET", 504, "Unavailable"),
    ] {
        let settings = format!("method = '{method}'\nurl = '${{BASE}}/status/{status}?k=${{TOKEN}}'");
        let error = format!("{:?}", call(&settings, json!({})).await.unwrap_err());
        assert!(error.starts_with(kind) && error.contains("About [redacted]"), "{error}");
    }

    let settings = "method = 'POST'\nurl = '${BASE}/'";
    let (socket, address) = refusing();
    assert!(matches!(call_at(&address, settings, json!({})).await, Err(ToolError::Unavailable(_))));
    let listener = socket.listen(1).unwrap();
    tokio::spawn(async move { listener.accept().await.unwrap().0.read_u8().await });
    assert!(matches!(call_at(&address, settings, json!({})).await, Err(ToolError::Lost(_))));
}

#[test]
fn only_a_get_is_trusted_by_default() {
    for (settings, needs_approval, safe_to_repeat) in [
        ("", false, true),
        ("approval = 'always'", true, true),
        ("method = 'delete'", true, false),
        ("method = 'POST'\napproval = 'never'", false, false),
        ("method = 'PUT'\nsafe_to_repeat = true", true, true),
    ] {
        let spec = config(&format!("url = 'http://127.0.0.1:1/'\n{settings}")).unwrap().spec;
        assert_eq!((spec.needs_approval, spec.safe_to_repeat), (needs_approval, safe_to_repeat), "{settings}");
    }
}

#[test]
fn a_bad_setting_stops_start_up_with_the_mend() {
    for (settings, mend) in [
        ("url = 'http://{id}.example/'", "can't choose the server"),
        ("url = 'http://127.0.0.1:{id}/'", "can't choose the server"),
        ("url = 'http:///{id}'", "can't choose the server"),
        ("url = '${BASE}{id}'", "can't choose the server"),
        ("url = 'ftp://127.0.0.1/'", "http://"),
        ("url = '${BASE}/?{id}=1'", "name={placeholder}"),
        ("url = '${BASE}/{id'", "close the placeholder"),
        ("url = '${BASE}/{other}'", "add `other`"),
        ("url = '${BASE'", "${NAME}"),
        ("method = 'TRACE'", "GET, POST"),
        ("headers = { 'a b' = '' }", "X-Api-Key"),
        ("approval = 'maybe'", "always"),
        ("url = '${BASE}'\nmethod = 'POST'\ncache_seconds = 5", "safe_to_repeat = true"),
        ("output = { type = 'list' }", "JSON Schema"),
    ] {
        let error = config(settings).unwrap_err();
        assert!(error.message().contains(mend), "{settings}: {error}");
    }
    let missing = tool("", "url = 'http://127.0.0.1:1/?k=${UNSET}'").err();
    assert_eq!(missing, Some(HttpToolError::MissingVariable { tool: "look_up".into(), variable: "UNSET".into() }));
    assert!(matches!(tool("nowhere", "url = '${BASE}/'"), Err(HttpToolError::InvalidValue { .. })));
}
