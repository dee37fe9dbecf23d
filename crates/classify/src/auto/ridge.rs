//! Ridge regression on articles' words, headings and vectors: what do the articles like this one have?

use std::{collections::BTreeMap, sync::Arc};

use linfa_linalg::cholesky::InverseC;
use litlabel_core::{dot, normalize};
use ndarray::{Array1, Array2};
use serde::{Deserialize, Serialize};

use crate::tfidf::{Bag, sparse_dot};

/// Beside 1 for the words and 1 for the headings.
const VECTOR_WEIGHT: f32 = 0.5;

/// What articles are compared by.
#[derive(Clone, Debug, Default)]
pub(super) struct Representation {
    pub words: Arc<Bag>,
    pub headings: Bag,
    /// The mean of its sentences' vectors. Empty if it was not embedded.
    pub vector: Arc<Vec<f32>>,
}

pub(super) struct Target<'a> {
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
    /// The mean of the targets' values. Estimates are given beside it.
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

fn centre_of(targets: &[Target<'_>]) -> Vec<f32> {
    let vectors: Vec<_> = targets
        .iter()
        .map(|target| &target.article.vector)
        .filter(|found| !found.is_empty())
        .collect();
    let width = vectors.first().map_or(0, |vector| vector.len());
    (0..width)
        .map(|column| {
            vectors.iter().map(|vector| vector[column]).sum::<f32>() / vectors.len() as f32
        })
        .collect()
}

/// For each key of some bags, the bags that have it, by their index and with their value.
struct Postings(BTreeMap<u64, Vec<(usize, f32)>>);

impl Postings {
    fn of<'a>(bags: impl Iterator<Item = &'a Bag>) -> Self {
        let mut postings = BTreeMap::<_, Vec<_>>::new();
        for (row, bag) in bags.enumerate() {
            for &(key, value) in bag {
                postings.entry(key).or_default().push((row, value));
            }
        }
        Self(postings)
    }

    fn add_products(&self, kernel: &mut Array2<f64>) {
        for rows in self.0.values() {
            for &(row, value) in rows {
                for &(column, other) in rows {
                    kernel[[row, column]] += f64::from(value * other);
                }
            }
        }
    }

    fn weighted_sum(&self, weights: &Array1<f64>) -> Bag {
        let sum = |rows: &[(usize, f32)]| {
            rows.iter()
                .map(|&(row, value)| weights[row] as f32 * value)
                .sum()
        };
        self.0.iter().map(|(&key, rows)| (key, sum(rows))).collect()
    }
}

impl RidgeModel {
    pub fn fit(targets: &[Target<'_>]) -> RidgeFit {
        if targets.is_empty() {
            return RidgeFit {
                model: Self::default(),
                mean: 0.0,
                left_out: Vec::new(),
            };
        }
        let centre = centre_of(targets);
        let rows = targets
            .iter()
            .flat_map(|target| centred(&target.article.vector, &centre))
            .map(f64::from);
        let vectors = Array2::from_shape_vec((targets.len(), centre.len()), rows.collect())
            .expect("rows of one width");
        let words = Postings::of(targets.iter().map(|target| &*target.article.words));
        let headings = Postings::of(targets.iter().map(|target| &target.article.headings));

        let mut kernel = vectors.dot(&vectors.t()) * f64::from(VECTOR_WEIGHT);
        words.add_products(&mut kernel);
        headings.add_products(&mut kernel);
        for (index, target) in targets.iter().enumerate() {
            kernel[[index, index]] += target.penalty;
        }
        let inverse = kernel
            .invc()
            .expect("a kernel with a ridge is positive definite");

        let mean = targets.iter().map(|target| target.value).sum::<f32>() / targets.len() as f32;
        let deviations: Array1<f64> = targets
            .iter()
            .map(|target| f64::from(target.value - mean))
            .collect();
        let duals = inverse.dot(&deviations);
        let left_out = &deviations - &duals / &inverse.diag();
        let model = Self {
            words: words.weighted_sum(&duals),
            headings: headings.weighted_sum(&duals),
            vector: duals
                .dot(&vectors)
                .iter()
                .map(|&weight| weight as f32 * VECTOR_WEIGHT)
                .collect(),
            centre,
        };
        RidgeFit {
            model,
            mean,
            left_out: left_out.iter().map(|&value| value as f32).collect(),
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
            .map(|(article, value)| Target {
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
