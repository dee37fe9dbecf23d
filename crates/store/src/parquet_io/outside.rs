//! Parquet files outside the workspace: those that users import, and exports.

use std::{fs::File, io::Write, marker::PhantomData};

use arrow::{
    datatypes::{FieldRef, Schema},
    error::ArrowError,
    record_batch::RecordBatch,
};
use parquet::arrow::{
    ArrowWriter,
    arrow_reader::{ArrowReaderOptions, ParquetRecordBatchReaderBuilder},
};
use serde::{Serialize, de::DeserializeOwned};

use super::{schema::fields_of, write::arrow_writer};
use crate::error::StoreError;

/// Few, since a dictionary can repeat one large value in every row.
const ROWS_READ_AT_ONCE: usize = 8;
const ROWS_WRITTEN_AT_ONCE: usize = 4096;

/// Streams a Parquet file that another program wrote, in Parquet's own few types. Also returns its size when inflated.
pub fn read_parquet(
    file: File,
) -> Result<(u64, impl Iterator<Item = Result<RecordBatch, ArrowError>>), ArrowError> {
    let options = ArrowReaderOptions::new().with_skip_arrow_metadata(true);
    let builder = ParquetRecordBatchReaderBuilder::try_new_with_options(file, options)?;
    let chunks = builder
        .metadata()
        .row_groups()
        .iter()
        .flat_map(|group| group.columns());
    let size = chunks
        .map(|chunk| chunk.uncompressed_size() as u64)
        .fold(0, u64::saturating_add);
    Ok((size, builder.with_batch_size(ROWS_READ_AT_ONCE).build()?))
}

/// Writes batches of any schema as one Parquet file.
pub fn write_parquet(
    out: impl Write + Send,
    schema: &Schema,
    batches: impl Iterator<Item = RecordBatch>,
) -> Result<(), StoreError> {
    let mut writer = arrow_writer(out, schema.fields().to_vec())?;
    for batch in batches {
        writer.write(&batch).map_err(StoreError::table)?;
    }
    writer.close().map(drop).map_err(StoreError::table)
}

/// Writes rows as one Parquet file outside the workspace, for exports.
pub struct ParquetWriter<Row, W: Write + Send> {
    fields: Vec<FieldRef>,
    writer: ArrowWriter<W>,
    row: PhantomData<Row>,
}

impl<Row: Serialize + DeserializeOwned, W: Write + Send> ParquetWriter<Row, W> {
    /// Begins a file with `Row`'s columns.
    pub fn new(out: W) -> Result<Self, StoreError> {
        let fields = fields_of::<Row>();
        Ok(Self {
            writer: arrow_writer(out, fields.clone())?,
            fields,
            row: PhantomData,
        })
    }

    /// Adds rows.
    pub fn write(&mut self, rows: &[Row]) -> Result<(), StoreError> {
        for rows in rows.chunks(ROWS_WRITTEN_AT_ONCE) {
            let batch =
                serde_arrow::to_record_batch(&self.fields, &rows).map_err(StoreError::table)?;
            self.writer.write(&batch).map_err(StoreError::table)?;
        }
        Ok(())
    }

    /// Ends the file.
    pub fn finish(self) -> Result<(), StoreError> {
        self.writer.close().map(drop).map_err(StoreError::table)
    }
}
