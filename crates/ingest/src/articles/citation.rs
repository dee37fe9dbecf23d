//! The parts of a citation that several formats write alike.

use std::sync::LazyLock;

use litlabel_core::Document;
use regex::Regex;

use super::writer::ArticleWriter;
use crate::{
    error::ReadError,
    text::{clean, pattern},
};

/// The `database` of PubMed's own formats.
pub(super) const PUBMED: &str = "PubMed";

/// Adds a record of a database's export, unless nothing in it says which article it is.
pub(super) fn add_exported(
    document: Document,
    writer: &mut ArticleWriter<'_>,
) -> Result<(), ReadError> {
    let contents = [
        &document.title,
        &document.abstract_text,
        &document.pmid,
        &document.doi,
    ];
    if contents.iter().all(|field| field.is_none()) {
        writer.skip("without any text");
        return Ok(());
    }
    writer.add_with_markup(document)
}

/// None for an empty list.
pub(super) fn listed(items: impl IntoIterator<Item = String>) -> Option<Vec<String>> {
    Some(Vec::from_iter(items)).filter(|items| !items.is_empty())
}

/// The items with `; ` between them, or none if there are none.
pub(super) fn joined(items: impl Iterator<Item = String>) -> Option<String> {
    items.reduce(|list, item| list + "; " + &item)
}

pub(super) fn page_range(first: Option<String>, last: Option<String>) -> Option<String> {
    match (first, last) {
        (Some(first), Some(last)) if first != last && !first.contains('-') => {
            Some(format!("{first}-{last}"))
        }
        (first, _) => first,
    }
}

/// An ISSN without a remark such as `(Print)`, or a database's name without its years, such as `<1946 to 2024>`.
pub(super) fn without_remark(text: &str) -> Option<String> {
    let end = [" (", " <"].iter().filter_map(|mark| text.find(mark)).min();
    clean(&text[..end.unwrap_or(text.len())])
}

/// Whether a database's accession numbers are PMIDs. Embase holds MEDLINE's records under numbers of its own.
pub(super) fn is_medline(database: &str) -> bool {
    let name = database.to_lowercase();
    let has_any = |words: &[&str]| words.iter().any(|word| name.contains(word));
    has_any(&["medline", "pubmed", "nlm"]) && !has_any(&["embase", "central"])
}

/// A substance's name without its registry number, as in `EC 3.2.1.4 (Cellulase)`.
pub(super) fn substance_name(text: &str) -> String {
    static NUMBERED: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"^(?:EC )?[0-9A-Z.-]+ \((?<name>.*)\)$"));
    NUMBERED.replace(text, "$name").into_owned()
}
