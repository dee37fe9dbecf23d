//! Opening a workspace, and the two locks that let commands share it.
//!
//! One writer at a time holds `write.lock`. Readers never wait for it: they hold `read.lock` shared,
//! and a writer deletes replaced parts only when nobody does. The system frees both when a process
//! dies, so no lock goes stale. The tasks of a job array hold `write.lock` shared, and publish nothing.

use std::{
    fs::{self, File, TryLockError},
    io,
    path::{Path, PathBuf},
};

use crate::{
    Artifact, Draft, Fingerprint, Key, Kind, Outcome, StoreError, Task,
    artifact::MANIFEST,
    draft::is_part_name,
    files::{Empty, read_json, write_json},
};

const MARKER: &str = "workspace.json";
const READ_LOCK: &str = "read.lock";
const WRITE_LOCK: &str = "write.lock";

/// A folder of artifacts, open for reading or for writing.
#[derive(Debug)]
pub struct Workspace {
    pub(crate) root: PathBuf,
    pub(crate) writable: bool,
    task: Option<Task>,
    _lock: Option<File>,
}

impl Workspace {
    /// Opens an existing workspace for reading.
    pub fn open(root: &Path) -> Result<Self, StoreError> {
        let root = existing(root)?;
        let path = root.join(READ_LOCK);
        let lock = match File::open(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            other => Some(
                other
                    .and_then(|file| file.lock_shared().map(|()| file))
                    .map_err(StoreError::io("lock", &path))?,
            ),
        };
        Ok(Self {
            root,
            writable: false,
            task: None,
            _lock: lock,
        })
    }

    /// Opens an existing workspace for writing. Refused while another writer has it.
    pub fn edit(root: &Path) -> Result<Self, StoreError> {
        Self::lock(existing(root)?, File::try_lock)
    }

    /// Opens an existing workspace for writing, once no other writer has it.
    pub fn edit_when_free(root: &Path) -> Result<Self, StoreError> {
        Self::lock(existing(root)?, |file| {
            file.lock().map_err(TryLockError::Error)
        })
    }

    /// Opens an existing workspace for one task of a job array, once no other kind of writer has it.
    pub fn edit_as(root: &Path, task: Task) -> Result<Self, StoreError> {
        let take = |file: &File| {
            if task.has_company() {
                file.lock_shared()
            } else {
                file.lock()
            }
        };
        Ok(Self {
            task: Some(task),
            ..Self::lock(existing(root)?, |file| {
                take(file).map_err(TryLockError::Error)
            })?
        })
    }

    /// The task that it was opened for. A stage with shards then makes that task's, and stops.
    pub fn task(&self) -> Option<Task> {
        self.task
    }

    /// Whether the shard at this index is to be made here.
    pub fn makes(&self, index: usize) -> bool {
        self.task.is_none_or(|task| task.has(index))
    }

    /// Whether other tasks may be at work in it, so that nothing can be published.
    pub fn is_shared(&self) -> bool {
        self.task.is_some_and(Task::has_company)
    }

    /// Opens a workspace for writing, and starts it if there is none.
    pub fn create(root: &Path) -> Result<Self, StoreError> {
        fs::create_dir_all(root).map_err(StoreError::io("create", root))?;
        if read_json::<Empty>(&root.join(MARKER))?.is_none() {
            write_json(&root.join(MARKER), &Empty {})?;
        }
        Self::edit(root)
    }

    fn lock(
        root: PathBuf,
        take: impl Fn(&File) -> Result<(), TryLockError>,
    ) -> Result<Self, StoreError> {
        lock_file(&root.join(READ_LOCK))?;
        let path = root.join(WRITE_LOCK);
        let lock = lock_file(&path)?;
        match take(&lock) {
            Ok(()) => Ok(Self {
                root,
                writable: true,
                task: None,
                _lock: Some(lock),
            }),
            Err(TryLockError::WouldBlock) => Err(StoreError::Busy(root)),
            Err(TryLockError::Error(cause)) => Err(StoreError::io("lock", &path)(cause)),
        }
    }

    /// The artifact of that name, if one is published.
    pub fn find(&self, key: &Key) -> Result<Option<Artifact>, StoreError> {
        load(key.kind(), self.root.join(key.folder()))
    }

    /// The artifact of that name, or an error that says how to make it.
    pub fn get(&self, key: &Key) -> Result<Artifact, StoreError> {
        if let Some(artifact) = self.find(key)? {
            return Ok(artifact);
        }
        let present = self
            .list(key.kind())?
            .iter()
            .map(|artifact| artifact.key().clone())
            .collect();
        Err(StoreError::Missing {
            key: key.clone(),
            present,
        })
    }

    /// Every published artifact of a kind, in the order of their names.
    pub fn list(&self, kind: Kind) -> Result<Vec<Artifact>, StoreError> {
        let folder = self.root.join(kind.folder());
        let entries = match fs::read_dir(&folder) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
            other => other.map_err(StoreError::io("list", &folder))?,
        };
        let mut artifacts = Vec::new();
        for entry in entries {
            let path = entry.map_err(StoreError::io("list", &folder))?.path();
            // A copy of an artifact's folder under another name is not a second artifact.
            if path.is_dir() {
                artifacts.extend(
                    load(kind, path.clone())?.filter(|found| path.ends_with(found.key().folder())),
                );
            }
        }
        artifacts.sort_by(|a, b| a.key().cmp(b.key()));
        Ok(artifacts)
    }

    /// Begins the next state of an artifact. Dropping the draft leaves everything as it was.
    pub fn draft(&self, key: Key) -> Result<Draft<'_>, StoreError> {
        if !self.writable {
            return Err(StoreError::ReadOnly(self.root.clone()));
        }
        let published = self.find(&key)?;
        Ok(Draft::new(
            self,
            self.root.join(key.folder()),
            key,
            published,
        ))
    }

    /// Calls `make` unless the artifact already has this fingerprint and all its parts.
    pub fn ensure<E: From<StoreError>>(
        &self,
        key: Key,
        fingerprint: &Fingerprint,
        make: impl FnOnce(Draft<'_>) -> Result<Artifact, E>,
    ) -> Result<Outcome, E> {
        match self.find(&key)? {
            Some(artifact)
                if artifact.fingerprint() == fingerprint && artifact.check_present().is_ok() =>
            {
                Ok(Outcome {
                    artifact,
                    unchanged: true,
                })
            }
            _ => Ok(Outcome {
                artifact: make(self.draft(key)?)?,
                unchanged: false,
            }),
        }
    }

    /// Every published artifact.
    pub fn artifacts(&self) -> Result<Vec<Artifact>, StoreError> {
        Ok(Kind::ALL
            .into_iter()
            .map(|kind| self.list(kind))
            .collect::<Result<Vec<_>, _>>()?
            .concat())
    }

    /// Where trained models lie, each in a folder of its own that nothing ever replaces.
    pub fn models_folder(&self) -> PathBuf {
        self.root.join("models")
    }

    /// Where training keeps its state, so that it can go on after an interruption.
    pub fn checkpoints_folder(&self) -> PathBuf {
        self.root.join("checkpoints")
    }

    /// Keeps readers waiting, unless one is at work. One that starts later sees only what is published by then.
    pub(crate) fn exclude_readers(&self) -> Option<File> {
        lock_file(&self.root.join(READ_LOCK))
            .ok()
            .filter(|file| file.try_lock().is_ok())
    }
}

/// Anything else without a manifest is simply made again. Verdicts cannot be, so theirs is written before any part.
fn load(kind: Kind, folder: PathBuf) -> Result<Option<Artifact>, StoreError> {
    let mut entries = (kind == Kind::Verdicts)
        .then(|| fs::read_dir(&folder))
        .into_iter()
        .flatten()
        .flatten()
        .flatten();
    let has_parts = entries.any(|entry| is_part_name(&entry.file_name().to_string_lossy()));
    match Artifact::load(folder.clone())? {
        None if has_parts => Err(StoreError::damaged(&folder.join(MANIFEST), "it is missing")),
        found => Ok(found),
    }
}

fn existing(root: &Path) -> Result<PathBuf, StoreError> {
    match read_json::<Empty>(&root.join(MARKER))? {
        Some(_) => std::path::absolute(root).map_err(StoreError::io("find", root)),
        None => Err(StoreError::NoWorkspace(root.to_owned())),
    }
}

fn lock_file(path: &Path) -> Result<File, StoreError> {
    File::options()
        .create(true)
        .read(true)
        .append(true)
        .open(path)
        .map_err(StoreError::io("write", path))
}
