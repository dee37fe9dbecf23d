//! BioASQ's JSON: one object around a list of up to 16 million articles.
//!
//! The 2013 file opens with `{'articles'=[`, which is not JSON, and later ones are not always UTF-8.
//! So the list's frame is read here, and each record is handed to the JSON parser on its own.

use std::io::BufRead;

use litlabel_core::{Document, Heading};
use serde::Deserialize;
use serde_json::Value;

use super::{EXPECTED, Sink};
use crate::{
    error::Fault,
    input::MAX_RECORD_BYTES,
    text::{clean, first_year},
};

const LONGEST_OPENING: usize = 4096;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Record {
    #[serde(default)]
    pmid: Value,
    title: Option<String>,
    #[serde(alias = "abstract")]
    abstract_text: Option<String>,
    #[serde(default)]
    year: Value,
    journal: Option<String>,
    mesh_major: Option<Vec<String>>,
}

pub(super) fn read(mut text: impl BufRead, sink: &mut Sink<'_>) -> Result<(), Fault> {
    let wrapped = open_list(&mut text)?;
    let mut bytes = Vec::new();
    let mut count = 0;
    loop {
        let after = |fault: Fault| fault.at(format!("after record {count}"));
        match next_token(&mut text).map_err(after)? {
            Some(b',') => continue,
            Some(b'{') => {}
            Some(b']') => return close_list(&mut text, wrapped).map_err(after),
            Some(other) => {
                return Err(after(Fault::new(format!("`{}` stands in place of a record", other.escape_ascii()))));
            }
            None => return Err(after(Fault::cut_off("the file ends early"))),
        }
        count += 1;
        let document = read_object(&mut text, &mut bytes).and_then(|()| parse(&bytes));
        sink.add(document.map_err(|fault| fault.at(place(count, &bytes)))?)?;
    }
}

/// Reads up to the list's `[`, and says whether an object is around it.
fn open_list(text: &mut impl BufRead) -> Result<bool, Fault> {
    let mut opening = String::new();
    while opening.len() < LONGEST_OPENING {
        match next_token(text)? {
            Some(b'[') if opening.is_empty() => return Ok(false),
            Some(b'[') if opening.ends_with("articles") || opening.ends_with("documents") => return Ok(true),
            Some(b'"' | b'\'' | b':' | b'=') => {}
            Some(byte) => opening.push(byte.into()),
            None => break,
        }
    }
    Err(Fault::with_help("no list of `articles` or `documents` opens it", EXPECTED))
}

fn close_list(text: &mut impl BufRead, wrapped: bool) -> Result<(), Fault> {
    let mut rest = Vec::new();
    if wrapped {
        read_object(text, &mut rest)?;
    }
    match next_token(text)? {
        None => Ok(()),
        Some(_) => Err(Fault::with_help("more follows the end of the JSON", "import joined files one by one")),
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
    let (mut depth, mut quoted, mut escaped) = (1_u64, false, false);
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
                b'{' if !quoted => depth += 1,
                b'}' if !quoted => depth -= 1,
                _ => {}
            }
            depth == 0
        });
        let length = end.map_or(buffer.len(), |end| end + 1);
        bytes.extend_from_slice(&buffer[..length]);
        text.consume(length);
        if bytes.len() as u64 > MAX_RECORD_BYTES {
            return Err(Fault::new(format!("the limit of {} MB for one record is passed", MAX_RECORD_BYTES >> 20)));
        }
    }
    Ok(())
}

fn parse(bytes: &[u8]) -> Result<Document, Fault> {
    let json = std::str::from_utf8(bytes).map_err(|_| Fault::not_utf8())?;
    let record: Record =
        serde_json::from_str(json).map_err(|error| Fault::new(format!("the JSON is wrong ({error})")))?;
    let text = |field: Option<String>| clean(&field?);
    let mut document = Document::new(scalar(&record.pmid).ok_or_else(|| Fault::new("`pmid` is missing"))?);
    document.title = text(record.title);
    document.abstract_text = text(record.abstract_text);
    document.journal = text(record.journal);
    document.year = scalar(&record.year).and_then(|year| first_year(&year));
    for name in record.mesh_major.iter().flatten().filter_map(|name| clean(name)) {
        document.push_heading(Heading { name, ..Heading::default() });
    }
    Ok(document)
}

/// Identifiers and years come as strings and as numbers.
fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => clean(text),
        Value::Number(number) => Some(number.to_string().trim_end_matches(".0").to_owned()),
        _ => None,
    }
}

fn place(number: u64, bytes: &[u8]) -> String {
    let record = serde_json::from_str::<Value>(&String::from_utf8_lossy(bytes)).unwrap_or_default();
    match scalar(&record["pmid"]) {
        Some(pmid) => format!("in record {number} (PMID {pmid})"),
        None => format!("in record {number}"),
    }
}
