//! Reading the parts in one folder. No row is returned from bytes whose checksum is wrong.

use std::{collections::BTreeSet, fs, path::Path};

use arrow::record_batch::RecordBatch;
use bytes::Bytes;
use litlabel_core::DocId;
use parquet::{errors::ParquetError, file::reader::ChunkReader};
use serde::{Deserialize, de::DeserializeOwned};

use super::manifest::{Part, Shard};
use crate::{
    error::StoreError,
    parquet_io::{blocks::CheckedFile, read::ParquetFile},
};

/// Checks that each of the shard's parts exists and has its size, without reading any.
pub(crate) fn check_present(folder: &Path, shard: &Shard) -> Result<(), StoreError> {
    for part in &shard.parts {
        let path = folder.join(&part.file);
        let file = fs::metadata(&path).map_err(|cause| StoreError::damaged(&path, cause))?;
        if file.len() != part.bytes {
            let problem = format!("it has {} of {} bytes", file.len(), part.bytes);
            return Err(StoreError::damaged(&path, problem));
        }
    }
    Ok(())
}

pub(crate) fn verified_bytes(folder: &Path, part: &Part) -> Result<Vec<u8>, StoreError> {
    let path = folder.join(&part.file);
    let bytes = fs::read(&path).map_err(|cause| StoreError::damaged(&path, cause))?;
    if blake3::hash(&bytes).to_hex().as_str() != part.checksum {
        let problem = "its checksum is not the one in its manifest";
        return Err(StoreError::damaged(&path, problem));
    }
    Ok(bytes)
}

pub(crate) fn read_batches(
    folder: &Path,
    part: &Part,
    columns: &[&str],
) -> Result<Vec<RecordBatch>, StoreError> {
    ParquetFile::open(Bytes::from(verified_bytes(folder, part)?))
        .and_then(|file| file.batches(columns, &file.all_groups()))
        .map_err(|problem| StoreError::damaged(&folder.join(&part.file), problem))
}

pub(crate) fn read_rows<Row: DeserializeOwned + Send>(
    folder: &Path,
    part: &Part,
) -> Result<Vec<Row>, StoreError> {
    ParquetFile::open(Bytes::from(verified_bytes(folder, part)?))
        .and_then(|file| file.rows(&file.all_groups()))
        .map_err(|problem| StoreError::damaged(&folder.join(&part.file), problem))
}

/// The rows of the row groups that hold one of these articles. Other groups are not decoded and,
/// unless the part is from format 1, not read.
pub(crate) fn read_groups_with<Row: DeserializeOwned + Send>(
    folder: &Path,
    part: &Part,
    doc_ids: &BTreeSet<DocId>,
) -> Result<Vec<Row>, StoreError> {
    let path = folder.join(&part.file);
    let rows = match &part.blocks {
        Some(checksums) => {
            let file = CheckedFile::open(&path, part.bytes, checksums)
                .map_err(|cause| StoreError::damaged(&path, cause))?;
            groups_with(file, doc_ids)
        }
        None => groups_with(Bytes::from(verified_bytes(folder, part)?), doc_ids),
    };
    rows.map_err(|problem| StoreError::damaged(&path, problem))
}

fn groups_with<Row: DeserializeOwned + Send>(
    file: impl ChunkReader + Clone + 'static,
    doc_ids: &BTreeSet<DocId>,
) -> Result<Vec<Row>, ParquetError> {
    #[derive(Deserialize)]
    struct IdColumn {
        doc_id: DocId,
    }

    let file = ParquetFile::open(file)?;
    let values = doc_ids.iter().map(|id| id.as_str().as_bytes()).collect();
    let mut groups = Vec::new();
    for group in file.groups_that_may_hold("doc_id", &values) {
        let ids = file.rows::<IdColumn>(&[group])?;
        if ids.iter().any(|row| doc_ids.contains(&row.doc_id)) {
            groups.push(group);
        }
    }
    if groups.is_empty() {
        return Ok(Vec::new());
    }
    file.rows(&groups)
}
