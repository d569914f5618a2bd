//! Downloads from a hub on loopback, and servers that can't start. `end2end/full` runs a real one.

use std::sync::Arc;

use axum::extract::Path;
use axum::http::{HeaderMap, StatusCode};
use axum::response::Redirect;
use axum::routing::get;
use axum::{Json, Router};
use parking_lot::Mutex;
use serde_json::json;
use sha2::{Digest, Sha256};

use super::{Hub, Weights};
use crate::model::ModelConfig;
use crate::model::remote::tests::EMPTY;
use crate::outbound::serve;
use crate::protocol::HealthState;

type Seen = Arc<Mutex<Vec<String>>>;

/// Each file holds its own path, and is on a second server. `m-BAD.gguf` has another's checksum.
async fn hub(cache: &tempfile::TempDir) -> (Hub, Seen) {
    let seen = Seen::default();
    let log = seen.clone();
    let file = get(move |Path(path): Path<String>, headers: HeaderMap| async move {
        assert!(!headers.contains_key("authorization"));
        let from: Option<usize> =
            headers.get("range").map(|it| it.to_str().unwrap()[6..].trim_end_matches('-').parse().unwrap());
        log.lock().push(format!("{path} from {}", from.unwrap_or(0)));
        (from.map_or(StatusCode::OK, |_| StatusCode::PARTIAL_CONTENT), path[from.unwrap_or(0)..].to_owned())
    });
    let files = serve(Router::new().route("/{*path}", file)).await;
    let paths = "mmproj-Q4_K_M.gguf m-UD-Q4_K_M.gguf m-Q4_K_M.gguf m-BF16.gguf m-BAD.gguf ../m-F16.gguf \
        big/m-Q8_0-00001-of-00002.gguf big/m-Q8_0-00002-of-00002.gguf";
    let entry = |path: &str| json!({ "path": path, "lfs": { "oid": hex::encode(Sha256::digest(path.replace("BAD", ""))), "size": path.len() } });
    let listing: Vec<_> = paths.split(' ').map(entry).chain([json!({ "path": "README.md" })]).collect();
    let redirect = move |Path(path): Path<String>, headers: HeaderMap| async move {
        assert_eq!(headers["authorization"], "Bearer hf_token");
        Redirect::temporary(&format!("{files}/{path}"))
    };
    let router = Router::new()
        .route("/api/models/o/m/tree/main", get(move || async move { Json(listing) }))
        .route("/o/m/resolve/main/{*path}", get(redirect));
    (
        Hub { url: serve(router).await.parse().unwrap(), token: Some("hf_token".into()), cache: cache.path().into() },
        seen,
    )
}

/// What the file holds, and each progress that was reported.
async fn fetch(hub: &Hub, name: &str) -> Result<(String, Vec<u8>), String> {
    let steps = Mutex::new(Vec::new());
    let file = Weights::named(name)?.file(&hub.cache, hub, &|_, progress| steps.lock().extend(progress)).await?;
    Ok((std::fs::read_to_string(file).unwrap(), steps.into_inner()))
}

#[tokio::test]
async fn a_download_takes_one_quantisation_once_and_goes_on_where_it_stopped() {
    let cache = tempfile::tempdir().unwrap();
    let (mut hub, seen) = hub(&cache).await;
    std::fs::create_dir_all(cache.path().join("o/m/default")).unwrap();
    std::fs::write(cache.path().join("o/m/default/m-Q4_K_M.gguf.part"), "m-Q4").unwrap();
    assert_eq!(fetch(&hub, "o/m").await, Ok(("m-Q4_K_M.gguf".into(), vec![100])));
    assert_eq!(fetch(&hub, "o/m:q8_0").await, Ok(("big/m-Q8_0-00001-of-00002.gguf".into(), vec![50, 100])));
    assert_eq!(seen.lock()[0], "m-Q4_K_M.gguf from 4");

    let (_socket, nowhere) = crate::outbound::refusing();
    hub.url = nowhere.parse().unwrap();
    assert_eq!(fetch(&hub, "o/m").await, Ok(("m-Q4_K_M.gguf".into(), vec![])));
}

#[tokio::test]
async fn a_download_that_cannot_work_says_why() {
    let cache = tempfile::tempdir().unwrap();
    let (hub, _) = hub(&cache).await;
    for (name, said) in [
        ("o/other", "HF_TOKEN"),
        ("o/m:F16", "no F16, only Q8_0, BAD, BF16"),
        ("o/m:BAD", "checksum"),
        ("../m", "Hugging Face name"),
        ("absent.gguf", "There is no file"),
    ] {
        let error = fetch(&hub, name).await.unwrap_err();
        assert!(error.contains(said), "{error}");
    }
    assert_eq!(std::fs::read_dir(cache.path().join("o/m/BAD")).unwrap().count(), 0);
}

#[cfg(unix)]
#[tokio::test]
async fn a_server_that_cannot_start_says_why_and_is_tried_at_the_next_request() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("m.gguf"), "").unwrap();
    let config: ModelConfig = toml::from_str("provider = 'llama-cpp'\nname = 'm.gguf'\ncommand = './server'").unwrap();
    let model = config.in_folder(folder.path()).connect().unwrap();
    assert!(model.reply(EMPTY).await.err().unwrap().to_string().contains("brew install llama.cpp"));
    assert_eq!((model.name(), model.health().state), ("m", HealthState::Down));

    // The shell refuses the server's flags, in words of its own.
    std::os::unix::fs::symlink("/bin/sh", folder.path().join("server")).unwrap();
    let error = model.reply(EMPTY).await.err().unwrap().to_string();
    assert!(error.contains("could not load the model. It ended") && error.contains("It last printed"), "{error}");
}
