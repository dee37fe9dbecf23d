//! What the articles that NLM has indexed since a label's introduction teach about it.

use litlabel_core::{DocId, dot};
use serde::{Deserialize, Serialize};

use super::{
    counts::LaterCounts,
    example::LaterSample,
    features::LikenessFeatures,
    ridge::{Representation, RidgeModel, RidgeTarget, centred},
};

/// The penalty of the ridge regression.
const PENALTY: f64 = 1.0;
/// This many of the positives are kept, to be compared with and shown.
const MOST_EXEMPLARS: usize = 30;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct LaterModel {
    pub counts: LaterCounts,
    ridge: RidgeModel,
    exemplars: Vec<Exemplar>,
}

/// A later article that carries the label.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Exemplar {
    pub doc_id: DocId,
    pub title: Option<String>,
    /// From the centre of all later examples.
    direction: Vec<f32>,
}

/// The exemplar that an article is nearest to.
pub(super) struct Nearest<'a> {
    pub exemplar: &'a Exemplar,
    pub cosine: f32,
}

impl LaterModel {
    pub fn fit(samples: &[&LaterSample]) -> Self {
        let counts = samples
            .iter()
            .fold(LaterCounts::default(), |sum, sample| sum + sample.counts);
        if counts.positives() == 0 {
            return Self {
                counts,
                ..Self::default()
            };
        }
        let examples = || samples.iter().flat_map(|sample| &sample.examples);
        let targets = examples().map(|example| RidgeTarget {
            article: &example.representation,
            value: example.has_label.into(),
            penalty: PENALTY,
        });
        let ridge = RidgeModel::fit(&targets.collect::<Vec<_>>()).model;

        let mut positives: Vec<_> = examples().filter(|example| example.has_label).collect();
        positives.sort_by_key(|example| example.doc_id.rank(0));
        let exemplars = positives
            .into_iter()
            .take(MOST_EXEMPLARS)
            .map(|example| Exemplar {
                doc_id: example.doc_id.clone(),
                title: example.title.clone(),
                direction: centred(&example.representation.vector, ridge.centre()),
            });
        Self {
            counts,
            exemplars: exemplars.collect(),
            ridge,
        }
    }

    pub fn nearest(&self, article: &Representation) -> Option<Nearest<'_>> {
        let direction = centred(&article.vector, self.ridge.centre());
        let cosines = self.exemplars.iter().map(|exemplar| Nearest {
            exemplar,
            cosine: dot(&exemplar.direction, &direction),
        });
        cosines.max_by(|a, b| a.cosine.total_cmp(&b.cosine))
    }

    pub fn likeness(&self, article: &Representation) -> LikenessFeatures {
        let Some(Nearest { cosine, .. }) = self.nearest(article) else {
            return LikenessFeatures::default();
        };
        let estimate = self.ridge.estimate(article);
        LikenessFeatures {
            likeness_to_later: estimate,
            likeness_above_mean: estimate.max(0.0),
            nearest_later_positive: cosine,
        }
    }
}
