//! What an article's indexing says about each label.

use std::collections::{BTreeMap, HashMap};

use litlabel_core::{Document, Label, Ui};
use serde::Serialize;

use crate::HeadingLinks;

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

/// Labels, by their index, each with a tie.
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
            let own = [(label.id.as_str(), &label.terms, Tie::Label)];
            let hosts = label
                .hosts
                .iter()
                .map(|host| (host.ui.as_str(), &host.terms, Tie::Host));
            let narrower = label
                .narrower
                .iter()
                .map(|below| (below.ui.as_str(), &below.terms, Tie::Narrower));
            for (ui, terms, tie) in own.into_iter().chain(hosts).chain(narrower) {
                for key in headings.of(ui) {
                    ties.headings.entry(key).or_default().push((index, tie));
                }
                for name in terms.iter().filter(|_| label.is_publication_type()) {
                    ties.publication_types
                        .entry(name.to_lowercase())
                        .or_default()
                        .push((index, tie));
                }
            }
            for key in label
                .records
                .iter()
                .flat_map(|record| records.of(record.as_str()))
            {
                ties.records
                    .entry(key)
                    .or_default()
                    .push((index, Tie::Moved));
            }
            for host in &label.hosts {
                for qualifier in &host.replaced_qualifiers {
                    for key in headings.of(host.ui.as_str()) {
                        let by_qualifier = ties.combinations.entry(key).or_default();
                        by_qualifier
                            .entry(qualifier.to_lowercase())
                            .or_default()
                            .push((index, Tie::Moved));
                    }
                }
            }
        }
        ties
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
