//! Which articles to look at for which labels: stored candidates, or a list that fits in memory.

use std::collections::{BTreeSet, HashMap};

use litlabel_core::{Document, Label};
use serde::Serialize;

use crate::{Artifact, Candidate, Corpus, Fingerprint, StoreError, Table};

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

/// Articles drawn for some labels, by their tie to each.
#[derive(Clone, Debug, Default)]
pub struct Sample {
    /// They carry a host.
    pub hosted: Vec<Pair>,
    /// They carry neither a host nor the label.
    pub background: Vec<Pair>,
}

/// Pairs in one corpus, read a part at a time.
#[derive(Clone, Debug)]
pub struct Pairs<'c> {
    corpus: &'c Corpus,
    held: Held,
}

#[derive(Clone, Debug)]
enum Held {
    Stored(Box<Artifact>, HashMap<String, usize>),
    Listed(Vec<Pair>),
}

impl<'c> Pairs<'c> {
    /// The candidates that were selected from this corpus for these labels.
    pub fn stored(corpus: &'c Corpus, candidates: Artifact, labels: &[Label]) -> Self {
        let index = labels
            .iter()
            .map(|label| label.id.clone())
            .zip(0..)
            .collect();
        Self {
            corpus,
            held: Held::Stored(candidates.into(), index),
        }
    }

    /// These pairs, each once.
    pub fn listed(corpus: &'c Corpus, pairs: impl IntoIterator<Item = Pair>) -> Self {
        Self {
            corpus,
            held: Held::Listed(BTreeSet::from_iter(pairs).into_iter().collect()),
        }
    }

    /// Where the articles are.
    pub fn corpus(&self) -> &'c Corpus {
        self.corpus
    }

    /// Changes when the pairs or their articles do.
    pub fn fingerprint(&self) -> Fingerprint {
        match &self.held {
            Held::Stored(artifact, _) => artifact.fingerprint().clone(),
            Held::Listed(pairs) => Fingerprint::of(&(self.corpus.artifact().fingerprint(), pairs)),
        }
    }

    /// The number of distinct articles.
    pub fn article_count(&self) -> u64 {
        match &self.held {
            Held::Stored(artifact, _) => artifact.counts().get("articles"),
            Held::Listed(pairs) => pairs
                .chunk_by(|a, b| (a.part, a.record) == (b.part, b.record))
                .count() as u64,
        }
    }

    /// The records of one part, in order, each with its labels.
    pub fn records(&self, part: usize) -> Result<Vec<(u32, Vec<usize>)>, StoreError> {
        let mut found = Vec::new();
        match &self.held {
            Held::Listed(pairs) => {
                let rest = &pairs[pairs.partition_point(|pair| pair.part < part)..];
                found.extend(
                    rest.iter()
                        .take_while(|pair| pair.part == part)
                        .map(|pair| (pair.record, pair.label)),
                );
            }
            Held::Stored(artifact, index) => {
                for file in artifact.shards()[part].parts_of(Candidate::NAME) {
                    let rows = artifact.read::<Candidate>(file)?;
                    found.extend(
                        rows.iter()
                            .filter_map(|row| Some((row.record, *index.get(&row.label)?))),
                    );
                }
            }
        }
        let by_record = found.chunk_by(|a, b| a.0 == b.0);
        Ok(by_record
            .map(|pairs| (pairs[0].0, pairs.iter().map(|pair| pair.1).collect()))
            .collect())
    }

    /// The articles of one part, in order, and the labels of each.
    pub fn articles(&self, part: usize) -> Result<(Vec<Document>, Vec<Vec<usize>>), StoreError> {
        let mut labels: HashMap<_, _> = self.records(part)?.into_iter().collect();
        let documents = if labels.is_empty() {
            Vec::new()
        } else {
            self.corpus.documents(&self.corpus.parts()[part])?
        };
        Ok(documents
            .into_iter()
            .filter_map(|document| {
                labels
                    .remove(&document.record)
                    .map(|found| (document, found))
            })
            .unzip())
    }
}
