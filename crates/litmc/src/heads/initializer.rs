//! Seeded starting values for a head's layers.
//!
//! A layer's weights are uniform, with a variance of its gain divided by its number of inputs.

use candle_core::Result;
use litlabel_encoder::training::Parameters;

use super::start::LabelStart;

/// He's gain, for a layer that a ReLU follows.
const RELU_GAIN: f32 = 2.0;
/// It is small, so that the first predictions are near the labels' priors.
const CLASSIFIER_GAIN: f32 = 0.1;

pub(super) struct Initializer<'a> {
    parameters: &'a mut Parameters,
    rng: fastrand::Rng,
}

#[derive(Clone, Copy)]
pub(super) struct LayerShape {
    pub inputs: usize,
    pub outputs: usize,
}

impl<'a> Initializer<'a> {
    pub fn new(parameters: &'a mut Parameters, seed: u64) -> Self {
        Self {
            parameters,
            rng: fastrand::Rng::with_seed(seed),
        }
    }

    /// Adds random weights, and a bias of zero.
    pub fn layer(&mut self, name: &str, shape: LayerShape, gain: f32) -> Result<()> {
        self.weight(name, shape, gain)?;
        self.bias(name, vec![0.0; shape.outputs])
    }

    /// Adds a layer that passes its input on unchanged.
    pub fn identity_layer(&mut self, name: &str, width: usize) -> Result<()> {
        let shape = LayerShape {
            inputs: width,
            outputs: width,
        };
        // Every layer draws its numbers, so that a seed keeps giving the same values to the later ones.
        let mut weights = self.random_weights(shape, 0.0);
        weights.fill(0.0);
        for index in 0..width {
            weights[index * width + index] = 1.0;
        }
        self.add_weight(name, shape, weights)?;
        self.bias(name, vec![0.0; width])
    }

    /// Adds a last layer with one output, which starts at these log-odds.
    pub fn classifier(&mut self, name: &str, inputs: usize, log_odds: f32) -> Result<()> {
        self.label_classifier(name, inputs, &[LabelStart::from_log_odds(log_odds)])
    }

    /// Adds a last layer with an output for each label.
    pub fn label_classifier(
        &mut self,
        name: &str,
        inputs: usize,
        starts: &[LabelStart],
    ) -> Result<()> {
        let outputs = starts.len();
        let shape = LayerShape { inputs, outputs };
        let mut weights = self.random_weights(shape, CLASSIFIER_GAIN);
        for (row, start) in weights.chunks_exact_mut(inputs).zip(starts) {
            if let Some(own) = &start.weights {
                row.copy_from_slice(own);
            }
        }
        self.add_weight(name, shape, weights)?;
        self.bias(name, starts.iter().map(|start| start.bias).collect())
    }

    /// Adds a layer for each of the widths, and returns the width of the output.
    pub fn mlp(&mut self, name: &str, mut inputs: usize, widths: &[usize]) -> Result<usize> {
        for (layer, &outputs) in widths.iter().enumerate() {
            self.layer(
                &format!("{name}.{layer}"),
                LayerShape { inputs, outputs },
                RELU_GAIN,
            )?;
            inputs = outputs;
        }
        Ok(inputs)
    }

    /// Adds random weights alone.
    pub fn weight(&mut self, layer: &str, shape: LayerShape, gain: f32) -> Result<()> {
        let weights = self.random_weights(shape, gain);
        self.add_weight(layer, shape, weights)
    }

    pub fn bias(&mut self, layer: &str, values: Vec<f32>) -> Result<()> {
        let length = values.len();
        self.parameters.add(format!("{layer}.bias"), values, length)
    }

    fn add_weight(&mut self, layer: &str, shape: LayerShape, values: Vec<f32>) -> Result<()> {
        self.parameters.add(
            format!("{layer}.weight"),
            values,
            (shape.outputs, shape.inputs),
        )
    }

    fn random_weights(&mut self, shape: LayerShape, gain: f32) -> Vec<f32> {
        let bound = (3.0 * gain / shape.inputs as f32).sqrt();
        let draw = |_| (self.rng.f32() * 2.0 - 1.0) * bound;
        (0..shape.outputs * shape.inputs).map(draw).collect()
    }
}
