//! Writing one shard's parts. A part is named by its checksum, so writing one never disturbs a
//! published file.

use std::{
    marker::PhantomData,
    path::{Path, PathBuf},
    sync::Mutex,
};

use arrow::record_batch::RecordBatch;
use parquet::arrow::ArrowWriter;
use serde_arrow::ArrayBuilder;

use super::{
    counts::Counts,
    manifest::{Part, Shard},
};
use crate::{
    disk::{atomic::write_atomically, names::part_name},
    error::StoreError,
    fingerprint::Fingerprint,
    key::Key,
    parquet_io::{
        blocks::block_checksums,
        schema::{fields_of, with_key_columns},
        write::arrow_writer,
    },
    tables::table::Table,
};

const BATCH_ROWS: usize = 1024;
/// A part ends early at this size, which bounds the memory of everything that reads it.
const PART_BYTES: usize = 128 << 20;

/// An artifact's folder, and the files that one draft has added to it.
#[derive(Debug)]
pub(crate) struct Destination {
    pub key: Key,
    pub folder: PathBuf,
    created: Mutex<Vec<PathBuf>>,
}

impl Destination {
    pub fn new(key: Key, folder: PathBuf) -> Self {
        Self {
            key,
            folder,
            created: Mutex::default(),
        }
    }

    /// Must be called before a file is written.
    pub fn note_creation(&self, path: &Path) {
        if !path.exists() {
            let mut created = self.created.lock().expect("no writer panicked");
            created.push(path.to_owned());
        }
    }

    /// The files that were new, which are then forgotten.
    pub fn take_created(&self) -> Vec<PathBuf> {
        std::mem::take(&mut self.created.lock().expect("no writer panicked"))
    }

    pub fn has_created_files(&self) -> bool {
        !self.created.lock().expect("no writer panicked").is_empty()
    }
}

/// Collects one shard's parts and counts.
#[derive(Debug)]
pub struct ShardWriter<'d> {
    destination: &'d Destination,
    parts: Mutex<Vec<Part>>,
    counts: Mutex<Counts>,
}

impl<'d> ShardWriter<'d> {
    pub(crate) fn new(destination: &'d Destination) -> Self {
        Self {
            destination,
            parts: Mutex::default(),
            counts: Mutex::default(),
        }
    }

    /// Streams rows into a table. They count once [`PartWriter::finish`] has returned.
    pub fn table<T: Table>(&self) -> Result<PartWriter<'_, T>, StoreError> {
        Ok(PartWriter {
            shard: self,
            builder: ArrayBuilder::from_arrow(&fields_of::<T>()).map_err(StoreError::table)?,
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
        let mut rows = rows.into_iter().peekable();
        if rows.peek().is_none() {
            return Ok(());
        }
        let mut table = self.table()?;
        for row in rows {
            table.push(row)?;
        }
        table.finish()
    }

    /// Adds to one of the shard's tallies.
    pub fn count(&self, name: &str, amount: usize) {
        let mut counts = self.counts.lock().expect("no writer panicked");
        counts.add(name, amount as u64);
    }

    /// The shard that has been written. See [`Shard`] for the arguments.
    pub fn finish(self, key: &Fingerprint, input: &str) -> Shard {
        Shard {
            key: key.clone(),
            input: input.into(),
            labels: Vec::new(),
            counts: self.counts.into_inner().expect("no writer panicked"),
            parts: self.parts.into_inner().expect("no writer panicked"),
        }
    }

    /// Writes a batch as one part of `T`. It may have more columns than `T` has fields.
    pub(crate) fn write_batch<T: Table>(&self, batch: &RecordBatch) -> Result<(), StoreError> {
        let batch = with_key_columns(&self.destination.key, batch)?;
        let mut file = arrow_writer(Vec::new(), batch.schema().fields().to_vec())?;
        file.write(&batch).map_err(StoreError::table)?;
        self.save::<T>(batch.num_rows(), file)
    }

    fn save<T: Table>(&self, rows: usize, file: ArrowWriter<Vec<u8>>) -> Result<(), StoreError> {
        let bytes = file.into_inner().map_err(StoreError::table)?;
        let checksum = blake3::hash(&bytes).to_hex().to_string();
        let file = part_name(T::NAME, &checksum);
        let path = self.destination.folder.join(&file);
        self.destination.note_creation(&path);
        write_atomically(&path, &bytes)?;
        let part = Part {
            table: T::NAME.into(),
            file,
            rows: rows as u64,
            columns: Some(fields_of::<T>().len()),
            bytes: bytes.len() as u64,
            checksum,
            blocks: T::GROUP_ROWS.map(|_| block_checksums(&bytes)),
        };
        self.parts.lock().expect("no writer panicked").push(part);
        Ok(())
    }
}

/// Writes one table's rows, in parts of bounded size. A table without rows has no part.
pub struct PartWriter<'s, T> {
    shard: &'s ShardWriter<'s>,
    /// The rows of the batch that is being filled.
    builder: ArrayBuilder,
    /// The part that is being filled, with its rows and their size in memory.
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
        let own_columns = self.builder.to_record_batch().map_err(StoreError::table)?;
        let batch = with_key_columns(&self.shard.destination.key, &own_columns)?;
        self.bytes += batch.get_array_memory_size();
        let file = match &mut self.file {
            Some(file) => file,
            none => none.insert(arrow_writer(Vec::new(), batch.schema().fields().to_vec())?),
        };
        file.write(&batch).map_err(StoreError::table)?;
        let ends_row_group = T::GROUP_ROWS.is_some_and(|size| self.rows.is_multiple_of(size));
        if ends_row_group {
            file.flush().map_err(StoreError::table)?;
        }
        Ok(())
    }

    fn flush_part(&mut self) -> Result<(), StoreError> {
        self.bytes = 0;
        let rows = std::mem::take(&mut self.rows);
        match self.file.take() {
            Some(file) => self.shard.save::<T>(rows, file),
            None => Ok(()),
        }
    }
}
