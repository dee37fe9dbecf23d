//! BERT's layers from candle's own operations, which run and have gradients on any of its devices.
//!
//! Only the layers go to the device. Embeddings, heads and the optimizer stay on the CPU, and candle carries
//! the gradients back. Texts are padded here, in groups of like length.

use std::sync::Mutex;

use candle_core::{D, DType, Device, Result, Tensor};

use super::{Dropout, Lengths, Parameters};
use crate::settings::Dimensions;

/// The most tokens in a group, with its padding.
const GROUP_TOKENS: usize = 8192;
/// Low enough to vanish in a softmax, and within half precision.
const HIDDEN_SCORE: f32 = -1e4;

pub(super) struct Layers<'a> {
    sizes: &'a Dimensions,
    device: &'a Device,
    dtype: DType,
    parameters: Parameters,
}

impl<'a> Layers<'a> {
    /// Tensors that are in place already are not copied.
    pub fn new(
        sizes: &'a Dimensions,
        (device, dtype): (&'a Device, DType),
        all: &Parameters,
    ) -> Result<Self> {
        let own = all
            .0
            .iter()
            .filter(|(name, _)| name.starts_with("encoder."));
        let placed = own
            .map(|(name, tensor)| Ok((name.clone(), tensor.to_device(device)?.to_dtype(dtype)?)));
        Ok(Self {
            sizes,
            device,
            dtype,
            parameters: Parameters(placed.collect::<Result<_>>()?),
        })
    }

    pub fn into_parameters(self) -> Parameters {
        self.parameters
    }

    /// From rows on the CPU to rows on the CPU.
    pub fn forward(&self, x: &Tensor, lengths: &Lengths, dropout: &mut Dropout) -> Result<Tensor> {
        let x = x.to_device(self.device)?.to_dtype(self.dtype)?;
        let mut spans = Vec::from_iter(lengths.spans());
        spans.sort_by_key(|&(_, length)| std::cmp::Reverse(length));
        // For each row of `x`, its place among the padded rows.
        let (mut places, mut outputs, mut done, mut rest) =
            (vec![0; x.dim(0)?], Vec::new(), 0, &spans[..]);
        while let Some(&(_, longest)) = rest.first() {
            let group = rest
                .split_off(..(GROUP_TOKENS / longest).clamp(1, rest.len()))
                .unwrap_or_default();
            let (mut rows, mut mask) = (Vec::new(), Vec::new());
            for &(first, length) in group {
                (0..length)
                    .for_each(|token| places[first + token] = (done + rows.len() + token) as u32);
                rows.extend((0..longest).map(|token| (first + token.min(length - 1)) as u32));
                mask.extend(
                    (0..longest).map(|token| if token < length { 0.0 } else { HIDDEN_SCORE }),
                );
            }
            done += rows.len();
            let mask = Tensor::from_vec(mask, (group.len(), 1, 1, longest), self.device)?;
            let padded = x.index_select(&Tensor::new(rows, self.device)?, 0)?;
            let mut layers = 0..self.sizes.num_hidden_layers;
            outputs
                .push(layers.try_fold(padded, |x, layer| self.layer(layer, &x, &mask, dropout))?);
        }
        let rows = Tensor::cat(&outputs, 0)?.index_select(&Tensor::new(places, self.device)?, 0)?;
        rows.to_dtype(DType::F32)?.to_device(&Device::Cpu)
    }

    /// Softmax and layer norm are always in single precision.
    fn layer(
        &self,
        layer: usize,
        x: &Tensor,
        mask: &Tensor,
        dropout: &mut Dropout,
    ) -> Result<Tensor> {
        let get = |part: &str, kind: &str| {
            self.parameters
                .get(&format!("encoder.layer.{layer}.{part}.{kind}"))
        };
        let linear = |part: &str, x: &Tensor| {
            x.matmul(&get(part, "weight")?.t()?)?
                .broadcast_add(get(part, "bias")?)
        };
        let residual = |owner: &str, inner: &Tensor, x: &Tensor, dropout: &mut Dropout| {
            let sum = (dropped(&linear(&format!("{owner}.dense"), inner)?, dropout)? + x)?
                .to_dtype(DType::F32)?;
            let centred = sum.broadcast_sub(&sum.mean_keepdim(1)?)?;
            let spread =
                (centred.sqr()?.mean_keepdim(1)? + f64::from(self.sizes.layer_norm_eps))?.sqrt()?;
            let (normal, norm) = (
                centred.broadcast_div(&spread)?.to_dtype(self.dtype)?,
                format!("{owner}.LayerNorm"),
            );
            normal
                .broadcast_mul(get(&norm, "weight")?)?
                .broadcast_add(get(&norm, "bias")?)
        };

        let (heads, (texts, _, _, tokens)) = (self.sizes.num_attention_heads, mask.dims4()?);
        let head_width = self.sizes.hidden_size / heads;
        let [queries, keys, values] = ["query", "key", "value"].map(|part| {
            let rows = linear(&format!("attention.self.{part}"), x)?;
            rows.reshape((texts, tokens, heads, head_width))?
                .transpose(1, 2)?
                .contiguous()
        });
        let scores = (queries? / (head_width as f64).sqrt())?.matmul(&keys?.t()?)?;
        let scores = scores.to_dtype(DType::F32)?.broadcast_add(mask)?;
        let powers = scores
            .broadcast_sub(&scores.detach().max_keepdim(D::Minus1)?)?
            .exp()?;
        let shares = powers
            .broadcast_div(&powers.sum_keepdim(D::Minus1)?)?
            .to_dtype(self.dtype)?;
        let context = dropped(&shares, dropout)?
            .matmul(&values?)?
            .transpose(1, 2)?
            .reshape(x.shape())?;
        let x = residual("attention.output", &context, x, dropout)?;
        residual(
            "output",
            &linear("intermediate.dense", &x)?.gelu_erf()?,
            &x,
            dropout,
        )
    }
}

/// A GPU draws its own mask. It has one generator, so seeding and drawing must not be parted.
fn dropped(x: &Tensor, dropout: &mut Dropout) -> Result<Tensor> {
    static GENERATOR: Mutex<()> = Mutex::new(());
    if x.device().is_cpu() || dropout.rate == 0.0 {
        return dropout.apply(x);
    }
    let _turn = GENERATOR.lock();
    x.device().set_seed(dropout.mask().seed.into())?;
    let kept = Tensor::rand(0_f32, 1.0, x.shape(), x.device())?
        .ge(dropout.rate)?
        .to_dtype(x.dtype())?;
    x * (kept / f64::from(1.0 - dropout.rate))?
}
