//! RIS, as reference managers and databases export it.
//!
//! EndNote's XML and BibTeX hold the same records under other names, so their readers end in [`add_record`] too.

pub mod marks;
mod source;

use std::{io::BufRead, mem, sync::LazyLock};

use litlabel_core::Document;
use regex::Regex;

use super::{
    citation::{add_exported, listed, page_range, without_remark},
    tagged::{TaggedRecord, split_field},
    writer::ArticleWriter,
};
use crate::{
    error::ReadError,
    identifiers::normal_doi,
    lines::for_each_line,
    text::{BYTE_ORDER_MARK, clean, join_sections, pattern},
};

/// A line such as `TI  - Moss grows.` A tag in lower case needs both spaces, or it could be a continued line.
static FIELD: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^\s*([A-Z][A-Z0-9][ \t]|[A-Za-z][A-Za-z0-9]  )\s*-(?:\s|$)(.*)"));

/// A record ends at `ER`, and the next begins with any tag, since some programs write `TY` late.
/// Between them, databases put numbers, links and their own names.
pub(super) fn read(text: impl BufRead, writer: &mut ArticleWriter<'_>) -> Result<(), ReadError> {
    let mut record = TaggedRecord::default();
    let mut tags_are_indented = false;
    let mut found_record = false;
    for_each_line(text, |mut line| {
        let is_indented = line.starts_with(marks::SECTION_INDENT);
        if record.is_empty() {
            tags_are_indented = is_indented;
        } else if is_indented && !tags_are_indented {
            return record.continue_last_field(line);
        }
        if let Some(rest) = after_closing_tag(line) {
            if !record.is_empty() {
                found_record = true;
                add_record(mem::take(&mut record), writer)?;
            }
            // Where files were joined, the next one may begin on this line.
            line = rest.trim_start_matches(BYTE_ORDER_MARK);
        }
        match split_field(line, &FIELD) {
            Some((tag, _)) if tag.eq_ignore_ascii_case("TY") && record.has("TY") => Err(
                ReadError::incomplete("the closing ER is missing in the record before the one"),
            ),
            Some((tag, value)) => record.push(tag, value),
            None => record.continue_last_field(line),
        }
    })?;
    if !record.is_empty() {
        return Err(ReadError::incomplete(
            "the closing ER is missing in the last record",
        ));
    }
    if !found_record {
        return Err(ReadError::new("no line starts with TY"));
    }
    Ok(())
}

/// The rest of the line, if it closes a record. A bare `ER` may be a keyword.
fn after_closing_tag(line: &str) -> Option<&str> {
    if line.trim() == "ER-" {
        return Some("");
    }
    line.trim_start()
        .get(.."ER".len())
        .filter(|tag| tag.eq_ignore_ascii_case("ER"))?;
    let (_, rest) = split_field(line, &FIELD)?;
    Some(rest)
}

/// Adds a record that has RIS's tags.
pub(super) fn add_record(
    mut record: TaggedRecord,
    writer: &mut ArticleWriter<'_>,
) -> Result<(), ReadError> {
    record.remove_placeholders();
    add_exported(parse_article(&record), writer)
}

fn parse_article(record: &TaggedRecord) -> Document {
    let database = source::database(record);
    // M3 is the type of work, but PsycInfo, which has PT, puts a subject there.
    let type_tag = if record.has("PT") { "PT" } else { "M3" };
    let mut document = Document {
        title: record.first(&["TI", "T1", "CT", "BT"]),
        abstract_text: parse_abstract(record, "AB").or_else(|| parse_abstract(record, "N2")),
        journal: record.first(&["T2", "JF", "JO", "JA", "J2", "BT"]),
        year: record.year(&["PY", "Y1", "DA"]),
        keywords: record.lines(&["KW"]).collect(),
        publication_types: listed(record.lines(&[type_tag])),
        pmid: source::pmid(record, database.as_deref().unwrap_or_default()),
        doi: parse_doi(record),
        authors: listed(record.all(&["AU"])).or_else(|| listed(record.all(&["A1"]))),
        volume: record.first(&["VL"]),
        issue: record.first(&["IS"]),
        // C7 is the article's number.
        pages: page_range(record.first(&["SP"]), record.first(&["EP"]))
            .or_else(|| record.first(&["C7"])),
        work_type: record.first(&["TY"]).map(|name| name.to_uppercase()),
        issn: record.lines(&["SN"]).find_map(|issn| without_remark(&issn)),
        publisher: record.first(&["PB", "PU"]),
        language: record.first(&["LA"]),
        url: record
            .raw(&["UR"])
            .flat_map(str::split_whitespace)
            .next()
            .map(str::to_owned),
        // Scopus's name for the type.
        retracted: Some(record.all(&["M3"]).any(|name| name == "Retracted")),
        database,
        ..Document::new("")
    };
    marks::read(record, &mut document);
    document
}

fn parse_abstract(record: &TaggedRecord, tag: &str) -> Option<String> {
    // EBSCO gives its notice as a second abstract.
    let is_notice =
        |text: &str| text.starts_with("Copyright of ") && text.contains(" is the property of ");
    let mut sections: Vec<String> = Vec::new();
    for value in record.raw(&[tag]).filter(|value| !is_notice(value)) {
        for (number, line) in value.lines().enumerate() {
            match sections.last_mut() {
                Some(section) if number > 0 && !begins_section(line, section) => {
                    section.push(' ');
                    section.push_str(line);
                }
                _ => sections.push(line.into()),
            }
        }
    }
    join_sections(sections.iter().filter_map(|section| clean(section)))
}

/// Whether a continued line begins a section, and is not merely wrapped in the middle of a sentence.
fn begins_section(line: &str, before: &str) -> bool {
    line.strip_prefix(marks::SECTION_INDENT)
        .is_some_and(|text| {
            let is_mid_sentence = text.starts_with(char::is_lowercase) && !before.ends_with('.');
            !text.starts_with(' ') && !is_mid_sentence
        })
}

/// EBSCO has the DOI in L3, and some programs only in a link.
fn parse_doi(record: &TaggedRecord) -> Option<String> {
    let links = source::links(record).filter(|link| link.contains("doi.org/"));
    record
        .raw(&["DO", "DI", "L3"])
        .chain(links)
        .find(|text| normal_doi(text).is_some())
        .map(str::to_owned)
}
