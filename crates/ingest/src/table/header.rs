//! Finds the header and the delimiter of CSV or TSV.
//!
//! They are found together, as the line and the delimiter that give the most columns with known names.

use csv::ReaderBuilder;
use litlabel_core::Advice;

use super::columns::{ColumnNames, quote_names};
use crate::error::ReadError;

/// The header is among this many first lines.
pub(super) const MAX_LINES_SEARCHED: usize = 100;

pub(super) struct Header {
    pub delimiter: u8,
    pub bytes_before: u64,
    pub lines_before: u64,
}

/// How well a line fits as the header. The fields are compared in order.
#[derive(Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Fit {
    pub known_columns: usize,
    /// A lone word such as `Abstracts` or `Labels` above a wider header is a title.
    has_several_cells: bool,
}

impl Fit {
    pub fn of(cells: &[String], known: &[&ColumnNames]) -> Self {
        let is_present = |names: &ColumnNames| cells.iter().any(|cell| names.matches(cell));
        Self {
            known_columns: known.iter().filter(|names| is_present(names)).count(),
            has_several_cells: cells.len() > 1,
        }
    }
}

/// Searches `head`, the start of a file. Of two equally good lines or delimiters, the first wins.
pub(super) fn find_header(
    head: &[u8],
    delimiters: &[u8],
    known: &[&ColumnNames],
) -> Result<Header, ReadError> {
    let mut best = None;
    let mut best_fit = Fit::default();
    let mut bytes_before = 0;
    let mut lines_before = 0;
    // A line that ends in CRLF is split into two pieces.
    let lines = head
        .split_inclusive(|byte| matches!(byte, b'\n' | b'\r'))
        .take(2 * MAX_LINES_SEARCHED);
    for line in lines {
        for &delimiter in delimiters {
            let fit = Fit::of(&first_row(line, delimiter), known);
            if fit.known_columns > 0 && fit > best_fit {
                best_fit = fit;
                best = Some(Header {
                    delimiter,
                    bytes_before,
                    lines_before,
                });
            }
        }
        bytes_before += line.len() as u64;
        lines_before += u64::from(line.ends_with(b"\n"));
    }
    best.ok_or_else(|| no_header(head, delimiters))
}

fn first_row(text: &[u8], delimiter: u8) -> Vec<String> {
    let mut reader = ReaderBuilder::new().delimiter(delimiter).from_reader(text);
    let Ok(cells) = reader.byte_headers() else {
        return Vec::new();
    };
    cells
        .iter()
        .map(|cell| String::from_utf8_lossy(cell).into_owned())
        .collect()
}

fn no_header(head: &[u8], delimiters: &[u8]) -> ReadError {
    let widest_first_row = delimiters
        .iter()
        .map(|&delimiter| first_row(head, delimiter))
        .max_by_key(Vec::len)
        .unwrap_or_default();
    no_header_among(&widest_first_row)
}

pub(super) fn no_header_among(first_row: &[String]) -> ReadError {
    let problem = format!(
        "it is in no known format, and no row is a header with a known column; it starts with {}",
        quote_names(first_row)
    );
    ReadError::with_advice(problem, Advice::NameColumns)
}
