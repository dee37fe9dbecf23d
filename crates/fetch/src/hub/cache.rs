//! One model's folder in the cache, laid out as Python's `huggingface_hub` does it.
//!
//! ```text
//! models--OWNER--NAME/refs/main               the commit that is in use
//!                     blobs/ETAG              each file's content
//!                     snapshots/COMMIT/FILE   a link to a blob
//!                     .no_exist/COMMIT/FILE   the hub has no such file
//! ```

use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

pub(super) struct ModelCache {
    folder: PathBuf,
}

/// The files of one commit.
pub(super) struct Snapshot {
    pub commit: String,
    pub folder: PathBuf,
    absences: PathBuf,
}

impl ModelCache {
    pub fn new(cache: &Path, model: &str) -> Self {
        let name = format!("models--{}", model.replace('/', "--"));
        Self {
            folder: cache.join(name),
        }
    }

    pub fn blobs(&self) -> PathBuf {
        self.folder.join("blobs")
    }

    pub fn snapshot(&self, commit: &str) -> Snapshot {
        Snapshot {
            commit: commit.into(),
            folder: self.folder.join("snapshots").join(commit),
            absences: self.folder.join(".no_exist").join(commit),
        }
    }

    pub fn current(&self) -> Option<Snapshot> {
        let commit = fs::read_to_string(self.folder.join("refs/main")).ok()?;
        Some(self.snapshot(commit.trim()))
    }

    pub fn make_current(&self, snapshot: &Snapshot) -> io::Result<()> {
        let references = self.folder.join("refs");
        fs::create_dir_all(&references)?;
        let mut file =
            tempfile::Builder::new().make_in(&references, |path| fs::File::create_new(path))?;
        file.write_all(snapshot.commit.as_bytes())?;
        file.persist(references.join("main"))?;
        Ok(())
    }
}

impl Snapshot {
    pub fn has(&self, file: &str) -> bool {
        self.folder.join(file).is_file()
    }

    pub fn is_known_to_lack(&self, file: &str) -> bool {
        self.absences.join(file).exists()
    }

    pub fn note_absence(&self, file: &str) -> io::Result<()> {
        fs::write(with_parent(self.absences.join(file))?, "")
    }

    /// Puts a downloaded blob into the snapshot.
    pub fn add(&self, file: &str, blob: &Path) -> io::Result<()> {
        let path = with_parent(self.folder.join(file))?;
        // Up from the file's folder to the model's: past `snapshots`, the commit and any subfolder.
        let depth = 2 + file.matches('/').count();
        let target = Path::new(&"../".repeat(depth))
            .join("blobs")
            .join(blob.file_name().unwrap_or_default());
        #[cfg(unix)]
        let linked = std::os::unix::fs::symlink(target, path);
        #[cfg(not(unix))]
        let linked = fs::hard_link(path.with_file_name(target), path);
        match linked {
            // Another process has been quicker, or the link has outlived its blob.
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(()),
            other => other,
        }
    }
}

fn with_parent(path: PathBuf) -> io::Result<PathBuf> {
    if let Some(parent) = path.parent() {
        fs::create_dir_all(parent)?;
    }
    Ok(path)
}
