//! What sits on the backbone's token vectors, for each method.

mod litmc;
mod mlnet;

use candle_core::{Result, Tensor};
use litlabel_encoder::training::{Dropout, Lengths, Parameters};
use serde::{Deserialize, Serialize};

pub(crate) use self::litmc::label_of;
use crate::{
    Method, Settings,
    loss::{focal, mean_focal, sigmoid, summed},
    settings::Pooling,
};

/// A head's shape. Its values are in [`Parameters`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Head {
    pub method: Method,
    pub settings: Settings,
    pub labels: usize,
    /// The pairs of labels that have a module.
    pub pairs: Vec<(usize, usize)>,
    /// The most labels that a training article has.
    pub most_labels: usize,
}

/// Token vectors of some texts, on their way through a head.
pub(crate) struct Pass<'a> {
    pub parameters: &'a Parameters,
    pub tokens: &'a Tensor,
    pub lengths: &'a Lengths,
    pub dropout: &'a mut Dropout,
}

/// What a head makes of one text.
#[derive(Clone, Debug)]
pub(crate) struct Verdict {
    /// From 0 to 1, for each label.
    pub scores: Vec<f32>,
    /// Each label's share of the loss, if the gold was given.
    pub losses: Vec<f32>,
}

/// Seeded starting values.
struct Start<'a> {
    parameters: &'a mut Parameters,
    rng: fastrand::Rng,
}

impl Start<'_> {
    /// Weights of this variance for each input, added to `diagonal` times the identity.
    fn layer(
        &mut self,
        name: &str,
        (outputs, inputs): (usize, usize),
        variance: f32,
        diagonal: f32,
        bias: Vec<f32>,
    ) -> Result<()> {
        let bound = (3.0 * variance / inputs as f32).sqrt();
        let weights = (0..outputs * inputs).map(|place| {
            (self.rng.f32() * 2.0 - 1.0) * bound
                + diagonal * f32::from(place / inputs == place % inputs)
        });
        self.parameters.add(
            format!("{name}.weight"),
            weights.collect(),
            (outputs, inputs),
        )?;
        self.parameters.add(
            format!("{name}.bias"),
            if bias.is_empty() {
                vec![0.0; outputs]
            } else {
                bias
            },
            outputs,
        )
    }

    fn mlp(&mut self, name: &str, mut inputs: usize, widths: &[usize]) -> Result<usize> {
        for (layer, &outputs) in widths.iter().enumerate() {
            self.layer(
                &format!("{name}.{layer}"),
                (outputs, inputs),
                2.0,
                0.0,
                Vec::new(),
            )?;
            inputs = outputs;
        }
        Ok(inputs)
    }
}

impl Pass<'_> {
    fn mlp(&mut self, name: &str, layers: usize, x: &Tensor) -> Result<Tensor> {
        (0..layers).try_fold(self.dropout.apply(x)?, |x, layer| {
            self.parameters
                .linear(&format!("{name}.{layer}"), &x)?
                .relu()
        })
    }
}

impl Head {
    /// Adds starting values. `shares` is how common each label is, which its bias starts from.
    pub fn start(&self, parameters: &mut Parameters, width: usize, shares: &[f32]) -> Result<()> {
        let start = &mut Start {
            parameters,
            rng: fastrand::Rng::with_seed(self.settings.seed),
        };
        let odds: Vec<_> = shares
            .iter()
            .map(|share| share.clamp(1e-3, 0.99))
            .map(|share| (share / (1.0 - share)).ln())
            .collect();
        match self.method {
            Method::Litmc => litmc::start(self, start, width, &odds),
            Method::Mlnet => mlnet::start(self, start, width),
            _ => start.layer("classifier", (self.labels, width), 0.1, 0.0, odds),
        }
    }

    fn linear(&self, pass: &mut Pass<'_>) -> Result<Tensor> {
        let pooled = if self.settings.pooling == Pooling::Cls {
            pass.lengths.first(pass.tokens)
        } else {
            pass.lengths.mean(pass.tokens)
        };
        pass.parameters
            .linear("classifier", &pass.dropout.apply(&pooled?)?)
    }

    /// `weight` times the sum of the texts' losses. With `only`, LitMC trains these labels and no pair.
    pub fn loss(
        &self,
        pass: &mut Pass<'_>,
        gold: &[&[bool]],
        only: Option<&[usize]>,
        weight: f32,
    ) -> Result<Tensor> {
        match self.method {
            Method::Litmc => litmc::loss(self, pass, gold, only, weight),
            Method::Mlnet => mlnet::loss(self, pass, gold, weight),
            _ => summed(&self.linear(pass)?, weight, |row, logits| {
                mean_focal(logits, gold[row].iter().copied(), 0.0)
            }),
        }
    }

    /// One verdict per text. `gold` is empty, or has a row for each.
    pub fn judge(&self, pass: &mut Pass<'_>, gold: &[&[bool]]) -> Result<Vec<Verdict>> {
        let logits = match self.method {
            Method::Litmc => litmc::forward(self, pass, &Vec::from_iter(0..self.labels), &[])?.0,
            Method::Mlnet => return mlnet::judge(self, pass, gold),
            _ => self.linear(pass)?,
        };
        let verdicts = logits
            .to_vec2::<f32>()?
            .into_iter()
            .enumerate()
            .map(|(row, logits)| Verdict {
                losses: logits
                    .iter()
                    .zip(gold.get(row).copied().unwrap_or_default())
                    .map(|(&logit, &gold)| focal(logit, gold, 0.0).0)
                    .collect(),
                scores: logits.into_iter().map(sigmoid).collect(),
            });
        Ok(verdicts.collect())
    }
}
