//! Rows with a vector, whose width only the model knows.

use std::sync::Arc;

use arrow::{
    array::{AsArray, FixedSizeListArray, Float32Array, UInt64Array},
    datatypes::{Float32Type, Schema},
    record_batch::RecordBatch,
};
use xxhash_rust::xxh3::xxh3_64;

use crate::{
    error::StoreError,
    parquet_io::schema::fields_of,
    tables::{
        table::Table,
        vectors::{item_field, vector_fields},
    },
};

pub(crate) fn text_hash(text: &str) -> u64 {
    xxh3_64(text.as_bytes())
}

/// Joins rows with their texts' hashes and vectors.
pub(crate) fn vector_batch<T: Table>(
    rows: &[T],
    texts: &[&str],
    values: Vec<f32>,
) -> Result<RecordBatch, StoreError> {
    let width = values.len() / texts.len();
    let hashes = UInt64Array::from_iter_values(texts.iter().map(|text| text_hash(text)));
    let values = Arc::new(Float32Array::from(values));
    let vectors = FixedSizeListArray::new(item_field(), width as i32, values, None);

    let mut fields = fields_of::<T>();
    let mut columns = serde_arrow::to_arrow(&fields, rows).map_err(StoreError::table)?;
    fields.extend(vector_fields(width));
    columns.push(Arc::new(hashes));
    columns.push(Arc::new(vectors));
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
