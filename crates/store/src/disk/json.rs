//! The JSON files of a workspace. Each opens with its format version and its own checksum.
//!
//! The checksum is the BLAKE3 hash of the file with zeros in the checksum's place. Files of format 1
//! have none.

use std::{fs, io, path::Path};

use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::atomic::{folder_of, sync_folder, write_atomically};
use crate::error::StoreError;

/// The version of the workspace format that this build writes, and the newest that it reads.
pub const FORMAT_VERSION: u32 = 2;

const BLANK_CHECKSUM: &str = "0000000000000000000000000000000000000000000000000000000000000000";

#[derive(Deserialize)]
struct Header {
    format_version: u32,
    checksum: Option<String>,
}

#[derive(Serialize)]
struct WithHeader<'a, T> {
    format_version: u32,
    checksum: &'static str,
    #[serde(flatten)]
    content: &'a T,
}

/// A file's content, and the format that it was written in.
pub(crate) struct Versioned<T> {
    pub format_version: u32,
    pub content: T,
}

/// Replaces the file in one step. The folder is synced first, so that the parts it lists are durable.
pub(crate) fn write_json<T: Serialize>(path: &Path, content: &T) -> Result<(), StoreError> {
    let file = WithHeader {
        format_version: FORMAT_VERSION,
        checksum: BLANK_CHECKSUM,
        content,
    };
    let blank = serde_json::to_string_pretty(&file).map_err(StoreError::table)?;
    let text = blank.replacen(BLANK_CHECKSUM, &checksum_of(&blank), 1);
    sync_folder(folder_of(path))?;
    write_atomically(path, text.as_bytes())?;
    sync_folder(folder_of(path))
}

/// Reads what [`write_json`] wrote, if the file exists. The version is checked before all else.
pub(crate) fn read_json<T: DeserializeOwned>(
    path: &Path,
) -> Result<Option<Versioned<T>>, StoreError> {
    let bytes = match fs::read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        other => other.map_err(StoreError::io("read", path))?,
    };
    let text = String::from_utf8(bytes).map_err(|error| StoreError::damaged(path, error))?;
    let damaged = |error| StoreError::damaged(path, error);
    let header: Header = serde_json::from_str(&text).map_err(damaged)?;
    if header.format_version > FORMAT_VERSION {
        return Err(StoreError::NewerFormat {
            path: path.to_owned(),
            found: header.format_version,
            newest: FORMAT_VERSION,
        });
    }
    let is_intact = match &header.checksum {
        Some(stated) => checksum_of(&text.replacen(stated, BLANK_CHECKSUM, 1)) == *stated,
        None => header.format_version == 1,
    };
    if !is_intact {
        return Err(StoreError::damaged(path, "it does not match its checksum"));
    }
    Ok(Some(Versioned {
        format_version: header.format_version,
        content: serde_json::from_str(&text).map_err(damaged)?,
    }))
}

fn checksum_of(text: &str) -> String {
    blake3::hash(text.as_bytes()).to_hex().to_string()
}
