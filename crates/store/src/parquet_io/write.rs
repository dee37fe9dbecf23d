//! How Parquet is written.

use std::{io::Write, sync::Arc};

use arrow::datatypes::{FieldRef, Schema};
use parquet::{
    arrow::ArrowWriter,
    basic::{Compression, ZstdLevel},
    file::properties::{EnabledStatistics, WriterProperties},
};

use crate::error::StoreError;

/// These columns hardly ever repeat a value, so building a dictionary would be wasted.
const WITHOUT_DICTIONARY: [&str; 6] = [
    "record",
    "title",
    "abstract",
    "text",
    "text_hash",
    "vector.list.item",
];

pub(crate) fn arrow_writer<W: Write + Send>(
    out: W,
    fields: Vec<FieldRef>,
) -> Result<ArrowWriter<W>, StoreError> {
    let mut properties = WriterProperties::builder()
        .set_compression(Compression::ZSTD(ZstdLevel::default()))
        .set_statistics_enabled(EnabledStatistics::Chunk);
    for column in WITHOUT_DICTIONARY {
        let path: Vec<_> = column.split('.').map(str::to_owned).collect();
        properties = properties.set_column_dictionary_enabled(path.into(), false);
    }
    ArrowWriter::try_new(out, Arc::new(Schema::new(fields)), Some(properties.build()))
        .map_err(StoreError::table)
}
