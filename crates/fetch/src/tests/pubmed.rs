//! PubMed's files, around the turn of the year and during maintenance.

use std::path::Path;

use md5::{Digest, Md5};
use tempfile::tempdir;

use super::{
    MAINTENANCE_PAGE, assert_mentions, fetcher, files_below,
    server::{Reply, Server},
};
use crate::{FetchError, PubmedFiles};

const BOTH: PubmedFiles = PubmedFiles {
    baseline: true,
    updates: true,
    numbers: 0..=u32::MAX,
    only_new: false,
};
const UPDATES: PubmedFiles = PubmedFiles {
    baseline: false,
    ..BOTH
};

const BASELINE_2026: &str = "pubmed26n0001.xml.gz";
const UPDATE_2026: &str = "pubmed26n1335.xml.gz";
const BASELINE_2027: &str = "pubmed27n0001.xml.gz";
const UPDATE_2027: &str = "pubmed27n1400.xml.gz";

/// Serves these pages as the listings of the two folders, and any file with its checksum.
fn ncbi(baseline: &'static str, updates: &'static str) -> Server {
    Server::start(move |request| match request.path.as_str() {
        "/baseline/" => Reply::new(200, baseline),
        "/updatefiles/" => Reply::new(200, updates),
        path if path.ends_with(".md5") => {
            Reply::new(200, format!("MD5(file)= {:x}", Md5::digest("citations")))
        }
        _ => Reply::new(200, "citations"),
    })
}

/// The names of the files that are fetched.
fn fetch(folder: &Path, server: &Server, wanted: &PubmedFiles) -> Result<Vec<String>, FetchError> {
    let paths = fetcher(folder, 0).pubmed(&server.address(), wanted)?;
    let names = paths.iter().map(|path| path.file_name().unwrap());
    Ok(names.map(|name| name.display().to_string()).collect())
}

#[test]
fn a_maintenance_page_does_not_mean_that_there_is_no_update() {
    let server = ncbi(BASELINE_2026, MAINTENANCE_PAGE);
    let folder = tempdir().unwrap();
    for wanted in [BOTH, UPDATES] {
        let error = fetch(folder.path(), &server, &wanted).unwrap_err();
        assert_mentions(&error, "updatefiles");
        assert_mentions(&error, "a web page in place of the list of files");
    }
}

#[test]
fn a_listing_without_updates_is_no_error() {
    let listing = "<html><head><title>Index of /pubmed/updatefiles</title></head></html>";
    let server = ncbi(BASELINE_2026, listing);
    let folder = tempdir().unwrap();
    assert_eq!(
        fetch(folder.path(), &server, &BOTH).unwrap(),
        [BASELINE_2026]
    );
    assert!(fetch(folder.path(), &server, &UPDATES).unwrap().is_empty());
}

#[test]
fn next_years_updates_do_not_go_on_the_servers_baseline() {
    let server = ncbi(BASELINE_2026, UPDATE_2027);
    let folder = tempdir().unwrap();
    let error = fetch(folder.path(), &server, &BOTH).unwrap_err();
    assert_mentions(&error, "baseline of 2027, and cannot go on that of 2026");
    assert!(files_below(folder.path()).is_empty());
}

#[test]
fn next_years_updates_do_not_go_on_the_downloaded_baseline() {
    let folder = tempdir().unwrap();
    let this_year = ncbi(BASELINE_2026, UPDATE_2026);
    let names = fetch(folder.path(), &this_year, &BOTH).unwrap();
    assert_eq!(names, [BASELINE_2026, UPDATE_2026]);

    let next_year = ncbi(BASELINE_2027, UPDATE_2027);
    let error = fetch(folder.path(), &next_year, &UPDATES).unwrap_err();
    assert_mentions(&error, "baseline of 2027, and cannot go on that of 2026");

    let names = fetch(folder.path(), &next_year, &BOTH).unwrap();
    assert_eq!(names, [BASELINE_2027, UPDATE_2027]);
    let names = fetch(folder.path(), &next_year, &UPDATES).unwrap();
    assert_eq!(names, [UPDATE_2027]);
}

#[test]
fn next_years_updates_do_not_follow_this_years_even_without_its_baseline() {
    let folder = tempdir().unwrap();
    fetch(folder.path(), &ncbi(BASELINE_2026, UPDATE_2026), &UPDATES).unwrap();
    let error = fetch(folder.path(), &ncbi(BASELINE_2027, UPDATE_2027), &UPDATES).unwrap_err();
    assert_mentions(&error, "baseline of 2027, and cannot go on that of 2026");
}

#[test]
fn last_years_updates_are_left_out() {
    let server = ncbi(BASELINE_2027, UPDATE_2026);
    let folder = tempdir().unwrap();
    assert_eq!(
        fetch(folder.path(), &server, &BOTH).unwrap(),
        [BASELINE_2027]
    );
    assert!(fetch(folder.path(), &server, &UPDATES).unwrap().is_empty());
}
