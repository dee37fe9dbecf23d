//! Decodes some columns and some row groups of a part.

use std::{collections::BTreeSet, sync::Arc};

use arrow::record_batch::RecordBatch;
use parquet::{
    arrow::{
        ProjectionMask,
        arrow_reader::{ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReaderBuilder},
    },
    errors::ParquetError,
    file::{metadata::RowGroupMetaData, reader::ChunkReader},
};
use rayon::prelude::*;
use serde::de::DeserializeOwned;

use super::schema::column_names;

const BATCH_ROWS: usize = 2048;

/// A Parquet file whose footer has been read.
pub(crate) struct ParquetFile<F> {
    file: F,
    metadata: ArrowReaderMetadata,
}

impl<F: ChunkReader + Clone + 'static> ParquetFile<F> {
    pub fn open(file: F) -> Result<Self, ParquetError> {
        let metadata = ArrowReaderMetadata::load(&file, ArrowReaderOptions::new())?;
        Ok(Self { file, metadata })
    }

    pub fn all_groups(&self) -> Vec<usize> {
        (0..self.metadata.metadata().num_row_groups()).collect()
    }

    /// The row groups whose range of a text column holds one of these values.
    pub fn groups_that_may_hold(&self, column: &str, values: &BTreeSet<&[u8]>) -> Vec<usize> {
        let may_hold = |group: &RowGroupMetaData| {
            let statistics = group
                .columns()
                .iter()
                .find(|chunk| chunk.column_path().string() == column)
                .and_then(|chunk| chunk.statistics());
            let range =
                statistics.and_then(|found| found.min_bytes_opt().zip(found.max_bytes_opt()));
            range.is_none_or(|(least, greatest)| {
                let nearest = values.range::<&[u8], _>(least..).next();
                nearest.is_some_and(|value| *value <= greatest)
            })
        };
        let mut groups = self.all_groups();
        groups.retain(|&group| may_hold(self.metadata.metadata().row_group(group)));
        groups
    }

    /// Those of the named columns that the file has. They are decoded side by side, which serves the
    /// stages that take one part at a time.
    pub fn batches(
        &self,
        columns: &[&str],
        groups: &[usize],
    ) -> Result<Vec<RecordBatch>, ParquetError> {
        let schema = self.metadata.schema();
        let indexes: Vec<_> = columns
            .iter()
            .filter_map(|name| schema.index_of(name).ok())
            .collect();
        let by_column = indexes
            .par_iter()
            .map(|&index| self.column(index, groups))
            .collect::<Result<Vec<_>, _>>()?;

        let schema = Arc::new(schema.project(&indexes)?);
        let mut batches = Vec::new();
        for batch in 0..by_column.first().map_or(0, Vec::len) {
            let arrays = by_column
                .iter()
                .map(|column| column[batch].column(0).clone());
            batches.push(RecordBatch::try_new(schema.clone(), arrays.collect())?);
        }
        Ok(batches)
    }

    /// The columns that `Row` has fields for.
    pub fn rows<Row: DeserializeOwned + Send>(
        &self,
        groups: &[usize],
    ) -> Result<Vec<Row>, ParquetError> {
        let names = column_names::<Row>();
        let columns: Vec<_> = names.iter().map(String::as_str).collect();
        let by_batch = self
            .batches(&columns, groups)?
            .into_par_iter()
            .map(|batch| serde_arrow::from_record_batch::<Vec<Row>>(&batch))
            .collect::<Result<Vec<_>, _>>()
            .map_err(|error| ParquetError::General(error.to_string()))?;
        Ok(by_batch.into_iter().flatten().collect())
    }

    fn column(&self, index: usize, groups: &[usize]) -> Result<Vec<RecordBatch>, ParquetError> {
        let builder = ParquetRecordBatchReaderBuilder::new_with_metadata(
            self.file.clone(),
            self.metadata.clone(),
        );
        let only_this = ProjectionMask::roots(builder.parquet_schema(), [index]);
        let reader = builder
            .with_projection(only_this)
            .with_row_groups(groups.to_vec())
            .with_batch_size(BATCH_ROWS)
            .build()?;
        Ok(reader.collect::<Result<_, _>>()?)
    }
}
