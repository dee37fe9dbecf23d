//! BERT's forward pass over a batch whose texts lie end to end. Only attention knows where each starts.

use pulp::{Arch, Simd, WithSimd};

use crate::{
    ModelError, Precision,
    kernels::{
        Aligned, Finish, Matrix, Packed, Quantized, QuantizedScratch, layer_norm, matmul, softmax,
    },
    settings::Dimensions,
    weights::Weights,
};

pub(crate) struct Network {
    /// The instruction set that the weights are packed for.
    arch: Arch,
    sizes: Dimensions,
    words: Vec<f32>,
    /// Each position's vector, with that of token type 0 added.
    positions: Vec<f32>,
    embedding_norm: Norm,
    layers: Vec<Layer>,
}

struct Layer {
    /// Queries, keys and values, as one product.
    projections: Linear,
    attention_output: Linear,
    attention_norm: Norm,
    expand: Linear,
    contract: Linear,
    output_norm: Norm,
}

enum Weight {
    Exact(Packed),
    Quantized(Quantized),
}

struct Linear {
    weight: Weight,
    bias: Vec<f32>,
    inputs: usize,
}

struct Norm {
    weight: Vec<f32>,
    bias: Vec<f32>,
}

/// A thread's buffers, kept from batch to batch so that the pass allocates nothing.
#[derive(Default)]
pub(crate) struct Scratch {
    hidden: Aligned,
    /// The projections, and later the feed-forward layer's activations.
    wide: Aligned,
    context: Aligned,
    attention: AttentionScratch,
    quantized: QuantizedScratch,
}

#[derive(Default)]
struct AttentionScratch {
    scores: Aligned,
    factor: Packed,
}

impl Network {
    pub fn load(
        mut weights: Weights,
        sizes: &Dimensions,
        vocabulary: usize,
        (arch, precision): (Arch, Precision),
    ) -> Result<Self, ModelError> {
        let (width, inner) = (sizes.hidden_size, sizes.intermediate_size);
        let words = weights.take_table("embeddings.word_embeddings.weight", vocabulary, width)?;
        let types = weights.take_table("embeddings.token_type_embeddings.weight", 1, width)?;
        let mut positions = weights.take(
            "embeddings.position_embeddings.weight",
            &[sizes.max_position_embeddings, width],
        )?;
        positions
            .iter_mut()
            .zip(types[..width].iter().cycle())
            .for_each(|(position, kind)| *position += kind);

        let mut layers = Vec::new();
        for number in 0..sizes.num_hidden_layers {
            let name = |part: &str| format!("encoder.layer.{number}.{part}");
            let mut linear = |parts: &[&str], inputs, outputs| {
                Linear::load(
                    &mut weights,
                    parts.iter().map(|part| name(part)),
                    inputs,
                    outputs,
                    (arch, precision),
                )
            };
            layers.push(Layer {
                projections: linear(
                    &[
                        "attention.self.query",
                        "attention.self.key",
                        "attention.self.value",
                    ],
                    width,
                    width,
                )?,
                attention_output: linear(&["attention.output.dense"], width, width)?,
                expand: linear(&["intermediate.dense"], width, inner)?,
                contract: linear(&["output.dense"], inner, width)?,
                attention_norm: Norm::load(&mut weights, &name("attention.output"), width)?,
                output_norm: Norm::load(&mut weights, &name("output"), width)?,
            });
        }
        let embedding_norm = Norm::load(&mut weights, "embeddings", width)?;
        Ok(Self {
            arch,
            sizes: sizes.clone(),
            words,
            positions,
            embedding_norm,
            layers,
        })
    }

    /// The vector after so many layers for every token of every text, in order.
    pub fn forward<'s>(
        &self,
        texts: &[Vec<u32>],
        layers: usize,
        scratch: &'s mut Scratch,
    ) -> &'s [f32] {
        self.arch.dispatch(Forward {
            network: self,
            texts,
            layers,
            scratch,
        })
    }
}

struct Forward<'a, 's> {
    network: &'a Network,
    texts: &'a [Vec<u32>],
    layers: usize,
    scratch: &'s mut Scratch,
}

impl<'s> WithSimd for Forward<'_, 's> {
    type Output = &'s [f32];

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Self::Output {
        let Self {
            network,
            texts,
            layers,
            scratch,
        } = self;
        let Dimensions {
            hidden_size: width,
            intermediate_size: inner,
            layer_norm_eps: epsilon,
            ..
        } = network.sizes;
        let tokens: usize = texts.iter().map(Vec::len).sum();
        let hidden = scratch.hidden.sized(tokens * width);
        let context = scratch.context.sized(tokens * width);
        let wide = scratch.wide.sized(tokens * inner.max(3 * width));

        let ids = texts
            .iter()
            .flat_map(|ids| ids.iter().zip(network.positions.chunks_exact(width)));
        for (row, (&id, position)) in hidden.chunks_exact_mut(width).zip(ids) {
            for ((value, word), position) in row
                .iter_mut()
                .zip(&network.words[id as usize * width..])
                .zip(position)
            {
                *value = word + position;
            }
        }
        layer_norm(
            simd,
            hidden,
            &network.embedding_norm.weight,
            &network.embedding_norm.bias,
            epsilon,
        );

        for layer in &network.layers[..layers] {
            layer.projections.apply(
                simd,
                (hidden, tokens),
                Finish::Store,
                &mut scratch.quantized,
                wide,
            );
            let mut start = 0;
            for ids in texts {
                let projections = &wide[start * 3 * width..][..ids.len() * 3 * width];
                attend(
                    simd,
                    &network.sizes,
                    projections,
                    &mut scratch.attention,
                    &mut context[start * width..],
                );
                start += ids.len();
            }
            layer.attention_output.apply(
                simd,
                (context, tokens),
                Finish::Add,
                &mut scratch.quantized,
                hidden,
            );
            layer_norm(
                simd,
                hidden,
                &layer.attention_norm.weight,
                &layer.attention_norm.bias,
                epsilon,
            );
            layer.expand.apply(
                simd,
                (hidden, tokens),
                Finish::Gelu,
                &mut scratch.quantized,
                wide,
            );
            layer.contract.apply(
                simd,
                (wide, tokens),
                Finish::Add,
                &mut scratch.quantized,
                hidden,
            );
            layer_norm(
                simd,
                hidden,
                &layer.output_norm.weight,
                &layer.output_norm.bias,
                epsilon,
            );
        }
        hidden
    }
}

/// Self-attention within one text. Each row of `projections` is a token's query, key and value.
#[inline(always)]
fn attend<S: Simd>(
    simd: S,
    sizes: &Dimensions,
    projections: &[f32],
    scratch: &mut AttentionScratch,
    context: &mut [f32],
) {
    let (width, stride) = (sizes.hidden_size, 3 * sizes.hidden_size);
    let (tokens, head_width) = (
        projections.len() / stride,
        width / sizes.num_attention_heads,
    );
    let padded = tokens.next_multiple_of(S::F32_LANES);
    let (scores, factor) = (scratch.scores.sized(tokens * padded), &mut scratch.factor);
    for head in (0..width).step_by(head_width) {
        factor.fill::<S>(
            &projections[width + head..],
            (head_width, 1),
            (tokens, stride),
        );
        let queries = Matrix {
            values: &projections[head..],
            stride,
        };
        matmul(
            simd,
            (queries, tokens),
            (factor, &[]),
            Finish::Store,
            Matrix {
                values: scores,
                stride: padded,
            },
        );
        for row in scores.chunks_exact_mut(padded) {
            softmax(simd, row, tokens, 1.0 / (head_width as f32).sqrt());
        }
        factor.fill::<S>(
            &projections[2 * width + head..],
            (tokens, stride),
            (head_width, 1),
        );
        let out = Matrix {
            values: &mut context[head..],
            stride: width,
        };
        matmul(
            simd,
            (
                Matrix {
                    values: &*scores,
                    stride: padded,
                },
                tokens,
            ),
            (factor, &[]),
            Finish::Store,
            out,
        );
    }
}

impl Linear {
    /// Joins the outputs of the named layers into one.
    fn load(
        weights: &mut Weights,
        names: impl Iterator<Item = String>,
        inputs: usize,
        outputs: usize,
        (arch, precision): (Arch, Precision),
    ) -> Result<Self, ModelError> {
        struct Pack<'a>(&'a [f32], usize);
        impl WithSimd for Pack<'_> {
            type Output = Packed;

            fn with_simd<S: Simd>(self, _: S) -> Packed {
                let (mut packed, Self(rows, inputs)) = (Packed::default(), self);
                packed.fill::<S>(rows, (inputs, 1), (rows.len() / inputs, inputs));
                packed
            }
        }

        let (mut rows, mut bias) = (Vec::new(), Vec::new());
        for name in names {
            rows.extend(weights.take(&format!("{name}.weight"), &[outputs, inputs])?);
            bias.extend(weights.take(&format!("{name}.bias"), &[outputs])?);
        }
        let weight = match precision {
            Precision::Int8 => Weight::Quantized(Quantized::new(arch, &rows, inputs)),
            _ => Weight::Exact(arch.dispatch(Pack(&rows, inputs))),
        };
        Ok(Self {
            weight,
            bias,
            inputs,
        })
    }

    #[inline(always)]
    fn apply<S: Simd>(
        &self,
        simd: S,
        (input, rows): (&[f32], usize),
        finish: Finish,
        scratch: &mut QuantizedScratch,
        out: &mut [f32],
    ) {
        match &self.weight {
            Weight::Quantized(weight) => {
                weight.apply(simd, (input, rows), (&self.bias, finish), scratch, out)
            }
            Weight::Exact(weight) => {
                let (input, out) = (
                    Matrix {
                        values: input,
                        stride: self.inputs,
                    },
                    Matrix {
                        values: out,
                        stride: self.bias.len(),
                    },
                );
                matmul(simd, (input, rows), (weight, &self.bias), finish, out);
            }
        }
    }
}

impl Norm {
    fn load(weights: &mut Weights, owner: &str, width: usize) -> Result<Self, ModelError> {
        let weight = weights.take(&format!("{owner}.LayerNorm.weight"), &[width])?;
        Ok(Self {
            weight,
            bias: weights.take(&format!("{owner}.LayerNorm.bias"), &[width])?,
        })
    }
}
