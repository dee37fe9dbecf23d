//! Fits a network's weights by Adam on the log loss. The same rows always give the same weights.

use litlabel_core::{Cancelled, Progress};
use litlabel_linear::sigmoid;
use ndarray::{Array, Array1, Array2, Axis, Dimension, Zip};

use super::{
    network::{FeatureWeights, StoredNetwork},
    weights::InputNames,
};

const BATCH: usize = 256;
const LEARNING_RATE: f32 = 4e-3;
const WEIGHT_DECAY: f32 = 2e-4;
/// The decay of Adam's means of the gradient and of its square.
const MEAN_DECAY: f32 = 0.9;
const SQUARE_DECAY: f32 = 0.99;
/// The features of a label get noise of this many standard deviations. Without it, the network
/// would learn to know each label by them.
const LABEL_NOISE: f32 = 0.4;
/// Keeps a feature that is nearly always the same from being blown up.
const LEAST_DEVIATION: f32 = 0.1;
const STARTING_BIAS: f32 = -3.0;
/// The standard deviations of the starting weights. The hidden layer's is divided by the square
/// root of the number of inputs.
const STARTING_HIDDEN_DEVIATION: f32 = 0.5;
const STARTING_OUTPUT_DEVIATION: f32 = 0.1;
const ADAM_EPSILON: f32 = 1e-7;
/// Smaller weights are stored as 0. A unit that has died leaves weights so small that multiplying
/// by them is slow.
const LEAST_WEIGHT: f32 = 1e-6;

pub(super) struct TrainingRow {
    pub values: Vec<f32>,
    pub gold: bool,
    pub weight: f32,
}

#[derive(Clone, Copy)]
pub(super) struct NetworkPlan {
    pub hidden_units: usize,
    /// How many batches to learn from.
    pub steps: usize,
}

/// One feature's values in the rows.
struct FeatureStatistics {
    low: f32,
    high: f32,
    mean: f32,
    deviation: f32,
}

impl FeatureStatistics {
    fn of(rows: &[&TrainingRow], index: usize) -> Self {
        let values = || rows.iter().map(|row| row.values[index]);
        let count = rows.len() as f64;
        let mean = (values().map(f64::from).sum::<f64>() / count) as f32;
        let variance = values()
            .map(|value| f64::from(value - mean).powi(2))
            .sum::<f64>()
            / count;
        Self {
            low: values().fold(f32::MAX, f32::min),
            high: values().fold(f32::MIN, f32::max),
            mean,
            deviation: (variance.sqrt() as f32).max(LEAST_DEVIATION),
        }
    }
}

/// Weights, with Adam's state.
struct Parameter<D: Dimension> {
    value: Array<f32, D>,
    mean: Array<f32, D>,
    square: Array<f32, D>,
    decay: f32,
}

impl<D: Dimension> Parameter<D> {
    fn new(value: Array<f32, D>, decay: f32) -> Self {
        let zeros = Array::zeros(value.raw_dim());
        Self {
            value,
            mean: zeros.clone(),
            square: zeros,
            decay,
        }
    }

    /// `step` counts from 1.
    fn update(&mut self, gradient: &Array<f32, D>, step: usize, rate: f32) {
        let bias_correction = 1.0 - SQUARE_DECAY.powi(step as i32);
        let decay = self.decay;
        Zip::from(&mut self.value)
            .and(&mut self.mean)
            .and(&mut self.square)
            .and(gradient)
            .for_each(|value, mean, square, gradient| {
                let gradient = gradient + decay * *value;
                *mean = MEAN_DECAY * *mean + (1.0 - MEAN_DECAY) * gradient;
                *square = SQUARE_DECAY * *square + (1.0 - SQUARE_DECAY) * gradient * gradient;
                *value -= rate * *mean / ((*square / bias_correction).sqrt() + ADAM_EPSILON);
            });
    }
}

/// A network over standardised features.
struct Learner {
    hidden: Parameter<ndarray::Ix2>,
    hidden_bias: Parameter<ndarray::Ix1>,
    output: Parameter<ndarray::Ix1>,
    linear: Parameter<ndarray::Ix1>,
    bias: Parameter<ndarray::Ix1>,
}

/// Uniform, with mean 0 and standard deviation 1.
fn noise(rng: &mut fastrand::Rng) -> f32 {
    (rng.f32() - 0.5) * 12_f32.sqrt()
}

impl Learner {
    fn new(inputs: usize, units: usize, rng: &mut fastrand::Rng) -> Self {
        let hidden = Array2::from_shape_simple_fn((inputs, units), || {
            STARTING_HIDDEN_DEVIATION * noise(rng) / (inputs as f32).sqrt()
        });
        Self {
            hidden: Parameter::new(hidden, WEIGHT_DECAY),
            hidden_bias: Parameter::new(Array1::zeros(units), 0.0),
            output: Parameter::new(
                Array1::from_shape_simple_fn(units, || STARTING_OUTPUT_DEVIATION * noise(rng)),
                WEIGHT_DECAY,
            ),
            linear: Parameter::new(Array1::zeros(inputs), WEIGHT_DECAY),
            bias: Parameter::new(Array1::from_elem(1, STARTING_BIAS), 0.0),
        }
    }

    fn learn(
        &mut self,
        values: &Array2<f32>,
        gold: &Array1<f32>,
        weights: &Array1<f32>,
        step: usize,
        rate: f32,
    ) {
        let units =
            (values.dot(&self.hidden.value) + &self.hidden_bias.value).mapv(|sum| sum.max(0.0));
        let logits =
            units.dot(&self.output.value) + values.dot(&self.linear.value) + self.bias.value[0];
        let errors = (logits.mapv(sigmoid) - gold) * weights / values.nrows() as f32;
        let unit_errors = Array2::from_shape_fn(units.raw_dim(), |(row, unit)| {
            if units[[row, unit]] > 0.0 {
                errors[row] * self.output.value[unit]
            } else {
                0.0
            }
        });
        self.hidden
            .update(&values.t().dot(&unit_errors), step, rate);
        self.hidden_bias
            .update(&unit_errors.sum_axis(Axis(0)), step, rate);
        self.output.update(&errors.dot(&units), step, rate);
        self.linear.update(&errors.dot(values), step, rate);
        self.bias
            .update(&Array1::from_elem(1, errors.sum()), step, rate);
    }

    /// The same network over the features as they come.
    fn into_stored(self, names: &[&str], columns: &[FeatureStatistics]) -> StoredNetwork {
        let mut stored = StoredNetwork {
            bias: self.bias.value[0],
            hidden_bias: self.hidden_bias.value.to_vec(),
            output: self.output.value.to_vec(),
            inputs: Default::default(),
        };
        for (index, (name, column)) in names.iter().zip(columns).enumerate() {
            let scaled = |weight: f32| {
                if weight.abs() < LEAST_WEIGHT {
                    0.0
                } else {
                    weight / column.deviation
                }
            };
            let linear = scaled(self.linear.value[index]);
            let hidden: Vec<_> = self
                .hidden
                .value
                .row(index)
                .iter()
                .copied()
                .map(scaled)
                .collect();
            stored.bias -= linear * column.mean;
            for (bias, weight) in stored.hidden_bias.iter_mut().zip(&hidden) {
                *bias -= weight * column.mean;
            }
            stored.inputs.insert(
                name.to_string(),
                FeatureWeights {
                    low: column.low,
                    high: column.high,
                    linear,
                    hidden,
                },
            );
        }
        stored
    }
}

/// There must be a row.
pub(super) fn fit_network(
    rows: &[&TrainingRow],
    names: &InputNames,
    plan: NetworkPlan,
    progress: &dyn Progress,
) -> Result<StoredNetwork, Cancelled> {
    let all_names = names.all();
    let columns: Vec<_> = (0..all_names.len())
        .map(|index| FeatureStatistics::of(rows, index))
        .collect();
    let mean_weight =
        (rows.iter().map(|row| f64::from(row.weight)).sum::<f64>() / rows.len() as f64) as f32;
    let mut rng = fastrand::Rng::with_seed(0);
    let mut learner = Learner::new(columns.len(), plan.hidden_units, &mut rng);
    for step in 1..=plan.steps {
        progress.check()?;
        let batch: Vec<_> = (0..BATCH).map(|_| rows[rng.usize(..rows.len())]).collect();
        let values = Array2::from_shape_fn((BATCH, columns.len()), |(row, index)| {
            let standardised =
                (batch[row].values[index] - columns[index].mean) / columns[index].deviation;
            let is_of_label = index >= names.of_pair.len();
            if is_of_label {
                standardised + LABEL_NOISE * noise(&mut rng)
            } else {
                standardised
            }
        });
        let gold = batch.iter().map(|row| f32::from(row.gold)).collect();
        let weights = batch.iter().map(|row| row.weight / mean_weight).collect();
        let rate = LEARNING_RATE * (1.0 - step as f32 / plan.steps as f32);
        learner.learn(&values, &gold, &weights, step, rate);
    }
    Ok(learner.into_stored(&all_names, &columns))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::auto::network::ShallowNetwork;

    #[test]
    fn it_learns_odds_that_no_line_can_give() {
        let odds = [
            ([10.0, 0.0], 0.1),
            ([10.0, 1.0], 0.8),
            ([20.0, 0.0], 0.7),
            ([20.0, 1.0], 0.2),
        ];
        let weighted = |(values, rate): ([f32; 2], f32)| {
            [(true, rate), (false, 1.0 - rate)].map(|(gold, weight)| TrainingRow {
                values: values.into(),
                gold,
                weight,
            })
        };
        let rows: Vec<_> = odds.into_iter().flat_map(weighted).collect();
        let names = InputNames {
            of_pair: vec!["b", "a"],
            of_label: Vec::new(),
        };
        let stored = fit_network(
            &Vec::from_iter(&rows),
            &names,
            NetworkPlan {
                hidden_units: 8,
                steps: 3000,
            },
            &litlabel_core::Silent,
        )
        .unwrap();
        let network = ShallowNetwork::new(stored, &names.all()).unwrap();
        for (values, rate) in odds {
            assert!(
                (sigmoid(network.logit(&values)) - rate).abs() < 0.02,
                "{values:?}"
            );
        }
    }
}
