//! Rows with named cells, from CSV, TSV, XLSX, JSON and Parquet alike. The caller decides what the columns mean.

mod columns;
mod delimited;
mod header;
mod lists;
mod parquet;
mod quoting;
mod row;
mod values;
mod xlsx;

use std::io::{self, Read, Seek};

use litlabel_core::Advice;
use serde_json::{Map, Value};
use tempfile::SpooledTempFile;

pub(crate) use self::{
    columns::{ColumnNames, missing_column, normalize_name, quote_names},
    lists::ListSyntax,
    row::{Cell, Row},
    values::{parse_bool, parse_id, plain_number},
};
use crate::{
    error::ReadError,
    format::Format,
    input::DataFile,
    json::{JsonLayout, for_each_object},
    limits::MEGABYTE,
};

/// A copy of a table that is larger than this goes to a temporary file.
const MAX_COPY_IN_MEMORY: usize = 64 * MEGABYTE as usize;

/// Calls `read` on each row that is not empty.
///
/// CSV, TSV and XLSX may have a title above their header. The header is the row with the most of the `known` columns.
pub(crate) fn for_each_row(
    file: DataFile<'_>,
    format: Format,
    known: &[&ColumnNames],
    mut read: impl FnMut(Row) -> Result<(), ReadError>,
) -> Result<(), ReadError> {
    let progress = file.progress;
    let mut check_and_read = |row: Row| {
        progress.check()?;
        row.check_limits()?;
        if row.is_empty() {
            return Ok(());
        }
        read(row)
    };
    match format {
        Format::Parquet => {
            parquet::read(seekable_copy(file.text)?.into_file()?, &mut check_and_read)
        }
        Format::Xlsx => xlsx::read(
            seekable_copy(file.text)?,
            known,
            progress,
            &mut check_and_read,
        ),
        Format::Csv | Format::Tsv => {
            let delimiters: &[u8] = if format == Format::Tsv {
                b"\t"
            } else {
                b"\t,;|"
            };
            let copy = seekable_copy(file.text)?;
            delimited::read(copy, delimiters, known, progress, &mut check_and_read)
        }
        Format::Jsonl => {
            let layout = if file.head.starts_with('[') {
                JsonLayout::List
            } else {
                JsonLayout::Lines
            };
            for_each_object(file.text, layout, |json| {
                let object: Map<String, Value> = serde_json::from_str(json)?;
                check_and_read(Row::from_json(&object))
            })
        }
        _ => Err(ReadError::with_advice(
            "it is not a table",
            Advice::General("give CSV, TSV, XLSX, JSON Lines or Parquet"),
        )),
    }
}

/// Copies a stream so that it can be read more than once, and in any order.
pub(crate) fn seekable_copy(mut stream: impl Read) -> Result<SpooledTempFile, ReadError> {
    let mut copy = tempfile::spooled_tempfile(MAX_COPY_IN_MEMORY);
    io::copy(&mut stream, &mut copy)?;
    copy.rewind()?;
    Ok(copy)
}
