//! AdamW with gradient clipping, as PyTorch computes them, in one pass over each tensor.

use std::collections::BTreeMap;

use candle_core::{Result, Tensor, backprop::GradStore};
use litlabel_core::dot;
use litlabel_encoder::training::{Backbone, Parameters, update, with_values};
use rayon::prelude::*;

use crate::{Settings, heads::label_of};

const BETAS: (f32, f32) = (0.9, 0.999);
const EPSILON: f32 = 1e-8;

/// A variable with its gradient and its two moments.
pub(crate) struct Slot {
    tensor: Tensor,
    gradient: Vec<f32>,
    pub moments: [Vec<f32>; 2],
}

pub(crate) struct Optimizer {
    pub slots: BTreeMap<String, Slot>,
}

/// The learning rates of one step.
#[derive(Clone, Copy)]
pub(crate) struct Rates {
    pub backbone: f64,
    pub head: f64,
}

/// The share of the full learning rate in a step, counted from 0.
pub(crate) fn schedule(settings: &Settings, step: usize, steps: usize) -> f64 {
    let warm = (settings.warmup * steps as f64).ceil() as usize;
    match step < warm {
        true => (step + 1) as f64 / warm as f64,
        false if settings.decay => (steps - step) as f64 / (steps - warm) as f64,
        false => 1.0,
    }
}

impl Optimizer {
    pub fn new(parameters: &Parameters) -> Self {
        let slot = |tensor: &Tensor| Slot {
            tensor: tensor.clone(),
            gradient: vec![0.0; tensor.elem_count()],
            moments: [(); 2].map(|()| vec![0.0; tensor.elem_count()]),
        };
        let variables = parameters
            .0
            .iter()
            .filter(|(_, tensor)| tensor.is_variable());
        Self {
            slots: variables
                .map(|(name, tensor)| (name.clone(), slot(tensor)))
                .collect(),
        }
    }

    /// Adds gradients in the order given, so that the number of threads changes no sum.
    pub fn accumulate(&mut self, stores: &[GradStore]) -> Result<()> {
        self.slots.par_iter_mut().try_for_each(|(_, slot)| {
            let mut gradients = stores.iter().filter_map(|store| store.get(&slot.tensor));
            gradients.try_for_each(|gradient| {
                with_values([gradient], |[values]| {
                    slot.gradient
                        .iter_mut()
                        .zip(values)
                        .for_each(|(sum, value)| *sum += value)
                })
            })
        })
    }

    /// Takes the `number`th step, from 1, unless a gradient is not finite. With `by_label`, each label's
    /// module is clipped alone.
    pub fn step(
        &mut self,
        settings: &Settings,
        rates: Rates,
        number: usize,
        by_label: bool,
    ) -> Result<bool> {
        let group = |name: &str| label_of(name).filter(|_| by_label);
        let square = |slot: &Slot| {
            slot.gradient
                .chunks(4096)
                .map(|values| f64::from(dot(values, values)))
                .sum::<f64>()
        };
        let mut squares = BTreeMap::<_, f64>::new();
        for (name, square) in self
            .slots
            .par_iter()
            .map(|(name, slot)| (name, square(slot)))
            .collect::<Vec<_>>()
        {
            *squares.entry(group(name)).or_default() += square;
        }
        if !squares.values().all(|square| square.is_finite()) {
            return Ok(false);
        }
        let [first, second] = [BETAS.0, BETAS.1].map(|beta| 1.0 - beta.powi(number as i32));
        self.slots.par_iter_mut().try_for_each(
            |(
                name,
                Slot {
                    tensor,
                    gradient,
                    moments: [means, variances],
                },
            )| {
                let clipped = if settings.clip > 0.0 {
                    (settings.clip / (squares[&group(name)].sqrt() + 1e-6)).min(1.0) as f32
                } else {
                    1.0
                };
                let rate = if Backbone::owns(name) {
                    rates.backbone
                } else {
                    rates.head
                };
                // Biases and the norms' scales do not decay.
                let kept = if tensor.rank() > 1 {
                    (1.0 - rate * settings.weight_decay) as f32
                } else {
                    1.0
                };
                let (rate, spread) = (rate as f32 / first, second.sqrt().recip());
                update(tensor, |values| {
                    for ((value, gradient), (mean, variance)) in values
                        .iter_mut()
                        .zip(gradient)
                        .zip(means.iter_mut().zip(variances))
                    {
                        let slope = std::mem::take(gradient) * clipped;
                        *mean = BETAS.0 * *mean + (1.0 - BETAS.0) * slope;
                        *variance = BETAS.1 * *variance + (1.0 - BETAS.1) * slope * slope;
                        *value =
                            *value * kept - rate * *mean / (variance.sqrt() * spread + EPSILON);
                    }
                })
            },
        )?;
        Ok(true)
    }
}
