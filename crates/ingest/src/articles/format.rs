//! The formats of articles, and how a file's start tells them apart.

use std::{str::FromStr, sync::LazyLock};

use regex::RegexSet;
use serde::Serialize;

use super::is_hoc_member;
use crate::{error::Fault, input::Member};

/// A format of files of articles.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Format {
    /// PubMed's XML.
    Pubmed,
    /// BioASQ's JSON.
    Bioasq,
    /// MEDLINE's tagged text, which PubMed also saves as `.nbib`.
    Medline,
    /// RIS, from reference managers.
    Ris,
    /// A table with a header, whatever its separator.
    Csv,
    /// A table with tabs between its columns.
    Tsv,
    /// A JSON object per line, or a JSON array of objects.
    Jsonl,
    /// Parquet.
    Parquet,
    /// The Hallmarks of Cancer corpus as its authors published it: `text/` and `labels/`.
    Hoc,
    /// The lines of Mylonas, Karlos and Tsoumakas (SETN 2020).
    Setn,
}

const NAMES: [(&str, Format); 11] = [
    ("pubmed", Format::Pubmed),
    ("bioasq", Format::Bioasq),
    ("medline", Format::Medline),
    ("nbib", Format::Medline),
    ("ris", Format::Ris),
    ("csv", Format::Csv),
    ("tsv", Format::Tsv),
    ("jsonl", Format::Jsonl),
    ("parquet", Format::Parquet),
    ("hoc", Format::Hoc),
    ("setn", Format::Setn),
];

/// The first that fits applies. What fits none is taken for a table.
const SIGNS: [(&str, Format); 7] = [
    (r"\APAR1", Format::Parquet),
    (r"\A<", Format::Pubmed),
    (
        r#"\A\{[^\[]*["'](?:articles|documents)["']\s*[:=]\s*\["#,
        Format::Bioasq,
    ),
    (r"\A(?:\{|\[\s*[{\]])", Format::Jsonl),
    (r"(?mRi)^\s*PMID *- *\d", Format::Medline),
    (r"(?mRi)^\s*TY +-", Format::Ris),
    (r#"(?mR)^\s*b['"].* labels: "#, Format::Setn),
];

impl FromStr for Format {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let found = NAMES
            .iter()
            .find(|(name, _)| name.eq_ignore_ascii_case(text))
            .map(|(_, format)| *format);
        found.ok_or_else(|| format!("the formats are {}", NAMES.map(|(name, _)| name).join(", ")))
    }
}

impl Format {
    pub(crate) fn of(member: &Member<'_>) -> Result<Self, Fault> {
        static PATTERNS: LazyLock<RegexSet> =
            LazyLock::new(|| RegexSet::new(SIGNS.map(|(sign, _)| sign)).expect("valid patterns"));
        match PATTERNS.matches(&member.head).iter().next() {
            _ if is_hoc_member(member.name) => Ok(Self::Hoc),
            Some(sign) => Ok(SIGNS[sign].1),
            None if member.head.is_empty() => Err(Fault::cut_off("it is empty")),
            None if member.head.contains('\0') => Err(Fault::with_help(
                "it is not UTF-8 text, Parquet, gzip, zip or tar",
                "save a spreadsheet as CSV; for UTF-16 without a byte-order mark, add `--encoding utf-16le`",
            )),
            None => Ok(Self::Csv),
        }
    }
}
