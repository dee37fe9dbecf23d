//! Which articles are known to deserve which labels.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use litlabel_core::{DocId, Release};
use litlabel_store::{Corpus, Fingerprint, HeadingLinks, StoreError};

/// Gold labels for one corpus.
#[derive(Clone, Debug, Default)]
pub struct Gold {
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
    /// What the articles carry, those that a run was never asked about among them.
    Corpus,
}

#[derive(Clone, Debug, Default)]
struct Article {
    split: Option<String>,
    known: HashMap<usize, bool>,
    /// Whether a label that is not among `known` is a negative.
    complete: bool,
}

impl Gold {
    /// From rows of label, article and gold, all in one split.
    pub fn listed(
        rows: impl IntoIterator<Item = (String, DocId, bool)>,
        split: Option<&str>,
    ) -> Self {
        let mut gold = Self::default();
        for (label, doc_id, value) in rows {
            let next = gold.labels.len();
            let article = gold.articles.entry(doc_id).or_insert_with(|| Article {
                split: split.map(str::to_owned),
                ..Article::default()
            });
            article
                .known
                .insert(*gold.labels.entry(label).or_insert(next), value);
        }
        gold
    }

    /// From every positive of these labels, as label and article.
    pub fn exhaustive<'a>(
        labels: impl IntoIterator<Item = &'a str>,
        positives: impl IntoIterator<Item = (String, DocId)>,
    ) -> Self {
        let mut gold = Self::listed(
            positives
                .into_iter()
                .map(|(label, doc_id)| (label, doc_id, true)),
            None,
        );
        for label in labels {
            let next = gold.labels.len();
            gold.labels.entry(label.into()).or_insert(next);
        }
        Self {
            source: GoldSource::AllPositives,
            ..gold
        }
    }

    /// From the headings, publication types and labels that the articles carry, matched with each label's id and
    /// name in any case. An article from before `release` that lacks a label was never judged for it.
    pub fn of_corpus<'a>(
        corpus: &Corpus,
        links: &HeadingLinks,
        labels: impl IntoIterator<Item = (&'a str, &'a str)>,
        release: Option<Release>,
    ) -> Result<Self, StoreError> {
        let mut gold = Self {
            source: GoldSource::Corpus,
            ..Self::default()
        };
        let mut spellings = HashMap::new();
        for (index, (id, name)) in labels.into_iter().enumerate() {
            gold.labels.insert(id.into(), index);
            spellings.extend([id, name].map(|text| (text.to_lowercase(), index)));
        }
        for part in corpus.parts() {
            for document in corpus
                .documents(part)?
                .iter()
                .filter(|found| found.headings.is_some() || found.own_labels.is_some())
            {
                let others = [&document.own_labels, &document.publication_types]
                    .into_iter()
                    .flatten()
                    .flatten();
                let names = document
                    .heading_names
                    .iter()
                    .chain(others)
                    .map(String::as_str);
                let carried = links
                    .headings_of(document)
                    .chain(names)
                    .filter_map(|name| spellings.get(&name.to_lowercase()));
                let too_old = release
                    .zip(document.indexed_year.or(document.year))
                    .is_some_and(|(release, year)| year < release.0);
                let article = Article {
                    split: document.split.map(|split| split.to_string()),
                    known: carried.map(|&label| (label, true)).collect(),
                    complete: !too_old,
                };
                gold.articles.insert(document.doc_id.clone(), article);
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

    /// The labels and articles that a run must find. One that it has no score for is a miss.
    pub fn required(&self) -> BTreeSet<(&str, &DocId)> {
        if self.source == GoldSource::Corpus {
            return BTreeSet::new();
        }
        let names: HashMap<_, _> = self
            .labels
            .iter()
            .map(|(name, index)| (index, name.as_str()))
            .collect();
        let mut required = BTreeSet::new();
        for (doc_id, article) in &self.articles {
            let positives = article.known.iter().filter(|(_, gold)| **gold);
            required.extend(positives.map(|(label, _)| (names[label], doc_id)));
        }
        required
    }

    /// Forgets the articles that a corpus does not have.
    pub fn keep_only(&mut self, corpus: &Corpus) -> Result<(), StoreError> {
        let mut kept = HashMap::new();
        for part in corpus.parts() {
            let documents = corpus.indexing(part)?;
            kept.extend(
                documents
                    .iter()
                    .filter_map(|document| self.articles.remove_entry(&document.doc_id)),
            );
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
