//! The tables of embedded texts. In both, the text's hash and its vector follow these columns.

use std::sync::Arc;

use arrow::datatypes::{DataType, Field, FieldRef};
use litlabel_core::DocId;
use serde::{Deserialize, Serialize};

/// A sentence, without the vector columns that follow it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Sentence {
    pub source: String,
    pub record: u32,
    pub doc_id: DocId,
    pub ordinal: u32,
    pub text: String,
}

/// A label's name or definition, without the vector columns that follow it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Phrase {
    pub text: String,
}

/// One number of a vector.
pub(crate) fn item_field() -> FieldRef {
    Arc::new(Field::new("item", DataType::Float32, false))
}

/// The columns that follow a text.
pub(crate) fn vector_fields(width: usize) -> [FieldRef; 2] {
    let vector = DataType::FixedSizeList(item_field(), width as i32);
    [
        Arc::new(Field::new("text_hash", DataType::UInt64, false)),
        Arc::new(Field::new("vector", vector, false)),
    ]
}
