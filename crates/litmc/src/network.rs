//! A trained network in its folder. It predicts on the encoder's tuned forward pass.

use std::path::Path;

use candle_core::{Device::Cpu, Tensor};
use litlabel_core::Encoder;
use litlabel_encoder::{
    BertEncoder, Device, ModelOptions,
    training::{Backbone, Dropout, Lengths, Parameters},
};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{
    Method, TrainError,
    folders::{read_json, write_json},
    heads::{Head, Pass},
    trainer::Trained,
};

/// Enough tokens to pay for packing the weights, and few enough for BERT-base's activations to fit in 2 GB.
const PIECE_TOKENS: usize = 1024;
/// The weights are copied to a GPU for each piece.
const GPU_PIECE_TOKENS: usize = 8192;
const HEAD: &str = "head.safetensors";
const SHAPE: &str = "head.json";

/// Consecutive runs of about equal length. They are an even number where that is possible, for two cores.
pub(crate) fn pieces<'a, T>(
    encoder: &BertEncoder,
    items: &'a [T],
    tokens: impl Fn(&T) -> usize,
) -> Vec<&'a [T]> {
    let size = if encoder.on_gpu() {
        GPU_PIECE_TOKENS
    } else {
        PIECE_TOKENS
    };
    let count = items
        .iter()
        .map(tokens)
        .sum::<usize>()
        .div_ceil(size)
        .next_multiple_of(2)
        .min(items.len());
    (0..count)
        .map(|piece| &items[piece * items.len() / count..(piece + 1) * items.len() / count])
        .collect()
}

impl Head {
    /// Each text's ids, and how many texts were cut.
    pub(crate) fn tokenize(
        &self,
        encoder: &BertEncoder,
        texts: &[&str],
    ) -> Result<(Vec<Vec<u32>>, usize), TrainError> {
        let settings = &self.settings;
        let start = (settings.max_tokens as f64 * settings.start_share) as usize;
        let windows = texts.par_iter().map(|text| {
            let end = text
                .char_indices()
                .nth(settings.max_characters)
                .filter(|_| self.method == Method::Mlnet)
                .map(|(end, _)| end);
            let (ids, cut) = encoder.token_window(
                &text[..end.unwrap_or(text.len())],
                settings.max_tokens,
                start,
            )?;
            Ok((ids, cut || end.is_some()))
        });
        let (ids, cut): (Vec<_>, Vec<bool>) = windows.collect::<Result<_, TrainError>>()?;
        Ok((ids, cut.into_iter().filter(|&cut| cut).count()))
    }
}

#[derive(Serialize, Deserialize)]
struct Shape {
    head: Head,
    lowercase: Option<bool>,
}

pub(crate) struct Network {
    encoder: BertEncoder,
    head: Head,
    parameters: Parameters,
}

impl Network {
    /// The pairs' modules are left out, since no prediction needs them.
    pub fn save(
        encoder: &BertEncoder,
        lowercase: Option<bool>,
        trained: &Trained,
        folder: &Path,
    ) -> Result<(), TrainError> {
        Backbone(encoder).save(&trained.parameters, folder)?;
        let own = trained
            .parameters
            .0
            .iter()
            .filter(|(name, _)| !Backbone::owns(name) && !name.starts_with("pair."));
        candle_core::safetensors::save(
            &own.map(|(name, tensor)| (name.as_str(), tensor.clone()))
                .collect(),
            folder.join(HEAD),
        )?;
        write_json(
            &folder.join(SHAPE),
            &Shape {
                head: trained.head.clone(),
                lowercase,
            },
        )
    }

    pub fn open(folder: &Path, device: &Device) -> Result<Self, TrainError> {
        let Shape { head, lowercase } = read_json(&folder.join(SHAPE))?;
        let encoder = BertEncoder::open(
            "trained",
            folder,
            &ModelOptions {
                lowercase,
                device: device.clone(),
                ..ModelOptions::default()
            },
        )?;
        encoder.load()?;
        let tensors = candle_core::safetensors::load(folder.join(HEAD), &Cpu)
            .map_err(TrainError::damaged(&folder.join(HEAD)))?;
        Ok(Self {
            encoder,
            head,
            parameters: Parameters(tensors.into_iter().collect()),
        })
    }

    /// Each text's scores, and how many texts were cut.
    pub fn score(&self, texts: &[&str]) -> Result<(Vec<Vec<f32>>, usize), TrainError> {
        let (ids, cut) = self.head.tokenize(&self.encoder, texts)?;
        let scores = pieces(&self.encoder, &ids, Vec::len)
            .into_par_iter()
            .with_max_len(1)
            .map(|texts| {
                let tokens = &Tensor::from_vec(
                    self.encoder.token_vectors(texts)?,
                    ((), self.encoder.width()),
                    &Cpu,
                )?;
                let pass = &mut Pass {
                    parameters: &self.parameters,
                    tokens,
                    lengths: &Lengths::of(texts),
                    dropout: &mut Dropout::new(0.0, 0),
                };
                Ok(self
                    .head
                    .judge(pass, &[])?
                    .into_iter()
                    .map(|verdict| verdict.scores)
                    .collect())
            });
        Ok((
            scores
                .collect::<Result<Vec<Vec<_>>, TrainError>>()?
                .concat(),
            cut,
        ))
    }
}
