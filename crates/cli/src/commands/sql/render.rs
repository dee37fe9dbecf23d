//! A query's rows as a table, CSV or JSON.

use std::io::Write;

use arrow::{
    array::{Array, AsArray},
    datatypes::{DataType, Schema},
    error::ArrowError,
    record_batch::RecordBatch,
    util::display::array_value_to_string,
};

use crate::output::{self, as_text, counted};

const TABLE_ROWS: usize = 1000;
/// A vector or a whole abstract would push everything else off the screen.
const CELL_CHARACTERS: usize = 600;

type Batches<'a> = &'a mut dyn Iterator<Item = RecordBatch>;

fn names(schema: &Schema) -> Vec<&str> {
    schema
        .fields()
        .iter()
        .map(|field| field.name().as_str())
        .collect()
}

pub fn table(out: &mut dyn Write, schema: &Schema, batches: Batches<'_>) -> anyhow::Result<()> {
    let cell = |column: &dyn Array, row| {
        let mut text = if column.is_null(row) {
            "NULL".into()
        } else {
            array_value_to_string(column, row)?
        };
        if let Some((end, _)) = text.char_indices().nth(CELL_CHARACTERS) {
            text.replace_range(end.., "…");
        }
        Ok::<_, ArrowError>(text)
    };
    let (mut rows, mut total) = (Vec::new(), 0);
    for batch in batches {
        total += batch.num_rows();
        for row in 0..batch.num_rows().min(TABLE_ROWS - rows.len()) {
            rows.push(
                batch
                    .columns()
                    .iter()
                    .map(|column| cell(column, row))
                    .collect::<Result<_, _>>()?,
            );
        }
    }
    writeln!(out, "{}", output::table(&names(schema), rows))?;
    if total > TABLE_ROWS {
        writeln!(
            out,
            "These are the first of {}; `--format csv` gives all.",
            counted(total as u64, "row")
        )?;
    }
    Ok(())
}

pub fn csv(out: &mut dyn Write, schema: &Schema, batches: Batches<'_>) -> anyhow::Result<()> {
    let mut csv = csv::Writer::from_writer(out);
    csv.write_record(
        names(schema)
            .into_iter()
            .map(|name| as_text(name).into_owned()),
    )?;
    for batch in batches {
        for row in 0..batch.num_rows() {
            for column in batch.columns() {
                let text = array_value_to_string(column, row)?;
                csv.write_field(&*if column.data_type().is_numeric() {
                    text.as_str().into()
                } else {
                    as_text(&text)
                })?;
            }
            csv.write_record(None::<&[u8]>)?;
        }
    }
    Ok(csv.flush()?)
}

/// One array of objects, a row to a line.
pub fn json(out: &mut dyn Write, batches: Batches<'_>) -> anyhow::Result<()> {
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
fn json_value(column: &dyn Array, row: usize) -> anyhow::Result<String> {
    let list = |items: &dyn Array| -> anyhow::Result<String> {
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
