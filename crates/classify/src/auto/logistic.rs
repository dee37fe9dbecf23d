//! Logistic regression on a few dense features, drawn towards weights that are already known.

use linfa_linalg::cholesky::InverseC;
use ndarray::{Array1, Array2, Axis};

const MOST_STEPS: usize = 50;
/// Keeps the weight of a feature that hardly varies in place.
const LEAST_VARIANCE: f64 = 0.01;

pub(super) fn sigmoid(logit: f32) -> f32 {
    1.0 / (1.0 + (-logit).exp())
}

pub(super) fn logit(probability: f32) -> f32 {
    let probability = probability.clamp(1e-3, 1.0 - 1e-3);
    (probability / (1.0 - probability)).ln()
}

/// Features, of which the first is 1; the class; and the row's weight.
pub(super) type Row = (Vec<f32>, bool, f32);

/// Each weight's distance from `prior` (zero where that is empty) costs `strength` times its feature's
/// variance, so that the features' units do not matter. The intercept's costs `anchor`.
pub(super) fn fit(rows: &[Row], prior: &[f32], strength: f64, anchor: f64) -> Vec<f32> {
    let Some(width) = rows.first().map(|row| row.0.len()) else { return prior.to_vec() };
    let features = Array2::from_shape_fn((rows.len(), width), |(row, column)| f64::from(rows[row].0[column]));
    let [classes, weights] =
        [|row: &Row| f64::from(row.1), |row: &Row| f64::from(row.2)].map(|of| Array1::from_iter(rows.iter().map(of)));
    let prior = Array1::from_shape_fn(width, |column| prior.get(column).map_or(0.0, |&weight| f64::from(weight)));
    let offsets = features.dot(&prior);
    // With centred features, the intercept's change is that of the mean logit.
    let mut means = features.sum_axis(Axis(0)) / rows.len() as f64;
    means[0] = 0.0;
    let features = features - &means;
    let mut costs = (features.var_axis(Axis(0), 0.0) + LEAST_VARIANCE) * strength;
    costs[0] = anchor;

    let loss = |change: &Array1<f64>| {
        let logits = features.dot(change) + &offsets;
        let losses = logits.mapv(|logit| logit.max(0.0) + (-logit.abs()).exp().ln_1p()) - &logits * &classes;
        losses.dot(&weights) + (change * change).dot(&costs) / 2.0
    };
    let mut change = Array1::zeros(width);
    for _ in 0..MOST_STEPS {
        let probabilities = (features.dot(&change) + &offsets).mapv(|logit| 1.0 / (1.0 + (-logit).exp()));
        let gradient = ((&probabilities - &classes) * &weights).dot(&features) + &change * &costs;
        let curvature = (&probabilities * (1.0 - &probabilities) * &weights).insert_axis(Axis(1));
        let Ok(inverse) = (features.t().dot(&(&features * &curvature)) + Array2::from_diag(&costs)).invc() else {
            break;
        };
        let (step, before) = (inverse.dot(&gradient), loss(&change));
        let mut tries = (0..20).map(|halvings| &change - &step / f64::from(1 << halvings));
        match tries.find(|next| loss(next) < before - 1e-7) {
            Some(next) => change = next,
            None => break,
        }
    }
    change[0] -= change.dot(&means);
    (prior + change).iter().map(|&weight| weight as f32).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_weak_penalty_gives_the_observed_odds_and_a_strong_one_the_prior() {
        let rows = [(0.0, true, 1.0), (0.0, false, 4.0), (1.0, true, 3.0), (1.0, false, 1.0)]
            .map(|(x, class, weight)| (vec![1.0, x], class, weight));
        let near = |found: Vec<f32>, expected: [f32; 2]| {
            assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-3), "{found:?}")
        };
        near(fit(&rows, &[], 1e-6, 1e-6), [0.25_f32.ln(), 12_f32.ln()]);
        near(fit(&rows, &[9.0, -7.0], 1e-6, 1e-6), [0.25_f32.ln(), 12_f32.ln()]);
        near(fit(&rows, &[0.5, -2.0], 1e7, 1e7), [0.5, -2.0]);
    }
}
