//! BERT's layers from candle's own operations, which run and have gradients on any of its devices.
//!
//! Only the layers go to the device. Embeddings, heads and the optimizer stay on the CPU, and candle carries
//! the gradients back. Texts are padded here, in groups of like length.

use std::cmp::Reverse;

use candle_core::{D, DType, Device, Result, Tensor};

use super::{Dropout, Parameters, TextLengths};
use crate::settings::Dimensions;

/// The most tokens in a group, with its padding.
const GROUP_TOKENS: usize = 8192;
/// Added to the scores of padding. It is low enough to vanish in a softmax, and within half precision.
const MASKED_SCORE: f32 = -1e4;

pub(super) struct GpuLayers<'a> {
    sizes: &'a Dimensions,
    device: &'a Device,
    dtype: DType,
    /// The layers' tensors, on the device.
    pub parameters: Parameters,
}

impl<'a> GpuLayers<'a> {
    /// Tensors that are on the device already are not copied.
    pub fn new(
        sizes: &'a Dimensions,
        device: &'a Device,
        dtype: DType,
        all: &Parameters,
    ) -> Result<Self> {
        let mut parameters = Parameters::default();
        for (name, tensor) in &all.tensors {
            if name.starts_with("encoder.") {
                let on_device = tensor.to_device(device)?.to_dtype(dtype)?;
                parameters.tensors.insert(name.clone(), on_device);
            }
        }
        Ok(Self {
            sizes,
            device,
            dtype,
            parameters,
        })
    }

    /// Takes rows on the CPU, and returns rows on the CPU.
    pub fn forward(
        &self,
        x: &Tensor,
        lengths: &TextLengths,
        dropout: &mut Dropout,
    ) -> Result<Tensor> {
        let x = x.to_device(self.device)?.to_dtype(self.dtype)?;
        let mut spans = lengths.spans();
        spans.sort_by_key(|span| Reverse(span.len()));

        // For each row of `x`, its place among the padded rows of all groups.
        let mut padded_places = vec![0; x.dim(0)?];
        let mut next_place = 0_u32;
        let mut outputs = Vec::new();
        let mut remaining = &spans[..];
        while let Some(longest) = remaining.first() {
            let padded_length = longest.len();
            let group_size = (GROUP_TOKENS / padded_length).clamp(1, remaining.len());
            let (group, rest) = remaining.split_at(group_size);
            remaining = rest;

            let mut source_rows = Vec::new();
            let mut mask = Vec::new();
            for span in group {
                for token in 0..padded_length {
                    if token < span.len() {
                        padded_places[span.start + token] = next_place;
                        source_rows.push((span.start + token) as u32);
                        mask.push(0.0);
                    } else {
                        // Padding repeats the text's last row.
                        source_rows.push(span.end as u32 - 1);
                        mask.push(MASKED_SCORE);
                    }
                    next_place += 1;
                }
            }
            let mask = Tensor::from_vec(mask, (group_size, 1, 1, padded_length), self.device)?;
            let mut hidden = x.index_select(&Tensor::new(source_rows, self.device)?, 0)?;
            for number in 0..self.sizes.num_hidden_layers {
                hidden = self.layer(number, &hidden, &mask, dropout)?;
            }
            outputs.push(hidden);
        }
        let padded_places = Tensor::new(padded_places, self.device)?;
        let rows = Tensor::cat(&outputs, 0)?.index_select(&padded_places, 0)?;
        rows.to_dtype(DType::F32)?.to_device(&Device::Cpu)
    }

    fn layer(
        &self,
        number: usize,
        x: &Tensor,
        mask: &Tensor,
        dropout: &mut Dropout,
    ) -> Result<Tensor> {
        let name = |part: &str| format!("encoder.layer.{number}.{part}");
        let context = self.attention(&name("attention.self"), x, mask, dropout)?;
        let change = dropout.apply(&self.linear(&name("attention.output.dense"), &context)?)?;
        let x = self.layer_norm(&name("attention.output.LayerNorm"), &(change + x)?)?;

        let activations = self.linear(&name("intermediate.dense"), &x)?.gelu_erf()?;
        let change = dropout.apply(&self.linear(&name("output.dense"), &activations)?)?;
        self.layer_norm(&name("output.LayerNorm"), &(change + &x)?)
    }

    fn attention(
        &self,
        name: &str,
        x: &Tensor,
        mask: &Tensor,
        dropout: &mut Dropout,
    ) -> Result<Tensor> {
        let (texts, _, _, tokens) = mask.dims4()?;
        let heads = self.sizes.num_attention_heads;
        let head_width = self.sizes.hidden_size / heads;
        let by_head = |part: &str| {
            let rows = self.linear(&format!("{name}.{part}"), x)?;
            rows.reshape((texts, tokens, heads, head_width))?
                .transpose(1, 2)?
                .contiguous()
        };
        let queries = (by_head("query")? / (head_width as f64).sqrt())?;
        let keys = by_head("key")?;
        let values = by_head("value")?;

        // The softmax is always in single precision.
        let scores = queries
            .matmul(&keys.t()?)?
            .to_dtype(DType::F32)?
            .broadcast_add(mask)?;
        let largest = scores.detach().max_keepdim(D::Minus1)?;
        let powers = scores.broadcast_sub(&largest)?.exp()?;
        let probabilities = powers
            .broadcast_div(&powers.sum_keepdim(D::Minus1)?)?
            .to_dtype(self.dtype)?;

        let context = dropout.apply(&probabilities)?.matmul(&values)?;
        context.transpose(1, 2)?.reshape(x.shape())
    }

    fn linear(&self, name: &str, x: &Tensor) -> Result<Tensor> {
        x.matmul(&self.parameters.weight(name)?.t()?)?
            .broadcast_add(self.parameters.bias(name)?)
    }

    /// The mean and the variance are always in single precision.
    fn layer_norm(&self, name: &str, x: &Tensor) -> Result<Tensor> {
        let x = x.to_dtype(DType::F32)?;
        let centred = x.broadcast_sub(&x.mean_keepdim(1)?)?;
        let variance = centred.sqr()?.mean_keepdim(1)?;
        let deviation = (variance + f64::from(self.sizes.layer_norm_eps))?.sqrt()?;
        let normalized = centred.broadcast_div(&deviation)?.to_dtype(self.dtype)?;
        normalized
            .broadcast_mul(self.parameters.weight(name)?)?
            .broadcast_add(self.parameters.bias(name)?)
    }
}
