//! A table as an Excel workbook of one worksheet.
//!
//! Cells have types, so text needs no guard. It also has Excel's format for text, and so stays text
//! when someone edits it. The workbook is held in memory until it is written.

use std::io::Write;

use litlabel_core::Advice;
use rust_xlsxwriter::{
    ColNum, Color, DataValidation, Format, FormatAlign, IgnoreError, RowNum, Workbook, Worksheet,
    XlsxError,
};

use crate::{
    error::{Error, Result},
    observer::{Observer, Warning},
    text::{counted, with_separators},
};

/// Excel's limit, less the header.
const MAX_ROWS: u64 = 1_048_575;
/// Excel's limit, in units of UTF-16.
const MAX_CELL_LENGTH: usize = 32_767;
/// In characters.
const MAX_COLUMN_WIDTH: usize = 60;
/// In characters: room for the header's filter button.
const COLUMN_PADDING: usize = 4;
/// Where a column of this name is true, the cell is red.
const ALERT_COLUMN: &str = "retracted";

pub(crate) enum Cell {
    Empty,
    Text(String),
    Number(f64),
    Boolean(bool),
}

/// Refuses a table that a worksheet cannot hold. It is quicker to ask this first than to write it.
pub(crate) fn check_row_count(rows: u64) -> Result<()> {
    if rows <= MAX_ROWS {
        return Ok(());
    }
    let limit = with_separators(MAX_ROWS);
    let problem = format!("Excel's limit of {limit} rows below the header is passed");
    let advice = Advice::General("ask for fewer rows, or write CSV or Parquet");
    Err(Error::refused(problem).advising(advice))
}

pub(crate) struct XlsxWriter {
    worksheet: Worksheet,
    columns: Vec<Column>,
    formats: Formats,
    /// Without the header, so it is also the index of the last row.
    rows: RowNum,
    shortened_cells: u64,
}

struct Column {
    name: String,
    /// The length of its longest text, in characters.
    longest: usize,
}

struct Formats {
    text: Format,
    value: Format,
    alert: Format,
}

impl XlsxWriter {
    pub fn new(names: &[String]) -> Result<Self> {
        let mut worksheet = Worksheet::new();
        let header = Format::new().set_bold().set_num_format("@");
        let mut columns = Vec::new();
        for (index, name) in (0..).zip(names) {
            worksheet.write_string_with_format(0, index, name, &header)?;
            columns.push(Column {
                name: name.clone(),
                longest: name.chars().count(),
            });
        }
        worksheet.set_freeze_panes(1, 0)?;
        let value = Format::new().set_align(FormatAlign::Top);
        Ok(Self {
            worksheet,
            columns,
            formats: Formats {
                text: value.clone().set_num_format("@"),
                alert: value.clone().set_bold().set_font_color(Color::Red),
                value,
            },
            rows: 0,
            shortened_cells: 0,
        })
    }

    /// Shows the whole of each long text, on several lines.
    pub fn wrapping_text(mut self) -> Self {
        self.formats.text = self.formats.text.set_text_wrap();
        self
    }

    pub fn write_row(&mut self, cells: impl IntoIterator<Item = Cell>) -> Result<()> {
        self.rows += 1;
        check_row_count(self.rows.into())?;
        for (index, cell) in (0..).zip(cells) {
            self.write_cell(index, cell)?;
        }
        Ok(())
    }

    /// Gives a column's cells in the rows so far a list to choose from.
    pub fn offer_choices(&mut self, column: ColNum, choices: &[&str]) -> Result<()> {
        if self.rows > 0 {
            let list = DataValidation::new().allow_list_strings(choices)?;
            self.worksheet
                .add_data_validation(1, column, self.rows, column, &list)?;
        }
        Ok(())
    }

    /// Warns if any text had to be cut.
    pub fn finish(mut self, out: &mut dyn Write, observer: &dyn Observer) -> Result<()> {
        for (index, column) in (0..).zip(&self.columns) {
            let width = (column.longest + COLUMN_PADDING).min(MAX_COLUMN_WIDTH);
            self.worksheet.set_column_width(index, width as f64)?;
        }
        let last_column = self.columns.len().saturating_sub(1) as ColNum;
        self.worksheet.autofilter(0, 0, self.rows, last_column)?;
        // Otherwise Excel offers to turn each id into a number.
        let hint = IgnoreError::NumberStoredAsText;
        self.worksheet
            .ignore_error_range(0, 0, self.rows, last_column, hint)?;

        let mut workbook = Workbook::new();
        workbook.push_worksheet(self.worksheet);
        out.write_all(&workbook.save_to_buffer()?)?;
        if self.shortened_cells > 0 {
            let cells = counted(self.shortened_cells, "cell");
            let limit = with_separators(MAX_CELL_LENGTH as u64);
            observer.warn(Warning::with_advice(
                format!("cut the text of {cells} at Excel's limit of {limit} characters"),
                Advice::General("CSV keeps the whole text"),
            ));
        }
        Ok(())
    }

    fn write_cell(&mut self, index: ColNum, cell: Cell) -> Result<()> {
        let row = self.rows;
        let column = &mut self.columns[usize::from(index)];
        let formats = &self.formats;
        let worksheet = &mut self.worksheet;
        match cell {
            Cell::Empty => {}
            Cell::Text(text) => {
                // XML cannot hold these two, and Excel would refuse the whole file.
                let mut text = text.replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
                if text.encode_utf16().count() > MAX_CELL_LENGTH {
                    text = shortened(&text);
                    self.shortened_cells += 1;
                }
                column.longest = column.longest.max(text.chars().count());
                worksheet.write_string_with_format(row, index, text, &formats.text)?;
            }
            Cell::Number(number) => {
                column.longest = column.longest.max(number.to_string().len());
                worksheet.write_number_with_format(row, index, number, &formats.value)?;
            }
            Cell::Boolean(true) if column.name == ALERT_COLUMN => {
                worksheet.write_boolean_with_format(row, index, true, &formats.alert)?;
            }
            Cell::Boolean(value) => {
                worksheet.write_boolean_with_format(row, index, value, &formats.value)?;
            }
        }
        Ok(())
    }
}

/// As much of the text as fits into a cell with an ellipsis after it.
fn shortened(text: &str) -> String {
    let mut length = 0;
    let start = text.chars().take_while(|letter| {
        length += letter.len_utf16();
        length < MAX_CELL_LENGTH
    });
    start.chain(['…']).collect()
}

impl From<XlsxError> for Error {
    fn from(error: XlsxError) -> Self {
        Self::other(error)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_text_is_cut_between_letters_that_take_two_units() {
        let text = format!("a{}", "𝛽".repeat(20_000));
        assert_eq!(shortened(&text), format!("a{}…", "𝛽".repeat(16_382)));
    }
}
