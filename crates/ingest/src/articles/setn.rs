//! The files of Mylonas, Karlos and Tsoumakas (SETN 2020).
//!
//! A line is a Python bytes literal: an abstract, then ` labels: #A#B`, the labels being MeSH names.
//! The test files were escaped more than once, so escapes are undone until none is left.

use std::{io::BufRead, sync::LazyLock};

use litlabel_core::{Document, Heading};
use regex::bytes::{Captures, Regex};

use super::Sink;
use crate::{error::Fault, lines::for_each_line, text::clean};

const MOST_LAYERS: usize = 4;

pub(super) fn read(text: impl BufRead, sink: &mut Sink<'_>) -> Result<(), Fault> {
    let mut begun = false;
    for_each_line(text, |line| {
        let line = line.trim();
        let Some(quote) = ["b'", "b\""]
            .iter()
            .find(|start| line.starts_with(**start))
            .map(|start| &start[1..])
        else {
            return if begun && !line.is_empty() {
                Err(Fault::new("a line does not start with `b'`"))
            } else {
                Ok(())
            };
        };
        begun = true;
        let literal = line[2..]
            .strip_suffix(quote)
            .ok_or_else(|| Fault::cut_off("the closing quote is missing"))?;
        let content = unescape(literal);
        let (text, labels) = content
            .rsplit_once(" labels:")
            .ok_or_else(|| Fault::new("` labels:` is missing"))?;
        let mut document = Document {
            abstract_text: clean(text),
            ..Document::new("")
        };
        labels.split('#').filter_map(clean).for_each(|name| {
            document.push_heading(Heading {
                name,
                ..Heading::default()
            })
        });
        sink.add(document)
    })?;
    if begun {
        Ok(())
    } else {
        Err(Fault::new("no line starts with `b'`"))
    }
}

fn unescape(literal: &str) -> String {
    static ESCAPE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"\\(x[0-9a-f]{2}|[nrt\\'"])"#).expect("a valid pattern"));
    let byte = |escape: &Captures<'_>| match &escape[1] {
        [b'x', digits @ ..] => [digits.iter().fold(0, |sum, &digit| {
            sum * 16 + char::from(digit).to_digit(16).unwrap_or(0) as u8
        })],
        [b'n' | b'r' | b't'] => [b' '],
        other => [other[0]],
    };
    let mut bytes = literal.as_bytes().to_vec();
    for _ in 0..MOST_LAYERS {
        bytes = ESCAPE.replace_all(&bytes, byte).into_owned();
    }
    String::from_utf8_lossy(&bytes).into_owned()
}
