//! Web of Science's tagged text, which it saves as "plain text" and as `.ciw`.

use std::{io::BufRead, mem, sync::LazyLock};

use litlabel_core::Document;
use regex::Regex;

use super::{
    citation::{add_exported, listed, page_range},
    tagged::{TaggedRecord, split_field},
    writer::ArticleWriter,
};
use crate::{error::ReadError, lines::for_each_line, text::pattern};

/// A line such as `TI Moss grows`. A continued line is indented.
static FIELD: LazyLock<Regex> = LazyLock::new(|| pattern(r"^([A-Za-z][A-Za-z0-9])(?: |$)(.*)"));

/// A record runs from `PT` to `ER`. The file's own lines, such as `FN` and `EF`, stand outside.
pub(super) fn read(text: impl BufRead, writer: &mut ArticleWriter<'_>) -> Result<(), ReadError> {
    let mut record = TaggedRecord::default();
    let mut found_record = false;
    for_each_line(text, |line| {
        let Some((tag, value)) = split_field(line, &FIELD) else {
            return record.continue_last_field(line);
        };
        match tag.to_ascii_uppercase().as_str() {
            "PT" if !record.is_empty() => Err(ReadError::incomplete(
                "the closing ER is missing in the record before the one",
            )),
            "PT" => record.push(tag, value),
            "ER" if record.is_empty() => Err(ReadError::incomplete("a record has no PT")),
            "ER" => {
                found_record = true;
                add_exported(parse_article(mem::take(&mut record)), writer)
            }
            _ if record.is_empty() => Ok(()),
            _ => record.push(tag, value),
        }
    })?;
    if !record.is_empty() {
        return Err(ReadError::incomplete(
            "the closing ER is missing in the last record",
        ));
    }
    if !found_record {
        return Err(ReadError::new("no line starts with PT"));
    }
    Ok(())
}

fn parse_article(mut record: TaggedRecord) -> Document {
    record.remove_placeholders();
    // AF has the authors' full names, and CA a group's.
    let author_tags = [if record.has("AF") { "AF" } else { "AU" }, "CA"];
    let work_type = match record.first(&["PT"]).as_deref() {
        Some("J") => "JOUR",
        Some("B" | "S") if record.has("BP") => "CHAP",
        Some("B" | "S") => "BOOK",
        Some("C") => "CPAPER",
        Some("P") => "PAT",
        _ => "GEN",
    };
    let accession_number = record.first(&["UT"]);
    Document {
        title: record.first(&["TI"]),
        abstract_text: record.first(&["AB"]),
        journal: record.first(&["SO"]),
        // EA is the date of early access.
        year: record.year(&["PY", "PD", "EA"]),
        // ID is Keywords Plus, which come from the titles that an article cites.
        keywords: record.items(&["DE", "ID"]).collect(),
        publication_types: listed(record.items(&["DT"])),
        pmid: record
            .first(&["PM"])
            .or(accession_number.filter(|number| number.starts_with("MEDLINE:"))),
        doi: record.first(&["DI"]),
        authors: listed(record.lines(&author_tags)),
        volume: record.first(&["VL"]),
        issue: record.first(&["IS"]),
        pages: page_range(record.first(&["BP"]), record.first(&["EP"]))
            .or_else(|| record.first(&["AR"])),
        work_type: Some(work_type.into()),
        issn: record.first(&["SN", "EI", "BN"]),
        publisher: record.first(&["PU"]),
        language: record.first(&["LA"]),
        database: Some("Web of Science".into()),
        ..Document::new("")
    }
}
