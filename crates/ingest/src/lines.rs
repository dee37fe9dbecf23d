//! Streams the lines of a text format.

use std::io::{BufRead, Read};

use crate::{
    error::Fault,
    limits::{MAX_RECORD_BYTES, too_long},
};

/// Calls `read` on each line, without its ending, be that LF, CRLF or CR. A fault gains the line's number.
pub(crate) fn for_each_line(
    mut text: impl BufRead,
    mut read: impl FnMut(&str) -> Result<(), Fault>,
) -> Result<(), Fault> {
    let mut bytes = Vec::new();
    let mut number = 0_u64;
    loop {
        bytes.clear();
        let length = (&mut text)
            .take(MAX_RECORD_BYTES)
            .read_until(b'\n', &mut bytes)
            .map_err(Fault::from);
        match length.map_err(|fault| fault.at(format!("after line {number}")))? as u64 {
            0 => return Ok(()),
            MAX_RECORD_BYTES => return Err(too_long().at(format!("on line {}", number + 1))),
            _ => {}
        }
        for line in bytes.trim_ascii_end().split(|&byte| byte == b'\r') {
            number += 1;
            // Files that were joined keep their byte-order marks.
            let line = std::str::from_utf8(line).map(|line| line.trim_start_matches('\u{feff}'));
            line.map_err(Fault::from)
                .and_then(&mut read)
                .map_err(|fault| fault.at(format!("on line {number}")))?;
        }
    }
}
