//! Cuts a stream of JSON into its records.
//!
//! BioASQ's 2013 file opens with `{'articles'=[`, which is not JSON, and later ones are not always
//! UTF-8. So whatever surrounds the records is read here, and each record is parsed on its own.

use std::io::BufRead;

use litlabel_core::Advice;
use serde_json::Value;

use crate::{
    error::ReadError,
    limits::{check_record_bytes, check_record_items},
};

/// The list of records must open within this many bytes.
const MAX_OPENING_BYTES: usize = 4096;

/// What surrounds the records.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum JsonLayout {
    /// Nothing does, as in JSON Lines.
    Lines,
    /// A list does, which may be the member `articles` or `documents` of an object.
    List,
}

/// Calls `read` with the text of each record.
pub(crate) fn for_each_object(
    mut text: impl BufRead,
    layout: JsonLayout,
    mut read: impl FnMut(&str) -> Result<(), ReadError>,
) -> Result<(), ReadError> {
    let enclosure = match layout {
        JsonLayout::Lines => Enclosure::None,
        JsonLayout::List => open_list(&mut text)?,
    };
    let mut bytes = Vec::new();
    let mut count = 0_u64;
    loop {
        let has_record = open_record(&mut text, enclosure)
            .map_err(|error| error.at(format!("after record {count}")))?;
        if !has_record {
            return Ok(());
        }
        count += 1;
        copy_object(&mut text, &mut bytes)
            .and_then(|()| read(str::from_utf8(&bytes)?))
            .map_err(|error| error.at(describe_record(count, &bytes)))?;
    }
}

/// What must be closed after the last record.
#[derive(Clone, Copy, PartialEq)]
enum Enclosure {
    None,
    List,
    ListInObject,
}

/// Consumes everything up to the list's `[`.
fn open_list(text: &mut impl BufRead) -> Result<Enclosure, ReadError> {
    let mut opening = String::new();
    while opening.len() < MAX_OPENING_BYTES {
        match next_token(text)? {
            Some(b'[') if opening.is_empty() => return Ok(Enclosure::List),
            Some(b'[') if opening.ends_with("articles") || opening.ends_with("documents") => {
                return Ok(Enclosure::ListInObject);
            }
            Some(b'"' | b'\'' | b':' | b'=') => {}
            Some(byte) => opening.push(byte.into()),
            None => break,
        }
    }
    Err(ReadError::new(
        "no list of `articles` or `documents` opens it",
    ))
}

/// Consumes the next record's `{`. Returns false if the file ends in good order instead.
fn open_record(text: &mut impl BufRead, enclosure: Enclosure) -> Result<bool, ReadError> {
    loop {
        match next_token(text)? {
            Some(b',') => {}
            Some(b'{') => return Ok(true),
            Some(b']') if enclosure != Enclosure::None => {
                check_end_after_list(text, enclosure)?;
                return Ok(false);
            }
            Some(other) => {
                return Err(ReadError::new(format!(
                    "`{}` stands in place of a record",
                    other.escape_ascii()
                )));
            }
            None if enclosure == Enclosure::None => return Ok(false),
            None => return Err(ReadError::incomplete("the file ends early")),
        }
    }
}

fn check_end_after_list(text: &mut impl BufRead, enclosure: Enclosure) -> Result<(), ReadError> {
    if enclosure == Enclosure::ListInObject {
        copy_object(text, &mut Vec::new())?;
    }
    if next_token(text)?.is_some() {
        return Err(ReadError::with_advice(
            "more follows the end of the JSON",
            Advice::General("import joined files one by one"),
        ));
    }
    Ok(())
}

/// Consumes the next byte that is not white space.
fn next_token(text: &mut impl BufRead) -> Result<Option<u8>, ReadError> {
    while let Some(&byte) = text.fill_buf()?.first() {
        text.consume(1);
        if !byte.is_ascii_whitespace() {
            return Ok(Some(byte));
        }
    }
    Ok(None)
}

/// Copies an object whose `{` has been consumed, up to the `}` that closes it.
fn copy_object(text: &mut impl BufRead, bytes: &mut Vec<u8>) -> Result<(), ReadError> {
    bytes.clear();
    bytes.push(b'{');
    let mut scanner = ObjectScanner::after_opening_brace();
    while scanner.depth > 0 {
        let buffer = text.fill_buf()?;
        if buffer.is_empty() {
            return Err(ReadError::incomplete("the file ends early"));
        }
        let length = scanner.scan(buffer);
        bytes.extend_from_slice(&buffer[..length]);
        text.consume(length);

        let within_limits = check_record_bytes(bytes.len() as u64)
            .and_then(|()| check_record_items(scanner.commas));
        if within_limits.is_err() {
            // Otherwise `describe_record` would parse the oversized record.
            bytes.clear();
            return within_limits;
        }
    }
    Ok(())
}

/// Follows the braces and strings of an object to find its end.
struct ObjectScanner {
    depth: u64,
    /// The commas outside strings, which stand for the number of values.
    commas: usize,
    in_string: bool,
    after_backslash: bool,
}

impl ObjectScanner {
    fn after_opening_brace() -> Self {
        Self {
            depth: 1,
            commas: 0,
            in_string: false,
            after_backslash: false,
        }
    }

    /// Returns how many of these bytes belong to the object.
    fn scan(&mut self, bytes: &[u8]) -> usize {
        for (index, &byte) in bytes.iter().enumerate() {
            match byte {
                _ if self.after_backslash => self.after_backslash = false,
                b'\\' => self.after_backslash = true,
                b'"' => self.in_string = !self.in_string,
                b',' if !self.in_string => self.commas += 1,
                b'{' if !self.in_string => self.depth += 1,
                b'}' if !self.in_string => self.depth -= 1,
                _ => {}
            }
            if self.depth == 0 {
                return index + 1;
            }
        }
        bytes.len()
    }
}

/// The place of an error: the record's number and, if it can be read, its PMID.
fn describe_record(number: u64, bytes: &[u8]) -> String {
    let record = serde_json::from_str::<Value>(&String::from_utf8_lossy(bytes)).unwrap_or_default();
    match &record["pmid"] {
        Value::Null => format!("in record {number}"),
        pmid => format!(
            "in record {number} (PMID {})",
            pmid.to_string().trim_matches('"')
        ),
    }
}
