//! A table's rows and cells, whichever format they came in.

use std::{slice, sync::Arc};

use serde_json::{Map, Value};

use crate::{
    error::ReadError,
    limits::{check_record_bytes, check_record_items},
    text::{clean, join_sections},
};

/// What pandas, R, databases and publishers write for a value that is missing.
const PLACEHOLDERS: [&str; 8] = [
    "NA",
    "N/A",
    "#N/A",
    "NaN",
    "NULL",
    "\\N",
    "No abstract available",
    "[No abstract available]",
];

/// A table that was copied from Markdown ends in this line.
const MARKDOWN_FENCE: &str = "```";

/// One row. Rows of JSON need not have the same columns.
#[derive(Clone, Debug)]
pub(crate) struct Row {
    /// The name of each cell's column.
    pub columns: Arc<[String]>,
    pub cells: Vec<Cell>,
}

impl Row {
    pub(super) fn from_json(object: &Map<String, Value>) -> Self {
        Self {
            columns: object.keys().cloned().collect(),
            cells: object.values().map(Cell::from_json).collect(),
        }
    }

    /// The cell at this position. A column that the table lacks has null cells.
    pub fn cell(&self, position: Option<usize>) -> &Cell {
        position.map_or(&Cell::Null, |position| &self.cells[position])
    }

    /// The text of the first of the cells at these positions that has any.
    pub fn first_text(&self, positions: &[usize]) -> Option<String> {
        positions
            .iter()
            .find_map(|&position| self.cells[position].text())
    }

    /// The size of the text in its cells.
    pub fn bytes(&self) -> u64 {
        self.raw_texts().map(|text| text.len() as u64).sum()
    }

    pub(super) fn is_empty(&self) -> bool {
        self.cells
            .iter()
            .filter_map(Cell::text)
            .all(|text| text == MARKDOWN_FENCE)
    }

    pub(super) fn check_limits(&self) -> Result<(), ReadError> {
        check_record_bytes(self.bytes())?;
        // Any cell may be a list, so each separator in it counts as one more item.
        let is_separator = |byte: &u8| matches!(byte, b',' | b';' | b'|' | b'\n');
        let count_items = |text: &String| 1 + text.bytes().filter(is_separator).count();
        check_record_items(self.raw_texts().map(count_items).sum())
    }

    fn raw_texts(&self) -> impl Iterator<Item = &String> {
        self.cells.iter().flat_map(|cell| match cell {
            Cell::Null => &[],
            Cell::Text(text) => slice::from_ref(text),
            Cell::List(items) => items.as_slice(),
        })
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Cell {
    /// No value at all. JSON and Parquet tell this from an empty text, and CSV does not.
    Null,
    Text(String),
    /// A list of JSON or Parquet, without its blank items.
    List(Vec<String>),
}

impl Cell {
    /// The value on one line; none if it is blank or a placeholder. A list's items are sections.
    pub fn text(&self) -> Option<String> {
        match self {
            Self::Null => None,
            Self::Text(text) => clean(text).filter(|text| !is_placeholder(text)),
            Self::List(items) => join_sections(items),
        }
    }

    fn from_json(value: &Value) -> Self {
        match value {
            Value::Null => Self::Null,
            Value::Array(items) => {
                let texts = items
                    .iter()
                    .filter(|item| !item.is_null())
                    .filter_map(|item| clean(&json_as_text(item)));
                Self::List(texts.collect())
            }
            other => Self::Text(json_as_text(other)),
        }
    }
}

fn json_as_text(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

fn is_placeholder(text: &str) -> bool {
    const SODIUM: &str = "Na";
    if text == SODIUM {
        return false;
    }
    let text = text.trim_end_matches('.');
    PLACEHOLDERS
        .iter()
        .any(|placeholder| placeholder.eq_ignore_ascii_case(text))
}
