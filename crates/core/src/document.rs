//! An article as it is stored, whichever format it came in.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::{DocId, split_sentences};

/// One record of an imported file. A corpus may hold several revisions of one `doc_id`, of which
/// only one, the live one, is used.
///
/// A heading's key, name, qualifiers and emphasis share an index in four lists.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Document {
    /// The imported file that this came from. With `record`, it identifies the row.
    pub source: String,
    /// The position in that file, from 0.
    pub record: u32,
    /// The article.
    pub doc_id: DocId,
    /// PubMed's version of the citation; 1 elsewhere.
    pub version: u32,
    /// The title, as plain text.
    pub title: Option<String>,
    /// The abstract, as plain text with a line break between its sections and nowhere else.
    #[serde(rename = "abstract")]
    pub abstract_text: Option<String>,
    /// Equal for duplicates: a hash of the abstract, or of the title where there is none, without
    /// spaces, punctuation and letter case. None for an article without text.
    pub text_hash: Option<u64>,
    /// The journal or book.
    pub journal: Option<String>,
    /// The year of publication.
    pub year: Option<i32>,
    /// The year in which indexing was completed.
    pub indexed_year: Option<i32>,
    /// `Manual`, `Curated` or `Automated`, where the file says.
    pub indexing_method: Option<String>,
    /// Each MeSH heading's UI where the file gives one, else its name. None if never indexed.
    pub headings: Option<Vec<String>>,
    /// Each heading's name.
    pub heading_names: Vec<String>,
    /// Each heading's qualifiers, by name.
    pub qualifiers: Vec<Vec<String>>,
    /// Whether each heading is marked as a major topic.
    pub major: Vec<bool>,
    /// Each listed substance's or supplementary record's UI where the file gives one, else its name.
    pub supplementary: Vec<String>,
    /// Their names.
    pub supplementary_names: Vec<String>,
    /// The authors' keywords.
    pub keywords: Vec<String>,
    /// Labels from a vocabulary other than MeSH, which are never resolved against it.
    pub own_labels: Option<Vec<String>>,
    /// The part of a labelled corpus that it belongs to.
    pub split: Option<Split>,
    /// Its publication types, by name. None where the file's format has none.
    pub publication_types: Option<Vec<String>>,

    /// What `doc_id` is. None in the rows of format 1, which lack all the columns from here on.
    pub id_kind: Option<IdKind>,
    /// Given only where the source says that it is one.
    pub pmid: Option<String>,
    /// In lower case, and without a resolver's address.
    pub doi: Option<String>,
    /// Each as the source writes it, where possible as `Family, Given`.
    pub authors: Option<Vec<String>>,
    /// The journal's volume.
    pub volume: Option<String>,
    /// The issue within it.
    pub issue: Option<String>,
    /// Such as `11-19`, or an article's number.
    pub pages: Option<String>,
    /// The kind of work as RIS names it, such as `JOUR` or `CHAP`.
    pub work_type: Option<String>,
    /// The journal's ISSN, or the book's ISBN.
    pub issn: Option<String>,
    /// The publisher.
    pub publisher: Option<String>,
    /// The language, as the source writes it.
    pub language: Option<String>,
    /// Where the source links to.
    pub url: Option<String>,
    /// Whether the source says that it has been retracted.
    pub retracted: Option<bool>,
    /// The databases that it was exported from, where the file shows that, with `; ` between them.
    pub database: Option<String>,
    /// The names of the imported files that it is from: several after a merge.
    pub sources: Option<Vec<String>>,
    /// [`Self::FROM_PUBMED`], the name of another format, or for a table [`Self::TABLE`] and a hash of
    /// its header.
    pub layout: Option<String>,
}

/// Where an article's `doc_id` comes from. Where records are merged, the first kind wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum IdKind {
    /// It is the PMID.
    Pmid,
    /// The file gives it, in a numbering of its own.
    Own,
    /// It is the DOI.
    Doi,
    /// It is a hash of the title and the abstract.
    Text,
}

/// A MeSH heading as a file gives it.
#[derive(Clone, Debug, Default)]
pub struct Heading {
    /// The descriptor's UI, in formats that have one.
    pub ui: Option<String>,
    /// The descriptor's name.
    pub name: String,
    /// The qualifiers' names.
    pub qualifiers: Vec<String>,
    /// Whether the descriptor or one of its qualifiers is a major topic.
    pub major: bool,
}

impl Document {
    /// Methods read so much of a title and of an abstract, which bounds their memory. It is the length
    /// of a book. The rest is stored and exported all the same.
    pub const READ_BYTES: usize = 1_000_000;

    /// The [`Self::layout`] of PubMed's own formats, in which a later record replaces an earlier one.
    pub const FROM_PUBMED: &str = "pubmed";
    /// The start of the [`Self::layout`] of any table.
    pub const TABLE: &str = "table ";

    /// The PMID to export and to link to. Format 1 took any id that is a number for one, and its rows
    /// are exported as they always were.
    pub fn exported_pmid(&self) -> Option<&str> {
        if self.id_kind.is_none() && self.doc_id.pmid().is_some() {
            return Some(self.doc_id.as_str());
        }
        self.pmid.as_deref()
    }

    /// Also right for the rows of format 1, where they have publication types.
    pub fn is_retracted(&self) -> bool {
        let mut types = self.publication_types.iter().flatten();
        self.retracted == Some(true)
            || types.any(|name| name.eq_ignore_ascii_case("Retracted Publication"))
    }

    /// An article with no text yet.
    pub fn new(doc_id: impl Into<DocId>) -> Self {
        Self {
            doc_id: doc_id.into(),
            version: 1,
            ..Self::default()
        }
    }

    /// Adds a heading, which makes the article an indexed one.
    pub fn push_heading(&mut self, heading: Heading) {
        let key = heading.ui.unwrap_or_else(|| heading.name.clone());
        self.headings.get_or_insert_default().push(key);
        self.heading_names.push(heading.name);
        self.qualifiers.push(heading.qualifiers);
        self.major.push(heading.major);
    }

    /// Adds a substance or supplementary record.
    pub fn push_supplementary(&mut self, ui: Option<String>, name: String) {
        self.supplementary.push(ui.unwrap_or_else(|| name.clone()));
        self.supplementary_names.push(name);
    }

    /// The title and the abstract, as far as methods read them.
    pub fn text(&self) -> String {
        let parts = [readable(&self.title), readable(&self.abstract_text)];
        parts.into_iter().flatten().collect::<Vec<_>>().join(" ")
    }

    /// The title, as one, and then the abstract's sentences, each with its ordinal.
    /// Ordinal 0 is the title's, also where there is none.
    pub fn sentences(&self) -> impl Iterator<Item = (u32, &str)> {
        let title = readable(&self.title).map(|title| (0, title));
        let body = split_sentences(readable(&self.abstract_text).unwrap_or_default());
        title.into_iter().chain((1..).zip(body))
    }

    /// Whether the title or the abstract has more than [`Self::READ_BYTES`].
    pub fn is_too_long_to_read(&self) -> bool {
        let mut parts = self.title.iter().chain(&self.abstract_text);
        parts.any(|text| text.len() > Self::READ_BYTES)
    }
}

fn readable(text: &Option<String>) -> Option<&str> {
    let text = text.as_deref()?;
    Some(&text[..text.floor_char_boundary(Document::READ_BYTES)])
}

/// A file's notice that one version of a citation is withdrawn.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Deletion {
    /// The imported file that this came from.
    pub source: String,
    /// How many articles came before it in that file.
    pub record: u32,
    /// The article.
    pub doc_id: DocId,
    /// The version.
    pub version: u32,
}

/// A part of a labelled corpus.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Split {
    /// For fitting.
    Train,
    /// For choosing settings.
    Dev,
    /// For the final score.
    Test,
}

impl FromStr for Split {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.to_ascii_lowercase().as_str() {
            "train" | "training" => Ok(Self::Train),
            "dev" | "devel" | "development" | "val" | "valid" | "validation" => Ok(Self::Dev),
            "test" | "testing" => Ok(Self::Test),
            _ => Err("a split is train, dev or test"),
        }
    }
}

impl fmt::Display for Split {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Train => "train",
            Self::Dev => "dev",
            Self::Test => "test",
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_split_reads_back_what_it_displays() {
        for split in [Split::Train, Split::Dev, Split::Test] {
            assert_eq!(split.to_string().parse(), Ok(split));
        }
        assert_eq!("Validation".parse(), Ok(Split::Dev));
    }
}
