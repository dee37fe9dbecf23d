//! Streams the lines of a text format.

use std::io::{BufRead, Read};

use crate::{
    error::ReadError,
    limits::{MAX_RECORD_BYTES, too_long},
    text::BYTE_ORDER_MARK,
};

/// Calls `read` on each line, without its ending, be that LF, CRLF or CR. An error gains the line's number.
pub(crate) fn for_each_line(
    mut text: impl BufRead,
    mut read: impl FnMut(&str) -> Result<(), ReadError>,
) -> Result<(), ReadError> {
    let mut bytes = Vec::new();
    let mut number = 0_u64;
    loop {
        bytes.clear();
        let length = (&mut text)
            .take(MAX_RECORD_BYTES)
            .read_until(b'\n', &mut bytes)
            .map_err(|error| ReadError::from(error).at(format!("after line {number}")))?;
        if length == 0 {
            return Ok(());
        }
        if length as u64 == MAX_RECORD_BYTES {
            return Err(too_long().at(format!("on line {}", number + 1)));
        }
        for line in bytes.trim_ascii_end().split(|&byte| byte == b'\r') {
            number += 1;
            decode(line)
                .and_then(&mut read)
                .map_err(|error| error.at(format!("on line {number}")))?;
        }
    }
}

/// Files that were joined keep their byte-order marks, so any line may start with one.
fn decode(line: &[u8]) -> Result<&str, ReadError> {
    Ok(str::from_utf8(line)?.trim_start_matches(BYTE_ORDER_MARK))
}
