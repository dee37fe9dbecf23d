//! BioASQ's JSON: one object around a list of up to 16 million articles.

use std::io::BufRead;

use litlabel_core::{Document, Heading};
use serde::Deserialize;
use serde_json::Value;

use super::Sink;
use crate::{
    error::Fault,
    table::{Frame, for_each_object},
    text::{clean, first_year},
};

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

pub(super) fn read(text: impl BufRead, sink: &mut Sink<'_>) -> Result<(), Fault> {
    for_each_object(text, Frame::Wrapped, |json| {
        sink.add_with_markup(parse(json)?)
    })
}

fn parse(json: &str) -> Result<Document, Fault> {
    let record: Record = serde_json::from_str(json)?;
    let text = |field: Option<String>| clean(&field?);
    let mut document =
        Document::new(scalar(&record.pmid).ok_or_else(|| Fault::new("`pmid` is missing"))?);
    document.title = text(record.title);
    document.abstract_text = text(record.abstract_text);
    document.journal = text(record.journal);
    document.year = scalar(&record.year).and_then(|year| first_year(&year));
    for name in record
        .mesh_major
        .iter()
        .flatten()
        .filter_map(|name| clean(name))
    {
        document.push_heading(Heading {
            name,
            ..Heading::default()
        });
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
