//! What an article's indexing says about each label.

use std::collections::{BTreeMap, HashMap};

use litlabel_core::{Document, Label, Ui};
use serde::Serialize;

use super::heading_links::HeadingLinks;
use crate::fingerprint::Fingerprint;

/// An article's tie to one label. They are ordered, and the strongest stands for all.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub enum Tie {
    /// It carries a host.
    Host,
    /// It carries the supplementary record, or the host with the qualifier, that the label replaces.
    Moved,
    /// It carries a descriptor below the label, so a search for the label finds it already.
    Narrower,
    /// It carries the label.
    Label,
}

/// The labels that one heading, record or type ties an article to. Each is its index, with the tie.
type Tied = Vec<(usize, Tie)>;

/// Looks up an article's ties to some labels. Its serialised form changes only when a result could.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Ties {
    /// By the UI or name that a corpus gives.
    headings: BTreeMap<String, Tied>,
    records: BTreeMap<String, Tied>,
    /// By heading, then by qualifier in lower case.
    combinations: BTreeMap<String, BTreeMap<String, Tied>>,
    /// By name in lower case.
    publication_types: BTreeMap<String, Tied>,
}

/// Every way in which a corpus writes each UI.
struct Spellings<'a>(HashMap<&'a str, Vec<&'a str>>);

impl<'a> Spellings<'a> {
    fn new(links: &'a HashMap<String, Ui>) -> Self {
        let mut names = HashMap::<_, Vec<_>>::new();
        for (name, ui) in links {
            names.entry(ui.as_str()).or_default().push(name.as_str());
        }
        Self(names)
    }

    fn of(&self, ui: &str) -> Vec<String> {
        let names = self.0.get(ui).into_iter().flatten().copied();
        names.chain([ui]).map(str::to_owned).collect()
    }
}

impl Ties {
    /// For the articles of the corpus that has these links.
    pub fn new(labels: &[Label], links: &HeadingLinks) -> Self {
        let headings = Spellings::new(&links.headings);
        let records = Spellings::new(&links.supplementary);
        let mut ties = Self::default();
        for (index, label) in labels.iter().enumerate() {
            ties.add_descriptors(index, label, &headings);
            ties.add_moved(index, label, &headings, &records);
        }
        ties
    }

    /// For each label, a fingerprint that changes only when its ties to an article could.
    pub fn fingerprints(labels: &[Label], links: &HeadingLinks) -> Vec<Fingerprint> {
        let headings = Spellings::new(&links.headings);
        let records = Spellings::new(&links.supplementary);
        let of_label = |label| {
            let mut ties = Self::default();
            ties.add_descriptors(0, label, &headings);
            ties.add_moved(0, label, &headings, &records);
            Fingerprint::of(&ties)
        };
        labels.iter().map(of_label).collect()
    }

    /// The label itself, its hosts, and the descriptors below it.
    fn add_descriptors(&mut self, index: usize, label: &Label, headings: &Spellings<'_>) {
        let mut add = |ui: &str, terms: &[String], tie: Tie| {
            for key in headings.of(ui) {
                self.headings.entry(key).or_default().push((index, tie));
            }
            if label.is_publication_type() {
                for name in terms {
                    let tied = self.publication_types.entry(name.to_lowercase());
                    tied.or_default().push((index, tie));
                }
            }
        };
        add(&label.id, &label.terms, Tie::Label);
        for host in &label.hosts {
            add(host.ui.as_str(), &host.terms, Tie::Host);
        }
        for below in &label.narrower {
            add(below.ui.as_str(), &below.terms, Tie::Narrower);
        }
    }

    /// The supplementary records, and the hosts with a qualifier, that the label replaces.
    fn add_moved(
        &mut self,
        index: usize,
        label: &Label,
        headings: &Spellings<'_>,
        records: &Spellings<'_>,
    ) {
        let moved = (index, Tie::Moved);
        for record in &label.records {
            for key in records.of(record.as_str()) {
                self.records.entry(key).or_default().push(moved);
            }
        }
        for host in &label.hosts {
            for qualifier in &host.replaced_qualifiers {
                for key in headings.of(host.ui.as_str()) {
                    let by_qualifier = self.combinations.entry(key).or_default();
                    let tied = by_qualifier.entry(qualifier.to_lowercase());
                    tied.or_default().push(moved);
                }
            }
        }
    }

    /// The article's strongest tie to each label that it has any with, by the label's index.
    pub fn of(&self, document: &Document) -> BTreeMap<usize, Tie> {
        let headings = document.headings.as_deref().unwrap_or_default();
        let mut found: Vec<&Tied> = headings
            .iter()
            .filter_map(|key| self.headings.get(key))
            .collect();
        found.extend(
            document
                .supplementary
                .iter()
                .filter_map(|key| self.records.get(key)),
        );
        for (key, qualifiers) in headings.iter().zip(&document.qualifiers) {
            if let Some(by_qualifier) = self.combinations.get(key) {
                found.extend(
                    qualifiers
                        .iter()
                        .filter_map(|qualifier| by_qualifier.get(&qualifier.to_lowercase())),
                );
            }
        }
        let types = document.publication_types.iter().flatten();
        found.extend(types.filter_map(|name| self.publication_types.get(&name.to_lowercase())));

        let mut strongest = BTreeMap::new();
        for &(label, tie) in found.into_iter().flatten() {
            let known = strongest.entry(label).or_insert(tie);
            *known = tie.max(*known);
        }
        strongest
    }
}
