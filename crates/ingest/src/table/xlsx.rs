//! The sheets of an Excel workbook as rows.
//!
//! Cells are streamed. A sheet is never laid out as a grid, which for one cell in its far corner would take
//! hundreds of gigabytes.

use std::{
    collections::HashMap,
    io::{self, Read, Seek},
    ops::ControlFlow,
    sync::Arc,
};

use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx, XlsxError};
use litlabel_core::{Advice, Progress};

use super::{
    columns::ColumnNames,
    header::{Fit, MAX_LINES_SEARCHED, no_header_among},
    row::{Cell, Row},
};
use crate::{
    error::ReadError,
    input::is_workbook,
    limits::{MEGABYTE, check_inflation, check_record_bytes, check_record_items},
};

const MAX_UNPACKED_BYTES: u64 = 1024 * MEGABYTE;
/// The parts that describe a workbook take many times their size in memory.
const MAX_DESCRIPTION_BYTES: u64 = 16 * MEGABYTE;
const DESCRIPTIONS: [&str; 4] = ["styles.xml", "workbook.xml", "theme1.xml", ".rels"];
const MAX_SHEETS: usize = 100;
/// What a cell counts as against the limit on inflation, even if it is empty.
const BYTES_PER_CELL: u64 = 8;

/// The cells of a row that have text.
#[derive(Default)]
struct SparseRow {
    /// From 1, as Excel shows it.
    number: u32,
    columns: Vec<u32>,
    texts: Vec<String>,
    bytes: u64,
}

/// A sheet that is not empty.
struct Sheet {
    name: String,
    /// The row that fits best as its header.
    header: SparseRow,
    fit: Fit,
}

/// Reads the visible sheet with the most of the `known` columns, and any other with the same header.
pub(super) fn read(
    mut file: impl Read + Seek,
    known: &[&ColumnNames],
    progress: &dyn Progress,
    read: &mut dyn FnMut(Row) -> Result<(), ReadError>,
) -> Result<(), ReadError> {
    let file_bytes = file.seek(io::SeekFrom::End(0))?;
    check_parts(&mut file, file_bytes, progress)?;
    file.rewind()?;
    let mut workbook = Workbook {
        xlsx: Xlsx::new(file).map_err(broken)?,
        file_bytes,
        cell_bytes: 0,
        progress,
    };

    let sheets = workbook.find_headers(known)?;
    // Of equally good sheets, `max_by_key` takes the last.
    let Some(best) = sheets.iter().rev().max_by_key(|sheet| &sheet.fit) else {
        return Err(ReadError::new("its visible sheets are empty"));
    };
    if best.fit.known_columns == 0 {
        return Err(no_header_among(&best.header.texts));
    }
    for sheet in &sheets {
        if sheet.header.texts == best.header.texts {
            workbook.read_sheet(sheet, read)?;
        } else {
            let reason = format!("with other columns than the sheet {}", best.name);
            progress.skip(&format!("the sheet {}", sheet.name), &reason);
        }
    }
    Ok(())
}

/// Unpacks each part to measure it, since the sizes that a zip archive states may be false.
fn check_parts(
    file: impl Read + Seek,
    file_bytes: u64,
    progress: &dyn Progress,
) -> Result<(), ReadError> {
    let not_xlsx = |error| ReadError::incomplete(format!("it is not an XLSX workbook ({error})"));
    let mut archive = zip::ZipArchive::new(file).map_err(not_xlsx)?;
    if !is_workbook(&archive) {
        return Err(ReadError::with_advice(
            "it is a zip archive, and not an XLSX workbook",
            Advice::General("unpack it first"),
        ));
    }
    let mut total_bytes = 0;
    for index in 0..archive.len() {
        let mut part = archive.by_index(index).map_err(not_xlsx)?;
        let name = part.name().map_err(not_xlsx)?.to_lowercase();
        let is_description = DESCRIPTIONS.iter().any(|suffix| name.ends_with(suffix));
        let mut part_bytes = 0;
        loop {
            progress.check()?;
            let bytes = io::copy(&mut (&mut part).take(MEGABYTE), &mut io::sink())?;
            if bytes == 0 {
                break;
            }
            part_bytes += bytes;
            total_bytes += bytes;
            check_inflation(file_bytes, total_bytes)?;
            if total_bytes > MAX_UNPACKED_BYTES {
                return Err(too_large(MAX_UNPACKED_BYTES, "an unpacked workbook"));
            }
            if is_description && part_bytes > MAX_DESCRIPTION_BYTES {
                return Err(too_large(MAX_DESCRIPTION_BYTES, &name));
            }
        }
    }
    Ok(())
}

fn too_large(limit: u64, what: &str) -> ReadError {
    ReadError::with_advice(
        format!("the limit of {} MB for {what} is passed", limit / MEGABYTE),
        Advice::General("save the sheet as CSV"),
    )
}

fn broken(error: XlsxError) -> ReadError {
    ReadError::incomplete(format!("the workbook cannot be read ({error})"))
}

struct Workbook<'a, R> {
    xlsx: Xlsx<R>,
    file_bytes: u64,
    /// The size of the cells so far. Any number of cells can refer to one long text, so this can inflate too.
    cell_bytes: u64,
    progress: &'a dyn Progress,
}

impl<R: Read + Seek> Workbook<'_, R> {
    fn find_headers(&mut self, known: &[&ColumnNames]) -> Result<Vec<Sheet>, ReadError> {
        let listed = self.xlsx.sheets_metadata().to_vec();
        if listed.len() > MAX_SHEETS {
            return Err(ReadError::new(format!(
                "the limit of {MAX_SHEETS} sheets is passed"
            )));
        }
        let mut sheets = Vec::new();
        for sheet in listed {
            if sheet.typ != SheetType::WorkSheet {
                continue;
            }
            if sheet.visible != SheetVisible::Visible {
                let name = format!("the sheet {}", sheet.name);
                self.progress.skip(&name, "hidden");
                continue;
            }
            sheets.extend(self.find_header(sheet.name, known)?);
        }
        Ok(sheets)
    }

    fn find_header(
        &mut self,
        name: String,
        known: &[&ColumnNames],
    ) -> Result<Option<Sheet>, ReadError> {
        let mut best = None::<(SparseRow, Fit)>;
        let mut rows_seen = 0;
        self.for_each_row(&name, 0, |row| {
            let fit = Fit::of(&row.texts, known);
            if best.as_ref().is_none_or(|(_, best_fit)| fit > *best_fit) {
                best = Some((row, fit));
            }
            rows_seen += 1;
            if rows_seen == MAX_LINES_SEARCHED {
                return Ok(ControlFlow::Break(()));
            }
            Ok(ControlFlow::Continue(()))
        })?;
        Ok(best.map(|(header, fit)| Sheet { name, header, fit }))
    }

    /// A cell in a column without a name is a note in the margin, and is not read.
    fn read_sheet(
        &mut self,
        sheet: &Sheet,
        read: &mut dyn FnMut(Row) -> Result<(), ReadError>,
    ) -> Result<(), ReadError> {
        let header = &sheet.header;
        let columns: Arc<[String]> = header.texts.as_slice().into();
        let positions: HashMap<u32, usize> = header.columns.iter().copied().zip(0..).collect();
        self.for_each_row(&sheet.name, columns.len(), |row| {
            if row.number > header.number && row.texts != header.texts {
                let mut cells = vec![Cell::Text(String::new()); columns.len()];
                for (column, text) in row.columns.iter().zip(row.texts) {
                    if let Some(&position) = positions.get(column) {
                        cells[position] = Cell::Text(text);
                    }
                }
                let columns = columns.clone();
                read(Row { columns, cells })?;
            }
            Ok(ControlFlow::Continue(()))
        })
    }

    /// Calls `read` on each row that has text. Each counts as `width` cells or more.
    fn for_each_row(
        &mut self,
        sheet: &str,
        width: usize,
        mut read: impl FnMut(SparseRow) -> Result<ControlFlow<()>, ReadError>,
    ) -> Result<(), ReadError> {
        let mut cells = self.xlsx.worksheet_cells_reader(sheet).map_err(broken)?;
        let mut finish_row = |row: SparseRow| {
            if row.texts.is_empty() {
                return Ok(ControlFlow::Continue(()));
            }
            self.cell_bytes += row.bytes + BYTES_PER_CELL * width.max(row.texts.len()) as u64;
            check_inflation(self.file_bytes, self.cell_bytes)?;
            let number = row.number;
            read(row).map_err(|error| error.at(format!("in row {number} of the sheet {sheet}")))
        };
        let mut row = SparseRow::default();
        while let Some(cell) = cells.next_cell().map_err(broken)? {
            self.progress.check()?;
            let (row_index, column) = cell.get_position();
            let number = row_index.saturating_add(1);
            if number != row.number {
                if finish_row(std::mem::take(&mut row))?.is_break() {
                    return Ok(());
                }
                row.number = number;
            }
            let text = text_of(cell.get_value());
            if !text.is_empty() {
                row.bytes += text.len() as u64;
                row.columns.push(column);
                row.texts.push(text);
                check_record_bytes(row.bytes)?;
                check_record_items(row.texts.len())?;
            }
        }
        finish_row(row).map(drop)
    }
}

/// A formula gives the value that was saved with it, and one that failed gives none.
fn text_of(value: &DataRef<'_>) -> String {
    match value {
        DataRef::SharedString(text) => text.trim().to_owned(),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            text.trim().to_owned()
        }
        DataRef::Int(number) => number.to_string(),
        DataRef::Float(number) => number.to_string(),
        DataRef::Bool(value) => value.to_string(),
        DataRef::DateTime(date) => {
            /// 31 December 9999, in days.
            const LAST_DATE: f64 = 2_958_465.0;
            if !(0.0..=LAST_DATE).contains(&date.as_f64()) {
                return date.as_f64().to_string();
            }
            let (year, month, day, ..) = date.to_ymd_hms_milli();
            format!("{year:04}-{month:02}-{day:02}")
        }
        DataRef::Error(_) | DataRef::Empty => String::new(),
    }
}
