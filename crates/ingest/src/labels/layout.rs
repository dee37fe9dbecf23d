//! The layouts of vocabularies, and how a file's start tells them apart.

use std::sync::LazyLock;

use regex::RegexSet;

use super::{lists::PADDING, table::LabelColumns};
use crate::{error::ReadError, format::Format, input::DataFile};

#[derive(Clone, Copy)]
pub(super) enum Layout {
    Table(Format),
    RdfXml,
    Turtle,
    Obo,
    AnnifTsv,
    Names,
}

/// A pattern that the start of a file in each layout matches. The first match decides.
const SIGNATURES: [(&str, Layout); 6] = [
    (r"\A<(?:[?!]|(?:\w+:)?RDF\b|[\w:]+\s+xml)", Layout::RdfXml),
    (
        r"(?mRi)^\s*(?:@?prefix\s+\S*:\s*<|@?base\s+<)",
        Layout::Turtle,
    ),
    (r"(?mR)^<[^\s>]+>\s+(?:a\s+)?<[^\s>]+>", Layout::Turtle),
    (r"(?mRi)^\s*(?:format-version:|\[Term\]\s*$)", Layout::Obo),
    (r#"\A"?https?://[^\s,;]+\t"#, Layout::AnnifTsv),
    (r#"\A"?<[^\s>]+>"?\t"#, Layout::AnnifTsv),
];

impl Layout {
    pub fn detect(file: &DataFile<'_>, columns: &LabelColumns) -> Result<Self, ReadError> {
        static PATTERNS: LazyLock<RegexSet> = LazyLock::new(|| {
            RegexSet::new(SIGNATURES.map(|(pattern, _)| pattern)).expect("valid patterns")
        });
        if !file.looks_binary
            && let Some(index) = PATTERNS.matches(&file.head).iter().next()
        {
            let (_, layout) = SIGNATURES[index];
            return Ok(layout);
        }
        let format = Format::detect(file)?;
        if format == Format::Csv && is_list_of_names(&file.head, columns) {
            return Ok(Self::Names);
        }
        Ok(Self::Table(format))
    }
}

/// A list has no header and one column. A table whose header is unknown must not pass for one.
fn is_list_of_names(head: &str, columns: &LabelColumns) -> bool {
    if *columns != LabelColumns::default() {
        return false;
    }
    let lines: Vec<_> = head
        .split(['\n', '\r'])
        .map(|line| line.trim().trim_end_matches(PADDING))
        .filter(|line| !line.is_empty())
        .collect();
    let names = columns.name_column();
    let has_header = lines
        .iter()
        .flat_map(|line| line.split(['\t', ',', ';', '|']))
        .any(|cell| names.matches(cell));
    let with_cells = lines.iter().filter(|line| has_several_cells(line)).count();
    let all_have_commas = lines
        .iter()
        .all(|line| line.contains(',') && !is_one_quoted_cell(line));
    !has_header && !all_have_commas && 2 * with_cells < lines.len()
}

/// The comma of `Injuries, Traumatic` separates no cells.
fn has_several_cells(line: &str) -> bool {
    !is_one_quoted_cell(line) && line.replace(", ", "").contains(['\t', ',', ';', '|'])
}

fn is_one_quoted_cell(line: &str) -> bool {
    line.starts_with('"') && line.ends_with('"') && line.matches('"').count() == 2
}
