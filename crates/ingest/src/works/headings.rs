//! Finds the MeSH headings that only a vocabulary can tell: those among a record's keywords, and those
//! in a list with commas, since names have commas too.

use std::collections::HashSet;

use litlabel_core::{Descriptor, Document, Heading};
use litlabel_store::{Artifact, StoreError, Table};
use serde::Deserialize;

use super::record::Origin;
use crate::articles::heading::parse_heading;

/// Their keywords are from a thesaurus of their own, in which many names are also MeSH's.
const OTHER_THESAURI: [&str; 6] = [
    "embase",
    "psyc",
    "eric",
    "cinahl",
    "web of science",
    "ebsco",
];
const WITH_MESH: [&str; 4] = ["medline", "pubmed", "nlm", "cochrane"];
/// Nearly every indexed article has one of these, and no author chooses them.
const CHECK_TAGS: [&str; 4] = ["Humans", "Animals", "Female", "Male"];
/// Without a check tag, an asterisk or a qualifier, so many names show that an indexer gave them.
const FEWEST_PLAIN_HEADINGS: usize = 4;
/// No name has more parts, as `Receptors, Antigen, T-Cell, alpha-beta` has four.
const MOST_PARTS_OF_NAME: usize = 7;

/// Whether a table gives the record one heading that may be several, with commas between them.
pub(crate) fn may_be_list_of_headings(document: &Document) -> bool {
    matches!(Origin::of(document), Origin::Table(_))
        && matches!(document.headings.as_deref(), Some([only]) if only.contains(','))
}

/// Whether [`Vocabulary::find_headings`] could change the record.
pub(crate) fn may_have_unread_headings(document: &Document) -> bool {
    let has_only_keywords = document.headings.is_none() && !document.keywords.is_empty();
    let is_export = matches!(Origin::of(document), Origin::Table(_) | Origin::Export);
    (is_export && has_only_keywords) || may_be_list_of_headings(document)
}

/// The preferred names of the descriptors of all imported releases.
#[derive(Default)]
pub(super) struct Vocabulary {
    names: HashSet<String>,
    lowercase_names: HashSet<String>,
}

impl Vocabulary {
    pub fn read(releases: &[Artifact]) -> Result<Self, StoreError> {
        #[derive(Deserialize)]
        struct NameColumn {
            name: String,
        }

        let mut vocabulary = Self::default();
        for release in releases {
            for row in release.columns::<NameColumn>(Descriptor::NAME)? {
                vocabulary.lowercase_names.insert(row.name.to_lowercase());
                vocabulary.names.insert(row.name);
            }
        }
        Ok(vocabulary)
    }

    /// Gives the record the headings that are found, and returns whether there are any.
    pub fn find_headings(&self, document: &mut Document) -> bool {
        let headings = if may_be_list_of_headings(document) {
            self.split_list(document)
        } else if may_have_unread_headings(document) {
            self.among_keywords(document)
        } else {
            Vec::new()
        };
        if headings.is_empty() {
            return false;
        }
        document.headings = None;
        document.heading_names.clear();
        document.qualifiers.clear();
        document.major.clear();
        for heading in headings {
            document.push_heading(heading);
        }
        true
    }

    /// Only MeSH's own spelling counts, capitals included: Emtree's and most authors' is in lower case.
    fn among_keywords(&self, document: &Document) -> Vec<Heading> {
        let database = document
            .database
            .as_deref()
            .unwrap_or_default()
            .to_lowercase();
        let is_one_of = |names: &[&str]| names.iter().any(|name| database.contains(name));
        if is_one_of(&OTHER_THESAURI) && !database.contains("cochrane") {
            return Vec::new();
        }
        let is_from_medline = is_one_of(&WITH_MESH);
        let is_marked = |heading: &Heading| heading.major || !heading.qualifiers.is_empty();
        let mut headings: Vec<_> = document
            .keywords
            .iter()
            .map(|keyword| parse_heading(keyword))
            .collect();
        // An asterisk and a qualifier speak for a name that no imported release has.
        headings.retain(|heading| {
            let is_capitalised = heading.name.starts_with(|c: char| !c.is_lowercase());
            self.names.contains(&heading.name)
                || (is_from_medline && is_capitalised && is_marked(heading))
        });
        let mut seen = HashSet::new();
        headings.retain(|heading| seen.insert((heading.name.clone(), heading.qualifiers.clone())));

        let may_be_indexed = is_from_medline || document.pmid.is_some();
        let shows_an_indexer = |heading: &Heading| {
            !heading.qualifiers.is_empty()
                || CHECK_TAGS.contains(&heading.name.as_str())
                || (heading.major && may_be_indexed)
        };
        let is_indexed = headings.iter().any(shows_an_indexer)
            || (is_from_medline && headings.len() >= FEWEST_PLAIN_HEADINGS);
        if is_indexed { headings } else { Vec::new() }
    }

    /// From the left, the longest run of parts that is a name. Nothing if that finds no two headings.
    fn split_list(&self, document: &Document) -> Vec<Heading> {
        let qualifiers: String = document.qualifiers[0]
            .iter()
            .map(|name| format!("/{name}"))
            .collect();
        let list = format!("{}{qualifiers}", document.heading_names[0]);
        let parts: Vec<_> = list.split(',').collect();
        let mut headings = Vec::new();
        let mut known = 0;
        let mut rest = &parts[..];
        while !rest.is_empty() {
            let heading_of = |length: usize| parse_heading(rest[..length].join(",").trim());
            let is_known = |&length: &usize| {
                self.lowercase_names
                    .contains(&heading_of(length).name.to_lowercase())
            };
            let length = (1..=rest.len().min(MOST_PARTS_OF_NAME))
                .rev()
                .find(is_known);
            known += usize::from(length.is_some());
            headings.push(heading_of(length.unwrap_or(1)));
            rest = &rest[length.unwrap_or(1)..];
        }
        headings.retain(|heading| !heading.name.is_empty());
        if known < 2 { Vec::new() } else { headings }
    }
}
