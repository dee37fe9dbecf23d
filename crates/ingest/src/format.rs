//! The formats of articles, and how a file's start tells them apart.

use std::{fmt, str::FromStr, sync::LazyLock};

use litlabel_core::Advice;
use regex::RegexSet;
use serde::Serialize;

use crate::{error::ReadError, hoc_path::HocPath, input::DataFile};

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
    /// BibTeX or BibLaTeX.
    Bibtex,
    /// EndNote's XML.
    Endnote,
    /// Web of Science's tagged text.
    Wos,
    /// Ovid's tagged text.
    Ovid,
    /// A table with a header, whatever its separator.
    Csv,
    /// A table with tabs between its columns.
    Tsv,
    /// A JSON object per line, or a JSON array of objects.
    Jsonl,
    /// Parquet.
    Parquet,
    /// An Excel workbook.
    Xlsx,
    /// The Hallmarks of Cancer corpus as its authors published it: `text/` and `labels/`.
    Hoc,
    /// The lines of Mylonas, Karlos and Tsoumakas (SETN 2020).
    Setn,
}

/// The names that users give. A format is displayed by its first.
const NAMES: [(&str, Format); 16] = [
    ("pubmed", Format::Pubmed),
    ("bioasq", Format::Bioasq),
    ("medline", Format::Medline),
    ("nbib", Format::Medline),
    ("ris", Format::Ris),
    ("bibtex", Format::Bibtex),
    ("endnote", Format::Endnote),
    ("wos", Format::Wos),
    ("ovid", Format::Ovid),
    ("csv", Format::Csv),
    ("tsv", Format::Tsv),
    ("jsonl", Format::Jsonl),
    ("parquet", Format::Parquet),
    ("xlsx", Format::Xlsx),
    ("hoc", Format::Hoc),
    ("setn", Format::Setn),
];

/// A pattern that the start of a file in each format matches. The first match decides.
const SIGNATURES: [(&str, Format); 13] = [
    (r"\APK\x03\x04", Format::Xlsx),
    (r"\APAR1", Format::Parquet),
    (
        r"\A(?:<[?!][^>]*>\s*)*(?:<xml[^>]*>\s*)?<records[ >/]",
        Format::Endnote,
    ),
    // Ovid may number the records of its RIS too.
    (r"(?mR)^<[0-9]+\.? ?>\s+TY +-", Format::Ris),
    (r"(?mR)^<[0-9]+\.? ?> *$", Format::Ovid),
    (r"\A<", Format::Pubmed),
    (
        r#"\A\{[^\[]*["'](?:articles|documents)["']\s*[:=]\s*\["#,
        Format::Bioasq,
    ),
    (r"\A(?:\{|\[\s*[{\]])", Format::Jsonl),
    (r"(?mRi)^\s*PMID *- *\d", Format::Medline),
    (r"(?mRi)^\s*TY +-", Format::Ris),
    (r"(?mRi)^PT [A-Z] *[\r\n]+[A-Z][A-Z0-9] ", Format::Wos),
    (
        r"(?mRi)^\s*@(?:string\s*[{(]|[a-z]+\s*[{(][^\r\n=]*,\s*[a-z_-]+\s*=)",
        Format::Bibtex,
    ),
    (r#"(?mR)^\s*b['"].* labels: "#, Format::Setn),
];

impl Format {
    /// Tells a file's format. Text that has no format's signature is taken for a table.
    pub(crate) fn detect(file: &DataFile<'_>) -> Result<Self, ReadError> {
        static PATTERNS: LazyLock<RegexSet> = LazyLock::new(|| {
            RegexSet::new(SIGNATURES.map(|(pattern, _)| pattern)).expect("valid patterns")
        });
        if HocPath::parse(file.name).is_some() {
            return Ok(Self::Hoc);
        }
        if let Some(index) = PATTERNS.matches(&file.head).iter().next() {
            let (_, format) = SIGNATURES[index];
            return Ok(format);
        }
        if file.head.is_empty() {
            return Err(ReadError::incomplete("it is empty"));
        }
        if file.looks_binary {
            return Err(ReadError::with_advice(
                "it is not UTF-8 text, XLSX, Parquet, gzip, zip or tar",
                Advice::SaveAsCsvOrNameUtf16,
            ));
        }
        Ok(Self::Csv)
    }
}

impl FromStr for Format {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        for (name, format) in NAMES {
            if name.eq_ignore_ascii_case(text) {
                return Ok(format);
            }
        }
        let names = NAMES.map(|(name, _)| name);
        Err(format!("the formats are {}", names.join(", ")))
    }
}

impl fmt::Display for Format {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, _) = NAMES
            .iter()
            .find(|(_, format)| format == self)
            .expect("every format has a name");
        formatter.write_str(name)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_displayed_format_parses_to_itself() {
        for (_, format) in NAMES {
            assert_eq!(format.to_string().parse(), Ok(format));
        }
        assert_eq!(Format::Medline.to_string(), "medline");
    }
}
