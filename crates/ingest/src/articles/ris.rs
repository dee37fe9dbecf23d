//! RIS, as reference managers and databases export it.

use std::{io::BufRead, sync::LazyLock};

use litlabel_core::Document;
use regex::Regex;

use super::{
    tagged::{TaggedRecord, for_each_record},
    writer::ArticleWriter,
};
use crate::{
    error::ReadError,
    text::{is_whole_number, join_sections, pattern},
};

/// A line such as `TI  - Moss grows.` A tag in lower case needs both spaces, or it could be a continued line.
static FIELD: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^\s*([A-Z][A-Z0-9][ \t]|[A-Za-z][A-Za-z0-9]  )\s*-(?:\s|$)(.*)"));

/// A PMID in a note or in a link to PubMed.
static MENTIONED_PMID: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?:PMID:?\s*|pubmed(?:\.ncbi\.nlm\.nih\.gov)?/)(?<pmid>\d+)"));

pub(super) fn read(text: impl BufRead, writer: &mut ArticleWriter<'_>) -> Result<(), ReadError> {
    for_each_record(text, &FIELD, "TY", |record| {
        writer.add_with_markup(parse_article(record)?)
    })
}

fn parse_article(record: &TaggedRecord) -> Result<Document, ReadError> {
    if !record.has("ER") {
        return Err(ReadError::incomplete("the closing ER is missing"));
    }
    // RIS has no tag for the PMID, and each program picks its own. The DOI is the last resort.
    Ok(Document {
        title: record.first(&["TI", "T1"]),
        abstract_text: join_sections(record.all(&["AB"])).or_else(|| record.first(&["N2"])),
        journal: record.first(&["T2", "JF", "JO", "JA"]),
        year: record.year(&["PY", "Y1", "DA"]),
        keywords: record.all(&["KW"]).collect(),
        pmid: tagged_pmid(record).or_else(|| mentioned_pmid(record)),
        doi: record.first(&["DO"]),
        ..Document::new("")
    })
}

/// A PMID that is the whole value of a field.
fn tagged_pmid(record: &TaggedRecord) -> Option<String> {
    let is_from_pubmed = record.first(&["DB"]).is_none_or(|database| {
        let database = database.to_lowercase();
        database.contains("pubmed") || database.contains("medline")
    });
    // AN is the accession number, which in another database is no PMID.
    let tags: &[&str] = if is_from_pubmed {
        &["PM", "AN", "C2"]
    } else {
        &["PM", "C2"]
    };
    record.all(tags).find(|value| is_whole_number(value))
}

fn mentioned_pmid(record: &TaggedRecord) -> Option<String> {
    record
        .all(&["UR", "N1", "L2", "M1"])
        .find_map(|value| Some(MENTIONED_PMID.captures(&value)?["pmid"].to_owned()))
}
