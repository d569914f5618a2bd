//! Runs the `curl` examples of `docs/http.md`, in order, and holds the replies against their comments.

use std::process::Output;

use axum::Json;
use axum::routing::get;
use serde_json::{Value, json};
use tokio::process::Command;

use crate::harness::{Server, fits, serve, soon};

/// Makes a refusal fail the example, and keeps a developer's own curl settings out of it.
const PRELUDE: &str = r#"set -o pipefail; curl() { command curl -q --noproxy '*' -sS --fail-with-body "$@"; }"#;

#[tokio::test]
async fn the_examples_give_the_replies_that_they_show() {
    let paris =
        json!({ "results": [{ "name": "Paris", "population": 2_100_000, "latitude": 48.85, "longitude": 2.35 }] });
    let forecast = json!({
        "current": { "temperature_2m": 18.2, "apparent_temperature": 17, "relative_humidity_2m": 61, "weather_code": 2 },
        "daily": { "temperature_2m_max": [21], "temperature_2m_min": [12], "weather_code": [2] },
    });
    let services =
        serve(axum::Router::new().route("/where", get(Json(paris))).route("/sky", get(Json(forecast)))).await;
    let weather = format!("[weather]\ngeocoding_url = '{services}/where'\nforecast_url = '{services}/sky'");
    let server = Server::from_settings(&weather).await;

    let page = std::fs::read_to_string("docs/http.md").unwrap();
    let blocks = page.split("```sh\n").skip(1).map(|rest| rest.split("```").next().unwrap());
    let examples: Vec<_> = blocks.flat_map(|block| block.split("\n\n")).collect();
    assert!(examples.len() > 10);
    for example in examples {
        let script = format!("{PRELUDE}\n{}", example.replace("http://127.0.0.1:11434", &services));
        let running = Command::new("bash").args(["-c", &script]).env("url", &server.url).kill_on_drop(true).output();
        let Output { status, stdout, stderr } = soon(example, running).await.unwrap();
        let (reply, stderr) = (String::from_utf8(stdout).unwrap(), String::from_utf8_lossy(&stderr));

        let shown: Vec<_> = example.lines().filter_map(|line| line.strip_prefix("# ")).map(read).collect();
        let is_refusal = shown.iter().any(|it| it["status"].is_number());
        assert_eq!(status.success(), !is_refusal, "{example}\n{reply}{stderr}");
        let mut lines = reply.lines().map(read);
        for pattern in shown {
            assert!(lines.any(|line| fits(&line, &pattern)), "{example}\nlacks {pattern} in\n{reply}");
        }
    }
}

/// A reply's line or an event's data, as JSON if it is that.
fn read(line: &str) -> Value {
    serde_json::from_str(line.trim_start_matches("data: ")).unwrap_or_else(|_| line.into())
}
