//! The columns of a part: the names of its artifact, and then the fields of its row type.

use std::sync::Arc;

use arrow::{
    array::{ArrayRef, Int32Array, StringArray},
    datatypes::{DataType, Field, FieldRef, Schema},
    record_batch::RecordBatch,
};
use serde::de::DeserializeOwned;
use serde_arrow::schema::{SchemaLike, TracingOptions};

use crate::{
    error::StoreError,
    key::{Key, Kind},
};

/// The Arrow fields of a row type. Enums are plain text, which every reader opens alike.
pub(crate) fn fields_of<Row: DeserializeOwned>() -> Vec<FieldRef> {
    let options = TracingOptions::new()
        .strings_as_large_utf8(false)
        .sequence_as_large_list(false)
        .enums_without_data_as_strings(true);
    let fields = Vec::<Field>::from_type::<Row>(options).expect("a row type has an Arrow schema");
    let plain = |field: Field| match field.data_type() {
        DataType::Dictionary(..) => field.with_data_type(DataType::Utf8),
        _ => field,
    };
    fields.into_iter().map(plain).map(Arc::new).collect()
}

/// The columns of a row type, in order.
pub fn column_names<Row: DeserializeOwned>() -> Vec<String> {
    fields_of::<Row>()
        .iter()
        .map(|field| field.name().clone())
        .collect()
}

/// The fields that open every part of an artifact of this kind.
pub(crate) fn key_fields(kind: Kind) -> Vec<FieldRef> {
    let data_type = if matches!(kind, Kind::Mesh | Kind::Diff) {
        DataType::Int32
    } else {
        DataType::Utf8
    };
    kind.columns()
        .iter()
        .map(|name| Arc::new(Field::new(*name, data_type.clone(), false)))
        .collect()
}

/// Puts the key's names before the batch's own columns.
pub(crate) fn with_key_columns(key: &Key, batch: &RecordBatch) -> Result<RecordBatch, StoreError> {
    let rows = batch.num_rows();
    let repeated = |name: String| -> ArrayRef {
        match key {
            Key::Mesh(release) | Key::Diff(release) => {
                Arc::new(Int32Array::from_value(release.0, rows))
            }
            _ => Arc::new(StringArray::new_repeated(name, rows)),
        }
    };
    let fields: Vec<_> = key_fields(key.kind())
        .into_iter()
        .chain(batch.schema().fields().iter().cloned())
        .collect();
    let columns = key
        .names()
        .into_iter()
        .map(repeated)
        .chain(batch.columns().iter().cloned())
        .collect();
    RecordBatch::try_new(Arc::new(Schema::new(fields)), columns).map_err(StoreError::table)
}
