//! Which articles are known to deserve which labels.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use litlabel_core::{DocId, Document, Release};
use litlabel_store::{Corpus, Fingerprint, HeadingLinks, StoreError};

/// Gold labels for one corpus.
#[derive(Clone, Debug, Default)]
pub struct Gold {
    /// A number for each label's id.
    labels: HashMap<String, usize>,
    articles: HashMap<DocId, Article>,
    source: GoldSource,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum GoldSource {
    /// A list of pairs. Any other pair is unknown.
    #[default]
    List,
    /// A list of all positives. Any other pair is negative.
    AllPositives,
    /// The labels that the articles carry. A run need not have been asked about every article.
    Corpus,
}

#[derive(Clone, Debug, Default)]
struct Article {
    split: Option<String>,
    /// Whether it deserves a label, by the label's number.
    known: HashMap<usize, bool>,
    /// Whether a label that is not among `known` is a negative.
    complete: bool,
}

/// Whether one article deserves one label.
#[derive(Clone, Debug, PartialEq)]
pub struct GoldPair {
    /// The label's id.
    pub label: String,
    /// The article.
    pub doc_id: DocId,
    /// Whether it deserves the label.
    pub gold: bool,
}

/// The two spellings under which an article may carry a label.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LabelName<'a> {
    /// The label's id.
    pub id: &'a str,
    /// The label's name.
    pub name: &'a str,
}

impl Gold {
    /// From pairs that are all in one split. Any other pair is unknown.
    pub fn listed(pairs: impl IntoIterator<Item = GoldPair>, split: Option<&str>) -> Self {
        let mut gold = Self::default();
        for pair in pairs {
            let label = gold.add_label(pair.label);
            let article = gold.articles.entry(pair.doc_id).or_insert_with(|| Article {
                split: split.map(str::to_owned),
                ..Article::default()
            });
            article.known.insert(label, pair.gold);
        }
        gold
    }

    /// From every positive of these labels. Any other pair is negative.
    pub fn exhaustive<'a>(
        labels: impl IntoIterator<Item = &'a str>,
        positives: impl IntoIterator<Item = GoldPair>,
    ) -> Self {
        let mut gold = Self::listed(positives, None);
        gold.source = GoldSource::AllPositives;
        for label in labels {
            gold.add_label(label.into());
        }
        gold
    }

    /// Returns the label's number, which is new unless the label has one.
    fn add_label(&mut self, id: String) -> usize {
        let next = self.labels.len();
        *self.labels.entry(id).or_insert(next)
    }

    /// From the headings, publication types and labels that the articles carry, matched with each label's id and
    /// name in any case. An article from before `release` that lacks a label was never judged for it.
    pub fn of_corpus<'a>(
        corpus: &Corpus,
        links: &HeadingLinks,
        labels: impl IntoIterator<Item = LabelName<'a>>,
        release: Option<Release>,
    ) -> Result<Self, StoreError> {
        let mut gold = Self {
            source: GoldSource::Corpus,
            ..Self::default()
        };
        let mut label_by_spelling = HashMap::new();
        for (number, LabelName { id, name }) in labels.into_iter().enumerate() {
            gold.labels.insert(id.into(), number);
            label_by_spelling.insert(id.to_lowercase(), number);
            label_by_spelling.insert(name.to_lowercase(), number);
        }
        for part in corpus.parts() {
            for document in corpus.documents(part)? {
                if document.headings.is_none() && document.own_labels.is_none() {
                    continue;
                }
                let known = links
                    .carried_labels(&document)
                    .filter_map(|spelling| label_by_spelling.get(&spelling.to_lowercase()))
                    .map(|&label| (label, true))
                    .collect();
                let article = Article {
                    split: document.split.map(|split| split.to_string()),
                    known,
                    complete: !release.is_some_and(|release| predates(&document, release)),
                };
                gold.articles.insert(document.doc_id, article);
            }
        }
        Ok(gold)
    }

    /// Whether an article deserves a label.
    pub fn of(&self, label: &str, doc_id: &DocId) -> Option<bool> {
        let label = self.labels.get(label)?;
        let article = self.articles.get(doc_id);
        let known = article
            .and_then(|article| article.known.get(label))
            .copied();
        let is_complete = self.source == GoldSource::AllPositives
            || article.is_some_and(|article| article.complete);
        known.or(is_complete.then_some(false))
    }

    /// By label, the articles that a run must find. One that it has no score for is a miss.
    pub(crate) fn required(&self) -> BTreeMap<&str, BTreeSet<&DocId>> {
        if self.source == GoldSource::Corpus {
            return BTreeMap::new();
        }
        let label_ids: HashMap<_, _> = self
            .labels
            .iter()
            .map(|(id, number)| (number, id.as_str()))
            .collect();
        let mut required = BTreeMap::<_, BTreeSet<_>>::new();
        for (doc_id, article) in &self.articles {
            for (label, &is_positive) in &article.known {
                if is_positive {
                    required.entry(label_ids[label]).or_default().insert(doc_id);
                }
            }
        }
        required
    }

    /// Forgets the articles that a corpus does not have.
    pub fn keep_only(&mut self, corpus: &Corpus) -> Result<(), StoreError> {
        let mut kept = HashMap::new();
        for part in corpus.parts() {
            for document in corpus.indexing(part)? {
                if let Some(article) = self.articles.remove(&document.doc_id) {
                    kept.insert(document.doc_id, article);
                }
            }
        }
        self.articles = kept;
        Ok(())
    }

    /// Whether any article deserves any label.
    pub fn has_positives(&self) -> bool {
        self.articles
            .values()
            .flat_map(|article| article.known.values())
            .any(|&gold| gold)
    }

    /// Changes when an answer does.
    pub fn fingerprint(&self) -> Fingerprint {
        let articles = self
            .articles
            .iter()
            .map(|(id, article)| (id, (BTreeMap::from_iter(&article.known), article.complete)));
        Fingerprint::of(&(
            BTreeMap::from_iter(&self.labels),
            BTreeMap::from_iter(articles),
        ))
    }

    pub(crate) fn split(&self, doc_id: &DocId) -> Option<String> {
        self.articles.get(doc_id)?.split.clone()
    }
}

/// Whether the article is known to have been indexed before the release.
fn predates(document: &Document, release: Release) -> bool {
    let year = document.indexed_year.or(document.year);
    year.is_some_and(|year| year < release.0)
}
