//! Cuts a stream of JSON into its records.
//!
//! BioASQ's 2013 file opens with `{'articles'=[`, which is not JSON, and later ones are not always
//! UTF-8. So the frame around the records is read here, and each record is parsed on its own.

use std::io::BufRead;

use serde_json::Value;

use crate::{
    error::Fault,
    limits::{check_bytes, check_items},
};

const LONGEST_OPENING: usize = 4096;

/// What is around the records.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Frame {
    /// Nothing: JSON Lines.
    Bare,
    /// A list, perhaps as the member `articles` or `documents` of an object.
    Wrapped,
}

/// Calls `read` with the text of each record.
pub(crate) fn for_each_object(
    mut text: impl BufRead,
    frame: Frame,
    mut read: impl FnMut(&str) -> Result<(), Fault>,
) -> Result<(), Fault> {
    let in_object = frame == Frame::Wrapped && open_list(&mut text)?;
    let mut bytes = Vec::new();
    let mut count = 0;
    loop {
        let after = |fault: Fault| fault.at(format!("after record {count}"));
        match (next_token(&mut text).map_err(after)?, frame) {
            (Some(b','), _) => continue,
            (Some(b'{'), _) => {}
            (Some(b']'), Frame::Wrapped) => return close_list(&mut text, in_object).map_err(after),
            (Some(other), _) => {
                return Err(after(Fault::new(format!(
                    "`{}` stands in place of a record",
                    other.escape_ascii()
                ))));
            }
            (None, Frame::Wrapped) => return Err(after(Fault::cut_off("the file ends early"))),
            (None, Frame::Bare) => return Ok(()),
        }
        count += 1;
        let done =
            read_object(&mut text, &mut bytes).and_then(|()| read(std::str::from_utf8(&bytes)?));
        done.map_err(|fault| fault.at(place(count, &bytes)))?;
    }
}

/// Reads up to the list's `[`, and says whether an object is around it.
fn open_list(text: &mut impl BufRead) -> Result<bool, Fault> {
    let mut opening = String::new();
    while opening.len() < LONGEST_OPENING {
        match next_token(text)? {
            Some(b'[') if opening.is_empty() => return Ok(false),
            Some(b'[') if opening.ends_with("articles") || opening.ends_with("documents") => {
                return Ok(true);
            }
            Some(b'"' | b'\'' | b':' | b'=') => {}
            Some(byte) => opening.push(byte.into()),
            None => break,
        }
    }
    Err(Fault::new("no list of `articles` or `documents` opens it"))
}

fn close_list(text: &mut impl BufRead, in_object: bool) -> Result<(), Fault> {
    if in_object {
        read_object(text, &mut Vec::new())?;
    }
    match next_token(text)? {
        None => Ok(()),
        Some(_) => Err(Fault::with_help(
            "more follows the end of the JSON",
            "import joined files one by one",
        )),
    }
}

/// Consumes the next byte that is not white space.
fn next_token(text: &mut impl BufRead) -> Result<Option<u8>, Fault> {
    while let Some(&byte) = text.fill_buf()?.first() {
        text.consume(1);
        if !byte.is_ascii_whitespace() {
            return Ok(Some(byte));
        }
    }
    Ok(None)
}

/// Copies an object whose `{` has been consumed, up to the `}` that closes it.
fn read_object(text: &mut impl BufRead, bytes: &mut Vec<u8>) -> Result<(), Fault> {
    bytes.clear();
    bytes.push(b'{');
    let (mut depth, mut items, mut quoted, mut escaped) = (1_u64, 0, false, false);
    while depth > 0 {
        let buffer = text.fill_buf()?;
        if buffer.is_empty() {
            return Err(Fault::cut_off("the file ends early"));
        }
        let end = buffer.iter().position(|&byte| {
            match byte {
                _ if escaped => escaped = false,
                b'\\' => escaped = true,
                b'"' => quoted = !quoted,
                b',' if !quoted => items += 1,
                b'{' if !quoted => depth += 1,
                b'}' if !quoted => depth -= 1,
                _ => {}
            }
            depth == 0
        });
        let length = end.map_or(buffer.len(), |end| end + 1);
        bytes.extend_from_slice(&buffer[..length]);
        text.consume(length);
        // A record past a limit is dropped, so that naming it does not parse it.
        check_bytes(bytes.len() as u64)
            .and_then(|()| check_items(items))
            .inspect_err(|_| bytes.clear())?;
    }
    Ok(())
}

fn place(number: u64, bytes: &[u8]) -> String {
    let record = serde_json::from_str::<Value>(&String::from_utf8_lossy(bytes)).unwrap_or_default();
    match &record["pmid"] {
        Value::Null => format!("in record {number}"),
        pmid => format!(
            "in record {number} (PMID {})",
            pmid.to_string().trim_matches('"')
        ),
    }
}
