//! A user's Parquet file as rows.

use std::{io::Read, sync::Arc};

use arrow::{
    array::{Array, ArrayRef, AsArray},
    datatypes::DataType,
    util::display::array_value_to_string,
};

use super::{Cell, Row, spool};
use crate::{error::Fault, limits::Inflation, text::clean};

pub(super) fn read(
    bytes: impl Read,
    read: &mut dyn FnMut(Row) -> Result<(), Fault>,
) -> Result<(), Fault> {
    let broken = |error| Fault::new(format!("the Parquet cannot be read ({error})"));
    let mut number = 0_u64;
    let file = spool(bytes)?.into_file()?;
    let size = file.metadata()?.len();
    let (inflated, batches) = litlabel_store::read_parquet(file).map_err(broken)?;
    Inflation {
        read: size.into(),
        inflated: inflated.into(),
    }
    .check()?;
    for batch in batches {
        let batch = batch.map_err(broken)?;
        let columns: Arc<[String]> = batch
            .schema()
            .fields()
            .iter()
            .map(|field| field.name().clone())
            .collect();
        for row in 0..batch.num_rows() {
            number += 1;
            let cells = batch
                .columns()
                .iter()
                .map(|column| cell(column, row))
                .collect();
            read(Row {
                columns: columns.clone(),
                cells,
            })
            .map_err(|fault| fault.at(format!("in row {number}")))?;
        }
    }
    Ok(())
}

fn cell(column: &ArrayRef, row: usize) -> Cell {
    let text = |column: &ArrayRef, row| match column.data_type() {
        // Old writers store text as bytes.
        DataType::Binary => {
            Some(String::from_utf8_lossy(column.as_binary::<i32>().value(row)).into_owned())
        }
        _ => array_value_to_string(column, row).ok(),
    };
    match column.as_list_opt::<i32>() {
        _ if column.is_null(row) => Cell::Null,
        Some(lists) => {
            let items = lists.value(row);
            Cell::List(
                (0..items.len())
                    .filter_map(|item| clean(&text(&items, item)?))
                    .collect(),
            )
        }
        None => text(column, row).map_or(Cell::Null, Cell::Text),
    }
}
