//! BioASQ's JSON: one object around a list of up to 16 million articles.

use std::io::BufRead;

use litlabel_core::Document;
use serde::Deserialize;
use serde_json::Value;

use super::{heading::named_heading, writer::ArticleWriter};
use crate::{
    error::ReadError,
    json::{JsonLayout, for_each_object},
    text::{clean, first_year},
};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct BioasqRecord {
    #[serde(default)]
    pmid: Value,
    title: Option<String>,
    #[serde(alias = "abstract")]
    abstract_text: Option<String>,
    #[serde(default)]
    year: Value,
    journal: Option<String>,
    /// In spite of its name, this lists all the headings.
    mesh_major: Option<Vec<String>>,
}

pub(super) fn read(text: impl BufRead, writer: &mut ArticleWriter<'_>) -> Result<(), ReadError> {
    for_each_object(text, JsonLayout::List, |json| {
        writer.add_with_markup(parse_article(json)?)
    })
}

fn parse_article(json: &str) -> Result<Document, ReadError> {
    let record: BioasqRecord = serde_json::from_str(json)?;
    let pmid = string_or_number(&record.pmid).ok_or_else(|| ReadError::new("`pmid` is missing"))?;
    let mut document = Document {
        title: record.title.as_deref().and_then(clean),
        abstract_text: record.abstract_text.as_deref().and_then(clean),
        journal: record.journal.as_deref().and_then(clean),
        year: string_or_number(&record.year).and_then(|year| first_year(&year)),
        pmid: Some(pmid.clone()),
        ..Document::new(pmid)
    };
    for name in record.mesh_major.unwrap_or_default() {
        if let Some(name) = clean(&name) {
            document.push_heading(named_heading(name));
        }
    }
    Ok(document)
}

/// Identifiers and years come as strings and as numbers.
fn string_or_number(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => clean(text),
        Value::Number(number) => Some(number.to_string().trim_end_matches(".0").to_owned()),
        _ => None,
    }
}
