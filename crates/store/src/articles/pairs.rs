//! Which articles to look at for which labels: stored candidates, or a list that fits in memory.

use std::collections::{BTreeSet, HashMap};

use litlabel_core::{Document, Label};
use serde::Serialize;

use super::corpus::Corpus;
use crate::{
    error::StoreError,
    fingerprint::Fingerprint,
    tables::{corpus::Candidate, table::Table},
    workspace::artifact::Artifact,
};

/// An article and a label.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct Pair {
    /// An index into [`Corpus::parts`].
    pub part: usize,
    /// See [`Document::record`].
    pub record: u32,
    /// An index into the labels.
    pub label: usize,
}

impl Corpus {
    /// The pair of a record and a label, if the record is live.
    pub fn pair(&self, source: &str, record: u32, label: usize) -> Option<Pair> {
        let parts = self.parts();
        let part = parts
            .iter()
            .position(|part| part.records.contains(&record) && part.source == source)?;
        parts[part].is_live(record).then_some(Pair {
            part,
            record,
            label,
        })
    }
}

/// Articles drawn for some labels, by their tie to each.
#[derive(Clone, Debug, Default)]
pub struct Sample {
    /// They carry a host.
    pub hosted: Vec<Pair>,
    /// They carry neither a host nor the label.
    pub background: Vec<Pair>,
}

/// A record, and the labels that it is paired with.
#[derive(Clone, Debug)]
pub struct PairedRecord {
    /// See [`Document::record`].
    pub record: u32,
    /// Indexes into the labels, in order.
    pub labels: Vec<usize>,
}

/// An article, and the labels that it is paired with.
#[derive(Clone, Debug)]
pub struct PairedArticle {
    /// The article.
    pub document: Document,
    /// Indexes into the labels, in order.
    pub labels: Vec<usize>,
}

/// Pairs in one corpus, read a part at a time.
#[derive(Clone, Debug)]
pub struct Pairs<'c> {
    corpus: &'c Corpus,
    storage: Storage,
}

#[derive(Clone, Debug)]
enum Storage {
    /// With one shard for each part of the corpus.
    Candidates {
        artifact: Box<Artifact>,
        /// By id. Rows of other labels are passed over.
        label_indexes: HashMap<String, usize>,
    },
    /// In order.
    List(Vec<Pair>),
}

impl<'c> Pairs<'c> {
    /// The candidates that were selected from this corpus for these labels.
    pub fn stored(corpus: &'c Corpus, candidates: Artifact, labels: &[Label]) -> Self {
        let ids = labels.iter().map(|label| label.id.clone());
        Self {
            corpus,
            storage: Storage::Candidates {
                artifact: candidates.into(),
                label_indexes: ids.zip(0..).collect(),
            },
        }
    }

    /// These pairs, each once.
    pub fn listed(corpus: &'c Corpus, pairs: impl IntoIterator<Item = Pair>) -> Self {
        Self {
            corpus,
            storage: Storage::List(BTreeSet::from_iter(pairs).into_iter().collect()),
        }
    }

    /// The pairs of some of the labels. `new_index` gives their new numbers, in the same order.
    pub fn renumbered(&self, new_index: impl Fn(usize) -> Option<usize>) -> Self {
        let storage = match &self.storage {
            Storage::Candidates {
                artifact,
                label_indexes,
            } => Storage::Candidates {
                artifact: artifact.clone(),
                label_indexes: label_indexes
                    .iter()
                    .filter_map(|(id, &old)| Some((id.clone(), new_index(old)?)))
                    .collect(),
            },
            Storage::List(pairs) => {
                let renumber = |pair: &Pair| {
                    let label = new_index(pair.label)?;
                    Some(Pair { label, ..*pair })
                };
                Storage::List(pairs.iter().filter_map(renumber).collect())
            }
        };
        Self {
            corpus: self.corpus,
            storage,
        }
    }

    /// Where the articles are.
    pub fn corpus(&self) -> &'c Corpus {
        self.corpus
    }

    /// Changes when a list does. None for stored candidates, which follow from labels and corpus.
    pub fn list_fingerprint(&self) -> Option<Fingerprint> {
        match &self.storage {
            Storage::Candidates { .. } => None,
            Storage::List(pairs) => Some(Fingerprint::of(pairs)),
        }
    }

    /// The number of distinct articles. Of stored candidates, those of all labels are counted.
    pub fn article_count(&self) -> u64 {
        match &self.storage {
            Storage::Candidates { artifact, .. } => artifact.counts().get("articles"),
            Storage::List(pairs) => {
                let is_same_article = |a: &Pair, b: &Pair| a.part == b.part && a.record == b.record;
                pairs.chunk_by(is_same_article).count() as u64
            }
        }
    }

    /// The records of one part, in order.
    pub fn records(&self, part: usize) -> Result<Vec<PairedRecord>, StoreError> {
        let mut records: Vec<PairedRecord> = Vec::new();
        let mut add = |record: u32, label: usize| match records.last_mut() {
            Some(last) if last.record == record => last.labels.push(label),
            _ => records.push(PairedRecord {
                record,
                labels: vec![label],
            }),
        };
        match &self.storage {
            Storage::List(pairs) => {
                let start = pairs.partition_point(|pair| pair.part < part);
                for pair in pairs[start..].iter().take_while(|pair| pair.part == part) {
                    add(pair.record, pair.label);
                }
            }
            Storage::Candidates {
                artifact,
                label_indexes,
            } => {
                for file in artifact.shards()[part].parts_of(Candidate::NAME) {
                    for row in artifact.read::<Candidate>(file)? {
                        if let Some(&label) = label_indexes.get(&row.label) {
                            add(row.record, label);
                        }
                    }
                }
            }
        }
        Ok(records)
    }

    /// The articles of one part that are paired with a label, in order.
    pub fn articles(&self, part: usize) -> Result<Vec<PairedArticle>, StoreError> {
        let records = self.records(part)?;
        if records.is_empty() {
            return Ok(Vec::new());
        }
        let mut articles = self.join(part, records)?;
        articles.retain(|article| !article.labels.is_empty());
        Ok(articles)
    }

    /// All articles of one part, in order, also those that are paired with no label.
    pub fn all_articles(&self, part: usize) -> Result<Vec<PairedArticle>, StoreError> {
        self.join(part, self.records(part)?)
    }

    fn join(
        &self,
        part: usize,
        records: Vec<PairedRecord>,
    ) -> Result<Vec<PairedArticle>, StoreError> {
        let mut labels_by_record: HashMap<_, _> = records
            .into_iter()
            .map(|paired| (paired.record, paired.labels))
            .collect();
        let documents = self.corpus.documents(&self.corpus.parts()[part])?;
        let articles = documents.into_iter().map(|document| PairedArticle {
            labels: labels_by_record
                .remove(&document.record)
                .unwrap_or_default(),
            document,
        });
        Ok(articles.collect())
    }
}
