//! Folders that appear whole or not at all.

use std::{
    collections::BTreeMap,
    fs::{self, File},
    io,
    os::unix::fs::PermissionsExt,
    path::Path,
};

use serde::{Serialize, de::DeserializeOwned};

use crate::TrainError;

pub(crate) fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T, TrainError> {
    serde_json::from_slice(&fs::read(path).map_err(TrainError::damaged(path))?)
        .map_err(TrainError::damaged(path))
}

pub(crate) fn write_json(path: &Path, value: &impl Serialize) -> Result<(), TrainError> {
    Ok(fs::write(
        path,
        serde_json::to_vec(value).expect("a model's settings are plain data"),
    )?)
}

/// Has `fill` write the folder, unless it exists. The caller holds the workspace's lock.
pub(crate) fn ensure(
    folder: &Path,
    fill: impl FnOnce(&Path) -> Result<(), TrainError>,
) -> Result<(), TrainError> {
    if folder.exists() {
        return Ok(());
    }
    let partial = folder.with_extension("partial");
    let _ = fs::remove_dir_all(&partial);
    fs::create_dir_all(&partial)?;
    let filled = fill(&partial)
        .and_then(|()| Ok(sync(&partial).and_then(|()| fs::rename(&partial, folder))?));
    filled.inspect_err(|_| _ = fs::remove_dir_all(&partial))
}

fn sync(path: &Path) -> io::Result<()> {
    if path.is_dir() {
        fs::read_dir(path)?.try_for_each(|entry| sync(&entry?.path()))?;
    } else if let Some(folder) = path.parent() {
        // safetensors writes files that only their owner can read, and a model is meant to be shared.
        fs::set_permissions(
            path,
            fs::Permissions::from_mode(folder.metadata()?.permissions().mode() & 0o666),
        )?;
    }
    File::open(path)?.sync_all()
}

/// The checksum of each file in a folder, by its name.
pub(crate) fn checksums(folder: &Path) -> io::Result<BTreeMap<String, String>> {
    let sum = |entry: io::Result<fs::DirEntry>| {
        let entry = entry?;
        Ok((
            entry.file_name().to_string_lossy().into(),
            checksum(&entry.path())?,
        ))
    };
    fs::read_dir(folder)?.map(sum).collect()
}

pub(crate) fn checksum(path: &Path) -> io::Result<String> {
    Ok(blake3::Hasher::new()
        .update_reader(File::open(path)?)?
        .finalize()
        .to_hex()
        .to_string())
}
