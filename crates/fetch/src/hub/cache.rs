//! One model's folder in the cache, laid out as Python's `huggingface_hub` does it.
//!
//! ```text
//! models--OWNER--NAME/refs/main               the commit that is in use
//!                     blobs/ETAG              each file's content
//!                     snapshots/COMMIT/FILE   a link to a blob
//!                     .no_exist/COMMIT/FILE   the hub has no such file
//! ```

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use crate::{
    error::Cause,
    files::{create_parent, write_atomically},
};

const BLOBS: &str = "blobs";
const MAIN_REF: &str = "refs/main";

pub(super) struct ModelCache {
    folder: PathBuf,
}

/// The files of one commit.
pub(super) struct Snapshot {
    pub commit: String,
    pub folder: PathBuf,
    /// Has an empty file for each one that the commit is known to lack.
    no_exist_folder: PathBuf,
}

impl ModelCache {
    pub fn new(cache: &Path, model: &str) -> Self {
        let name = format!("models--{}", model.replace('/', "--"));
        Self {
            folder: cache.join(name),
        }
    }

    pub fn blobs(&self) -> PathBuf {
        self.folder.join(BLOBS)
    }

    pub fn snapshot(&self, commit: &str) -> Snapshot {
        Snapshot {
            commit: commit.into(),
            folder: self.folder.join("snapshots").join(commit),
            no_exist_folder: self.folder.join(".no_exist").join(commit),
        }
    }

    /// The snapshot that is in use, if there is one.
    pub fn current(&self) -> Option<Snapshot> {
        let commit = fs::read_to_string(self.folder.join(MAIN_REF)).ok()?;
        let commit = commit.trim();
        is_plain_name(commit).then(|| self.snapshot(commit))
    }

    pub fn make_current(&self, snapshot: &Snapshot) -> Result<(), Cause> {
        let path = self.folder.join(MAIN_REF);
        write_atomically(&path, snapshot.commit.as_bytes()).map_err(Cause::disk(&path))
    }
}

impl Snapshot {
    pub fn has(&self, file: &str) -> bool {
        self.folder.join(file).is_file()
    }

    pub fn has_any(&self, files: &[&str]) -> bool {
        files.iter().any(|file| self.has(file))
    }

    pub fn is_known_to_lack(&self, file: &str) -> bool {
        self.no_exist_folder.join(file).exists()
    }

    pub fn record_absence(&self, file: &str) -> Result<(), Cause> {
        let path = self.no_exist_folder.join(file);
        create_parent(&path).map_err(Cause::disk(&path))?;
        fs::write(&path, "").map_err(Cause::disk(&path))
    }

    /// Links a file of the snapshot to the downloaded blob of that ETag.
    pub fn add(&self, file: &str, etag: &str) -> Result<(), Cause> {
        let path = self.folder.join(file);
        create_parent(&path).map_err(Cause::disk(&path))?;
        // The link is relative, so that the cache can be moved. It leads up out of any subfolder, the
        // commit's folder and `snapshots`.
        let depth = file.matches('/').count() + 2;
        let target = Path::new(&"../".repeat(depth)).join(BLOBS).join(etag);

        let is_dangling = path.is_symlink() && !path.exists();
        if is_dangling {
            // If this fails, so does the link below.
            let _ = fs::remove_file(&path);
        }
        match link(&target, &path) {
            // Another process has been quicker.
            Err(_) if self.has(file) => Ok(()),
            other => other.map_err(Cause::disk(&path)),
        }
    }
}

#[cfg(unix)]
fn link(relative_target: &Path, path: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(relative_target, path)
}

/// On Windows, a symbolic link needs special rights.
#[cfg(not(unix))]
fn link(relative_target: &Path, path: &Path) -> io::Result<()> {
    fs::hard_link(path.with_file_name(relative_target), path)
}

/// Whether text from the user or the server is safe as the name of a file or a folder.
pub(super) fn is_plain_name(name: &str) -> bool {
    let is_allowed = |letter: char| letter.is_ascii_alphanumeric() || "-_.".contains(letter);
    name.starts_with(|first: char| first.is_ascii_alphanumeric()) && name.chars().all(is_allowed)
}
