//! Moves one label's scores towards a curator's verdicts: a logistic regression that is held to change little.

use linfa_linalg::cholesky::InverseC;
use ndarray::{Array1, Array2, Axis};
use serde::{Deserialize, Serialize};

/// What a squared unit of the shift, the slope and the neighbours' weight costs, beside the verdicts' log loss.
const PENALTIES: [f64; 3] = [0.7, 12.0, 0.15];
const STEPS: usize = 200;

/// An article's scores before the correction.
#[derive(Clone, Copy, Debug)]
pub(super) struct Uncorrected {
    pub logit: f32,
    /// See [`super::features::NeighbourFeatures::neighbours`]. Verdicts are among what it is estimated from.
    pub neighbours: f32,
}

impl Uncorrected {
    fn terms(self) -> [f32; 3] {
        [1.0, self.logit, self.neighbours]
    }
}

/// What is added to a logit.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Correction {
    shift: f32,
    slope: f32,
    neighbours: f32,
}

impl Correction {
    pub fn fit(verdicts: &[(Uncorrected, bool)]) -> Self {
        let terms = Array2::from_shape_fn((verdicts.len(), 3), |(row, term)| {
            f64::from(verdicts[row].0.terms()[term])
        });
        let offsets: Array1<f64> = verdicts
            .iter()
            .map(|(scores, _)| f64::from(scores.logit))
            .collect();
        let classes: Array1<f64> = verdicts
            .iter()
            .map(|&(_, verdict)| f64::from(verdict))
            .collect();
        let penalties = Array1::from(PENALTIES.to_vec());

        // The loss never curves more than this, so no step can overshoot.
        let hessian_bound = terms.t().dot(&terms) / 4.0 + Array2::from_diag(&penalties);
        let inverse = hessian_bound
            .invc()
            .expect("penalties make it positive definite");
        let mut weights = Array1::zeros(terms.len_of(Axis(1)));
        for _ in 0..STEPS {
            let probabilities =
                (terms.dot(&weights) + &offsets).mapv(|logit: f64| 1.0 / (1.0 + (-logit).exp()));
            let gradient = (probabilities - &classes).dot(&terms) + &penalties * &weights;
            weights -= &inverse.dot(&gradient);
        }
        Self {
            shift: weights[0] as f32,
            slope: weights[1] as f32,
            neighbours: weights[2] as f32,
        }
    }

    /// The corrected logit.
    pub fn apply(self, scores: Uncorrected) -> f32 {
        scores.logit + self.shift + self.slope * scores.logit + self.neighbours * scores.neighbours
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_verdict_changes_nothing_and_many_give_their_own_odds() {
        let scores = Uncorrected {
            logit: -2.0,
            neighbours: 0.1,
        };
        assert_eq!(Correction::fit(&[]).apply(scores), -2.0);
        let three_in_four: Vec<_> = (0..4000).map(|number| (scores, number % 4 != 0)).collect();
        assert!((Correction::fit(&three_in_four).apply(scores) - 3.0_f32.ln()).abs() < 0.01);
    }
}
