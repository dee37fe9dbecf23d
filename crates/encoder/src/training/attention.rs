//! Attention within each text, and pooling over it.

use candle_core::{Result, Tensor};
use litlabel_core::dot;
use pulp::{Arch, Simd, WithSimd};

use super::{
    Dropout, Lengths,
    ops::{record, with_values},
    product::{Out, View, times, times_transposed, transposed_times},
};
use crate::kernels::softmax;

/// The widest vector of any instruction set.
const LANES: usize = 16;

/// One head of one text.
#[derive(Clone, Copy)]
struct Head {
    number: usize,
    first: usize,
    tokens: usize,
    width: usize,
    stride: usize,
}

fn heads(lengths: &Lengths, stride: usize, count: usize) -> Vec<Head> {
    let heads = |(first, tokens)| {
        (0..count).map(move |number| Head {
            number,
            first,
            tokens,
            width: stride / count,
            stride,
        })
    };
    lengths.spans().flat_map(heads).collect()
}

impl Head {
    fn of(self, values: &[f32]) -> View<'_> {
        View {
            values: &values[self.first * self.stride + self.number * self.width..],
            rows: self.tokens,
            columns: self.width,
            stride: self.stride,
        }
    }

    fn place(self, values: &mut [f32]) -> Out<'_> {
        (
            &mut values[self.first * self.stride + self.number * self.width..],
            self.stride,
        )
    }

    fn padded(self) -> usize {
        self.tokens.next_multiple_of(LANES)
    }

    fn square(self, values: &[f32]) -> View<'_> {
        View {
            values,
            rows: self.tokens,
            columns: self.tokens,
            stride: self.padded(),
        }
    }

    fn scale(self) -> f32 {
        (self.width as f32).sqrt().recip()
    }

    /// How much each token attends to each.
    fn probabilities(self, queries: &[f32], keys: &[f32]) -> Vec<f32> {
        struct Softmax<'a>(&'a mut [f32], Head);
        impl WithSimd for Softmax<'_> {
            type Output = ();

            #[inline(always)]
            fn with_simd<S: Simd>(self, simd: S) {
                for row in self.0.chunks_exact_mut(self.1.padded()) {
                    softmax(simd, row, self.1.tokens, self.1.scale());
                    row[self.1.tokens..].fill(0.0);
                }
            }
        }
        let mut scores = vec![0.0; self.tokens * self.padded()];
        times_transposed(
            self.of(queries),
            self.of(keys),
            &[],
            (&mut scores, self.padded()),
        );
        Arch::new().dispatch(Softmax(&mut scores, self));
        scores
    }

    /// From the probabilities' gradient, in `slopes`, to those of the queries and the keys.
    fn backward(
        self,
        probabilities: &[f32],
        slopes: &mut [f32],
        [queries, keys]: [&[f32]; 2],
        [of_queries, of_keys]: [&mut [f32]; 2],
    ) {
        let scale = self.scale();
        for (row, slopes) in probabilities
            .chunks_exact(self.padded())
            .zip(slopes.chunks_exact_mut(self.padded()))
        {
            let mean = dot(row, slopes);
            slopes
                .iter_mut()
                .zip(row)
                .for_each(|(slope, probability)| *slope = scale * probability * (*slope - mean));
        }
        times(self.square(slopes), self.of(keys), self.place(of_queries));
        transposed_times(self.square(slopes), self.of(queries), self.place(of_keys));
    }
}

/// Scaled dot-product attention with `count` heads, from queries, keys and values.
pub fn attention(
    inputs: [&Tensor; 3],
    lengths: &Lengths,
    count: usize,
    dropout: &mut Dropout,
) -> Result<Tensor> {
    let (rows, width) = inputs[0].dims2()?;
    let (heads, tracked) = (
        heads(lengths, width, count),
        inputs.iter().any(|input| input.track_op()),
    );
    let (mut out, mut kept) = (vec![0.0; rows * width], Vec::new());
    with_values(inputs, |[queries, keys, values]| {
        for head in heads {
            let (mut probabilities, mask) = (head.probabilities(queries, keys), dropout.mask());
            kept.extend(tracked.then(|| (head, probabilities.clone(), mask)));
            mask.apply(&mut probabilities, 0);
            times(
                head.square(&probabilities),
                head.of(values),
                head.place(&mut out),
            );
        }
    })?;
    record(
        inputs,
        (out, (rows, width)),
        move |[queries, keys, values], gradient| {
            let [mut of_queries, mut of_keys, mut of_values] =
                [(); 3].map(|()| vec![0.0; gradient.len()]);
            for (head, probabilities, mask) in &kept {
                let mut square = probabilities.clone();
                mask.apply(&mut square, 0);
                transposed_times(
                    head.square(&square),
                    head.of(gradient),
                    head.place(&mut of_values),
                );
                times_transposed(
                    head.of(gradient),
                    head.of(values),
                    &[],
                    (&mut square, head.padded()),
                );
                mask.apply(&mut square, 0);
                head.backward(
                    probabilities,
                    &mut square,
                    [queries, keys],
                    [&mut of_queries, &mut of_keys],
                );
            }
            [of_queries, of_keys, of_values]
        },
    )
}

/// For each token and head, the mean attention that the token receives. Pooling the values by these shares
/// gives the mean of [`attention`]'s rows, without the cost of making the rows.
pub fn attention_shares(inputs: [&Tensor; 2], lengths: &Lengths, count: usize) -> Result<Tensor> {
    let (rows, width) = inputs[0].dims2()?;
    let (heads, tracked) = (
        heads(lengths, width, count),
        inputs.iter().any(|input| input.track_op()),
    );
    let (mut out, mut kept) = (vec![0.0; rows * count], Vec::new());
    with_values(inputs, |[queries, keys]| {
        for head in heads {
            let (probabilities, mut sums) =
                (head.probabilities(queries, keys), vec![0.0; head.tokens]);
            probabilities.chunks_exact(head.padded()).for_each(|row| {
                sums.iter_mut()
                    .zip(row)
                    .for_each(|(sum, value)| *sum += value)
            });
            (head.first..).zip(sums).for_each(|(token, sum)| {
                out[token * count + head.number] = sum / head.tokens as f32
            });
            kept.extend(tracked.then_some((head, probabilities)));
        }
    })?;
    record(
        inputs,
        (out, (rows, count)),
        move |[queries, keys], gradient| {
            let [mut of_queries, mut of_keys] = [(); 2].map(|()| vec![0.0; queries.len()]);
            for (head, probabilities) in &kept {
                let mut row: Vec<_> = (head.first..head.first + head.tokens)
                    .map(|token| gradient[token * count + head.number] / head.tokens as f32)
                    .collect();
                row.resize(head.padded(), 0.0);
                head.backward(
                    probabilities,
                    &mut row.repeat(head.tokens),
                    [queries, keys],
                    [&mut of_queries, &mut of_keys],
                );
            }
            [of_queries, of_keys]
        },
    )
}

/// For each text and each column of `shares`, one row: the sum of the text's rows of `x`, weighted by it.
pub fn pool(shares: &Tensor, x: &Tensor, lengths: &Lengths) -> Result<Tensor> {
    fn rows(values: &[f32], (first, count): (usize, usize), width: usize) -> View<'_> {
        View::whole(&values[first * width..][..count * width], width)
    }
    let (count, width, spans) = (shares.dim(1)?, x.dim(1)?, Vec::from_iter(lengths.spans()));
    let mut out = vec![0.0; spans.len() * count * width];
    with_values([shares, x], |[shares, x]| {
        for (&span, out) in spans.iter().zip(out.chunks_exact_mut(count * width)) {
            transposed_times(
                rows(shares, span, count),
                rows(x, span, width),
                (out, width),
            );
        }
    })?;
    record(
        [shares, x],
        (out, (spans.len() * count, width)),
        move |[shares, x], gradient| {
            let [mut of_shares, mut of_x] = [shares, x].map(|values| vec![0.0; values.len()]);
            for (&span, gradient) in spans.iter().zip(gradient.chunks_exact(count * width)) {
                times_transposed(
                    rows(x, span, width),
                    View::whole(gradient, width),
                    &[],
                    (&mut of_shares[span.0 * count..], count),
                );
                times(
                    rows(shares, span, count),
                    View::whole(gradient, width),
                    (&mut of_x[span.0 * width..], width),
                );
            }
            [of_shares, of_x]
        },
    )
}
