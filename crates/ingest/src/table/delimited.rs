//! CSV and TSV as spreadsheets and scripts write them.
//!
//! The separator and the header row are found together, as the pair under which the most columns have
//! known names. A CSV parser lets a stray quote swallow the rows after it, so the quoting is checked
//! first: if it is broken, a file with tabs is one that does not quote, and any other is refused.

use std::{
    io::{BufRead, BufReader, Read, Seek},
    sync::Arc,
};

use csv::{ByteRecord, ReaderBuilder};

use super::{Cell, Column, Row, listed, spool};
use crate::{
    error::Fault,
    limits::{check_bytes, check_items},
};

/// The header is among this many first lines.
const HEADER_LINES: usize = 100;
const HEAD_BYTES: u64 = 256 << 10;

struct Header {
    delimiter: u8,
    /// The bytes and the lines before it.
    offset: usize,
    line: u64,
}

pub(super) fn read(
    text: impl Read,
    tabs_only: bool,
    known: &[&Column],
    read: &mut dyn FnMut(Row) -> Result<(), Fault>,
) -> Result<(), Fault> {
    let mut file = BufReader::new(spool(text)?);
    let mut head = Vec::new();
    file.rewind()?;
    (&mut file).take(HEAD_BYTES).read_to_end(&mut head)?;
    let Header {
        delimiter,
        offset,
        line,
    } = find_header(&head, if tabs_only { b"\t" } else { b"\t,;|" }, known)?;
    let start = std::io::SeekFrom::Start(offset as u64);

    file.seek(start)?;
    let quoting = match broken_quote(&mut file, delimiter, true)? {
        Some(at) if delimiter != b'\t' => {
            let help = "put a cell that holds a quote in quotes, and double the quotes inside it";
            return Err(Fault::with_help(
                format!("a quoted cell on line {} is not closed properly", line + at),
                help,
            ));
        }
        Some(_) => {
            file.seek(start)?;
            broken_quote(&mut file, delimiter, false).map(|_| false)?
        }
        None => true,
    };
    file.seek(start)?;
    let mut reader = ReaderBuilder::new()
        .delimiter(delimiter)
        .quoting(quoting)
        .has_headers(false)
        .flexible(true)
        .from_reader(file);
    let (mut record, mut columns) = (ByteRecord::new(), None::<Arc<[String]>>);
    while reader.read_byte_record(&mut record).map_err(Fault::new)? {
        let mut step = || {
            let cells = record
                .iter()
                .map(|cell| Ok(std::str::from_utf8(cell)?.trim().to_owned()));
            let mut cells = cells.collect::<Result<Vec<_>, Fault>>()?;
            let Some(columns) = &columns else {
                columns = Some(cells.into());
                return Ok(());
            };
            if cells
                .iter()
                .skip(columns.len())
                .any(|cell| !cell.is_empty())
            {
                let problem = format!(
                    "{} cells stand under {} columns",
                    cells.len(),
                    columns.len()
                );
                return Err(Fault::with_help(
                    problem,
                    "put quotes directly around each cell that holds the separator",
                ));
            }
            // Files that were joined repeat their header.
            if cells
                .iter()
                .map(|cell| cell.trim_start_matches('\u{feff}'))
                .eq(columns.iter())
            {
                return Ok(());
            }
            cells.resize(columns.len(), String::new());
            read(Row {
                columns: columns.clone(),
                cells: cells.into_iter().map(Cell::Text).collect(),
            })
        };
        step().map_err(|fault| {
            fault.at(format!(
                "on line {}",
                line + record.position().map_or(0, |at| at.line())
            ))
        })?;
    }
    Ok(())
}

fn find_header(head: &[u8], delimiters: &[u8], known: &[&Column]) -> Result<Header, Fault> {
    let cells = |text: &[u8], delimiter| -> Vec<String> {
        let mut reader = ReaderBuilder::new().delimiter(delimiter).from_reader(text);
        reader
            .byte_headers()
            .into_iter()
            .flatten()
            .map(|cell| String::from_utf8_lossy(cell).into_owned())
            .collect()
    };
    let (mut best, mut best_score) = (None, 0);
    let (mut offset, mut line) = (0, 0);
    for text in head
        .split_inclusive(|byte| matches!(byte, b'\n' | b'\r'))
        .take(2 * HEADER_LINES)
    {
        for &delimiter in delimiters {
            let cells = cells(text, delimiter);
            let found = known
                .iter()
                .filter(|column| cells.iter().any(|cell| column.is(cell)))
                .count();
            // A lone word such as `Abstracts` or `Labels` above a wider header is a title.
            let score = if found == 0 {
                0
            } else {
                2 * found + usize::from(cells.len() > 1)
            };
            if score > best_score {
                (best, best_score) = (
                    Some(Header {
                        delimiter,
                        offset,
                        line,
                    }),
                    score,
                );
            }
        }
        offset += text.len();
        line += u64::from(text.ends_with(b"\n"));
    }
    best.ok_or_else(|| {
        let first = delimiters.iter().map(|&delimiter| cells(head, delimiter)).max_by_key(Vec::len).unwrap_or_default();
        let problem = format!(
            "it is in no known format, and no row is a header with a known column; it starts with {}",
            listed(&first)
        );
        Fault::with_help(
            problem,
            "add a header row, or name the columns with the `--…-column` options that `--help` lists",
        )
    })
}

/// The line, from 1, on which the first quoted cell opens that does not end at its closing quote.
/// It also holds each row to the limits, which is all that it does without `quoting`.
fn broken_quote(text: impl BufRead, delimiter: u8, quoting: bool) -> Result<Option<u64>, Fault> {
    #[derive(PartialEq)]
    enum In {
        Start,
        Plain,
        Quoted,
        AfterQuote,
        /// Spaces may stand between a closing quote and the separator.
        Padding,
    }
    let (mut state, mut line, mut opened, mut length) = (In::Start, 1, 1, 0);
    let mut cells = 0;
    for byte in text.bytes() {
        let byte = byte?;
        let ends_cell = byte == delimiter || matches!(byte, b'\n' | b'\r');
        state = match (state, byte) {
            (In::Start, b'"') if quoting => {
                opened = line;
                In::Quoted
            }
            (In::Quoted, b'"') => In::AfterQuote,
            (In::Quoted, _) | (In::AfterQuote, b'"') => In::Quoted,
            _ if ends_cell => In::Start,
            (In::AfterQuote | In::Padding, b' ') => In::Padding,
            (In::AfterQuote | In::Padding, _) => return Ok(Some(opened)),
            _ => In::Plain,
        };
        line += u64::from(byte == b'\n');
        (length, cells) = match state {
            In::Start if byte != delimiter => (0, 0),
            _ => (length + 1, cells + usize::from(state == In::Start)),
        };
        check_bytes(length)
            .and_then(|()| check_items(cells))
            .map_err(|fault| fault.at(format!("on line {line}")))?;
    }
    Ok((state == In::Quoted).then_some(opened))
}
