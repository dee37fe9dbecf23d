//! Reading a published artifact. No row is returned from a part whose checksum is wrong.

use std::{
    fs,
    path::{Path, PathBuf},
};

use arrow::record_batch::RecordBatch;
use rayon::prelude::*;
use serde::de::DeserializeOwned;

use crate::{
    Counts, Fingerprint, Key, Part, Shard, Source, StoreError, Summary, Table,
    files::read_json,
    manifest::Manifest,
    parquet_io::{fields_of, read_columns},
};

pub(crate) const MANIFEST: &str = "manifest.json";

/// The tables that one stage published together.
#[derive(Clone, Debug)]
pub struct Artifact {
    pub(crate) folder: PathBuf,
    pub(crate) manifest: Manifest,
}

/// What a stage returns.
#[derive(Clone, Debug)]
pub struct Outcome {
    /// Its result.
    pub artifact: Artifact,
    /// Whether the result was already there.
    pub unchanged: bool,
}

impl Artifact {
    pub(crate) fn load(folder: PathBuf) -> Result<Option<Self>, StoreError> {
        let path = folder.join(MANIFEST);
        let Some(manifest) = read_json::<Manifest>(&path)? else {
            return Ok(None);
        };
        let mut parts = manifest.shards.iter().flat_map(|shard| &shard.parts);
        if let Some(part) =
            parts.find(|part| Path::new(&part.file).file_name() != Some(part.file.as_ref()))
        {
            return Err(StoreError::damaged(
                &path,
                format!("`{}` is not a file's name", part.file),
            ));
        }
        Ok(Some(Self { folder, manifest }))
    }

    /// Its name.
    pub fn key(&self) -> &Key {
        &self.manifest.key
    }

    /// What it was made from, and what came of it.
    pub fn summary(&self) -> &Summary {
        &self.manifest.summary
    }

    /// The fingerprint of its inputs, which the stages after it include in theirs.
    pub fn fingerprint(&self) -> &Fingerprint {
        &self.summary().fingerprint
    }

    /// Its present state, for what is made from it to record.
    pub fn as_source(&self) -> Source {
        (self.key().clone(), self.fingerprint().clone())
    }

    /// How much was read, kept and rejected.
    pub fn counts(&self) -> &Counts {
        &self.summary().counts
    }

    /// A recorded setting.
    pub fn parameter(&self, name: &str) -> Option<&str> {
        self.summary().parameters.get(name).map(String::as_str)
    }

    /// Its shards, in order.
    pub fn shards(&self) -> &[Shard] {
        &self.manifest.shards
    }

    /// The names of the files that a release, a corpus or a vocabulary was imported from.
    pub fn files(&self) -> impl Iterator<Item = &str> {
        self.shards()
            .iter()
            .map(|shard| shard.input.as_str())
            .filter(|input| !input.is_empty())
    }

    /// The parts of one table, in order.
    pub fn parts<'a>(&'a self, table: &'a str) -> impl Iterator<Item = &'a Part> {
        self.shards()
            .iter()
            .flat_map(move |shard| shard.parts_of(table))
    }

    /// Where a part is.
    pub fn path(&self, part: &Part) -> PathBuf {
        self.folder.join(&part.file)
    }

    /// A whole table. Large ones are read part by part instead.
    pub fn rows<T: Table>(&self) -> Result<Vec<T>, StoreError> {
        self.columns(T::NAME)
    }

    /// Those columns of a whole table that `Row` has fields for.
    pub fn columns<Row: DeserializeOwned + Send>(
        &self,
        table: &str,
    ) -> Result<Vec<Row>, StoreError> {
        let mut rows = Vec::new();
        for part in self.parts(table) {
            rows.append(&mut self.read(part)?);
        }
        Ok(rows)
    }

    /// Those columns of a part that `Row` has fields for.
    pub fn read<Row: DeserializeOwned + Send>(&self, part: &Part) -> Result<Vec<Row>, StoreError> {
        read_rows(&self.folder, part)
    }

    /// A part's file, for readers of Parquet other than this crate's.
    pub fn bytes(&self, part: &Part) -> Result<Vec<u8>, StoreError> {
        verified_bytes(&self.folder, part)
    }

    /// Checks a part's checksum.
    pub fn verify(&self, part: &Part) -> Result<(), StoreError> {
        self.bytes(part).map(drop)
    }

    /// Whether a part's file has been written to since it was published.
    pub fn was_touched(&self, part: &Part) -> bool {
        let written = |path: PathBuf| fs::metadata(path).and_then(|file| file.modified()).ok();
        written(self.path(part)) > written(self.folder.join(MANIFEST))
    }

    /// The size of its parts.
    pub fn size(&self) -> u64 {
        self.shards()
            .iter()
            .flat_map(|shard| &shard.parts)
            .map(|part| part.bytes)
            .sum()
    }

    /// Checks that every part exists and has its size, without reading any.
    pub fn check_present(&self) -> Result<(), StoreError> {
        self.shards()
            .iter()
            .try_for_each(|shard| shard.check_present(&self.folder))
    }
}

impl Shard {
    /// Its parts of one table, in order.
    pub fn parts_of<'a>(&'a self, table: &'a str) -> impl Iterator<Item = &'a Part> {
        self.parts.iter().filter(move |part| part.table == table)
    }

    pub(crate) fn check_present(&self, folder: &Path) -> Result<(), StoreError> {
        self.parts.iter().try_for_each(|part| {
            let path = folder.join(&part.file);
            match fs::metadata(&path) {
                Ok(found) if found.len() == part.bytes => Ok(()),
                Ok(found) => Err(StoreError::damaged(
                    &path,
                    format!("it has {} of {} bytes", found.len(), part.bytes),
                )),
                Err(cause) => Err(StoreError::damaged(&path, cause)),
            }
        })
    }
}

pub(crate) fn read_batches(
    folder: &Path,
    part: &Part,
    columns: &[&str],
) -> Result<Vec<RecordBatch>, StoreError> {
    let batches = read_columns(verified_bytes(folder, part)?, columns);
    batches.map_err(|problem| StoreError::damaged(&folder.join(&part.file), problem))
}

pub(crate) fn read_rows<Row: DeserializeOwned + Send>(
    folder: &Path,
    part: &Part,
) -> Result<Vec<Row>, StoreError> {
    let (path, fields) = (folder.join(&part.file), fields_of::<Row>());
    let columns: Vec<_> = fields.iter().map(|field| field.name().as_str()).collect();
    let batches = read_batches(folder, part, &columns)?.into_par_iter();
    let rows = batches
        .map(|batch| serde_arrow::from_record_batch::<Vec<Row>>(&batch))
        .collect::<Result<Vec<_>, _>>();
    Ok(rows
        .map_err(|problem| StoreError::damaged(&path, problem))?
        .into_iter()
        .flatten()
        .collect())
}

fn verified_bytes(folder: &Path, part: &Part) -> Result<Vec<u8>, StoreError> {
    let path = folder.join(&part.file);
    let bytes = fs::read(&path).map_err(|cause| StoreError::damaged(&path, cause))?;
    if blake3::hash(&bytes).to_hex().as_str() != part.checksum {
        return Err(StoreError::damaged(
            &path,
            "its checksum is not the one in its manifest",
        ));
    }
    Ok(bytes)
}
