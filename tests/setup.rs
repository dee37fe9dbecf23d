//! The script that brings DuckDB's library, on a machine without npm.

use std::{env, fs, os::unix::fs::symlink, process::Command};

use crate::{
    harness::{Lab, assert_mentions, fails, repository, succeeds},
    server::{Server, reply},
};

#[test]
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
fn duckdbs_release_is_installed_only_with_its_published_checksum() {
    let lab = Lab::new();
    lab.write("libduckdb.so", "the library");
    fs::create_dir(lab.path("bin")).unwrap();
    for tool in "cat curl find gzip head mkdir mktemp mv rm sed sha256sum tar tr uname".split(' ') {
        let found = env::split_paths(&env::var_os("PATH").unwrap())
            .map(|folder| folder.join(tool))
            .find(|path| path.exists());
        symlink(found.expect(tool), lab.path("bin").join(tool)).unwrap();
    }
    let sum = succeeds(
        Command::new("sh")
            .args(["-c", "tar czf a libduckdb.so && sha256sum a"])
            .current_dir(lab.path("")),
    );
    let archive = fs::read(lab.path("a")).unwrap();
    let server = Server::start(move |request| {
        let asset = |platform, sum: &str| {
            format!(
                r#"{{"name": "duckdb-shared-libs-{platform}.tar.gz", "digest": "sha256:{sum}"}}"#
            )
        };
        match request.url() {
            "/right" => reply(
                200,
                format!(
                    "[{}, {}]",
                    asset("linux-amd64", &sum[..64]),
                    asset("osx-universal", "00")
                ),
                &[],
            ),
            "/wrong" => reply(200, asset("linux-amd64", "00"), &[]),
            _ => reply(200, archive.clone(), &[]),
        }
    });
    let script = |record: &str| {
        let mut command = Command::new("/bin/sh");
        command
            .arg(repository().join("scripts/get-duckdb.sh"))
            .arg(lab.path("out"))
            .env_clear()
            .env("PATH", lab.path("bin"));
        command
            .env("DUCKDB_RELEASE_FILES", &server.url)
            .env("DUCKDB_RELEASE_RECORD", format!("{}/{record}", server.url));
        command
    };
    assert_mentions(&fails(&mut script("wrong")), &["checksum"]);
    assert!(!lab.path("out/libduckdb.so").exists());
    succeeds(&mut script("right"));
    assert_eq!(lab.read("out/libduckdb.so"), "the library");
}
