//! The files of Mylonas, Karlos and Tsoumakas (SETN 2020).
//!
//! A line is a Python bytes literal: an abstract, then ` labels: #A#B`, the labels being MeSH names.

use std::{io::BufRead, sync::LazyLock};

use litlabel_core::Document;
use regex::bytes::{Captures, Regex};

use super::{heading::named_heading, writer::ArticleWriter};
use crate::{error::ReadError, lines::for_each_line, text::clean};

/// The test files were escaped more than once, so escapes are undone this many times.
const UNESCAPE_ROUNDS: usize = 4;

pub(super) fn read(text: impl BufRead, writer: &mut ArticleWriter<'_>) -> Result<(), ReadError> {
    let mut found_article = false;
    for_each_line(text, |line| {
        let line = line.trim();
        if let Some(literal) = inside_bytes_literal(line)? {
            found_article = true;
            return writer.add(parse_article(&unescape(literal))?);
        }
        // Any text may stand before the first article.
        if found_article && !line.is_empty() {
            return Err(ReadError::new("a line does not start with `b'`"));
        }
        Ok(())
    })?;
    if !found_article {
        return Err(ReadError::new("no line starts with `b'`"));
    }
    Ok(())
}

/// The text between the quotes of `b'…'` or `b"…"`; none if the line starts in another way.
fn inside_bytes_literal(line: &str) -> Result<Option<&str>, ReadError> {
    for (opening, closing) in [("b'", '\''), ("b\"", '"')] {
        if let Some(rest) = line.strip_prefix(opening) {
            return match rest.strip_suffix(closing) {
                Some(literal) => Ok(Some(literal)),
                None => Err(ReadError::incomplete("the closing quote is missing")),
            };
        }
    }
    Ok(None)
}

fn parse_article(content: &str) -> Result<Document, ReadError> {
    let (text, labels) = content
        .rsplit_once(" labels:")
        .ok_or_else(|| ReadError::new("` labels:` is missing"))?;
    // The format has no ids, so the writer makes one from the text.
    let mut document = Document::new("");
    document.abstract_text = clean(text);
    for name in labels.split('#').filter_map(clean) {
        document.push_heading(named_heading(name));
    }
    Ok(document)
}

fn unescape(literal: &str) -> String {
    static ESCAPE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"\\(x[0-9a-f]{2}|[nrt\\'"])"#).expect("a valid pattern"));
    let mut bytes = literal.as_bytes().to_vec();
    for _ in 0..UNESCAPE_ROUNDS {
        let replacement = |escape: &Captures<'_>| [escaped_byte(&escape[1])];
        bytes = ESCAPE.replace_all(&bytes, replacement).into_owned();
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

/// The byte for what follows a backslash. Line breaks and tabs become spaces.
fn escaped_byte(escape: &[u8]) -> u8 {
    match escape {
        [b'x', digits @ ..] => u8::from_str_radix(&String::from_utf8_lossy(digits), 16)
            .expect("the pattern matches two hexadecimal digits"),
        [b'n' | b'r' | b't'] => b' ',
        _ => escape[0],
    }
}
