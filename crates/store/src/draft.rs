//! Writing the next state of an artifact.
//!
//! Parts are named by their checksum, so writing one never disturbs a published file. Each finished
//! shard leaves a receipt, by which a run that was killed finds its work again. A run that fails in
//! good order removes what it wrote, unless it is a task of a job array.

use std::{
    collections::HashSet,
    fs,
    marker::PhantomData,
    path::{Path, PathBuf},
    sync::Mutex,
};

use arrow::record_batch::RecordBatch;
use parquet::arrow::ArrowWriter;
use serde::de::DeserializeOwned;
use serde_arrow::ArrayBuilder;

use crate::{
    Artifact, Counts, Fingerprint, Key, Kind, Outcome, Part, Shard, StoreError, Summary, Table,
    Workspace,
    artifact::{MANIFEST, read_rows},
    files::{PARTIAL, read_json, write_atomically, write_json},
    manifest::Manifest,
    parquet_io::{arrow_writer, fields_of, key_fields, with_key_columns},
};

pub(crate) const RECEIPT: &str = "receipt-";
const BATCH_ROWS: usize = 1024;
/// A part ends early at this size, which bounds the memory of everything that reads it.
const PART_BYTES: usize = 128 << 20;

/// An artifact's next state, invisible until it is published. Shards may be made in parallel.
#[derive(Debug)]
pub struct Draft<'w> {
    workspace: &'w Workspace,
    folder: PathBuf,
    key: Key,
    published: Option<Artifact>,
    created: Mutex<Vec<PathBuf>>,
}

impl<'w> Draft<'w> {
    pub(crate) fn new(
        workspace: &'w Workspace,
        folder: PathBuf,
        key: Key,
        published: Option<Artifact>,
    ) -> Self {
        Self {
            workspace,
            folder,
            key,
            published,
            created: Mutex::default(),
        }
    }

    /// The state that this draft will replace.
    pub fn published(&self) -> Option<&Artifact> {
        self.published.as_ref()
    }

    /// The shard with this key: the published one, one left by a killed run, or what `make` writes.
    pub fn shard<E: From<StoreError>>(
        &self,
        key: &Fingerprint,
        input: &str,
        make: impl FnOnce(&ShardWriter<'_>) -> Result<(), E>,
    ) -> Result<Shard, E> {
        if let Some(shard) = self.finished(key) {
            return Ok(shard);
        }
        let receipt = self.receipt(key);
        let writer = ShardWriter {
            draft: self,
            parts: Mutex::default(),
            counts: Mutex::default(),
        };
        make(&writer)?;
        let shard = Shard {
            key: key.clone(),
            input: input.into(),
            counts: writer.counts.into_inner().expect("no writer panicked"),
            parts: writer.parts.into_inner().expect("no writer panicked"),
        };
        self.note_creation(&receipt);
        write_json(&receipt, &shard)?;
        Ok(shard)
    }

    fn receipt(&self, key: &Fingerprint) -> PathBuf {
        self.folder.join(format!("{RECEIPT}{}.json", key.as_str()))
    }

    /// The shard with this key, if it need not be made.
    pub fn finished(&self, key: &Fingerprint) -> Option<Shard> {
        let published = self
            .published
            .iter()
            .flat_map(Artifact::shards)
            .find(|shard| shard.key == *key)
            .cloned();
        let mut earlier = published
            .into_iter()
            .chain(read_json::<Shard>(&self.receipt(key)).ok().flatten());
        earlier.find(|shard| shard.check_present(&self.folder).is_ok())
    }

    /// The shards that tasks and killed runs have left, in the order of their keys.
    pub(crate) fn receipts(&self) -> Vec<Shard> {
        let entries = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let receipts =
            entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(RECEIPT));
        let mut shards: Vec<Shard> = receipts
            .filter_map(|entry| read_json(&entry.path()).ok()?)
            .collect();
        shards.sort_by(|a, b| a.key.as_str().cmp(b.key.as_str()));
        shards
    }

    /// Reads a part of one of this draft's shards, as [`Artifact::read`] does.
    pub fn read<Row: DeserializeOwned + Send>(&self, part: &Part) -> Result<Vec<Row>, StoreError> {
        read_rows(&self.folder, part)
    }

    /// Makes these shards the artifact, in one step, and frees the files that it no longer needs.
    pub fn publish(self, shards: Vec<Shard>, summary: Summary) -> Result<Artifact, StoreError> {
        if self.workspace.is_shared() {
            return Err(StoreError::Unprepared(self.key.clone()));
        }
        let manifest = Manifest {
            key: self.key.clone(),
            summary,
            shards,
        };
        // From here on the parts stay, even on failure: the manifest may be in place all the same.
        self.created.lock().expect("no writer panicked").clear();
        write_json(&self.folder.join(MANIFEST), &manifest)?;
        self.sweep(&manifest);
        Ok(Artifact {
            folder: self.folder.clone(),
            manifest,
        })
    }

    /// Publishes unless the published state has the same fingerprint and the same parts.
    pub fn publish_if_changed(
        self,
        shards: Vec<Shard>,
        summary: Summary,
    ) -> Result<Outcome, StoreError> {
        let same = |old: &&Artifact| {
            *old.fingerprint() == summary.fingerprint
                && old.summary().sources == summary.sources
                && old.shards() == shards
        };
        // Parts that were made again after damage are new files, and must not go with the draft.
        let repaired = !self.created.lock().expect("no writer panicked").is_empty();
        match self.published.as_ref().filter(same) {
            Some(artifact) if !repaired => Ok(Outcome {
                artifact: artifact.clone(),
                unchanged: true,
            }),
            _ => Ok(Outcome {
                artifact: self.publish(shards, summary)?,
                unchanged: false,
            }),
        }
    }

    /// Best effort: a file that stays is in no manifest, and the next sweep takes it.
    fn sweep(&self, manifest: &Manifest) {
        let used: HashSet<_> = manifest
            .shards
            .iter()
            .flat_map(|shard| &shard.parts)
            .map(|part| &part.file)
            .collect();
        // Earlier states of the verdicts stay, since nothing could make them again.
        let unread =
            self.key.kind() != Kind::Verdicts && self.workspace.exclude_readers().is_some();
        for entry in fs::read_dir(&self.folder).into_iter().flatten().flatten() {
            let name = entry.file_name().to_string_lossy().into_owned();
            let replaced = unread && is_part_name(&name) && !used.contains(&name);
            if replaced || name.starts_with(RECEIPT) || name.starts_with(PARTIAL) {
                let _ = fs::remove_file(entry.path());
            }
        }
    }

    fn note_creation(&self, path: &Path) {
        if !path.exists() {
            self.created
                .lock()
                .expect("no writer panicked")
                .push(path.to_owned());
        }
    }
}

impl Drop for Draft<'_> {
    fn drop(&mut self) {
        if self.workspace.task().is_some() {
            return;
        }
        for path in self.created.get_mut().into_iter().flatten() {
            let _ = fs::remove_file(path);
        }
        // These go only if they are empty.
        for folder in self.folder.ancestors().take(2) {
            let _ = fs::remove_dir(folder);
        }
    }
}

const NAME_DIGITS: usize = 24;

/// Only files named as litlabel names them are ever deleted.
pub(crate) fn is_part_name(name: &str) -> bool {
    let digits = name
        .strip_suffix(".parquet")
        .and_then(|stem| stem.rsplit_once('-'));
    digits.is_some_and(|(_, digits)| {
        digits.len() == NAME_DIGITS && digits.bytes().all(|b| b.is_ascii_hexdigit())
    })
}

/// Collects one shard's parts and counts.
#[derive(Debug)]
pub struct ShardWriter<'d> {
    draft: &'d Draft<'d>,
    parts: Mutex<Vec<Part>>,
    counts: Mutex<Counts>,
}

impl ShardWriter<'_> {
    /// Streams rows into a table. They count once [`PartWriter::finish`] has returned.
    pub fn table<T: Table>(&self) -> Result<PartWriter<'_, T>, StoreError> {
        let builder = ArrayBuilder::from_arrow(&fields_of::<T>()).map_err(StoreError::table)?;
        Ok(PartWriter {
            shard: self,
            builder,
            file: None,
            rows: 0,
            bytes: 0,
            table: PhantomData,
        })
    }

    /// Writes rows that are at hand.
    pub fn write<'r, T: Table + 'r>(
        &self,
        rows: impl IntoIterator<Item = &'r T>,
    ) -> Result<(), StoreError> {
        let mut table = self.table()?;
        rows.into_iter().try_for_each(|row| table.push(row))?;
        table.finish()
    }

    /// Adds to one of the shard's tallies.
    pub fn count(&self, name: &str, amount: usize) {
        self.counts
            .lock()
            .expect("no writer panicked")
            .add(name, amount as u64);
    }

    /// Writes a batch as one part.
    pub(crate) fn write_batch(&self, table: &str, batch: &RecordBatch) -> Result<(), StoreError> {
        let batch = with_key_columns(&self.draft.key, batch)?;
        let mut file = arrow_writer(Vec::new(), batch.schema().fields().to_vec())?;
        file.write(&batch).map_err(StoreError::table)?;
        self.save(table, batch.num_rows(), file)
    }

    fn save(&self, table: &str, rows: usize, file: ArrowWriter<Vec<u8>>) -> Result<(), StoreError> {
        let bytes = file.into_inner().map_err(StoreError::table)?;
        let checksum = blake3::hash(&bytes).to_hex().to_string();
        let file = format!("{table}-{}.parquet", &checksum[..NAME_DIGITS]);
        let path = self.draft.folder.join(&file);
        self.draft.note_creation(&path);
        write_atomically(&path, &bytes)?;
        let part = Part {
            table: table.into(),
            file,
            rows: rows as u64,
            bytes: bytes.len() as u64,
            checksum,
        };
        self.parts.lock().expect("no writer panicked").push(part);
        Ok(())
    }
}

/// Writes one table's rows, in parts of bounded size. A table without rows has no part.
pub struct PartWriter<'s, T> {
    shard: &'s ShardWriter<'s>,
    builder: ArrayBuilder,
    file: Option<ArrowWriter<Vec<u8>>>,
    rows: usize,
    bytes: usize,
    table: PhantomData<T>,
}

impl<T: Table> PartWriter<'_, T> {
    /// Adds a row.
    pub fn push(&mut self, row: &T) -> Result<(), StoreError> {
        self.builder.push(row).map_err(StoreError::table)?;
        self.rows += 1;
        if self.rows.is_multiple_of(BATCH_ROWS) {
            self.flush_batch()?;
            if self.rows >= T::PART_ROWS || self.bytes >= PART_BYTES {
                self.flush_part()?;
            }
        }
        Ok(())
    }

    /// Writes the last part.
    pub fn finish(mut self) -> Result<(), StoreError> {
        if !self.rows.is_multiple_of(BATCH_ROWS) {
            self.flush_batch()?;
        }
        self.flush_part()
    }

    fn flush_batch(&mut self) -> Result<(), StoreError> {
        let key = &self.shard.draft.key;
        let batch = with_key_columns(
            key,
            &self.builder.to_record_batch().map_err(StoreError::table)?,
        )?;
        self.bytes += batch.get_array_memory_size();
        let file = match &mut self.file {
            Some(file) => file,
            none => none.insert(arrow_writer(
                Vec::new(),
                [key_fields(key.kind()), fields_of::<T>()].concat(),
            )?),
        };
        file.write(&batch).map_err(StoreError::table)
    }

    fn flush_part(&mut self) -> Result<(), StoreError> {
        self.bytes = 0;
        let rows = std::mem::take(&mut self.rows);
        self.file
            .take()
            .map_or(Ok(()), |file| self.shard.save(T::NAME, rows, file))
    }
}
