//! Logistic regression on a few dense features, on top of logits that another model has given.
//!
//! Unlike [`crate::fit_logistic`], it is not balanced, so its logits stay calibrated, and it needs
//! neither class to occur.

use linfa_linalg::cholesky::InverseC;
use ndarray::{Array1, Array2};

use super::model::sigmoid;

const STEPS: usize = 200;

/// One observation.
#[derive(Clone, Copy, Debug)]
pub struct OffsetRow<const WIDTH: usize> {
    /// What the weights multiply.
    pub features: [f32; WIDTH],
    /// The logit when all weights are 0.
    pub offset: f32,
    /// What was observed.
    pub class: bool,
}

/// The weights that minimise the log loss plus `penalty × weight² / 2` for each. The penalties must
/// be positive.
pub fn fit_logistic_with_offsets<const WIDTH: usize>(
    rows: &[OffsetRow<WIDTH>],
    penalties: [f64; WIDTH],
) -> [f32; WIDTH] {
    let features = Array2::from_shape_fn((rows.len(), WIDTH), |(row, column)| {
        f64::from(rows[row].features[column])
    });
    let offsets: Array1<f64> = rows.iter().map(|row| f64::from(row.offset)).collect();
    let classes: Array1<f64> = rows.iter().map(|row| f64::from(row.class)).collect();
    let penalties = Array1::from(penalties.to_vec());

    // The loss never curves more than this, so no step can overshoot.
    let hessian_bound = features.t().dot(&features) / 4.0 + Array2::from_diag(&penalties);
    let inverse = hessian_bound
        .invc()
        .expect("penalties make it positive definite");
    let mut weights = Array1::<f64>::zeros(WIDTH);
    for _ in 0..STEPS {
        let probabilities = (features.dot(&weights) + &offsets).mapv(sigmoid);
        let gradient = (probabilities - &classes).dot(&features) + &penalties * &weights;
        weights -= &inverse.dot(&gradient);
    }
    std::array::from_fn(|column| weights[column] as f32)
}
