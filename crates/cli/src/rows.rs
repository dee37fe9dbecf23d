//! Writes flat rows as CSV, JSON Lines or Parquet.

use std::io::Write;

use litlabel_store::{ParquetWriter, column_names};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;

use crate::output::as_text;

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Csv,
    Jsonl,
    Parquet,
}

pub struct RowWriter<Row, W: Write + Send> {
    sink: Sink<Row, W>,
    written: u64,
}

enum Sink<Row, W: Write + Send> {
    Csv(Box<csv::Writer<W>>, Vec<String>),
    Jsonl(W),
    Parquet(Box<ParquetWriter<Row, W>>),
}

impl<Row: Serialize + DeserializeOwned, W: Write + Send> RowWriter<Row, W> {
    pub fn new(format: Format, out: W) -> anyhow::Result<Self> {
        let sink = match format {
            Format::Csv => {
                let (mut csv, columns) = (csv::Writer::from_writer(out), column_names::<Row>());
                csv.write_record(&columns)?;
                Sink::Csv(csv.into(), columns)
            }
            Format::Jsonl => Sink::Jsonl(out),
            Format::Parquet => Sink::Parquet(ParquetWriter::new(out)?.into()),
        };
        Ok(Self { sink, written: 0 })
    }

    pub fn write(&mut self, rows: &[Row]) -> anyhow::Result<()> {
        self.written += rows.len() as u64;
        match &mut self.sink {
            Sink::Csv(csv, columns) => rows.iter().try_for_each(|row| {
                let row = serde_json::to_value(row)?;
                Ok(csv.write_record(columns.iter().map(|column| cell(&row[column])))?)
            }),
            Sink::Jsonl(out) => rows
                .iter()
                .try_for_each(|row| Ok(writeln!(out, "{}", serde_json::to_string(row)?)?)),
            Sink::Parquet(parquet) => Ok(parquet.write(rows)?),
        }
    }

    /// Returns the number of rows.
    pub fn finish(self) -> anyhow::Result<u64> {
        match self.sink {
            Sink::Csv(mut csv, _) => csv.flush()?,
            Sink::Jsonl(_) => {}
            Sink::Parquet(parquet) => parquet.finish()?,
        }
        Ok(self.written)
    }
}

fn cell(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => as_text(text).into_owned(),
        // Every exported fraction is an f32, which widening has given digits that it never had.
        Value::Number(number) if number.is_f64() => {
            format!("{:?}", number.as_f64().unwrap_or_default() as f32)
        }
        other => other.to_string(),
    }
}
