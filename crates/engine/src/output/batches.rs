//! A query's rows as CSV or JSON.

use std::io::Write;

use arrow::{
    array::{Array, AsArray},
    datatypes::{DataType, Schema},
    record_batch::RecordBatch,
    util::display::array_value_to_string,
};

use super::cells::guarded;
use crate::error::Result;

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
