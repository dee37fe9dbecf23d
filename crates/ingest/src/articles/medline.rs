//! MEDLINE's tagged text, which PubMed also saves as `.nbib`.

use std::{io::BufRead, sync::LazyLock};

use litlabel_core::Document;
use regex::Regex;

use super::{
    citation::{PUBMED, joined, listed, substance_name, without_remark},
    heading::parse_heading_with_ui,
    tagged::{TaggedRecord, split_field},
    writer::ArticleWriter,
};
use crate::{
    error::ReadError,
    lines::for_each_line,
    text::{is_whole_number, pattern},
};

/// A line such as `TI  - Moss grows.` A continued line is indented by six spaces, and so never matches.
static FIELD: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^\s{0,4}([A-Za-z]{2,4})\s*[-–](?:\s|$)(.*)"));

pub(super) fn read(text: impl BufRead, writer: &mut ArticleWriter<'_>) -> Result<(), ReadError> {
    let mut add = |record: &TaggedRecord| writer.add(parse_article(record)?);
    let mut record = TaggedRecord::default();
    for_each_line(text, |line| {
        let Some((tag, value)) = split_field(line, &FIELD) else {
            return record.continue_last_field(line);
        };
        let opens_record = tag.eq_ignore_ascii_case("PMID");
        if !opens_record && record.is_empty() {
            return Err(ReadError::incomplete("a record does not start with PMID"));
        }
        if opens_record && !record.is_empty() {
            // The message goes on with "on line …".
            add(&record).map_err(|error| error.at("in the record before the one"))?;
            record = TaggedRecord::default();
        }
        record.push(tag, value)
    })?;
    if record.is_empty() {
        return Err(ReadError::new("no line starts with PMID"));
    }
    add(&record).map_err(|error| error.at("in the last record"))
}

fn parse_article(record: &TaggedRecord) -> Result<Document, ReadError> {
    let pmid = record
        .first(&["PMID"])
        .filter(|pmid| is_whole_number(pmid))
        .ok_or_else(|| ReadError::new("the PMID is not a number"))?;
    // FAU is an author's full name, which older records lack. CN is a group's.
    let author_tags = [if record.has("FAU") { "FAU" } else { "AU" }, "CN"];
    let work_type = match (record.has("BTI"), record.has("TI")) {
        (false, _) => "JOUR",
        (true, true) => "CHAP",
        (true, false) => "BOOK",
    };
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
        doi: record
            .all(&["LID", "AID"])
            .find_map(|id| id.strip_suffix("[doi]").map(str::to_owned)),
        authors: listed(record.all(&author_tags)),
        volume: record.first(&["VI"]),
        issue: record.first(&["IP"]),
        pages: record.first(&["PG"]),
        work_type: Some(work_type.into()),
        issn: record
            .all(&["IS", "ISBN"])
            .find_map(|issn| without_remark(&issn)),
        publisher: record.first(&["PB"]),
        language: joined(record.all(&["LA"])),
        // RIN is "retraction in", and names the notice.
        retracted: Some(record.has("RIN")),
        database: Some(PUBMED.into()),
        ..Document::new(pmid)
    };
    for heading in record.all(&["MH"]) {
        document.push_heading(parse_heading_with_ui(&heading));
    }
    for substance in record.all(&["RN", "NM"]) {
        document.push_supplementary(None, substance_name(&substance));
    }
    Ok(document)
}
