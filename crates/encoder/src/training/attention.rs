//! Multi-head attention within each text.

use candle_core::{Result, Tensor};
use litlabel_core::dot;
use pulp::{Arch, Simd, WithSimd};

use super::{
    Dropout, TextLengths,
    autograd::{Gradients, record, with_values},
    dropout::DropoutMask,
    layers::column_sums,
    product::{times, times_transposed, transposed_times},
};
use crate::kernels::{MatrixMut, MatrixView, softmax};

/// The floats in the widest vector of any instruction set.
const MOST_LANES: usize = 16;

/// What the backward pass needs to know of one head.
struct SavedHead {
    head: AttentionHead,
    /// As they were before dropout.
    probabilities: Vec<f32>,
    mask: DropoutMask,
}

/// What the backward pass needs to know of an attention.
pub(super) struct SavedAttention(Vec<SavedHead>);

impl SavedAttention {
    /// Scaled dot-product attention over plain slices.
    pub fn forward(
        [queries, keys, values]: [&[f32]; 3],
        lengths: &TextLengths,
        head_count: usize,
        dropout: &mut Dropout,
    ) -> (Vec<f32>, Self) {
        let width = queries.len() / lengths.total();
        let mut out = vec![0.0; queries.len()];
        let mut saved = Vec::new();
        for head in AttentionHead::all(lengths, width, head_count) {
            let probabilities = head.probabilities(queries, keys);
            let mask = dropout.next_mask();
            times(
                head.square(&mask.applied_to(&probabilities)),
                head.part(values),
                head.part_mut(&mut out),
            );
            saved.push(SavedHead {
                head,
                probabilities,
                mask,
            });
        }
        (out, Self(saved))
    }

    /// The gradients of the queries, the keys and the values.
    pub fn backward(&self, [queries, keys, values]: [&[f32]; 3], gradient: &[f32]) -> Gradients<3> {
        let mut backward = ScoreBackward::new(queries, keys);
        let mut value_gradient = vec![0.0; values.len()];
        for SavedHead {
            head,
            probabilities,
            mask,
        } in &self.0
        {
            let dropped = mask.applied_to(probabilities);
            let out = head.part_mut(&mut value_gradient);
            transposed_times(head.square(&dropped), head.part(gradient), out);

            // The buffer is used again, and its padding is still zero.
            let mut probability_gradient = dropped.into_owned();
            let out = MatrixMut::new(&mut probability_gradient, head.padded_tokens());
            times_transposed(head.part(gradient), head.part(values), out);
            mask.apply(&mut probability_gradient);
            backward.add_head(*head, probabilities, probability_gradient);
        }
        [
            backward.query_gradient,
            backward.key_gradient,
            value_gradient,
        ]
    }
}

/// Scaled dot-product attention.
pub fn attention(
    queries: &Tensor,
    keys: &Tensor,
    values: &Tensor,
    lengths: &TextLengths,
    head_count: usize,
) -> Result<Tensor> {
    let inputs = [queries, keys, values];
    let (out, saved) = with_values(inputs, |inputs| {
        SavedAttention::forward(inputs, lengths, head_count, &mut Dropout::none())
    })?;
    record(inputs, out, queries.shape(), move |inputs, gradient| {
        saved.backward(inputs, gradient)
    })
}

/// For each token and head, the mean attention that the token receives. Pooling the values with these
/// weights gives the mean of [`attention`]'s rows, without the cost of making the rows.
pub fn mean_attention(
    queries: &Tensor,
    keys: &Tensor,
    lengths: &TextLengths,
    head_count: usize,
) -> Result<Tensor> {
    let inputs = [queries, keys];
    let (rows, width) = queries.dims2()?;
    let needs_gradient = inputs.iter().any(|input| input.track_op());
    let heads = AttentionHead::all(lengths, width, head_count);
    let index = move |head: &AttentionHead, token: usize| {
        (head.first_row + token) * head_count + head.number
    };

    let mut out = vec![0.0; rows * head_count];
    let mut saved_probabilities = Vec::new();
    with_values(inputs, |[queries, keys]| {
        for head in &heads {
            let probabilities = head.probabilities(queries, keys);
            let sums = column_sums(&probabilities, head.padded_tokens());
            for token in 0..head.tokens {
                out[index(head, token)] = sums[token] / head.tokens as f32;
            }
            if needs_gradient {
                saved_probabilities.push(probabilities);
            }
        }
    })?;

    record(
        inputs,
        out,
        (rows, head_count),
        move |[queries, keys], gradient| {
            let mut backward = ScoreBackward::new(queries, keys);
            for (head, probabilities) in heads.iter().zip(&saved_probabilities) {
                // Every row of the probabilities has the same gradient.
                let mut row = vec![0.0; head.padded_tokens()];
                for token in 0..head.tokens {
                    row[token] = gradient[index(head, token)] / head.tokens as f32;
                }
                backward.add_head(*head, probabilities, row.repeat(head.tokens));
            }
            [backward.query_gradient, backward.key_gradient]
        },
    )
}

/// One head of one text: a block of rows and columns in the queries, keys and values.
#[derive(Clone, Copy)]
struct AttentionHead {
    number: usize,
    first_row: usize,
    tokens: usize,
    width: usize,
    /// The width of all heads together.
    stride: usize,
}

impl AttentionHead {
    fn all(lengths: &TextLengths, total_width: usize, head_count: usize) -> Vec<Self> {
        let mut heads = Vec::new();
        for span in lengths.spans() {
            for number in 0..head_count {
                heads.push(Self {
                    number,
                    first_row: span.start,
                    tokens: span.len(),
                    width: total_width / head_count,
                    stride: total_width,
                });
            }
        }
        heads
    }

    fn offset(self) -> usize {
        self.first_row * self.stride + self.number * self.width
    }

    /// This head's block of a matrix.
    fn part(self, values: &[f32]) -> MatrixView<'_> {
        MatrixView {
            values: &values[self.offset()..],
            rows: self.tokens,
            columns: self.width,
            stride: self.stride,
        }
    }

    fn part_mut(self, values: &mut [f32]) -> MatrixMut<'_> {
        MatrixMut::new(&mut values[self.offset()..], self.stride)
    }

    /// The length of a row of scores, which softmax needs to be a whole number of vectors.
    fn padded_tokens(self) -> usize {
        self.tokens.next_multiple_of(MOST_LANES)
    }

    /// A matrix with a padded row and a column for each token.
    fn square(self, values: &[f32]) -> MatrixView<'_> {
        MatrixView {
            values,
            rows: self.tokens,
            columns: self.tokens,
            stride: self.padded_tokens(),
        }
    }

    fn scale(self) -> f32 {
        (self.width as f32).sqrt().recip()
    }

    /// How much each token attends to each. The padding is zero.
    fn probabilities(self, queries: &[f32], keys: &[f32]) -> Vec<f32> {
        let mut scores = vec![0.0; self.tokens * self.padded_tokens()];
        let out = MatrixMut::new(&mut scores, self.padded_tokens());
        times_transposed(self.part(queries), self.part(keys), out);
        Arch::new().dispatch(SoftmaxKernel { head: self, scores })
    }
}

struct SoftmaxKernel {
    head: AttentionHead,
    scores: Vec<f32>,
}

impl WithSimd for SoftmaxKernel {
    type Output = Vec<f32>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Vec<f32> {
        let Self { head, mut scores } = self;
        for row in scores.chunks_exact_mut(head.padded_tokens()) {
            softmax(simd, row, head.tokens, head.scale());
            row[head.tokens..].fill(0.0);
        }
        scores
    }
}

/// Carries gradients from the probabilities back to the queries and the keys, head by head.
struct ScoreBackward<'a> {
    queries: &'a [f32],
    keys: &'a [f32],
    query_gradient: Vec<f32>,
    key_gradient: Vec<f32>,
}

impl<'a> ScoreBackward<'a> {
    fn new(queries: &'a [f32], keys: &'a [f32]) -> Self {
        Self {
            queries,
            keys,
            query_gradient: vec![0.0; queries.len()],
            key_gradient: vec![0.0; keys.len()],
        }
    }

    /// `gradient` is that of the head's probabilities.
    fn add_head(&mut self, head: AttentionHead, probabilities: &[f32], mut gradient: Vec<f32>) {
        let scale = head.scale();
        let rows = probabilities.chunks_exact(head.padded_tokens());
        for (row, row_gradient) in rows.zip(gradient.chunks_exact_mut(head.padded_tokens())) {
            let mean = dot(row, row_gradient);
            for (gradient, probability) in row_gradient.iter_mut().zip(row) {
                *gradient = scale * probability * (*gradient - mean);
            }
        }
        let score_gradient = head.square(&gradient);
        times(
            score_gradient,
            head.part(self.keys),
            head.part_mut(&mut self.query_gradient),
        );
        transposed_times(
            score_gradient,
            head.part(self.queries),
            head.part_mut(&mut self.key_gradient),
        );
    }
}
