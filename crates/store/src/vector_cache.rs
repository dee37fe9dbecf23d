//! The embedding cache: finds the vector of a text that this model has embedded before.
//!
//! It has no files of its own. The parts of `sentences` and `phrases` are immutable and hold each
//! text with its hash and vector, so the cache is an index over those of the same model fingerprint,
//! in any corpus and under any name for the model.

use std::{
    collections::{BTreeMap, HashMap},
    path::{Path, PathBuf},
    sync::Arc,
};

use arrow::{
    array::{ArrayRef, AsArray, FixedSizeListArray, Float32Array, UInt64Array},
    datatypes::{DataType, Field, FieldRef, Float32Type, Schema, UInt64Type},
    record_batch::RecordBatch,
};
use litlabel_core::{Encoder, Progress};
use xxhash_rust::xxh3::xxh3_64;

use crate::{
    Counts, Kind, Part, StoreError, Table, Workspace, artifact::read_batches, parquet_io::fields_of,
};

/// The manifest parameter that holds [`Encoder::fingerprint`].
pub(crate) const MODEL_FINGERPRINT: &str = "model_fingerprint";

/// Reading so many stored rows takes about as long as embedding one text.
const ROWS_PER_EMBEDDING: u64 = 2000;

fn item_field() -> FieldRef {
    Arc::new(Field::new("item", DataType::Float32, false))
}

/// The columns that follow a text.
pub(crate) fn vector_fields(width: usize) -> [FieldRef; 2] {
    let vector = DataType::FixedSizeList(item_field(), width as i32);
    [
        Field::new("text_hash", DataType::UInt64, false),
        Field::new("vector", vector, false),
    ]
    .map(Arc::new)
}

/// Joins rows with their texts' hashes and vectors.
pub(crate) fn vector_batch<T: Table>(
    rows: &[T],
    texts: &[&str],
    values: Vec<f32>,
) -> Result<RecordBatch, StoreError> {
    let width = values.len() / texts.len();
    let mut fields = fields_of::<T>();
    let mut columns = serde_arrow::to_arrow(&fields, rows).map_err(StoreError::table)?;
    let hashes = UInt64Array::from_iter_values(texts.iter().map(|text| xxh3_64(text.as_bytes())));
    let vectors = FixedSizeListArray::new(
        item_field(),
        width as i32,
        Arc::new(Float32Array::from(values)),
        None,
    );
    fields.extend(vector_fields(width));
    columns.extend([Arc::new(hashes) as ArrayRef, Arc::new(vectors)]);
    RecordBatch::try_new(Arc::new(Schema::new(fields)), columns).map_err(StoreError::table)
}

/// A batch's vectors, one after another.
pub(crate) fn vector_values(batch: &RecordBatch) -> &[f32] {
    batch["vector"]
        .as_fixed_size_list()
        .values()
        .as_primitive::<Float32Type>()
        .values()
}

/// Maps the hash of a text to a part that holds it.
pub(crate) struct VectorCache {
    parts: Vec<(PathBuf, Part)>,
    index: HashMap<u64, u32>,
}

impl VectorCache {
    pub fn load(workspace: &Workspace, encoder: &dyn Encoder) -> Result<Self, StoreError> {
        let mut cache = Self {
            parts: Vec::new(),
            index: HashMap::new(),
        };
        // Each of a hundred tasks would read all sentences, to save a few repeated ones.
        let sentences = if workspace.is_shared() {
            Vec::new()
        } else {
            workspace.list(Kind::Sentences)?
        };
        for artifact in [sentences, workspace.list(Kind::Phrases)?].concat() {
            if artifact.parameter(MODEL_FINGERPRINT) != Some(encoder.fingerprint()) {
                continue;
            }
            for shard in artifact
                .shards()
                .iter()
                .filter(|shard| shard.check_present(&artifact.folder).is_ok())
            {
                shard
                    .parts
                    .iter()
                    .try_for_each(|part| cache.add(&artifact.folder, part))?;
            }
        }
        Ok(cache)
    }

    pub fn add(&mut self, folder: &Path, part: &Part) -> Result<(), StoreError> {
        for batch in read_batches(folder, part, &["text_hash"])? {
            let hashes = batch["text_hash"].as_primitive::<UInt64Type>().values();
            self.index
                .extend(hashes.iter().map(|&hash| (hash, self.parts.len() as u32)));
        }
        self.parts.push((folder.into(), part.clone()));
        Ok(())
    }

    /// One vector per text. Texts are embedded, each once, unless finding them in the cache is quicker.
    /// `progress` advances by every text, cached or not.
    pub fn vectors(
        &self,
        encoder: &dyn Encoder,
        texts: &[&str],
        counts: &mut Counts,
        progress: &dyn Progress,
    ) -> Result<Vec<f32>, StoreError> {
        let width = encoder.width();
        let mut values = vec![0.0; texts.len() * width];
        let mut fill = |rows: Vec<usize>, vector: &[f32]| {
            rows.into_iter()
                .for_each(|row| values[row * width..][..width].copy_from_slice(vector));
        };
        let mut missing = BTreeMap::<&str, Vec<usize>>::new();
        for (row, text) in texts.iter().enumerate() {
            missing.entry(text).or_default().push(row);
        }

        let mut parts: Vec<_> = missing
            .keys()
            .filter_map(|text| self.index.get(&xxh3_64(text.as_bytes())))
            .collect();
        parts.sort_unstable();
        let hits = parts
            .chunk_by(|a, b| a == b)
            .map(|same| (same.len() as u64, &self.parts[*same[0] as usize]));
        for (_, (folder, part)) in
            hits.filter(|(hits, (_, part))| hits * ROWS_PER_EMBEDDING >= part.rows)
        {
            for batch in read_batches(folder, part, &["text", "vector"])? {
                let stored = batch["text"].as_string::<i32>().iter().flatten();
                for (text, vector) in stored.zip(vector_values(&batch).chunks_exact(width)) {
                    fill(missing.remove(text).unwrap_or_default(), vector);
                }
            }
        }

        let (new, rows): (Vec<_>, Vec<_>) = missing.into_iter().unzip();
        progress.advance((texts.len() - new.len()) as u64);
        counts.add("cached", (texts.len() - new.len()) as u64);
        if !new.is_empty() {
            let vectors = encoder.encode(&new, progress)?;
            rows.into_iter()
                .zip(vectors.values.chunks_exact(width))
                .for_each(|(rows, vector)| fill(rows, vector));
            counts.add("embedded", new.len() as u64);
            counts.add("truncated", vectors.truncated as u64);
        }
        Ok(values)
    }
}
