//! Ovid's tagged text, in which each record follows its number, `<1. >`.
//!
//! Ovid names a field either by a tag, `TI  - Moss grows.`, or by a label on a line of its own, `Title`, above
//! the indented value.

use std::{collections::HashMap, io::BufRead, sync::LazyLock};

use litlabel_core::{Document, Heading};
use regex::Regex;

use super::{
    citation::{add_exported, is_medline, joined, listed, substance_name, without_remark},
    heading::parse_heading_with_ui,
    tagged::{TaggedRecord, split_field},
    writer::ArticleWriter,
};
use crate::{
    error::ReadError,
    lines::for_each_line,
    text::{clean, first_year, pattern},
};

static RECORD_NUMBER: LazyLock<Regex> = LazyLock::new(|| pattern(r"^\s*<[0-9]+\.? ?>\s*$"));
static FIELD: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^([A-Za-z][A-Za-z0-9]) {1,2}-(?:\s|$)(.*)"));

/// The labels of the fields that are read, and their tags.
const LABELS: [(&str, &str); 27] = [
    ("Database", "DB"),
    ("Unique Identifier", "UI"),
    ("PMID", "PM"),
    ("Title", "TI"),
    ("Abstract", "AB"),
    ("Source", "SO"),
    ("Authors", "AU"),
    ("Author", "AU"),
    ("Authors Full Name", "FA"),
    ("Journal Name", "JN"),
    ("Volume", "VO"),
    ("Issue/Part", "IP"),
    ("Pagination", "PG"),
    ("Year of Publication", "YR"),
    ("Publication Year", "YR"),
    ("Digital Object Identifier", "DO"),
    ("DOI", "DO"),
    ("MeSH Subject Headings", "MESH"),
    ("Subject Headings", "SH"),
    ("Keyword Heading", "KW"),
    ("Keyword", "KW"),
    ("Publication Type", "PT"),
    ("Registry Number/Name of Substance", "RN"),
    ("ISSN", "IS"),
    ("ISSN Print", "IS"),
    ("Publisher", "PB"),
    ("Language", "LG"),
];
/// Under a label, these have an item on each line.
const LIST_TAGS: [&str; 7] = ["AU", "FA", "MESH", "SH", "KW", "PT", "RN"];

/// How a record names its fields.
#[derive(Clone, Copy)]
enum Layout {
    /// No field has been seen yet.
    Unknown,
    Tags,
    /// With the tag of the last label, if that is one that is read.
    Labels(Option<&'static str>),
}

struct OpenRecord {
    fields: TaggedRecord,
    layout: Layout,
}

impl OpenRecord {
    fn add_line(&mut self, line: &str) -> Result<(), ReadError> {
        if line.trim().is_empty() || line.starts_with("Link to ") {
            return Ok(());
        }
        let is_indented = line.starts_with([' ', '\t']);
        match (self.layout, split_field(line, &FIELD)) {
            (Layout::Unknown | Layout::Tags, Some((tag, value))) => {
                self.layout = Layout::Tags;
                self.fields.push(tag, value)
            }
            (Layout::Tags, None) => self.fields.continue_last_field(line),
            _ if !is_indented => {
                let label = line.trim_end().trim_end_matches(':');
                let known = LABELS
                    .iter()
                    .find(|(name, _)| name.eq_ignore_ascii_case(label));
                self.layout = Layout::Labels(known.map(|(_, tag)| *tag));
                known.map_or(Ok(()), |(_, tag)| self.fields.push(tag, ""))
            }
            (Layout::Labels(Some(tag)), _) if LIST_TAGS.contains(&tag) => {
                self.fields.push(tag, line)
            }
            (Layout::Labels(Some(_)), _) => self.fields.continue_last_field(line),
            _ => Ok(()),
        }
    }
}

pub(super) fn read(text: impl BufRead, writer: &mut ArticleWriter<'_>) -> Result<(), ReadError> {
    // The search's history may stand above the records, and name the database for all of them.
    let mut searched_database = None;
    let mut open: Option<OpenRecord> = None;
    for_each_line(text, |line| {
        if RECORD_NUMBER.is_match(line) {
            let next = OpenRecord {
                fields: TaggedRecord::default(),
                layout: Layout::Unknown,
            };
            if let Some(record) = open.replace(next) {
                add_exported(parse_article(record.fields, &searched_database), writer)?;
            }
        } else if let Some(record) = &mut open {
            record.add_line(line)?;
        } else if let Some(name) = line.strip_prefix("Database:") {
            searched_database = clean(name);
        }
        Ok(())
    })?;
    let last = open.ok_or_else(|| ReadError::new("no line is a record's number, like `<1. >`"))?;
    add_exported(parse_article(last.fields, &searched_database), writer)
}

fn parse_article(mut record: TaggedRecord, searched_database: &Option<String>) -> Document {
    record.remove_placeholders();
    let database = record.first(&["DB"]).or_else(|| searched_database.clone());
    let database = database.and_then(|name| without_remark(&name));
    // Only MEDLINE calls its accession number UI, but other databases have their own thesaurus in MH.
    let is_from_medline = database.as_deref().map_or(record.has("UI"), is_medline);
    let (heading_tags, keyword_tags): (&[&str], &[&str]) = if is_from_medline {
        (&["MESH", "MH", "SH"], &["KW"])
    } else {
        (&["MESH"], &["KW", "MH", "SH"])
    };
    let author_tags = [if record.has("FA") { "FA" } else { "AU" }];
    let source = Source::parse(&record.first(&["SO"]).unwrap_or_default());
    // Embase puts a link after the PMID.
    let stated_pmid = record
        .first(&["PM"])
        .and_then(|text| text.split(' ').next().map(str::to_owned));
    let publication_types = listed(record.items(&["PT"]).map(without_full_stop));
    let mut document = Document {
        title: record.first(&["TI"]),
        abstract_text: record.first(&["AB"]),
        journal: record.first(&["JN"]).or(source.journal),
        year: record.year(&["YR", "DP"]).or(source.year),
        keywords: record.items(keyword_tags).collect(),
        pmid: stated_pmid.or(record.first(&["UI"]).filter(|_| is_from_medline)),
        doi: record.first(&["DO", "DI"]),
        authors: listed(record.items(&author_tags)),
        volume: record.first(&["VO"]).or(source.volume),
        issue: record.first(&["IP"]).or(source.issue),
        pages: record.first(&["PG"]).or(source.pages),
        work_type: Some(work_type(publication_types.as_deref().unwrap_or_default()).into()),
        publication_types,
        issn: record.all(&["IS"]).find_map(|issn| without_remark(&issn)),
        publisher: record.first(&["PB"]),
        language: joined(record.all(&["LG"])),
        database,
        ..Document::new("")
    };
    for heading in parse_headings(record.items(heading_tags)) {
        document.push_heading(heading);
    }
    for substance in record.all(&["RN"]).filter(|_| is_from_medline) {
        document.push_supplementary(None, substance_name(&without_full_stop(substance)));
    }
    document
}

fn without_full_stop(text: String) -> String {
    text.trim_end_matches('.').into()
}

fn work_type(publication_types: &[String]) -> &'static str {
    let has = |word: &str| publication_types.iter().any(|name| name.contains(word));
    if has("Chapter") {
        "CHAP"
    } else if has("Dissertation") {
        "THES"
    } else if publication_types.iter().any(|name| name == "Book") {
        "BOOK"
    } else {
        "JOUR"
    }
}

/// Ovid repeats a heading for each of its qualifiers.
fn parse_headings(items: impl Iterator<Item = String>) -> Vec<Heading> {
    let mut headings: Vec<Heading> = Vec::new();
    let mut places = HashMap::new();
    for item in items {
        let heading = parse_heading_with_ui(&item);
        let place = *places.entry(heading.name.clone()).or_insert(headings.len());
        match headings.get_mut(place) {
            Some(earlier) => {
                earlier.qualifiers.extend(heading.qualifiers);
                earlier.major |= heading.major;
            }
            None => headings.push(heading),
        }
    }
    headings
}

/// The parts of MEDLINE's `J Moss. 7(2):11-9, 2015 Mar.`, Embase's `J Moss. 7(2) (pp 11-19), 2015.` or
/// PsycInfo's `J Moss. Vol.7(2), 2015, pp. 11-19.`
struct Source {
    journal: Option<String>,
    volume: Option<String>,
    issue: Option<String>,
    pages: Option<String>,
    year: Option<i32>,
}

impl Source {
    fn parse(text: &str) -> Self {
        static PARTS: LazyLock<Regex> = LazyLock::new(|| {
            let volume = r"(?:Vol\. ?)?(?<volume>[0-9][^(:,]*?)(?:\((?<issue>[^)]*)\))?";
            pattern(&format!(
                r"^(?<journal>.+?)\. {volume}(?<rest>(?:[:,]| \().*)"
            ))
        });
        static PAGES: LazyLock<Regex> =
            LazyLock::new(|| pattern(r"(?:^:|\bpp\.? )(?<pages>[^,.)]+)"));
        let Some(parts) = PARTS.captures(text) else {
            let (journal, date) = text.split_once(". ").unwrap_or((text, ""));
            return Self {
                journal: clean(journal),
                volume: None,
                issue: None,
                pages: None,
                year: first_year(date),
            };
        };
        let part = |name: &str| clean(parts.name(name)?.as_str());
        let rest = &parts["rest"];
        // The date follows a comma. A page's number before it may look like a year.
        let date = rest.split_once(',').map_or("", |(_, date)| date);
        let pages = PAGES.captures(rest);
        Self {
            journal: part("journal"),
            volume: part("volume"),
            issue: part("issue"),
            pages: pages.and_then(|found| clean(&found["pages"])),
            year: first_year(date),
        }
    }
}
