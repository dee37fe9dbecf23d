//! A published artifact.

use std::{
    fs,
    path::{Path, PathBuf},
};

use serde::de::DeserializeOwned;

use super::{
    counts::Counts,
    manifest::{Manifest, Part, Shard, Source, Summary},
    part_reader::{check_present, read_rows, verified_bytes},
};
use crate::{
    disk::{json::read_json, names::MANIFEST},
    error::StoreError,
    fingerprint::Fingerprint,
    key::Key,
    tables::table::Table,
};

/// The tables that one stage published together.
#[derive(Clone, Debug)]
pub struct Artifact {
    pub(crate) folder: PathBuf,
    pub(crate) manifest: Manifest,
    /// The format that its manifest was written in.
    pub(crate) format_version: u32,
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
        let Some(file) = read_json::<Manifest>(&path)? else {
            return Ok(None);
        };
        let artifact = Self {
            folder,
            manifest: file.content,
            format_version: file.format_version,
        };
        // A workspace may come from someone else, and must not lead outside its folder.
        for part in artifact.all_parts() {
            if Path::new(&part.file).file_name() != Some(part.file.as_ref()) {
                let problem = format!("`{}` is not a file's name", part.file);
                return Err(StoreError::damaged(&path, problem));
            }
        }
        Ok(Some(artifact))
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
        Source {
            key: self.key().clone(),
            fingerprint: self.fingerprint().clone(),
        }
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

    /// The parts of all its tables.
    pub fn all_parts(&self) -> impl Iterator<Item = &Part> {
        self.shards().iter().flat_map(|shard| &shard.parts)
    }

    /// How many rows a table has.
    pub fn row_count(&self, table: &str) -> u64 {
        self.parts(table).map(|part| part.rows).sum()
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
        self.all_parts().map(|part| part.bytes).sum()
    }

    /// Checks that every part exists and has its size, without reading any.
    pub fn check_present(&self) -> Result<(), StoreError> {
        self.shards()
            .iter()
            .try_for_each(|shard| check_present(&self.folder, shard))
    }
}
