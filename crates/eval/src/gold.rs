//! Which articles are known to deserve which labels.

use std::collections::{BTreeMap, HashMap};

use litlabel_core::{DocId, Release};
use litlabel_store::{Corpus, Fingerprint, HeadingLinks, StoreError};

/// Gold labels for one corpus. What it does not hold is unknown, never a negative.
#[derive(Clone, Debug, Default)]
pub struct Gold {
    labels: HashMap<String, usize>,
    articles: HashMap<DocId, Article>,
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
    pub fn listed(rows: impl IntoIterator<Item = (String, DocId, bool)>, split: Option<&str>) -> Self {
        let mut gold = Self::default();
        for (label, doc_id, value) in rows {
            let next = gold.labels.len();
            let article = gold
                .articles
                .entry(doc_id)
                .or_insert_with(|| Article { split: split.map(str::to_owned), ..Article::default() });
            article.known.insert(*gold.labels.entry(label).or_insert(next), value);
        }
        gold
    }

    /// From the headings and labels that the articles carry, matched with each label's id and name in any
    /// case. An article from before `release` that lacks a label was never judged for it.
    pub fn of_corpus<'a>(
        corpus: &Corpus,
        links: &HeadingLinks,
        labels: impl IntoIterator<Item = (&'a str, &'a str)>,
        release: Option<Release>,
    ) -> Result<Self, StoreError> {
        let (mut gold, mut spellings) = (Self::default(), HashMap::new());
        for (index, (id, name)) in labels.into_iter().enumerate() {
            gold.labels.insert(id.into(), index);
            spellings.extend([id, name].map(|text| (text.to_lowercase(), index)));
        }
        for part in corpus.parts() {
            for document in
                corpus.documents(part)?.iter().filter(|found| found.headings.is_some() || found.own_labels.is_some())
            {
                let names =
                    document.heading_names.iter().chain(document.own_labels.iter().flatten()).map(String::as_str);
                let carried =
                    links.headings_of(document).chain(names).filter_map(|name| spellings.get(&name.to_lowercase()));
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
        let (article, label) = (self.articles.get(doc_id)?, self.labels.get(label)?);
        article.known.get(label).copied().or(article.complete.then_some(false))
    }

    /// Whether any article deserves any label.
    pub fn has_positives(&self) -> bool {
        self.articles.values().flat_map(|article| article.known.values()).any(|&gold| gold)
    }

    /// Changes when an answer does.
    pub fn fingerprint(&self) -> Fingerprint {
        let articles =
            self.articles.iter().map(|(id, article)| (id, (BTreeMap::from_iter(&article.known), article.complete)));
        Fingerprint::of(&(BTreeMap::from_iter(&self.labels), BTreeMap::from_iter(articles)))
    }

    pub(crate) fn split(&self, doc_id: &DocId) -> Option<String> {
        self.articles.get(doc_id)?.split.clone()
    }
}
