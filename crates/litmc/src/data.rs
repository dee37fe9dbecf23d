//! A labelled corpus as training sees it. Of the test split it reads only what keeps it out of training,
//! and the labels' names.

use std::collections::{BTreeSet, HashMap, HashSet};

use litlabel_core::{DocId, Document, Split};
use litlabel_store::{Corpus, Fingerprint};
use serde::Serialize;

use crate::TrainError;

/// One in so many training articles becomes a dev article where the corpus has none.
const DEV_SHARE: usize = 10;
/// The same for every run, so that runs can be compared and combined.
const SPLIT_SEED: u64 = 0x0064_6576;
const MOST_LABELS: usize = 1000;

/// Which part of a corpus to learn.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    /// Only these labels; all if empty.
    pub labels: Vec<String>,
    /// At most so many training articles.
    pub limit: Option<usize>,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Example {
    pub text: String,
    pub text_hash: u64,
    /// For each of [`Data::labels`].
    pub gold: Vec<bool>,
}

/// Training and dev articles.
#[derive(Clone, Debug, Default)]
pub struct Data {
    /// In alphabetical order.
    pub labels: Vec<String>,
    pub(crate) train: Vec<Example>,
    pub(crate) dev: Vec<Example>,
    /// What the user should know about them.
    pub warnings: Vec<String>,
}

fn labels_of(document: &Document) -> Option<&[String]> {
    document.own_labels.as_deref().or(document
        .headings
        .as_ref()
        .map(|_| &document.heading_names[..]))
}

/// Letter case does not make another label.
fn same(a: &str, b: &str) -> bool {
    a.chars()
        .flat_map(char::to_lowercase)
        .eq(b.chars().flat_map(char::to_lowercase))
}

fn some_of(ids: &BTreeSet<DocId>) -> String {
    let shown: Vec<_> = ids.iter().take(3).map(DocId::as_str).collect();
    format!(
        "{}{}",
        shown.join(", "),
        if ids.len() > 3 {
            format!(" and {} more", ids.len() - 3)
        } else {
            String::new()
        }
    )
}

impl Data {
    /// Articles in no split count as training articles.
    pub fn read(corpus: &Corpus, selection: &Selection) -> Result<Self, TrainError> {
        let (mut documents, mut splits) = (Vec::new(), HashMap::<DocId, [bool; 2]>::new());
        for part in corpus.parts() {
            // Replaced records too: an id that was imported into two splits is live in the later alone.
            for document in corpus.artifact().read::<Document>(&part.part)? {
                if let Some(side) = [Split::Train, Split::Test]
                    .iter()
                    .position(|split| document.split == Some(*split))
                {
                    splits.entry(document.doc_id.clone()).or_default()[side] = true;
                }
                documents.extend(
                    part.superseded
                        .binary_search(&document.record)
                        .is_err()
                        .then_some(document),
                );
            }
        }
        documents.sort_by_cached_key(|document| {
            (document.doc_id.rank(SPLIT_SEED), document.doc_id.clone())
        });
        let mut data = Self {
            labels: choose_labels(corpus, &documents, selection)?,
            ..Self::default()
        };
        let texts = |documents: &[Document], split| {
            HashSet::<u64>::from_iter(
                documents
                    .iter()
                    .filter(|found| found.split == Some(split))
                    .filter_map(|found| found.text_hash),
            )
        };
        let tested = texts(&documents, Split::Test);

        let mut leaked: BTreeSet<_> = splits
            .into_iter()
            .filter(|(_, sides)| *sides == [true; 2])
            .map(|(id, _)| id)
            .collect();
        let mut unusable = BTreeSet::new();
        for document in documents
            .iter()
            .filter(|document| document.split != Some(Split::Test))
        {
            let (Some(text_hash), Some(carried)) = (document.text_hash, labels_of(document)) else {
                unusable.insert(document.doc_id.clone());
                continue;
            };
            if tested.contains(&text_hash) || leaked.contains(&document.doc_id) {
                leaked.insert(document.doc_id.clone());
                continue;
            }
            let example = Example {
                text: document.text(),
                text_hash,
                gold: data
                    .labels
                    .iter()
                    .map(|label| carried.iter().any(|own| same(own, label)))
                    .collect(),
            };
            if document.split == Some(Split::Dev) {
                &mut data.dev
            } else {
                &mut data.train
            }
            .push(example);
        }
        if data.dev.is_empty() {
            data.dev = data
                .train
                .drain(..data.train.len().div_ceil(DEV_SHARE))
                .collect();
        }
        let held_out: HashSet<_> = data.dev.iter().map(|example| example.text_hash).collect();
        data.train
            .retain(|example| !held_out.contains(&example.text_hash));
        data.train.truncate(selection.limit.unwrap_or(usize::MAX));

        for (ids, what) in [
            (leaked, "in both training and test, by id or text"),
            (unusable, "without text or without known labels"),
        ] {
            data.warnings.extend(
                (!ids.is_empty())
                    .then(|| format!("articles {what}, are not trained on: {}", some_of(&ids))),
            );
        }
        let unseen = Vec::from_iter(
            (0..data.labels.len())
                .filter(|&label| data.positives(label) == 0)
                .map(|label| data.labels[label].as_str()),
        );
        if unseen.len() == data.labels.len() {
            let problem = format!(
                "corpus `{}` has no labelled article left to train on, beside those for dev and test",
                corpus.name()
            );
            return Err(TrainError::Unfit(
                problem
                    + "\n  help: import some with `litlabel import articles FILE --split train`",
            ));
        }
        let warning = (!unseen.is_empty()).then(|| {
            format!(
                "labels with no training example are never predicted: {}",
                unseen.join(", ")
            )
        });
        data.warnings.extend(warning);
        Ok(data)
    }

    /// The numbers of training and dev articles.
    pub fn sizes(&self) -> (usize, usize) {
        (self.train.len(), self.dev.len())
    }

    pub(crate) fn positives(&self, label: usize) -> usize {
        self.train
            .iter()
            .filter(|example| example.gold[label])
            .count()
    }

    /// The same articles with these labels alone.
    pub(crate) fn narrowed(&self, labels: &[usize]) -> Self {
        let narrow = |example: &Example| Example {
            gold: labels.iter().map(|&label| example.gold[label]).collect(),
            ..example.clone()
        };
        let [train, dev] =
            [&self.train, &self.dev].map(|examples| examples.iter().map(narrow).collect());
        Self {
            labels: labels
                .iter()
                .map(|&label| self.labels[label].clone())
                .collect(),
            train,
            dev,
            warnings: Vec::new(),
        }
    }

    pub(crate) fn fingerprint(&self) -> Fingerprint {
        Fingerprint::of(&(&self.labels, &self.train, &self.dev))
    }

    /// The pairs whose joint articles are more than this share of the rarer label's.
    pub(crate) fn frequent_pairs(&self, share: f64) -> Vec<(usize, usize)> {
        let pairs =
            (0..self.labels.len()).flat_map(|a| (a + 1..self.labels.len()).map(move |b| (a, b)));
        let both = |a: usize, b: usize| {
            self.train
                .iter()
                .filter(|example| example.gold[a] && example.gold[b])
                .count()
        };
        pairs
            .filter(|&(a, b)| {
                both(a, b) as f64 / self.positives(a).min(self.positives(b)) as f64 > share
            })
            .collect()
    }
}

fn choose_labels(
    corpus: &Corpus,
    documents: &[Document],
    selection: &Selection,
) -> Result<Vec<String>, TrainError> {
    let mut labels: BTreeSet<_> = documents.iter().filter_map(labels_of).flatten().collect();
    let mut spellings = HashSet::new();
    labels.retain(|label| spellings.insert(label.to_lowercase()));
    let name = corpus.name();
    if let Some(missing) = selection
        .labels
        .iter()
        .find(|wanted| !labels.iter().any(|label| same(label, wanted)))
    {
        return Err(TrainError::Unfit(format!(
            "the label `{missing}` has no example in corpus `{name}`"
        )));
    }
    labels.retain(|label| {
        selection.labels.is_empty() || selection.labels.iter().any(|wanted| same(label, wanted))
    });
    match labels.len() {
        0 => Err(TrainError::Unfit(format!(
            "no article of corpus `{name}` has a label\n  help: `litlabel import articles --help` says how to name their column"
        ))),
        1..=MOST_LABELS => Ok(labels.into_iter().cloned().collect()),
        count => Err(TrainError::Unfit(format!(
            "corpus `{name}` has {count} labels, and a model at most {MOST_LABELS}\n  help: choose some with `--label`"
        ))),
    }
}
