//! The ways to open a workspace. Readers take it in any format; a writer first migrates it.

use std::{
    fs,
    path::{Path, PathBuf},
    thread,
    time::Duration,
};

use litlabel_core::Progress;
use serde::{Deserialize, Serialize};

use super::{
    lookup::{Access, Workspace},
    migration::migrate,
    task::Task,
};
use crate::{
    disk::{
        json::{FORMAT_VERSION, read_json, write_json},
        locks::{Lock, READ_LOCK, VERDICTS_LOCK, WRITE_LOCK, create_lock_files},
    },
    error::StoreError,
};

const MARKER: &str = "workspace.json";
const RETRY_INTERVAL: Duration = Duration::from_millis(20);

/// The file that makes a folder a workspace.
#[derive(Default, Serialize, Deserialize)]
struct Marker {
    /// Whether some manifests may still be of an older format.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    migrating: bool,
}

/// What a writer does if another has the workspace.
#[derive(Clone, Copy)]
pub enum WhenBusy<'a> {
    /// It fails at once.
    Refuse,
    /// It waits its turn, unless it is cancelled.
    Wait(&'a dyn Progress),
}

impl Workspace {
    /// Whether this folder is a workspace.
    pub fn is_at(folder: &Path) -> bool {
        folder.join(MARKER).is_file()
    }

    /// Opens an existing workspace for reading. It never waits for a writer.
    pub fn open(root: &Path) -> Result<Self, StoreError> {
        let root = existing(root)?;
        Ok(Self {
            _lock: Lock::shared(&root.join(READ_LOCK))?,
            access: Access::Read,
            root,
        })
    }

    /// Opens it for reading, and lets stages write as if they could. What they write is gone when it
    /// is closed.
    pub fn preview(root: &Path) -> Result<Self, StoreError> {
        let workspace = Self::open(root)?;
        let scratch =
            tempfile::tempdir().map_err(StoreError::io("create a temporary folder for", root))?;
        Ok(Self {
            access: Access::Preview(scratch),
            ..workspace
        })
    }

    /// Starts a workspace, unless there is one.
    pub fn initialize(root: &Path) -> Result<(), StoreError> {
        fs::create_dir_all(root).map_err(StoreError::io("create", root))?;
        if read_json::<Marker>(&root.join(MARKER))?.is_none() {
            write_json(&root.join(MARKER), &Marker::default())?;
        }
        Ok(())
    }

    /// Opens a workspace for writing, and starts it if there is none.
    pub fn create(root: &Path) -> Result<Self, StoreError> {
        Self::initialize(root)?;
        Self::edit(root, WhenBusy::Refuse)
    }

    /// Opens an existing workspace for writing.
    pub fn edit(root: &Path, when_busy: WhenBusy<'_>) -> Result<Self, StoreError> {
        let root = existing(root)?;
        create_lock_files(&root)?;
        let workspace = Self {
            _lock: Some(take_write_lock(&root, when_busy)?),
            access: Access::Write,
            root,
        };
        if needs_migration(&workspace.root)? {
            // The marker comes first, so that no older litlabel writes to a half-migrated workspace.
            let marker = workspace.root.join(MARKER);
            write_json(&marker, &Marker { migrating: true })?;
            migrate(&workspace)?;
            write_json(&marker, &Marker::default())?;
        }
        Ok(workspace)
    }

    /// Opens an existing workspace for one task of a job array, once only such tasks have it.
    pub fn edit_as(root: &Path, task: Task, progress: &dyn Progress) -> Result<Self, StoreError> {
        let access = Access::Task(task);
        if !task.is_parallel_worker() {
            let workspace = Self::edit(root, WhenBusy::Wait(progress))?;
            return Ok(Self {
                access,
                ..workspace
            });
        }
        let root = writable_in_this_format(root, WhenBusy::Wait(progress))?;
        Ok(Self {
            _lock: Lock::shared(&root.join(WRITE_LOCK))?,
            access,
            root,
        })
    }

    /// Opens an existing workspace to store verdicts, also while a long job is writing to it.
    /// `when_busy` matters only if it must be migrated first.
    pub fn edit_verdicts(root: &Path, when_busy: WhenBusy<'_>) -> Result<Self, StoreError> {
        let root = writable_in_this_format(root, when_busy)?;
        Ok(Self {
            _lock: Some(Lock::exclusive(&root.join(VERDICTS_LOCK))?),
            access: Access::Verdicts,
            root,
        })
    }
}

fn take_write_lock(root: &Path, when_busy: WhenBusy<'_>) -> Result<Lock, StoreError> {
    loop {
        if let Some(lock) = Lock::try_exclusive(&root.join(WRITE_LOCK))? {
            return Ok(lock);
        }
        match when_busy {
            WhenBusy::Refuse => return Err(StoreError::Busy(root.to_owned())),
            WhenBusy::Wait(progress) => progress.check()?,
        }
        thread::sleep(RETRY_INTERVAL);
    }
}

/// For writers that do not keep the write lock to themselves. Returns the absolute path.
fn writable_in_this_format(root: &Path, when_busy: WhenBusy<'_>) -> Result<PathBuf, StoreError> {
    let root = existing(root)?;
    create_lock_files(&root)?;
    // Another writer may migrate it and go on with a long job, so the marker is read at each try.
    while needs_migration(&root)? {
        match (Workspace::edit(&root, WhenBusy::Refuse), when_busy) {
            (Err(StoreError::Busy(_)), WhenBusy::Wait(progress)) => {
                progress.check()?;
                thread::sleep(RETRY_INTERVAL);
            }
            (opened, _) => drop(opened?),
        }
    }
    Ok(root)
}

fn needs_migration(root: &Path) -> Result<bool, StoreError> {
    let marker = read_json::<Marker>(&root.join(MARKER))?;
    Ok(marker.is_some_and(|file| file.format_version < FORMAT_VERSION || file.content.migrating))
}

/// The absolute path of a workspace that exists.
fn existing(root: &Path) -> Result<PathBuf, StoreError> {
    match read_json::<Marker>(&root.join(MARKER))? {
        Some(_) => std::path::absolute(root).map_err(StoreError::io("find", root)),
        None => Err(StoreError::NoWorkspace(root.to_owned())),
    }
}
