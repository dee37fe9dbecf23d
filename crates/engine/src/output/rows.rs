//! Writes flat rows as CSV, JSON Lines, Parquet or XLSX.

use std::io::Write;

use litlabel_store::{ParquetWriter, column_names};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;

use super::{
    cells::guarded,
    xlsx::{Cell, XlsxWriter},
};
use crate::{error::Result, observer::Observer};

const BYTE_ORDER_MARK: &str = "\u{feff}";

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum RowFormat {
    Csv,
    /// Opens with a byte order mark, without which Excel does not take it for UTF-8.
    CsvForExcel,
    Jsonl,
    Parquet,
    Xlsx,
}

pub(crate) struct RowWriter<Row, W: Write + Send> {
    sink: Sink<Row, W>,
    columns: Vec<String>,
    written: u64,
}

enum Sink<Row, W: Write + Send> {
    Csv(Box<csv::Writer<W>>),
    Jsonl(W),
    Parquet(Box<ParquetWriter<Row, W>>),
    Xlsx { writer: Box<XlsxWriter>, out: W },
}

impl<Row: Serialize + DeserializeOwned, W: Write + Send> RowWriter<Row, W> {
    pub fn new(format: RowFormat, mut out: W) -> Result<Self> {
        let columns = column_names::<Row>();
        if format == RowFormat::CsvForExcel {
            out.write_all(BYTE_ORDER_MARK.as_bytes())?;
        }
        let sink = match format {
            RowFormat::Csv | RowFormat::CsvForExcel => {
                let mut writer = Box::new(csv::Writer::from_writer(out));
                writer.write_record(&columns)?;
                Sink::Csv(writer)
            }
            RowFormat::Jsonl => Sink::Jsonl(out),
            RowFormat::Parquet => Sink::Parquet(ParquetWriter::new(out)?.into()),
            RowFormat::Xlsx => Sink::Xlsx {
                writer: XlsxWriter::new(&columns)?.into(),
                out,
            },
        };
        Ok(Self {
            sink,
            columns,
            written: 0,
        })
    }

    pub fn write(&mut self, rows: &[Row]) -> Result<()> {
        self.written += rows.len() as u64;
        match &mut self.sink {
            Sink::Csv(writer) => {
                for row in rows {
                    writer.write_record(csv_cells(row, &self.columns)?)?;
                }
            }
            Sink::Jsonl(out) => {
                for row in rows {
                    writeln!(out, "{}", serde_json::to_string(row)?)?;
                }
            }
            Sink::Parquet(writer) => writer.write(rows)?,
            Sink::Xlsx { writer, .. } => {
                for row in rows {
                    writer.write_row(xlsx_cells(row, &self.columns)?)?;
                }
            }
        }
        Ok(())
    }

    /// Returns the number of rows.
    pub fn finish(self, observer: &dyn Observer) -> Result<u64> {
        match self.sink {
            Sink::Csv(mut writer) => writer.flush()?,
            Sink::Jsonl(_) => {}
            Sink::Parquet(writer) => writer.finish()?,
            Sink::Xlsx { writer, mut out } => writer.finish(&mut out, observer)?,
        }
        Ok(self.written)
    }
}

/// The row's fields of these names.
pub(crate) fn csv_cells(row: &impl Serialize, columns: &[String]) -> Result<Vec<String>> {
    let row = serde_json::to_value(row)?;
    Ok(columns.iter().map(|name| csv_cell(&row[name])).collect())
}

/// The row's fields of these names.
pub(crate) fn xlsx_cells(row: &impl Serialize, columns: &[String]) -> Result<Vec<Cell>> {
    let row = serde_json::to_value(row)?;
    Ok(columns.iter().map(|name| xlsx_cell(&row[name])).collect())
}

fn csv_cell(value: &Value) -> String {
    let text = as_text(value);
    match value {
        Value::String(_) | Value::Array(_) => guarded(&text).into_owned(),
        _ => text,
    }
}

fn xlsx_cell(value: &Value) -> Cell {
    let text = as_text(value);
    match value {
        Value::Null => Cell::Empty,
        Value::Bool(value) => Cell::Boolean(*value),
        Value::Number(_) => text.parse().map_or(Cell::Text(text), Cell::Number),
        _ => Cell::Text(text),
    }
}

fn as_text(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(as_text).collect::<Vec<_>>().join("; "),
        // Every exported fraction is an f32, which widening has given digits that it never had.
        Value::Number(number) if number.is_f64() => {
            format!("{:?}", number.as_f64().unwrap_or_default() as f32)
        }
        other => other.to_string(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_list_of_authors_is_one_cell_and_no_formula() {
        let authors = json!(["=Li, B.", "Núñez, A."]);
        assert_eq!(csv_cell(&authors), "'=Li, B.; Núñez, A.");
        assert!(matches!(xlsx_cell(&authors), Cell::Text(text) if text == "=Li, B.; Núñez, A."));
    }
}
