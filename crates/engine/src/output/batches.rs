//! A query's rows as CSV, JSON or XLSX.

use std::io::Write;

use arrow::{
    array::{Array, AsArray},
    datatypes::{DataType, Schema},
    record_batch::RecordBatch,
    util::display::array_value_to_string,
};

use super::{
    cells::guarded,
    xlsx::{Cell, XlsxWriter, check_row_count},
};
use crate::{error::Result, observer::Observer};

/// Excel rounds a number to so many digits.
const EXCEL_DIGITS: usize = 15;

pub(crate) type Batches<'a> = &'a mut dyn Iterator<Item = RecordBatch>;

pub(crate) fn write_csv(out: &mut dyn Write, schema: &Schema, batches: Batches<'_>) -> Result<()> {
    let mut csv = csv::Writer::from_writer(out);
    let names = schema.fields().iter().map(|field| field.name());
    csv.write_record(names.map(|name| guarded(name).into_owned()))?;
    for batch in batches {
        for row in 0..batch.num_rows() {
            let mut cells = Vec::new();
            for column in batch.columns() {
                let text = array_value_to_string(column, row)?;
                if column.data_type().is_numeric() {
                    cells.push(text);
                } else {
                    cells.push(guarded(&text).into_owned());
                }
            }
            csv.write_record(cells)?;
        }
    }
    Ok(csv.flush()?)
}

pub(crate) fn write_xlsx(
    out: &mut dyn Write,
    schema: &Schema,
    batches: Batches<'_>,
    observer: &dyn Observer,
) -> Result<()> {
    let mut all_batches = Vec::new();
    let mut rows = 0;
    for batch in batches {
        rows += batch.num_rows() as u64;
        check_row_count(rows)?;
        all_batches.push(batch);
    }
    let names = schema.fields().iter().map(|field| field.name().clone());
    let mut writer = XlsxWriter::new(&names.collect::<Vec<_>>())?;
    for batch in all_batches {
        observer.check()?;
        for row in 0..batch.num_rows() {
            let cells = batch.columns().iter().map(|column| xlsx_cell(column, row));
            writer.write_row(cells.collect::<Result<Vec<_>>>()?)?;
        }
    }
    writer.finish(out, observer)
}

/// A number that Excel cannot hold, such as a hash or NaN, is text.
fn xlsx_cell(column: &dyn Array, row: usize) -> Result<Cell> {
    let data_type = column.data_type();
    if column.is_null(row) || data_type.is_null() {
        return Ok(Cell::Empty);
    }
    if let Some(booleans) = column.as_boolean_opt() {
        return Ok(Cell::Boolean(booleans.value(row)));
    }
    let text = array_value_to_string(column, row)?;
    let digits = text.bytes().filter(u8::is_ascii_digit).count();
    let is_number = data_type.is_floating() || (data_type.is_numeric() && digits <= EXCEL_DIGITS);
    Ok(match text.parse::<f64>() {
        Ok(number) if is_number && number.is_finite() => Cell::Number(number),
        _ => Cell::Text(text),
    })
}

/// One array of objects, a row to a line.
pub(crate) fn write_json(out: &mut dyn Write, batches: Batches<'_>) -> Result<()> {
    let mut separator = "\n";
    write!(out, "[")?;
    for batch in batches {
        let rows = arrow::array::StructArray::from(batch);
        for row in 0..rows.len() {
            write!(
                out,
                "{}{}",
                std::mem::replace(&mut separator, ",\n"),
                json_value(&rows, row)?
            )?;
        }
    }
    Ok(writeln!(out, "\n]")?)
}

/// Built as text, so that columns keep their order and large numbers their digits.
fn json_value(column: &dyn Array, row: usize) -> Result<String> {
    let list = |items: &dyn Array| -> Result<String> {
        let items = (0..items.len())
            .map(|item| json_value(items, item))
            .collect::<Result<Vec<_>, _>>()?;
        Ok(format!("[{}]", items.join(",")))
    };
    Ok(match column.data_type() {
        _ if column.is_null(row) => "null".into(),
        DataType::Null => "null".into(),
        DataType::List(_) => list(&column.as_list::<i32>().value(row))?,
        DataType::FixedSizeList(..) => list(&column.as_fixed_size_list().value(row))?,
        DataType::Map(..) => list(&column.as_map().value(row))?,
        DataType::Struct(fields) => {
            let mut members = Vec::new();
            for (field, member) in fields.iter().zip(column.as_struct().columns()) {
                members.push(format!(
                    "{}:{}",
                    serde_json::to_string(field.name())?,
                    json_value(member, row)?
                ));
            }
            format!("{{{}}}", members.join(","))
        }
        DataType::Boolean => array_value_to_string(column, row)?,
        // JSON has no NaN or infinity.
        number if number.is_numeric() => Some(array_value_to_string(column, row)?)
            .filter(|text| text.parse().is_ok_and(f64::is_finite))
            .unwrap_or("null".into()),
        _ => serde_json::to_string(&array_value_to_string(column, row)?)?,
    })
}
