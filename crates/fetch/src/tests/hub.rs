//! Models, from a hub that redirects as the real one does and sometimes fails.

use std::{
    collections::HashMap,
    fs,
    path::{Path, PathBuf},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

use litlabel_core::{Advice, Silent};
use sha2::{Digest, Sha256};
use tempfile::tempdir;

use super::{
    CancelEarly, MAINTENANCE_PAGE, assert_mentions, files_below,
    server::{Reply, Request, Server},
};
use crate::Hub;

const MODEL: &str = "lab/moss";
const COMMIT: &str = "0123456789012345678901234567890123456789";
const WEIGHTS: &str = "model.safetensors";
const FILES: [&str; 5] = [
    "config.json",
    "modules.json",
    "1_Pooling/config.json",
    "vocab.txt",
    WEIGHTS,
];

fn content(name: &str) -> String {
    format!("the content of {name}")
}

/// As on the hub, only the ETag of a large file is its SHA-256.
fn etag(name: &str) -> String {
    let mut etag = format!("{:x}", Sha256::digest(content(name)));
    if name != WEIGHTS {
        etag.truncate(40);
    }
    etag
}

/// How a sound hub answers.
fn answer(request: &Request) -> Reply {
    match request.path.strip_prefix("/lab/moss/resolve/main/") {
        Some(name) if FILES.contains(&name) => Reply::new(200, content(name))
            .header("X-Repo-Commit", COMMIT)
            .header("ETag", format!("\"{}\"", etag(name))),
        _ => Reply::new(404, "").header("X-Repo-Commit", COMMIT),
    }
}

/// How the hub answers for weights that it keeps at another address.
fn redirect_to_weights(location: &str) -> Reply {
    Reply::new(302, "")
        .header("Location", location)
        .header("X-Repo-Commit", COMMIT)
        .header("X-Linked-ETag", format!("\"{}\"", etag(WEIGHTS)))
        .header("X-Linked-Size", content(WEIGHTS).len())
}

fn hub(server: &Server, cache: &Path) -> Hub {
    Hub {
        endpoint: server.url.clone(),
        cache: cache.into(),
        token: Some("secret".into()),
        offline: false,
    }
}

fn offline(hub: &Hub) -> Hub {
    Hub {
        offline: true,
        ..hub.clone()
    }
}

#[track_caller]
fn assert_is_whole(folder: &Path) {
    for name in FILES {
        assert_eq!(
            fs::read_to_string(folder.join(name)).unwrap(),
            content(name)
        );
    }
}

/// Runs a hub that answers HEAD well and GET with `failure`, first for every file and then for the
/// weights alone. Nothing bad may be cached, and the model must come once the hub has recovered.
fn fails_and_recovers(failure: fn() -> Reply, problem: &str, advice: &Advice) {
    for failing_suffix in ["", WEIGHTS] {
        let has_recovered = Arc::new(AtomicBool::new(false));
        let is_sound = has_recovered.clone();
        let server = Server::start(move |request| {
            let is_affected = request.method == "GET" && request.path.ends_with(failing_suffix);
            if is_affected && !is_sound.load(Ordering::Relaxed) {
                failure()
            } else {
                answer(request)
            }
        });
        let cache = tempdir().unwrap();
        let hub = hub(&server, cache.path());

        let error = hub.model_folder(MODEL, &Silent).unwrap_err();
        assert_mentions(&error, problem);
        assert_eq!(error.advice().as_ref(), Some(advice));
        assert_holds_only_true_files(cache.path());
        assert!(offline(&hub).model_folder(MODEL, &Silent).is_err());

        has_recovered.store(true, Ordering::Relaxed);
        assert_is_whole(&hub.model_folder(MODEL, &Silent).unwrap());
    }
}

#[track_caller]
fn assert_holds_only_true_files(cache: &Path) {
    let absences = cache.join("models--lab--moss/.no_exist").join(COMMIT);
    for path in files_below(cache) {
        let is_true = match path.strip_prefix(&absences) {
            Ok(name) => !FILES.contains(&name.to_str().unwrap()),
            Err(_) => FILES
                .map(content)
                .contains(&fs::read_to_string(&path).unwrap()),
        };
        assert!(is_true, "{}", path.display());
    }
}

#[test]
fn a_refused_download_caches_nothing_bad_and_later_succeeds() {
    let refusal = || Reply::new(403, "Forbidden");
    fails_and_recovers(refusal, "status 403", &Advice::CheckModelName);
}

#[test]
fn an_unavailable_download_caches_nothing_bad_and_later_succeeds() {
    let outage = || Reply::new(503, "Unavailable");
    fails_and_recovers(outage, "503", &Advice::CheckHubConnection);
}

#[test]
fn a_page_in_place_of_a_file_is_not_cached_and_the_file_comes_later() {
    let page = || Reply::new(200, MAINTENANCE_PAGE);
    fails_and_recovers(page, "web page", &Advice::CheckHubConnection);
}

#[test]
fn a_reply_of_the_wrong_length_is_not_cached_and_the_file_comes_later() {
    let complaint = || Reply::new(200, "{\"error\": 1}");
    fails_and_recovers(complaint, "bytes came", &Advice::CheckHubConnection);
}

#[test]
fn weights_of_the_right_length_must_have_the_right_hash() {
    let server = Server::start(|request| {
        if request.method == "GET" && request.path.ends_with(WEIGHTS) {
            return Reply::new(200, content(WEIGHTS).to_uppercase());
        }
        answer(request)
    });
    let cache = tempdir().unwrap();
    let result = hub(&server, cache.path()).model_folder(MODEL, &Silent);
    assert_mentions(&result.unwrap_err(), "SHA-256");
    assert_holds_only_true_files(cache.path());
}

#[test]
fn a_model_is_cached_in_pythons_layout_and_then_needs_no_request() {
    let server = Server::start(answer);
    let cache = tempdir().unwrap();
    let hub = hub(&server, cache.path());
    let folder = hub.model_folder(MODEL, &Silent).unwrap();
    assert_is_whole(&folder);

    let root = cache.path().join("models--lab--moss");
    assert_eq!(folder, root.join("snapshots").join(COMMIT));
    assert_eq!(fs::read_to_string(root.join("refs/main")).unwrap(), COMMIT);
    assert!(root.join("blobs").join(etag(WEIGHTS)).is_file());

    server.take_requests();
    assert_eq!(hub.model_folder(MODEL, &Silent).unwrap(), folder);
    assert_eq!(offline(&hub).model_folder(MODEL, &Silent).unwrap(), folder);
    assert!(server.take_requests().is_empty());
}

#[test]
fn the_token_does_not_follow_a_redirect_to_the_hubs_storage() {
    let storage = Server::start(|_| Reply::new(200, content(WEIGHTS)));
    let location = format!("{}/blob", storage.url);
    let server = Server::start(move |request| {
        if request.path.ends_with(WEIGHTS) {
            return redirect_to_weights(&location);
        }
        answer(request)
    });
    let cache = tempdir().unwrap();
    let folder = hub(&server, cache.path()).model_folder(MODEL, &Silent);
    assert_is_whole(&folder.unwrap());

    for request in server.take_requests() {
        assert_eq!(request.headers["authorization"], "Bearer secret");
    }
    let requests = storage.take_requests();
    assert_eq!(requests.len(), 1);
    assert!(!requests[0].headers.contains_key("authorization"));
}

#[test]
fn a_renamed_model_comes_from_a_mirror_that_is_its_own_storage() {
    let server = Server::start(|request| {
        if let Some(rest) = request.path.strip_prefix("/old-name/") {
            Reply::new(307, "").header("Location", format!("/{MODEL}/{rest}"))
        } else if request.path.ends_with(WEIGHTS) {
            redirect_to_weights("/storage/blob")
        } else if request.path == "/storage/blob" {
            Reply::new(200, content(WEIGHTS))
        } else {
            answer(request)
        }
    });
    let cache = tempdir().unwrap();
    let folder = hub(&server, cache.path()).model_folder("old-name", &Silent);
    assert_is_whole(&folder.unwrap());
}

#[cfg(unix)]
#[test]
fn a_link_to_a_blob_that_is_gone_is_replaced() {
    let server = Server::start(answer);
    let cache = tempdir().unwrap();
    let hub = hub(&server, cache.path());
    let weights = hub.model_folder(MODEL, &Silent).unwrap().join(WEIGHTS);
    fs::remove_file(&weights).unwrap();
    std::os::unix::fs::symlink("../../blobs/gone", &weights).unwrap();

    assert_is_whole(&hub.model_folder(MODEL, &Silent).unwrap());
}

#[test]
fn no_name_leads_out_of_the_cache() {
    let server = Server::start(|_| {
        Reply::new(200, "{}")
            .header("X-Repo-Commit", "../outside")
            .header("ETag", "abc")
    });
    let cache = tempdir().unwrap();
    let hub = hub(&server, cache.path());
    for name in ["", "../moss", "lab/", "/moss", "lab/moss/more"] {
        let error = hub.model_folder(name, &Silent).unwrap_err();
        assert_mentions(&error, "neither a folder nor");
    }
    let error = hub.model_folder(MODEL, &Silent).unwrap_err();
    assert_mentions(&error, "does not answer as the hub does");
    assert!(files_below(cache.path()).is_empty());
}

#[test]
fn a_cancelled_download_of_a_model_gives_no_advice() {
    let server = Server::start(answer);
    let cache = tempdir().unwrap();
    let result = hub(&server, cache.path()).model_folder(MODEL, &CancelEarly::default());
    let error = result.unwrap_err();
    assert!(error.is_cancelled());
    assert_eq!(error.advice(), None);
}

#[test]
fn the_most_specific_variable_names_the_cache() {
    let mut variables = HashMap::new();
    for (name, value, cache) in [
        ("HOME", "ann", "ann/.cache/huggingface/hub"),
        ("XDG_CACHE_HOME", "caches", "caches/huggingface/hub"),
        ("HF_HOME", "hf", "hf/hub"),
        ("HF_HUB_CACHE", "models", "models"),
    ] {
        variables.insert(name, value.to_owned());
        let hub = Hub::from_variables(|name| variables.get(name).cloned());
        assert_eq!(hub.cache, PathBuf::from(cache));
    }
}

#[test]
fn the_saved_token_is_used_unless_it_is_blank() {
    let home = tempdir().unwrap();
    let variable = |name: &str| (name == "HF_HOME").then(|| home.path().display().to_string());
    fs::write(home.path().join("token"), "secret\n").unwrap();
    assert_eq!(Hub::from_variables(variable).token.unwrap(), "secret");
    fs::write(home.path().join("token"), "\n").unwrap();
    assert_eq!(Hub::from_variables(variable).token, None);
}
