//! What merging keeps in memory of one record.

use litlabel_core::{DocId, Document, IdKind};
use xxhash_rust::xxh3::xxh3_64;

use super::citation::Citation;

/// The count of a file's records that are not anchored.
pub(crate) const UNANCHORED: &str = "unanchored";
/// The count of a file's records in which a vocabulary may find headings.
pub(crate) const UNREAD_HEADINGS: &str = "unread_headings";

/// Before a reason, it names the count of a file's records that were skipped for it.
pub(crate) const SKIPPED: &str = "skipped ";

/// Whether a record's id is its PMID, or as good as one. Two such records with different ids are never
/// one work, so they need not be compared.
pub(crate) fn is_anchored(document: &Document) -> bool {
    match document.id_kind {
        Some(kind) => kind == IdKind::Pmid || Origin::of(document) == Origin::Pubmed,
        None => document.doc_id.pmid().is_some(),
    }
}

/// Where a record stands in the corpus. A later one is greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Position {
    /// The index of its file.
    pub file: u32,
    pub record: u32,
}

/// What kind of file a record is from. Where records disagree, the first kind is believed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Origin {
    /// One of PubMed's own formats.
    Pubmed,
    /// A table, with the hash of its header.
    Table(u64),
    /// Any other export.
    Export,
    /// It was stored in format 1, which does not say.
    Format1,
}

impl Origin {
    pub fn of(document: &Document) -> Self {
        Self::of_layout(document.layout.as_deref())
    }

    pub fn of_layout(layout: Option<&str>) -> Self {
        match layout {
            None => Self::Format1,
            Some(Document::FROM_PUBMED) => Self::Pubmed,
            Some(table) if table.starts_with(Document::TABLE) => {
                Self::Table(xxh3_64(table.as_bytes()))
            }
            Some(_) => Self::Export,
        }
    }

    /// Whether a later record with the same id simply replaces it, as all did in format 1.
    pub fn is_revised_by_id(self) -> bool {
        matches!(self, Self::Pubmed | Self::Format1)
    }
}

pub(super) struct Record {
    pub position: Position,
    pub file_name: String,
    pub origin: Origin,
    pub id: DocId,
    /// None in format 1.
    pub id_kind: Option<IdKind>,
    pub pmid: Option<String>,
    pub citation: Citation,
    /// Of its content and its file's name. Records are taken in this order, which that of the files
    /// does not change.
    pub content_hash: u64,
    /// See [`litlabel_store::MergeDecision`].
    pub decided_group: Option<u32>,
    /// Whether its file gives it headings.
    pub has_headings: bool,
    /// Whether the vocabulary has changed its headings.
    pub has_new_headings: bool,
}

pub(super) fn content_hash(document: &Document, file_name: &str) -> u64 {
    let content = (
        file_name,
        &document.doc_id,
        &document.title,
        &document.abstract_text,
        &document.authors,
        &document.journal,
        document.year,
        &document.volume,
        &document.pages,
        &document.doi,
    );
    xxh3_64(&serde_json::to_vec(&content).expect("plain data"))
}
