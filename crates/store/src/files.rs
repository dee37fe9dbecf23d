//! Writing a file so that a crash leaves either all of it or none.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::Path,
};

use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::{FORMAT_VERSION, StoreError};

/// The start of the name of a file that is still being written.
pub(crate) const PARTIAL: &str = "partial-";

/// Writes beside `path`, syncs, renames, and syncs the folder so that the rename lasts.
pub(crate) fn write_atomically(path: &Path, bytes: &[u8]) -> Result<(), StoreError> {
    let folder = path.parent().expect("a file in a workspace has a folder");
    let write = || -> io::Result<()> {
        fs::create_dir_all(folder)?;
        // Opened by hand, because a temporary file's usual mode would hide it from colleagues.
        let mut file = tempfile::Builder::new()
            .prefix(PARTIAL)
            .make_in(folder, |path| File::create_new(path))?;
        file.as_file_mut().write_all(bytes)?;
        file.as_file().sync_all()?;
        file.persist(path)?;
        File::open(folder)?.sync_all()
    };
    write().map_err(StoreError::io("write", path))
}

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    format_version: u32,
    #[serde(flatten)]
    content: T,
}

/// The content of a file that holds nothing but its format version.
#[derive(Serialize, Deserialize)]
pub(crate) struct Empty {}

/// Writes JSON that opens with the format version.
pub(crate) fn write_json<T: Serialize>(path: &Path, content: &T) -> Result<(), StoreError> {
    let versioned = Versioned {
        format_version: FORMAT_VERSION,
        content,
    };
    write_atomically(
        path,
        &serde_json::to_vec_pretty(&versioned).map_err(StoreError::table)?,
    )
}

/// Reads what [`write_json`] wrote, if the file exists. The version is checked before the content.
pub(crate) fn read_json<T: DeserializeOwned>(path: &Path) -> Result<Option<T>, StoreError> {
    let bytes = match fs::read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        other => other.map_err(StoreError::io("read", path))?,
    };
    let damaged = |error| StoreError::damaged(path, error);
    let found = serde_json::from_slice::<Versioned<Empty>>(&bytes)
        .map_err(damaged)?
        .format_version;
    if found > FORMAT_VERSION {
        return Err(StoreError::NewerFormat {
            path: path.to_owned(),
            found,
        });
    }
    serde_json::from_slice(&bytes).map(Some).map_err(damaged)
}
