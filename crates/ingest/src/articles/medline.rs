//! MEDLINE's tagged text, which PubMed also saves as `.nbib`.

use std::{io::BufRead, sync::LazyLock};

use litlabel_core::Document;
use regex::Regex;

use super::{
    heading::parse_heading,
    tagged::{TaggedRecord, for_each_record},
    writer::ArticleWriter,
};
use crate::{
    error::ReadError,
    text::{is_whole_number, pattern},
};

/// A line such as `TI  - Moss grows.` A continued line is indented by six spaces, and so never matches.
static FIELD: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^\s{0,4}([A-Za-z]{2,4})\s*[-–](?:\s|$)(.*)"));

/// A substance's registry number with its name in parentheses, such as `EC 3.2.1.4 (Cellulase)`.
static NUMBERED_SUBSTANCE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(?:EC )?[0-9A-Z.-]+ \((?<name>.*)\)$"));

pub(super) fn read(text: impl BufRead, writer: &mut ArticleWriter<'_>) -> Result<(), ReadError> {
    for_each_record(text, &FIELD, "PMID", |record| {
        writer.add(parse_article(record)?)
    })
}

fn parse_article(record: &TaggedRecord) -> Result<Document, ReadError> {
    let pmid = record
        .first(&["PMID"])
        .filter(|pmid| is_whole_number(pmid))
        .ok_or_else(|| ReadError::new("the PMID is not a number"))?;
    let mut document = Document {
        // BTI is a book's title, and TT a title in its original language.
        title: record.first(&["TI", "BTI", "TT"]),
        abstract_text: record.first(&["AB"]),
        journal: record.first(&["JT", "BTI", "TA"]),
        year: record.year(&["DP"]),
        indexed_year: record.year(&["DCOM"]),
        keywords: record.all(&["OT"]).collect(),
        publication_types: Some(record.all(&["PT"]).collect()),
        pmid: Some(pmid.clone()),
        ..Document::new(pmid)
    };
    for heading in record.all(&["MH"]) {
        document.push_heading(parse_heading(&heading));
    }
    for substance in record.all(&["RN", "NM"]) {
        let name = NUMBERED_SUBSTANCE.replace(&substance, "$name");
        document.push_supplementary(None, name.into_owned());
    }
    Ok(document)
}
