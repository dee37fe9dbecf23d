//! Models by name, from a hub on loopback.

use std::{fs, process::Command};

use crate::{
    fixtures::bioasq,
    harness::{Lab, MODEL, assert_mentions, fails, succeeds},
    server::{Server, reply},
};

/// Serves the default model as `lab/private`, to those with the token.
fn hub() -> Server {
    let folder = MODEL.clone();
    Server::start(move |request| {
        let commit = ("X-Repo-Commit", "0123456789012345678901234567890123456789");
        if request.header("Authorization") != Some("Bearer secret") {
            return reply(401, "", &[]);
        }
        let name = request
            .url()
            .strip_prefix("/lab/private/resolve/main/")
            .unwrap_or("none");
        match fs::read(folder.join(name)) {
            Ok(bytes) => reply(
                200,
                bytes,
                &[commit, ("ETag", &format!("\"{}\"", name.replace('/', "-")))],
            ),
            Err(_) => reply(404, "", &[commit, ("X-Error-Code", "EntryNotFound")]),
        }
    })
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
    let (lab, hub) = (Lab::new(), hub());
    lab.write("a.json", bioasq(&[("1", "Moss grows on stone.", &[])]));
    lab.run("import articles a.json");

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
