//! Ridge regression on articles' words, headings and vectors: what do the articles like this one
//! have?

use std::sync::Arc;

use litlabel_core::{dot, normalize};
use litlabel_linear::{Bag, RidgeRow, fit_ridge, sparse_dot};
use serde::{Deserialize, Serialize};

/// How much the vectors count in the kernel, where the words and the headings count 1 each.
const VECTOR_WEIGHT: f32 = 0.5;

/// What articles are compared by.
#[derive(Clone, Debug, Default)]
pub(super) struct Representation {
    pub words: Arc<Bag>,
    pub headings: Bag,
    /// The mean of its sentences' vectors. Empty if it was not embedded.
    pub vector: Arc<Vec<f32>>,
}

/// An article, with the value to estimate from it.
pub(super) struct RidgeTarget<'a> {
    pub article: &'a Representation,
    pub value: f32,
    /// The ridge: the higher, the less closely it is fitted.
    pub penalty: f64,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct RidgeModel {
    words: Bag,
    headings: Bag,
    vector: Vec<f32>,
    /// The mean of the targets' vectors.
    centre: Vec<f32>,
}

pub(super) struct RidgeFit {
    pub model: RidgeModel,
    /// The mean of the targets' values. Estimates are differences from it.
    pub mean: f32,
    /// Each target's estimate from the others alone, so that none can confirm itself.
    pub left_out: Vec<f32>,
}

/// The direction in which a vector lies from a centre. Zeros if there is none.
pub(super) fn centred(vector: &[f32], centre: &[f32]) -> Vec<f32> {
    /// A smaller difference is a rounding error.
    const LEAST_SQUARED_DISTANCE: f32 = 1e-6;
    let mut difference: Vec<_> = vector
        .iter()
        .zip(centre)
        .map(|(value, centre)| value - centre)
        .collect();
    if dot(&difference, &difference) < LEAST_SQUARED_DISTANCE {
        return vec![0.0; centre.len()];
    }
    normalize(&mut difference);
    difference
}

fn centre_of(targets: &[RidgeTarget<'_>]) -> Vec<f32> {
    let vectors: Vec<_> = targets
        .iter()
        .map(|target| &target.article.vector)
        .filter(|vector| !vector.is_empty())
        .collect();
    let width = vectors.first().map_or(0, |vector| vector.len());
    (0..width)
        .map(|column| {
            vectors.iter().map(|vector| vector[column]).sum::<f32>() / vectors.len() as f32
        })
        .collect()
}

impl RidgeModel {
    pub fn fit(targets: &[RidgeTarget<'_>]) -> RidgeFit {
        if targets.is_empty() {
            return RidgeFit {
                model: Self::default(),
                mean: 0.0,
                left_out: Vec::new(),
            };
        }
        let centre = centre_of(targets);
        let mut rows = Vec::new();
        for target in targets {
            let article = target.article;
            rows.push(RidgeRow {
                bags: [&*article.words, &article.headings],
                dense: centred(&article.vector, &centre),
                target: target.value,
                penalty: target.penalty,
            });
        }
        let fit = fit_ridge(&rows, VECTOR_WEIGHT);
        let [words, headings] = fit.bag_weights;
        RidgeFit {
            model: Self {
                words,
                headings,
                vector: fit.dense_weights,
                centre,
            },
            mean: fit.mean,
            left_out: fit.left_out,
        }
    }

    pub fn centre(&self) -> &[f32] {
        &self.centre
    }

    /// How far above the targets' mean the article's value is likely to be.
    pub fn estimate(&self, article: &Representation) -> f32 {
        sparse_dot(&article.words, &self.words)
            + sparse_dot(&article.headings, &self.headings)
            + dot(&centred(&article.vector, &self.centre), &self.vector)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_target_is_estimated_as_if_it_had_been_left_out() {
        let mut rng = fastrand::Rng::with_seed(4);
        let mut article = |_| Representation {
            words: vec![(rng.u64(..4), 0.8), (4 + rng.u64(..4), 0.6)].into(),
            headings: vec![(rng.u64(..3), 1.0)],
            ..Representation::default()
        };
        let articles: Vec<_> = (0..21).map(&mut article).collect();
        // The last has the mean value, so that leaving it out does not move the mean.
        let values = [0.0, 1.0].repeat(10).into_iter().chain([0.5]);
        let targets: Vec<_> = articles
            .iter()
            .zip(values)
            .map(|(article, value)| RidgeTarget {
                article,
                value,
                penalty: 2.0,
            })
            .collect();

        let fresh = RidgeModel::fit(&targets[..20])
            .model
            .estimate(&articles[20]);
        let left_out = RidgeModel::fit(&targets).left_out[20];
        assert!(
            fresh.abs() > 0.01 && (left_out - fresh).abs() < 1e-5,
            "{left_out} {fresh}"
        );
    }
}
