//! A labelled corpus as training sees it. Of the test split it reads only what keeps it out of training,
//! and the labels' names.

use std::collections::{BTreeSet, HashSet};

use litlabel_core::{Advice, DocId, Document, Progress, Split};
use litlabel_store::{Corpus, Fingerprint};
use serde::{Deserialize, Serialize};

use crate::TrainError;

/// Where the corpus has no dev split, one in this many training articles becomes a dev article.
const DEV_ONE_IN: usize = 10;
/// The same for every run, so that runs can be compared and combined. Its bytes spell `dev`.
const SPLIT_SEED: u64 = 0x0064_6576;
const MOST_LABELS: usize = 1000;
/// A warning names this many articles, and counts the rest.
const IDS_SHOWN: usize = 3;

/// Which part of a corpus to learn.
#[derive(Clone, Debug, Default)]
pub struct DataSelection {
    /// Only these labels; all if empty.
    pub labels: Vec<String>,
    /// At most so many training articles.
    pub limit: Option<usize>,
}

/// An article with its gold labels.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct LabelledText {
    pub text: String,
    pub text_hash: u64,
    /// For each of [`TrainingData::labels`], whether the article has it.
    pub gold: Vec<bool>,
}

/// The indexes of two labels, the lower first. It is stored as an array.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct LabelPair {
    pub labels: [usize; 2],
}

impl LabelPair {
    pub fn contains(self, label: usize) -> bool {
        self.labels.contains(&label)
    }

    /// Whether an article with these gold labels has both.
    pub fn is_in(self, gold: &[bool]) -> bool {
        self.labels.iter().all(|&label| gold[label])
    }
}

/// Training and dev articles.
#[derive(Clone, Debug, Default)]
pub struct TrainingData {
    /// In alphabetical order.
    pub labels: Vec<String>,
    pub(crate) train: Vec<LabelledText>,
    pub(crate) dev: Vec<LabelledText>,
    /// What the user should know about them.
    pub warnings: Vec<String>,
}

impl TrainingData {
    /// Articles in no split count as training articles.
    pub fn read(
        corpus: &Corpus,
        selection: &DataSelection,
        progress: &dyn Progress,
    ) -> Result<Self, TrainError> {
        let articles = CorpusArticles::read(corpus, progress)?;
        let mut data = Self {
            labels: choose_labels(corpus.name(), &articles.live, selection)?,
            ..Self::default()
        };
        data.add_articles(articles, progress)?;
        data.hold_out_dev();
        if let Some(limit) = selection.limit {
            data.train.truncate(limit);
        }

        let unseen: Vec<_> = (0..data.labels.len())
            .filter(|&label| data.positives(label) == 0)
            .map(|label| data.labels[label].as_str())
            .collect();
        if unseen.len() == data.labels.len() {
            return Err(TrainError::Unsuitable {
                problem: format!(
                    "corpus `{}` has no labelled article left to train on, beside those for dev and test",
                    corpus.name()
                ),
                advice: Some(Advice::ImportTrainingArticles),
            });
        }
        if !unseen.is_empty() {
            let unseen = unseen.join(", ");
            data.warnings.push(format!(
                "labels with no training example are never predicted: {unseen}"
            ));
        }
        Ok(data)
    }

    /// Sorts the articles into training and dev, and warns of those that it leaves out.
    fn add_articles(
        &mut self,
        articles: CorpusArticles,
        progress: &dyn Progress,
    ) -> Result<(), TrainError> {
        let is_test = |document: &&Document| document.split == Some(Split::Test);
        let test_texts: HashSet<_> = articles
            .live
            .iter()
            .filter(is_test)
            .filter_map(|document| document.text_hash)
            .collect();
        let mut leaked = articles.in_train_and_test;
        let mut unusable = BTreeSet::new();

        for document in articles.live.iter().filter(|document| !is_test(document)) {
            progress.check()?;
            let (Some(text_hash), Some(own_labels)) = (document.text_hash, labels_of(document))
            else {
                unusable.insert(document.doc_id.clone());
                continue;
            };
            if test_texts.contains(&text_hash) || leaked.contains(&document.doc_id) {
                leaked.insert(document.doc_id.clone());
                continue;
            }
            let has = |label: &String| own_labels.iter().any(|own| is_same_label(own, label));
            let example = LabelledText {
                text: document.text(),
                text_hash,
                gold: self.labels.iter().map(has).collect(),
            };
            if document.split == Some(Split::Dev) {
                self.dev.push(example);
            } else {
                self.train.push(example);
            }
        }
        self.warn_of_left_out(&leaked, "in both training and test, by id or text");
        self.warn_of_left_out(&unusable, "without text or without known labels");
        Ok(())
    }

    fn warn_of_left_out(&mut self, ids: &BTreeSet<DocId>, reason: &str) {
        if ids.is_empty() {
            return;
        }
        let shown: Vec<_> = ids.iter().take(IDS_SHOWN).map(DocId::as_str).collect();
        let mut warning = format!(
            "articles {reason}, are not trained on: {}",
            shown.join(", ")
        );
        if ids.len() > IDS_SHOWN {
            warning += &format!(" and {} more", ids.len() - IDS_SHOWN);
        }
        self.warnings.push(warning);
    }

    /// Makes a dev split if there is none, and keeps its texts out of training.
    fn hold_out_dev(&mut self) {
        if self.dev.is_empty() {
            let dev_count = self.train.len().div_ceil(DEV_ONE_IN);
            self.dev = self.train.drain(..dev_count).collect();
        }
        let dev_texts: HashSet<_> = self.dev.iter().map(|example| example.text_hash).collect();
        self.train
            .retain(|example| !dev_texts.contains(&example.text_hash));
    }

    /// The number of training articles.
    pub fn train_count(&self) -> usize {
        self.train.len()
    }

    /// The number of dev articles.
    pub fn dev_count(&self) -> usize {
        self.dev.len()
    }

    /// How many training articles have this label.
    pub(crate) fn positives(&self, label: usize) -> usize {
        self.train
            .iter()
            .filter(|example| example.gold[label])
            .count()
    }

    /// The same articles with these labels alone.
    pub(crate) fn with_only(&self, labels: &[usize]) -> Self {
        let narrow = |example: &LabelledText| LabelledText {
            gold: labels.iter().map(|&label| example.gold[label]).collect(),
            ..example.clone()
        };
        Self {
            labels: labels
                .iter()
                .map(|&label| self.labels[label].clone())
                .collect(),
            train: self.train.iter().map(narrow).collect(),
            dev: self.dev.iter().map(narrow).collect(),
            warnings: Vec::new(),
        }
    }

    pub(crate) fn fingerprint(&self) -> Fingerprint {
        Fingerprint::of(&(&self.labels, &self.train, &self.dev))
    }

    /// The pairs whose joint articles are more than this share of the rarer label's.
    pub(crate) fn frequent_pairs(&self, share: f64) -> Vec<LabelPair> {
        let mut pairs = Vec::new();
        for a in 0..self.labels.len() {
            for b in a + 1..self.labels.len() {
                let pair = LabelPair { labels: [a, b] };
                let joint = self
                    .train
                    .iter()
                    .filter(|example| pair.is_in(&example.gold));
                let rarer = self.positives(a).min(self.positives(b));
                if joint.count() as f64 / rarer as f64 > share {
                    pairs.push(pair);
                }
            }
        }
        pairs
    }
}

struct CorpusArticles {
    /// Those that no later record replaces, in a random order that is the same for every run.
    live: Vec<Document>,
    /// The ids that were imported into both splits, although only the later record is live.
    in_train_and_test: BTreeSet<DocId>,
}

impl CorpusArticles {
    fn read(corpus: &Corpus, progress: &dyn Progress) -> Result<Self, TrainError> {
        let mut live = Vec::new();
        let mut train_ids = HashSet::new();
        let mut test_ids = HashSet::new();
        for part in corpus.parts() {
            progress.check()?;
            for document in corpus.artifact().read::<Document>(&part.part)? {
                if matches!(document.split, Some(Split::Train) | None) {
                    train_ids.insert(document.doc_id.clone());
                } else if document.split == Some(Split::Test) {
                    test_ids.insert(document.doc_id.clone());
                }
                if part.superseded.binary_search(&document.record).is_err() {
                    live.push(document);
                }
            }
        }
        live.sort_by_cached_key(|document| {
            (document.doc_id.rank(SPLIT_SEED), document.doc_id.clone())
        });
        Ok(Self {
            live,
            in_train_and_test: train_ids.intersection(&test_ids).cloned().collect(),
        })
    }
}

/// An article's own labels, or else its MeSH headings. Gives `None` if nobody has labelled it.
fn labels_of(document: &Document) -> Option<&[String]> {
    match &document.own_labels {
        Some(labels) => Some(labels),
        None if document.headings.is_some() => Some(&document.heading_names),
        None => None,
    }
}

/// Letter case does not make another label.
fn is_same_label(a: &str, b: &str) -> bool {
    let a = a.chars().flat_map(char::to_lowercase);
    let b = b.chars().flat_map(char::to_lowercase);
    a.eq(b)
}

fn choose_labels(
    corpus: &str,
    documents: &[Document],
    selection: &DataSelection,
) -> Result<Vec<String>, TrainError> {
    let mut labels: BTreeSet<_> = documents.iter().filter_map(labels_of).flatten().collect();
    // Of the spellings of one label, the first in alphabetical order stays.
    let mut seen = HashSet::new();
    labels.retain(|label| seen.insert(label.to_lowercase()));

    for wanted in &selection.labels {
        if !labels.iter().any(|label| is_same_label(label, wanted)) {
            return Err(TrainError::Unsuitable {
                problem: format!("the label `{wanted}` has no example in corpus `{corpus}`"),
                advice: None,
            });
        }
    }
    if !selection.labels.is_empty() {
        labels.retain(|label| {
            selection
                .labels
                .iter()
                .any(|wanted| is_same_label(label, wanted))
        });
    }
    match labels.len() {
        0 => Err(TrainError::Unsuitable {
            problem: format!("no article of corpus `{corpus}` has a label"),
            advice: Some(Advice::NameLabelColumns),
        }),
        1..=MOST_LABELS => Ok(labels.into_iter().cloned().collect()),
        count => Err(TrainError::Unsuitable {
            problem: format!(
                "corpus `{corpus}` has {count} labels, and a model at most {MOST_LABELS}"
            ),
            advice: Some(Advice::ChooseLabels),
        }),
    }
}
