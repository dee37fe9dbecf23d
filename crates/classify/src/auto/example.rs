//! The articles that one label's model is fitted on.

use litlabel_core::{DocId, Document};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::{
    analysis::Analysis,
    counts::{EarlierCounts, LaterCounts},
    features::{DescriptionFeatures, PairFeatures},
    meaning::{ArticleVectors, LabelVectors},
    profiles::Profiles,
    ridge::Representation,
};

/// Later articles are divided into this many folds, so that each can be scored without its own
/// label.
pub(super) const FOLDS: usize = 2;
const FOLD_SEED: u64 = 0x666f_6c64;

pub(super) fn fold_of(document: &Document) -> usize {
    (document.doc_id.rank(FOLD_SEED) % FOLDS as u64) as usize
}

/// One article, as one label's model sees it.
#[derive(Clone, Debug)]
pub(super) struct Example {
    /// Tells the article from all others, and from its own revisions.
    pub revision: u64,
    pub features: PairFeatures,
    pub representation: Representation,
}

impl Example {
    pub fn new(
        profiles: &Profiles<'_>,
        label_vectors: &LabelVectors,
        label: usize,
        analysis: &Analysis<'_>,
        vectors: &ArticleVectors<'_>,
    ) -> Self {
        let document = analysis.document;
        let features = analysis.features(label);
        let meaning = label_vectors.features(label, features.compared_host, vectors);
        Self {
            revision: xxh3_64_with_seed(document.source.as_bytes(), document.record.into()),
            features: PairFeatures {
                meaning,
                ..features
            },
            representation: Representation {
                words: analysis.words.clone(),
                headings: profiles
                    .lexicon
                    .bag_of_headings(analysis.other_headings(label)),
                vector: vectors.mean.clone(),
            },
        }
    }
}

/// What is known of an earlier article beforehand.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Answer {
    Verdict(bool),
    /// NLM maps it to the label.
    Moved,
}

#[derive(Clone, Debug)]
pub(super) struct EarlierExample {
    pub doc_id: DocId,
    pub example: Example,
    /// How many articles it stands for.
    pub weight: f32,
    pub answer: Option<Answer>,
}

#[derive(Clone, Debug)]
pub(super) struct LaterExample {
    pub doc_id: DocId,
    pub title: Option<String>,
    pub representation: Representation,
    pub has_label: bool,
}

#[derive(Clone, Debug, Default)]
pub(super) struct LaterSample {
    pub counts: LaterCounts,
    pub examples: Vec<LaterExample>,
}

/// All that one label's model is fitted on.
#[derive(Clone, Debug)]
pub(super) struct LabelSample {
    /// By the compared host.
    pub descriptions: Vec<DescriptionFeatures>,
    pub counts: EarlierCounts,
    pub earlier: Vec<EarlierExample>,
    pub later: [LaterSample; FOLDS],
}
