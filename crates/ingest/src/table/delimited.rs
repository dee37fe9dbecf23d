//! CSV and TSV as spreadsheets and scripts write them.

use std::{
    io::{BufRead, BufReader, Read, Seek, SeekFrom},
    sync::Arc,
};

use csv::{ByteRecord, ReaderBuilder};
use litlabel_core::{Advice, Progress};

use super::{
    columns::ColumnNames,
    header::{Header, find_header},
    quoting::{Quotes, check_rows},
    row::{Cell, Row},
};
use crate::{error::ReadError, text::BYTE_ORDER_MARK};

/// The header is within this many first bytes.
const HEAD_BYTES: u64 = 256 * 1024;

/// Calls `read` on each row below the header. The file uses one of the `delimiters`.
pub(super) fn read(
    file: impl Read + Seek,
    delimiters: &[u8],
    known: &[&ColumnNames],
    progress: &dyn Progress,
    read: &mut dyn FnMut(Row) -> Result<(), ReadError>,
) -> Result<(), ReadError> {
    let mut file = BufReader::new(file);
    let mut head = Vec::new();
    (&mut file).take(HEAD_BYTES).read_to_end(&mut head)?;
    let header = find_header(&head, delimiters, known)?;
    let quotes = detect_quotes(&mut file, &header, progress)?;

    file.seek(SeekFrom::Start(header.bytes_before))?;
    let mut reader = ReaderBuilder::new()
        .delimiter(header.delimiter)
        .quoting(quotes == Quotes::EncloseCells)
        .has_headers(false)
        .flexible(true)
        .from_reader(file);
    let mut record = ByteRecord::new();
    let mut columns = None::<Arc<[String]>>;
    while reader
        .read_byte_record(&mut record)
        .map_err(ReadError::new)?
    {
        let line = header.lines_before + record.position().map_or(0, csv::Position::line);
        let on_line = |error: ReadError| error.at(format!("on line {line}"));
        let cells = decode_cells(&record).map_err(on_line)?;
        match &columns {
            None => columns = Some(cells.into()),
            Some(columns) if repeats_header(&cells, columns) => {}
            Some(columns) => make_row(cells, columns)
                .and_then(&mut *read)
                .map_err(on_line)?,
        }
    }
    Ok(())
}

/// If the quoting is broken, a file with tabs is taken for one that does not quote, and any other is refused.
fn detect_quotes(
    file: &mut (impl BufRead + Seek),
    header: &Header,
    progress: &dyn Progress,
) -> Result<Quotes, ReadError> {
    let mut check = |quotes| {
        file.seek(SeekFrom::Start(header.bytes_before))?;
        check_rows(&mut *file, header.delimiter, quotes, progress)
    };
    let Some(broken_line) = check(Quotes::EncloseCells)? else {
        return Ok(Quotes::EncloseCells);
    };
    if header.delimiter != b'\t' {
        let line = header.lines_before + broken_line;
        return Err(ReadError::with_advice(
            format!("a quoted cell on line {line} is not closed properly"),
            Advice::General(
                "put a cell that holds a quote in quotes, and double the quotes inside it",
            ),
        ));
    }
    // The first check stopped early, so the limits are still to be checked.
    check(Quotes::AreText)?;
    Ok(Quotes::AreText)
}

fn decode_cells(record: &ByteRecord) -> Result<Vec<String>, ReadError> {
    record
        .iter()
        .map(|cell| Ok(str::from_utf8(cell)?.trim().to_owned()))
        .collect()
}

/// Files that were joined repeat their header, with its byte-order mark.
fn repeats_header(cells: &[String], columns: &[String]) -> bool {
    cells
        .iter()
        .map(|cell| cell.trim_start_matches(BYTE_ORDER_MARK))
        .eq(columns)
}

/// A short row is filled up with empty cells. A long one may only have empty cells to spare.
fn make_row(mut cells: Vec<String>, columns: &Arc<[String]>) -> Result<Row, ReadError> {
    let mut spare_cells = cells.iter().skip(columns.len());
    if spare_cells.any(|cell| !cell.is_empty()) {
        return Err(ReadError::with_advice(
            format!(
                "{} cells stand under {} columns",
                cells.len(),
                columns.len()
            ),
            Advice::General("put quotes directly around each cell that holds the separator"),
        ));
    }
    cells.resize(columns.len(), String::new());
    Ok(Row {
        columns: columns.clone(),
        cells: cells.into_iter().map(Cell::Text).collect(),
    })
}
