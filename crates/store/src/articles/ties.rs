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
    #[serde(rename = "records")]
    supplementary: BTreeMap<String, Tied>,
    /// By heading, then by qualifier in lower case.
    combinations: BTreeMap<String, BTreeMap<String, Tied>>,
    /// By name in lower case.
    publication_types: BTreeMap<String, Tied>,
}

/// One of an article's headings, supplementary records or publication types.
#[derive(Clone, Debug)]
pub struct IndexEntry {
    /// Which of these it is, and whether it has a qualifier.
    pub field: &'static str,
    /// Its UI or name, and after a slash any qualifier.
    pub value: String,
}

impl IndexEntry {
    fn new(field: &'static str, value: impl Into<String>) -> Self {
        let value = value.into();
        Self { field, value }
    }

    fn qualified(heading: &str, qualifier: &str) -> Self {
        Self::new(
            "qualified",
            format!("{heading}/{}", qualifier.to_lowercase()),
        )
    }

    /// All of an article's, as [`Ties::rules`] writes them.
    pub fn all_of(document: &Document) -> Vec<Self> {
        let headings = document.headings.as_deref().unwrap_or_default();
        let mut entries: Vec<_> = headings
            .iter()
            .map(|key| Self::new("heading", key))
            .collect();
        for (heading, qualifiers) in headings.iter().zip(&document.qualifiers) {
            entries.extend(qualifiers.iter().map(|name| Self::qualified(heading, name)));
        }
        for key in &document.supplementary {
            entries.push(Self::new("supplementary", key));
        }
        for name in document.publication_types.iter().flatten() {
            entries.push(Self::new("type", name.to_lowercase()));
        }
        entries
    }
}

/// An article with this entry has this tie to the label with this index.
#[derive(Clone, Debug)]
#[allow(missing_docs, reason = "see above")]
pub struct TieRule {
    pub entry: IndexEntry,
    pub label: usize,
    pub tie: Tie,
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
                self.supplementary.entry(key).or_default().push(moved);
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

    /// The same knowledge as rows, for a join.
    pub fn rules(&self) -> Vec<TieRule> {
        let mut rules = Vec::new();
        let mut add = |entry: IndexEntry, tied: &Tied| {
            for &(label, tie) in tied {
                let entry = entry.clone();
                rules.push(TieRule { entry, label, tie });
            }
        };
        for (field, by_value) in [
            ("heading", &self.headings),
            ("supplementary", &self.supplementary),
            ("type", &self.publication_types),
        ] {
            for (value, tied) in by_value {
                add(IndexEntry::new(field, value), tied);
            }
        }
        for (heading, by_qualifier) in &self.combinations {
            for (qualifier, tied) in by_qualifier {
                add(IndexEntry::qualified(heading, qualifier), tied);
            }
        }
        rules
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
                .filter_map(|key| self.supplementary.get(key)),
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
