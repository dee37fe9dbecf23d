//! Downloads, from servers on loopback that misbehave as the real ones do.

use std::{
    collections::BTreeMap,
    fs,
    process::Command,
    sync::{Arc, Mutex},
};

use md5::{Digest, Md5};

use crate::{
    fixtures::{citation, gzip, pubmed},
    harness::{Lab, assert_mentions, fails, succeeds},
    server::{Server, reply},
};

const PAGE: &str = "<!DOCTYPE html><html><body><form>Please log in</form></body></html>";

/// Files by their path, with a listing for each folder and an `.md5` for each file.
#[derive(Clone, Default)]
pub struct Mirror(Arc<Mutex<BTreeMap<String, Vec<u8>>>>);

impl Mirror {
    pub fn put(&self, path: &str, content: impl Into<Vec<u8>>) {
        self.0.lock().unwrap().insert(path.into(), content.into());
    }

    pub fn serve(&self) -> Server {
        let files = self.0.clone();
        Server::start(move |request| {
            let (files, path) = (files.lock().unwrap(), request.url());
            let summed = path.strip_suffix(".md5").and_then(|path| files.get(path));
            match (files.get(path), summed) {
                (Some(content), _) => reply(200, content.clone(), &[]),
                (_, Some(content)) => {
                    reply(200, format!("MD5(file)= {:x}\n", Md5::digest(content)), &[])
                }
                _ if path.ends_with('/') => {
                    let names = files.keys().filter_map(|name| name.strip_prefix(path));
                    reply(
                        200,
                        names
                            .map(|name| format!("<a href=\"{name}\">{name}</a>\n"))
                            .collect::<String>(),
                        &[],
                    )
                }
                _ => reply(404, PAGE, &[]),
            }
        })
    }
}

pub fn fetch(lab: &Lab, server: &Server, line: &str) -> Command {
    lab.command(
        &[
            &["fetch", "--base-url", &server.url],
            &line.split(' ').collect::<Vec<_>>()[..],
        ]
        .concat(),
    )
}

fn downloads(lab: &Lab) -> Vec<Vec<u8>> {
    lab.snapshot()
        .into_values()
        .filter(|content| !content.is_empty())
        .collect()
}

#[test]
fn a_release_is_found_in_either_folder_and_no_web_page_is_kept() {
    for status in [404, 200] {
        let server = Server::start(move |request| match request.url() {
            "/MESH_FILES/xmlmesh/desc2026.gz" | "/1999-2010/xmlmesh/desc2008.gz" => {
                reply(200, gzip("<x/>"), &[])
            }
            _ => reply(status, PAGE, &[]),
        });
        let lab = Lab::new();
        assert_eq!(
            succeeds(&mut fetch(&lab, &server, "mesh 2026 --only desc")),
            "w/downloads/mesh/desc2026.gz\n"
        );
        succeeds(&mut fetch(&lab, &server, "mesh 2008 --only desc"));
        assert_mentions(
            &fails(&mut fetch(&lab, &server, "mesh 2031")),
            &["desc2031", "no such file"],
        );
        assert_eq!(downloads(&lab), [gzip("<x/>"), gzip("<x/>")]);
    }
}

#[test]
fn a_cut_download_goes_on_whether_or_not_the_server_honours_ranges() {
    let content = gzip(
        (0..9000)
            .map(|n| format!("{} ", n * 7919 % 10007))
            .collect::<String>(),
    );
    for honours in [true, false] {
        let (file, ranges) = (content.clone(), Arc::new(Mutex::new(Vec::new())));
        let seen = ranges.clone();
        let server = Server::start(move |request| {
            let mut seen = seen.lock().unwrap();
            seen.push(request.header("Range").unwrap_or("all").to_owned());
            match (seen.len(), honours) {
                (1, _) => reply(200, file.clone(), &[("ETag", "\"v1\"")]).cut_after(1000),
                (_, true) => reply(
                    206,
                    &file[1000..],
                    &[(
                        "Content-Range",
                        &format!("bytes 1000-{}/{}", file.len() - 1, file.len()),
                    )],
                ),
                (_, false) => reply(200, file.clone(), &[]),
            }
        });
        let lab = Lab::new();
        // One goes on in a later command, and the other within the first.
        if honours {
            assert_mentions(
                &fails(&mut fetch(
                    &lab,
                    &server,
                    "mesh 2019 --only desc --retries 0",
                )),
                &["connection failed"],
            );
            assert!(!lab.path("w/downloads/mesh/desc2019.gz").exists());
        }
        succeeds(&mut fetch(&lab, &server, "mesh 2019 --only desc"));
        assert_eq!(downloads(&lab), std::slice::from_ref(&content));
        assert_eq!(*ranges.lock().unwrap(), ["all", "bytes=1000-"]);
    }
}

#[test]
fn pubmeds_files_come_in_order_and_only_with_their_checksums() {
    let (lab, mirror) = (Lab::new(), Mirror::default());
    let server = mirror.serve();
    let file = |pmid| gzip(pubmed(&[citation(pmid, "Moss.", 2001, &[])]));
    for (folder, number) in [("baseline", 1), ("baseline", 2), ("updatefiles", 3)] {
        mirror.put(
            &format!("/{folder}/pubmed26n000{number}.xml.gz"),
            file(number),
        );
    }
    let numbers = |line| {
        let paths = succeeds(&mut fetch(&lab, &server, line));
        paths
            .lines()
            .map(|path| path[path.len() - 8..][..1].to_owned())
            .collect::<String>()
    };
    assert_eq!(
        [
            numbers("pubmed --files 2-"),
            numbers("pubmed --new"),
            numbers("pubmed --baseline")
        ],
        ["23", "1", "12"]
    );

    mirror.put("/updatefiles/pubmed26n0004.xml.gz", file(4));
    mirror.put(
        "/updatefiles/pubmed26n0004.xml.gz.md5",
        format!("MD5(x)= {}", "0".repeat(32)),
    );
    assert_mentions(
        &fails(&mut fetch(&lab, &server, "pubmed --updates")),
        &["pubmed26n0004", "MD5", "nothing was kept"],
    );
    assert_eq!(downloads(&lab).len(), 3);

    server.take_requests();
    assert_eq!(numbers("pubmed --offline"), "123");
    assert_mentions(
        &fails(&mut fetch(&lab, &server, "hoc --offline")),
        &["train.tsv", "--offline"],
    );
    assert_eq!(server.take_requests(), [""; 0]);
}

#[test]
fn a_new_file_that_came_before_a_failure_is_printed_by_the_next_call() {
    let lab = Lab::new();
    let mirror = Mirror::default();
    let server = mirror.serve();
    let first = "/updatefiles/pubmed26n0002.xml.gz";
    let second = "/updatefiles/pubmed26n0003.xml.gz";
    let checksum = format!("{second}.md5");
    mirror.put(first, "first");
    mirror.put(second, "second");
    mirror.put(&checksum, "0".repeat(32));
    let mut command = fetch(&lab, &server, "pubmed --updates --new");

    let failed = command.output().unwrap();
    assert!(!failed.status.success() && failed.stdout.is_empty());
    mirror.put(&checksum, format!("{:x}", Md5::digest("second")));
    assert_eq!(
        succeeds(&mut command),
        format!("w/downloads/pubmed{first}\nw/downloads/pubmed{second}\n")
    );
    assert_eq!(succeeds(&mut command), "");
}

#[test]
fn a_new_years_updates_are_refused_until_its_baseline_comes_with_a_warning() {
    let lab = Lab::new();
    let mirror = Mirror::default();
    let server = mirror.serve();
    mirror.put("/baseline/pubmed26n0001.xml.gz", "old");
    assert!(!succeeds(&mut fetch(&lab, &server, "pubmed")).contains("warning"));

    mirror.put("/baseline/pubmed27n0001.xml.gz", "new");
    mirror.put("/updatefiles/pubmed27n0002.xml.gz", "update");
    assert_mentions(
        &fails(&mut fetch(&lab, &server, "pubmed --updates")),
        &["baseline of 2027, and cannot go on that of 2026"],
    );
    assert_mentions(
        &succeeds(&mut fetch(&lab, &server, "pubmed --new")),
        &["baseline of 2027 replaces that of 2026", "new corpus"],
    );
}

#[test]
fn a_login_goes_to_its_own_host_alone_and_a_login_page_is_no_data() {
    let elsewhere = Server::start(|request| {
        match request.header("Authorization").or(request.header("Cookie")) {
            Some(_) => reply(400, "", &[]),
            None => reply(200, "{\"articles\": []}", &[]),
        }
    });
    let target = format!("{}/file", elsewhere.url);
    let server = Server::start(move |request| match request.header("Authorization") {
        Some("Basic YW5uOnNlc2FtZQ==") => reply(302, "", &[("Location", &target)]),
        _ => reply(200, PAGE, &[]),
    });
    let lab = Lab::new();
    let command = |password| {
        let mut command = lab.command(&[
            "fetch",
            "bioasq",
            &format!("{}/allMeSH.json?token=sesame", server.url),
        ]);
        command.envs([
            ("BIOASQ_USER", "ann"),
            ("BIOASQ_PASSWORD", password),
            ("BIOASQ_COOKIE", "id=sesame"),
        ]);
        command
    };
    let refused = fails(&mut command("open sesame"));
    assert_mentions(&refused, &["web page", "login"]);
    assert!(downloads(&lab).is_empty());
    let path = succeeds(&mut command("sesame"));
    assert_eq!(
        fs::read(lab.path(path.trim())).unwrap(),
        b"{\"articles\": []}"
    );
    assert!(!(refused + &path).contains("sesame"));
}

#[test]
fn the_labelled_corpora_come_through_a_proxy_and_a_silent_server_times_out() {
    let (lab, origin) = (
        Lab::new(),
        Server::start(|_| {
            std::thread::sleep(std::time::Duration::from_secs(3));
            reply(200, "late", &[])
        }),
    );
    let proxy = Server::start(|request| reply(200, request.url(), &[]));
    for (source, files) in [("litcovid", 3), ("hoc", 3), ("setn", 9)] {
        let paths = succeeds(&mut fetch(
            &lab,
            &origin,
            &format!("{source} --proxy {}", proxy.url),
        ));
        assert_eq!(
            (paths.lines().count(), proxy.take_requests().len()),
            (files, files)
        );
    }
    assert_eq!(
        lab.read("w/downloads/hoc/dev.tsv"),
        format!("{}/dev.tsv", origin.url)
    );
    assert_mentions(
        &fails(&mut fetch(
            &lab,
            &origin,
            "hoc --refresh --timeout 1 --retries 0",
        )),
        &["timed out"],
    );
}
