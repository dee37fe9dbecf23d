//! Single files: going on after a stop, and cancelling.

use std::{
    fs::{self, File},
    io::Write,
    sync::Arc,
    time::{Duration, Instant},
};

use flate2::{Compression, write::GzEncoder};
use litlabel_core::Release;
use tempfile::tempdir;

use super::{
    CancelEarly, assert_mentions, fetcher, files_below,
    server::{Reply, Server},
};
use crate::{Fetcher, NetworkSettings};

const RELEASE: Release = Release(2019);

/// A gzip file that is too large to come in one read.
fn large_gzip() -> Vec<u8> {
    let mut gzip = GzEncoder::new(Vec::new(), Compression::none());
    gzip.write_all(&b"moss ".repeat(50_000)).unwrap();
    gzip.finish().unwrap()
}

fn serve_with_ranges(content: Vec<u8>) -> Server {
    Server::start(move |request| {
        let Some(range) = request.headers.get("range") else {
            return Reply::new(200, content.clone()).header("ETag", "\"v1\"");
        };
        let offset = range.trim_start_matches("bytes=").trim_end_matches('-');
        let offset: usize = offset.parse().unwrap();
        let length = content.len();
        if offset >= length {
            return Reply::new(416, "");
        }
        let range = format!("bytes {offset}-{}/{length}", length - 1);
        Reply::new(206, &content[offset..]).header("Content-Range", range)
    })
}

#[test]
fn a_cancelled_download_goes_on_where_it_stopped() {
    let server = serve_with_ranges(large_gzip());
    let folder = tempdir().unwrap();
    let progress = CancelEarly::default();
    let cancelled = Fetcher::new(folder.path(), NetworkSettings::default(), &progress).unwrap();
    let error = cancelled.mesh(&server.address(), RELEASE, "desc");
    let error = error.unwrap_err();
    assert!(error.is_cancelled());
    assert_eq!(error.advice(), None);

    let path = fetcher(folder.path(), 0).mesh(&server.address(), RELEASE, "desc");
    let path = path.unwrap();
    assert_eq!(fs::read(&path).unwrap(), large_gzip());
    assert_eq!(files_below(folder.path()), [path]);
    assert_eq!(server.take_requests()[1].headers["if-range"], "\"v1\"");
}

#[test]
fn the_leftover_of_another_file_is_thrown_away() {
    let server = serve_with_ranges(large_gzip());
    let too_long = vec![0; 1_000_000];
    for leftover in [&b"the start of an older file"[..], &too_long] {
        let folder = tempdir().unwrap();
        fs::create_dir(folder.path().join("mesh")).unwrap();
        fs::write(folder.path().join("mesh/.desc2019.gz.part"), leftover).unwrap();

        let path = fetcher(folder.path(), 1).mesh(&server.address(), RELEASE, "desc");
        assert_eq!(fs::read(path.unwrap()).unwrap(), large_gzip());
    }
}

#[test]
fn a_gzip_file_that_is_cut_short_is_not_kept() {
    let server = serve_with_ranges(large_gzip()[..1000].to_vec());
    let folder = tempdir().unwrap();
    let result = fetcher(folder.path(), 0).mesh(&server.address(), RELEASE, "desc");
    assert_mentions(&result.unwrap_err(), "not a whole gzip file");
    assert!(files_below(folder.path()).is_empty());
}

#[test]
fn cancelling_ends_the_wait_that_a_server_asked_for() {
    let progress = Arc::new(CancelEarly::default());
    let user = progress.clone();
    let server = Server::start(move |_| {
        user.cancel();
        Reply::new(503, "").header("Retry-After", 300)
    });
    let folder = tempdir().unwrap();
    let fetcher = Fetcher::new(folder.path(), NetworkSettings::default(), &*progress).unwrap();

    let start = Instant::now();
    assert!(fetcher.hoc(&server.address()).unwrap_err().is_cancelled());
    assert!(start.elapsed() < Duration::from_secs(100));
}

#[test]
fn cancelling_ends_the_wait_for_another_process() {
    let server = Server::start(|_| Reply::new(200, "data"));
    let folder = tempdir().unwrap();
    fs::create_dir(folder.path().join("hoc")).unwrap();
    let partial = File::create(folder.path().join("hoc/.train.tsv.part")).unwrap();
    partial.lock().unwrap();

    let progress = CancelEarly::default();
    progress.cancel();
    let fetcher = Fetcher::new(folder.path(), NetworkSettings::default(), &progress).unwrap();
    assert!(fetcher.hoc(&server.address()).unwrap_err().is_cancelled());
}
