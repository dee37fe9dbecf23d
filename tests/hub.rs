//! Models by name, from a hub on loopback.

use std::{
    fs,
    path::Path,
    process::Command,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

use crate::{
    fixtures::bioasq,
    harness::{Lab, MODEL, assert_mentions, copy_folder, exit_code, fails, succeeds},
    server::{Reply, Request, Server, reply},
};

const COMMIT: &str = "0123456789012345678901234567890123456789";
const NETWORK_FAILURE: i32 = 7;

/// Serves the model in `folder` as `lab/private`, to those with the token.
fn answer(request: &Request, folder: &Path) -> Reply {
    if request.header("Authorization") != Some("Bearer secret") {
        return reply(401, "", &[]);
    }
    let Some(name) = request.url().strip_prefix("/lab/private/resolve/main/") else {
        return reply(404, "", &[]);
    };
    model_file(name, folder)
}

fn model_file(name: &str, folder: &Path) -> Reply {
    let commit = ("X-Repo-Commit", COMMIT);
    let etag = format!("\"{}\"", name.replace('/', "-"));
    match fs::read(folder.join(name)) {
        Ok(bytes) => reply(200, bytes, &[commit, ("ETag", &etag)]),
        Err(_) => reply(404, "", &[commit, ("X-Error-Code", "EntryNotFound")]),
    }
}

fn lab_with_one_article() -> Lab {
    let lab = Lab::new();
    lab.write("a.json", bioasq(&[("1", "Moss grows on stone.", &[])]));
    lab.run("import articles a.json");
    lab
}

fn embed(lab: &Lab, hub: &Server, model: &str) -> Command {
    let mut command = lab.command(&["embed", "--model", model]);
    command
        .env_clear()
        .env("HOME", lab.path("home"))
        .env("HF_ENDPOINT", &hub.url)
        .env("HF_TOKEN", "secret");
    command
}

#[test]
fn a_model_is_downloaded_once_into_the_cache_that_the_environment_names() {
    let lab = lab_with_one_article();
    let folder = MODEL.clone();
    let hub = Server::start(move |request| answer(request, &folder));

    let offline = fails(embed(&lab, &hub, "lab/private").env("HF_HUB_OFFLINE", "1"));
    assert_mentions(
        &offline,
        &["lab/private", "not in the cache", "HF_HUB_OFFLINE"],
    );
    assert_eq!(hub.take_requests(), [""; 0]);
    assert_mentions(
        &fails(embed(&lab, &hub, "lab/private").env_remove("HF_TOKEN")),
        &["lab/private", "HF_TOKEN"],
    );
    assert_mentions(
        &fails(&mut embed(&lab, &hub, "lab/other")),
        &["lab/other", "config.json"],
    );
    assert_mentions(
        &fails(&mut embed(&lab, &hub, "./no/folder")),
        &["neither a folder nor"],
    );

    assert_mentions(
        &succeeds(embed(&lab, &hub, "lab/private").env("HF_HOME", lab.path("hf"))),
        &["Embedded 1 text"],
    );
    hub.take_requests();
    succeeds(embed(&lab, &hub, "lab/private").env("HF_HUB_CACHE", lab.path("hf/hub")));
    assert_eq!(hub.take_requests(), [""; 0]);

    // The same files under another name have the same vectors.
    let by_folder = succeeds(&mut embed(&lab, &hub, MODEL.to_str().unwrap()));
    assert_mentions(&by_folder, &["Embedded 0 texts, and found 1"]);
}

#[test]
fn a_refusal_or_a_page_in_place_of_a_models_file_is_a_network_failure_until_the_hub_recovers() {
    for status in [403, 503, 200] {
        let lab = lab_with_one_article();
        lab.add_tiny_model();
        let folder = lab.path("tiny");
        let has_recovered = Arc::new(AtomicBool::new(false));
        let is_sound = has_recovered.clone();
        let hub = Server::start(move |request| {
            if request.method() == "GET" && !is_sound.load(Ordering::Relaxed) {
                return reply(
                    status,
                    "<html><body>Down for maintenance</body></html>",
                    &[],
                );
            }
            answer(request, &folder)
        });
        let mut command = embed(&lab, &hub, "lab/private");

        assert_eq!(exit_code(&mut command), NETWORK_FAILURE, "{status}");
        has_recovered.store(true, Ordering::Relaxed);
        assert_mentions(&succeeds(&mut command), &["Embedded 1 text"]);
    }
}

#[test]
fn e5_does_not_reuse_vectors_that_its_weights_gave_without_the_prefix() {
    let lab = lab_with_one_article();
    lab.add_tiny_model();
    let folder = lab.path("tiny");
    copy_folder(&folder, &lab.path("e5-small-v2"));
    copy_folder(&folder, &lab.path("e5-small-trials/other"));
    let hub = Server::start(move |request| {
        let (_, name) = request.url().split_once("/resolve/main/").unwrap();
        model_file(name, &folder)
    });

    for (model, report) in [
        ("tiny", "Embedded 1 text"),
        ("e5-small-trials/other", "Embedded 0 texts"),
        ("e5-small", "Embedded 1 text"),
        ("e5-small-v2", "Embedded 0 texts"),
    ] {
        assert_mentions(&succeeds(&mut embed(&lab, &hub, model)), &[report]);
    }
}
