//! Writes flat rows as CSV, JSON Lines or Parquet.

use std::io::Write;

use litlabel_store::{ParquetWriter, column_names};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;

use super::cells::guarded;
use crate::error::Result;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum RowFormat {
    Csv,
    Jsonl,
    Parquet,
}

pub(crate) struct RowWriter<Row, W: Write + Send> {
    sink: Sink<Row, W>,
    written: u64,
}

enum Sink<Row, W: Write + Send> {
    Csv {
        writer: Box<csv::Writer<W>>,
        columns: Vec<String>,
    },
    Jsonl(W),
    Parquet(Box<ParquetWriter<Row, W>>),
}

impl<Row: Serialize + DeserializeOwned, W: Write + Send> RowWriter<Row, W> {
    pub fn new(format: RowFormat, out: W) -> Result<Self> {
        let sink = match format {
            RowFormat::Csv => {
                let mut writer = Box::new(csv::Writer::from_writer(out));
                let columns = column_names::<Row>();
                writer.write_record(&columns)?;
                Sink::Csv { writer, columns }
            }
            RowFormat::Jsonl => Sink::Jsonl(out),
            RowFormat::Parquet => Sink::Parquet(ParquetWriter::new(out)?.into()),
        };
        Ok(Self { sink, written: 0 })
    }

    pub fn write(&mut self, rows: &[Row]) -> Result<()> {
        self.written += rows.len() as u64;
        match &mut self.sink {
            Sink::Csv { writer, columns } => {
                for row in rows {
                    let row = serde_json::to_value(row)?;
                    writer.write_record(columns.iter().map(|column| cell(&row[column])))?;
                }
            }
            Sink::Jsonl(out) => {
                for row in rows {
                    writeln!(out, "{}", serde_json::to_string(row)?)?;
                }
            }
            Sink::Parquet(writer) => writer.write(rows)?,
        }
        Ok(())
    }

    /// Returns the number of rows.
    pub fn finish(self) -> Result<u64> {
        match self.sink {
            Sink::Csv { mut writer, .. } => writer.flush()?,
            Sink::Jsonl(_) => {}
            Sink::Parquet(writer) => writer.finish()?,
        }
        Ok(self.written)
    }
}

fn cell(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => guarded(text).into_owned(),
        // Every exported fraction is an f32, which widening has given digits that it never had.
        Value::Number(number) if number.is_f64() => {
            format!("{:?}", number.as_f64().unwrap_or_default() as f32)
        }
        other => other.to_string(),
    }
}
