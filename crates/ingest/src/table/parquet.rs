//! A user's Parquet file as rows.

use std::{fs::File, sync::Arc};

use arrow::{
    array::{Array, ArrayRef, AsArray},
    datatypes::DataType,
    util::display::array_value_to_string,
};

use super::row::{Cell, Row};
use crate::{error::ReadError, limits::check_inflation, text::clean};

pub(super) fn read(
    file: File,
    read: &mut dyn FnMut(Row) -> Result<(), ReadError>,
) -> Result<(), ReadError> {
    let broken = |error| ReadError::new(format!("the Parquet cannot be read ({error})"));
    let file_bytes = file.metadata()?.len();
    let (inflated_bytes, batches) = litlabel_store::read_parquet(file).map_err(broken)?;
    check_inflation(file_bytes, inflated_bytes)?;

    let mut number = 0_u64;
    for batch in batches {
        let batch = batch.map_err(broken)?;
        let fields = batch.schema_ref().fields();
        let columns: Arc<[String]> = fields.iter().map(|field| field.name().clone()).collect();
        for index in 0..batch.num_rows() {
            number += 1;
            let cells = batch.columns().iter().map(|column| cell_at(column, index));
            let row = Row {
                columns: columns.clone(),
                cells: cells.collect(),
            };
            read(row).map_err(|error| error.at(format!("in row {number}")))?;
        }
    }
    Ok(())
}

fn cell_at(column: &ArrayRef, index: usize) -> Cell {
    if column.is_null(index) {
        return Cell::Null;
    }
    if let Some(lists) = column.as_list_opt::<i32>() {
        let items = lists.value(index);
        let texts = (0..items.len()).filter_map(|item| clean(&text_at(&items, item)?));
        return Cell::List(texts.collect());
    }
    text_at(column, index).map_or(Cell::Null, Cell::Text)
}

fn text_at(column: &ArrayRef, index: usize) -> Option<String> {
    // Old writers store text as bytes.
    if *column.data_type() == DataType::Binary {
        let bytes = column.as_binary::<i32>().value(index);
        return Some(String::from_utf8_lossy(bytes).into_owned());
    }
    array_value_to_string(column, index).ok()
}
