//! The hidden file in which a download grows.

use std::{
    fs::{self, File, TryLockError},
    io::{self, Seek, Write},
    path::{Path, PathBuf},
    time::Duration,
};

use litlabel_core::Progress;
use same_file::Handle;

use crate::{backoff::sleep, error::Cause, files::create_parent};

/// How often a process tries for a lock that another one holds.
const LOCK_INTERVAL: Duration = Duration::from_millis(100);

/// A download in progress, locked against other processes.
pub(super) struct PartialFile {
    file: File,
    path: PathBuf,
    /// Holds the ETag or the date of the version on the server that this file is the start of.
    version_path: PathBuf,
}

impl PartialFile {
    /// Opens the partial file of `target`, waiting for any other process that is filling it.
    pub fn lock(target: &Path, progress: &dyn Progress) -> Result<Self, Cause> {
        let name = target.file_name().unwrap_or_default().to_string_lossy();
        let path = target.with_file_name(format!(".{name}.part"));
        let version_path = target.with_file_name(format!(".{name}.version"));
        create_parent(target).map_err(Cause::disk(target))?;
        loop {
            if let Some(file) = try_lock(&path).map_err(Cause::disk(target))? {
                return Ok(Self {
                    file,
                    path,
                    version_path,
                });
            }
            sleep(LOCK_INTERVAL, progress)?;
        }
    }

    pub fn length(&self) -> Result<u64, Cause> {
        let metadata = self.file.metadata().map_err(Cause::disk(&self.path))?;
        Ok(metadata.len())
    }

    pub fn append(&self, bytes: &[u8]) -> Result<(), Cause> {
        let mut file = &self.file;
        file.write_all(bytes).map_err(Cause::disk(&self.path))
    }

    /// Lets `read` go through the file from its start.
    pub fn read_with<T>(&self, read: impl FnOnce(&File) -> io::Result<T>) -> Result<T, Cause> {
        let mut file = &self.file;
        file.rewind().map_err(Cause::disk(&self.path))?;
        read(file).map_err(Cause::disk(&self.path))
    }

    pub fn version(&self) -> Option<String> {
        fs::read_to_string(&self.version_path).ok()
    }

    pub fn set_version(&self, version: &str) -> Result<(), Cause> {
        fs::write(&self.version_path, version).map_err(Cause::disk(&self.version_path))
    }

    pub fn clear(&self) -> Result<(), Cause> {
        let _ = fs::remove_file(&self.version_path);
        self.file.set_len(0).map_err(Cause::disk(&self.path))
    }

    pub fn rename_to(self, target: &Path) -> Result<(), Cause> {
        self.file.sync_all().map_err(Cause::disk(target))?;
        let _ = fs::remove_file(&self.version_path);
        fs::rename(&self.path, target).map_err(Cause::disk(target))
    }
}

/// Leaves nothing behind if no byte has come.
impl Drop for PartialFile {
    fn drop(&mut self) {
        if self.length().is_ok_and(|length| length == 0) {
            let _ = fs::remove_file(&self.version_path);
            let _ = fs::remove_file(&self.path);
        }
    }
}

/// Opens or creates the file and locks it. Returns `None` if another process was in the way.
fn try_lock(path: &Path) -> io::Result<Option<File>> {
    let file = File::options()
        .create(true)
        .read(true)
        .append(true)
        .open(path)?;
    match file.try_lock() {
        Ok(()) => {}
        Err(TryLockError::WouldBlock) => return Ok(None),
        Err(TryLockError::Error(error)) => return Err(error),
    }
    // The last holder of the lock may have renamed or removed the file since it was opened here.
    let opened = Handle::from_file(file.try_clone()?)?;
    let is_still_there = Handle::from_path(path).is_ok_and(|current| current == opened);
    Ok(is_still_there.then_some(file))
}
