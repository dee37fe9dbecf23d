//! Between typed rows, Arrow batches and Parquet.

use std::{fs::File, io::Write, marker::PhantomData, sync::Arc};

use arrow::{
    array::{ArrayRef, Int32Array, StringArray},
    datatypes::{DataType, Field, FieldRef, Schema},
    error::ArrowError,
    record_batch::RecordBatch,
};
use bytes::Bytes;
use parquet::{
    arrow::{
        ArrowWriter, ProjectionMask,
        arrow_reader::{ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReaderBuilder},
    },
    basic::{Compression, ZstdLevel},
    errors::ParquetError,
    file::properties::{EnabledStatistics, WriterProperties},
};
use rayon::prelude::*;
use serde::{Serialize, de::DeserializeOwned};
use serde_arrow::schema::{SchemaLike, TracingOptions};

use crate::{Key, Kind, StoreError};

const READ_ROWS: usize = 2048;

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

pub(crate) fn arrow_writer<W: Write + Send>(
    out: W,
    fields: Vec<FieldRef>,
) -> Result<ArrowWriter<W>, StoreError> {
    let mut properties = WriterProperties::builder()
        .set_compression(Compression::ZSTD(ZstdLevel::default()))
        .set_statistics_enabled(EnabledStatistics::Chunk);
    // These columns hardly ever repeat a value, so building a dictionary would be wasted.
    for path in [
        &["record"][..],
        &["title"],
        &["abstract"],
        &["text"],
        &["text_hash"],
        &["vector", "list", "item"],
    ] {
        let path: Vec<_> = path.iter().map(|name| name.to_string()).collect();
        properties = properties.set_column_dictionary_enabled(path.into(), false);
    }
    ArrowWriter::try_new(out, Arc::new(Schema::new(fields)), Some(properties.build()))
        .map_err(StoreError::table)
}

/// The columns are decoded side by side, which serves the stages that take one part at a time.
pub(crate) fn read_columns(
    file: Vec<u8>,
    columns: &[&str],
) -> Result<Vec<RecordBatch>, ParquetError> {
    let file = Bytes::from(file);
    let metadata = ArrowReaderMetadata::load(&file, ArrowReaderOptions::new())?;
    let roots = Vec::from_iter(
        columns
            .iter()
            .filter_map(|name| metadata.schema().index_of(name).ok()),
    );
    let decode = |&root: &usize| -> Result<Vec<RecordBatch>, ParquetError> {
        let builder =
            ParquetRecordBatchReaderBuilder::new_with_metadata(file.clone(), metadata.clone());
        let mask = ProjectionMask::roots(builder.parquet_schema(), [root]);
        Ok(builder
            .with_projection(mask)
            .with_batch_size(READ_ROWS)
            .build()?
            .collect::<Result<_, _>>()?)
    };
    let (decoded, schema) = (
        roots
            .par_iter()
            .map(decode)
            .collect::<Result<Vec<_>, _>>()?,
        Arc::new(metadata.schema().project(&roots)?),
    );
    let joined = (0..decoded.first().map_or(0, Vec::len)).map(|index| {
        RecordBatch::try_new(
            schema.clone(),
            decoded
                .iter()
                .map(|column| column[index].column(0).clone())
                .collect(),
        )
    });
    Ok(joined.collect::<Result<_, _>>()?)
}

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
    // Small batches, since a dictionary can repeat one large value in every row.
    Ok((size, builder.with_batch_size(8).build()?))
}

/// Writes batches of any schema as one Parquet file.
pub fn write_parquet(
    out: impl Write + Send,
    schema: &Schema,
    mut batches: impl Iterator<Item = RecordBatch>,
) -> Result<(), StoreError> {
    let mut writer = arrow_writer(out, schema.fields().to_vec())?;
    batches
        .try_for_each(|batch| writer.write(&batch))
        .and_then(|()| writer.close().map(drop))
        .map_err(StoreError::table)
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
        rows.chunks(4096).try_for_each(|rows| {
            let batch =
                serde_arrow::to_record_batch(&self.fields, &rows).map_err(StoreError::table)?;
            self.writer.write(&batch).map_err(StoreError::table)
        })
    }

    /// Ends the file.
    pub fn finish(self) -> Result<(), StoreError> {
        self.writer.close().map(drop).map_err(StoreError::table)
    }
}
