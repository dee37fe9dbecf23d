//! A small neural network over named features: a logistic regression, with one hidden layer beside
//! it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// The weights of one feature.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct FeatureWeights {
    /// The range of the values that it was fitted on. Others are clamped to it.
    pub low: f32,
    pub high: f32,
    /// Straight to the output.
    pub linear: f32,
    /// To each hidden unit.
    pub hidden: Vec<f32>,
}

/// A network as it is stored.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct StoredNetwork {
    pub bias: f32,
    pub hidden_bias: Vec<f32>,
    /// From each hidden unit to the output.
    pub output: Vec<f32>,
    pub inputs: BTreeMap<String, FeatureWeights>,
}

/// Stored weights that are not those of the features.
#[derive(Debug, PartialEq, thiserror::Error)]
pub(super) enum Mismatch {
    #[error("the feature `{0}` has no weights")]
    Missing(String),
    #[error("there are weights for `{0}`, which is no feature")]
    Unknown(String),
}

#[derive(Clone, Debug)]
pub(super) struct ShallowNetwork {
    bias: f32,
    hidden_bias: Vec<f32>,
    output: Vec<f32>,
    /// In the order in which values come.
    inputs: Vec<FeatureWeights>,
}

impl ShallowNetwork {
    /// A network that takes values in the order of `names`.
    pub fn new(stored: StoredNetwork, names: &[&str]) -> Result<Self, Mismatch> {
        let StoredNetwork {
            bias,
            hidden_bias,
            output,
            inputs: mut by_name,
        } = stored;
        let take = |&name: &&str| {
            by_name
                .remove(name)
                .ok_or_else(|| Mismatch::Missing(name.into()))
        };
        let inputs = names.iter().map(take).collect::<Result<_, _>>()?;
        match by_name.into_keys().next() {
            Some(name) => Err(Mismatch::Unknown(name)),
            None => Ok(Self {
                bias,
                hidden_bias,
                output,
                inputs,
            }),
        }
    }

    pub fn logit(&self, values: &[f32]) -> f32 {
        let mut logit = self.bias;
        let mut hidden = self.hidden_bias.clone();
        for (input, value) in self.inputs.iter().zip(values) {
            let value = value.clamp(input.low, input.high);
            logit += input.linear * value;
            for (unit, weight) in hidden.iter_mut().zip(&input.hidden) {
                *unit += weight * value;
            }
        }
        let activations = hidden.iter().map(|unit| unit.max(0.0));
        let outputs = activations
            .zip(&self.output)
            .map(|(activation, weight)| activation * weight);
        logit + outputs.sum::<f32>()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn stored() -> StoredNetwork {
        let input = |linear, hidden| FeatureWeights {
            low: 0.0,
            high: 2.0,
            linear,
            hidden: vec![hidden],
        };
        let inputs = [
            ("a".into(), input(1.0, -1.0)),
            ("b".into(), input(10.0, 1.0)),
        ]
        .into();
        StoredNetwork {
            bias: 0.5,
            hidden_bias: vec![0.0],
            output: vec![100.0],
            inputs,
        }
    }

    #[test]
    fn weights_follow_their_names_and_values_stay_within_the_fitted_range() {
        let network = ShallowNetwork::new(stored(), &["b", "a"]).unwrap();
        assert_eq!(network.logit(&[1.0, 2.0]), 0.5 + 10.0 + 2.0);
        assert_eq!(network.logit(&[7.0, 1.0]), 0.5 + 20.0 + 1.0 + 100.0);
    }

    #[test]
    fn weights_of_other_features_are_refused() {
        assert_eq!(
            ShallowNetwork::new(stored(), &["a", "c"]).unwrap_err(),
            Mismatch::Missing("c".into())
        );
        assert_eq!(
            ShallowNetwork::new(stored(), &["a"]).unwrap_err(),
            Mismatch::Unknown("b".into())
        );
    }
}
