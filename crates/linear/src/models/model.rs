//! A fitted linear classifier.

use ndarray::NdFloat;
use serde::{Deserialize, Serialize};

use crate::sparse::dense_dot;

/// Turns a logit into a probability.
pub fn sigmoid<F: NdFloat>(logit: F) -> F {
    F::one() / (F::one() + (-logit).exp())
}

/// A linear classifier.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LinearModel {
    /// One for each column.
    pub weights: Vec<f32>,
    /// The decision value of a row of zeros.
    pub intercept: f32,
}

impl LinearModel {
    /// The decision value, which is above 0 for the positive class. A logistic regression's is a
    /// logit.
    pub fn decide(&self, row: &[(u32, f32)]) -> f32 {
        self.intercept + dense_dot(row, &self.weights)
    }
}
