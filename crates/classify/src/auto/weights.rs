//! The three networks, what each of them reads, and their built-in weights.

use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use super::{
    features::{
        CorpusFeatures, DescriptionFeatures, IndexingFeatures, LaterFeatures, LikenessFeatures,
        MeaningFeatures, NeighbourFeatures, PairFeatures, PoolFeatures, WordingFeatures,
    },
    network::{Mismatch, ShallowNetwork, StoredNetwork},
};

/// Written by `make weights`.
pub(crate) const BUILT_IN_TEXT: &str = include_str!("../../weights.json");

static BUILT_IN: LazyLock<Weights> = LazyLock::new(|| {
    let stored = serde_json::from_str(BUILT_IN_TEXT).expect("the built-in weights are JSON");
    Weights::new(stored).expect("`make weights` has been run since the features changed")
});

#[derive(Serialize, Deserialize)]
pub(super) struct StoredWeights {
    pub screen: StoredNetwork,
    pub first: StoredNetwork,
    pub second: StoredNetwork,
}

pub(super) struct Weights {
    /// Chooses the articles to look at, from their words and headings alone.
    pub screen: ShallowNetwork,
    /// Scores an article.
    pub first: ShallowNetwork,
    /// Scores it again, knowing the first scores of the label's other articles.
    pub second: ShallowNetwork,
}

impl Weights {
    pub fn built_in() -> &'static Self {
        &BUILT_IN
    }

    fn new(stored: StoredWeights) -> Result<Self, Mismatch> {
        Ok(Self {
            screen: ShallowNetwork::new(stored.screen, &ScreenInputs::names().all())?,
            first: ShallowNetwork::new(stored.first, &FirstInputs::names().all())?,
            second: ShallowNetwork::new(stored.second, &SecondInputs::names().all())?,
        })
    }
}

/// The features that a network reads, in order.
pub(super) struct InputNames {
    pub of_pair: Vec<&'static str>,
    /// These are the same for all of a label's articles, so there are few examples of each.
    pub of_label: Vec<&'static str>,
}

impl InputNames {
    pub fn all(&self) -> Vec<&'static str> {
        [&self.of_pair[..], &self.of_label].concat()
    }
}

/// What the screen reads.
pub(super) struct ScreenInputs<'a>(pub &'a PairFeatures);

impl ScreenInputs<'_> {
    pub fn names() -> InputNames {
        InputNames {
            of_pair: [WordingFeatures::NAMES, IndexingFeatures::NAMES].concat(),
            of_label: Vec::new(),
        }
    }

    pub fn values(&self) -> Vec<f32> {
        let Self(pair) = self;
        [&pair.wording.values()[..], &pair.indexing.values()].concat()
    }
}

/// What the first network reads.
pub(super) struct FirstInputs<'a> {
    pub pair: &'a PairFeatures,
    pub likeness: LikenessFeatures,
    pub description: DescriptionFeatures,
    pub corpus: CorpusFeatures,
    pub later: LaterFeatures,
}

impl FirstInputs<'_> {
    pub fn names() -> InputNames {
        InputNames {
            of_pair: [
                WordingFeatures::NAMES,
                IndexingFeatures::NAMES,
                MeaningFeatures::NAMES,
                LikenessFeatures::NAMES,
            ]
            .concat(),
            of_label: [
                DescriptionFeatures::NAMES,
                CorpusFeatures::NAMES,
                LaterFeatures::NAMES,
            ]
            .concat(),
        }
    }

    pub fn values(&self) -> Vec<f32> {
        [
            &self.pair.wording.values()[..],
            &self.pair.indexing.values(),
            &self.pair.meaning.values(),
            &self.likeness.values(),
            &self.description.values(),
            &self.corpus.values(),
            &self.later.values(),
        ]
        .concat()
    }
}

/// What the second network reads.
pub(super) struct SecondInputs<'a> {
    pub pair: &'a PairFeatures,
    pub neighbours: NeighbourFeatures,
    pub pool: PoolFeatures,
}

impl SecondInputs<'_> {
    pub fn names() -> InputNames {
        InputNames {
            of_pair: [
                &["term", "has_host", "lacks_host"],
                NeighbourFeatures::NAMES,
            ]
            .concat(),
            of_label: PoolFeatures::NAMES.to_vec(),
        }
    }

    pub fn values(&self) -> Vec<f32> {
        let PairFeatures {
            wording, indexing, ..
        } = self.pair;
        let of_pair = [wording.term, indexing.has_host, indexing.lacks_host];
        [&of_pair[..], &self.neighbours.values(), &self.pool.values()].concat()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_built_in_weights_are_those_of_the_features() {
        assert_eq!(
            Weights::new(serde_json::from_str(BUILT_IN_TEXT).unwrap()).err(),
            None
        );
    }
}
