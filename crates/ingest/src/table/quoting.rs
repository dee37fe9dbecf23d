//! Checks the quotes of CSV or TSV before it is parsed, because a parser lets a stray quote swallow the
//! rows after it.

use std::io::BufRead;

use litlabel_core::Progress;

use crate::{
    error::ReadError,
    limits::{check_record_bytes, check_record_items},
};

/// What a double quote at the start of a cell means.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Quotes {
    EncloseCells,
    AreText,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    CellStart,
    Unquoted,
    Quoted,
    /// The last byte was a quote that either closes the cell or is the first of a doubled pair.
    AfterQuote,
    /// Spaces may stand between a closing quote and the delimiter.
    Padding,
}

/// Holds each row to the limits on a record, and looks for a quoted cell that does not end at its closing quote.
/// Returns the line, counted from 1, on which the first such cell opens.
pub(super) fn check_rows(
    text: impl BufRead,
    delimiter: u8,
    quotes: Quotes,
    progress: &dyn Progress,
) -> Result<Option<u64>, ReadError> {
    let mut state = State::CellStart;
    let mut line = 1;
    let mut line_of_opening_quote = 1;
    let mut row_bytes = 0;
    let mut row_cells = 0;
    for byte in text.bytes() {
        let byte = byte?;
        let ends_cell = byte == delimiter || matches!(byte, b'\n' | b'\r');
        state = match (state, byte) {
            (State::CellStart, b'"') if quotes == Quotes::EncloseCells => {
                line_of_opening_quote = line;
                State::Quoted
            }
            (State::Quoted, b'"') => State::AfterQuote,
            (State::Quoted, _) | (State::AfterQuote, b'"') => State::Quoted,
            _ if ends_cell => State::CellStart,
            (State::AfterQuote | State::Padding, b' ') => State::Padding,
            (State::AfterQuote | State::Padding, _) => return Ok(Some(line_of_opening_quote)),
            _ => State::Unquoted,
        };
        line += u64::from(byte == b'\n');

        let ends_row = state == State::CellStart && byte != delimiter;
        if ends_row {
            progress.check()?;
            row_bytes = 0;
            row_cells = 0;
        } else {
            row_bytes += 1;
            row_cells += usize::from(state == State::CellStart);
            check_record_bytes(row_bytes)
                .and_then(|()| check_record_items(row_cells))
                .map_err(|error| error.at(format!("on line {line}")))?;
        }
    }
    Ok((state == State::Quoted).then_some(line_of_opening_quote))
}
