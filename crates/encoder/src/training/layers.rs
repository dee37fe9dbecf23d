//! The layers that treat each row alone: linear, layer norm and GELU.

use candle_core::{Error, Result, Tensor};
use litlabel_core::dot;
use pulp::{Arch, Simd, WithSimd};

use super::{
    autograd::{Gradients, record, with_values},
    product::{times, times_transposed, transposed_times},
};
use crate::kernels::{self, MatrixMut, MatrixView, add_to};

/// `x weightᵀ + bias`.
pub fn linear(x: &Tensor, weight: &Tensor, bias: &Tensor) -> Result<Tensor> {
    let (rows, columns) = x.dims2()?;
    let (outputs, inputs) = weight.dims2()?;
    if columns != inputs || bias.dims1()? != outputs {
        return Err(Error::msg(format!(
            "a layer of {outputs} by {inputs} does not fit its input {:?}",
            x.dims()
        )));
    }
    let mut out = vec![0.0; rows * outputs];
    with_values([x, weight, bias], |[x, weight, bias]| {
        let x = MatrixView::contiguous(x, inputs);
        let weight = MatrixView::contiguous(weight, inputs);
        times_transposed(x, weight, bias, MatrixMut::new(&mut out, outputs));
    })?;

    let x_needs_gradient = x.track_op();
    let weight_needs_gradient = weight.track_op();
    record(
        [x, weight, bias],
        out,
        (rows, outputs),
        move |[x, weight, _], gradient| {
            let bias_gradient = column_sums(gradient, outputs);
            let gradient = MatrixView::contiguous(gradient, outputs);
            let mut x_gradient = Vec::new();
            if x_needs_gradient {
                x_gradient = vec![0.0; x.len()];
                let out = MatrixMut::new(&mut x_gradient, inputs);
                times(gradient, MatrixView::contiguous(weight, inputs), out);
            }
            let mut weight_gradient = Vec::new();
            if weight_needs_gradient {
                weight_gradient = vec![0.0; weight.len()];
                let out = MatrixMut::new(&mut weight_gradient, inputs);
                transposed_times(gradient, MatrixView::contiguous(x, inputs), out);
            }
            [x_gradient, weight_gradient, bias_gradient]
        },
    )
}

/// Normalises each row.
pub fn layer_norm(x: &Tensor, weight: &Tensor, bias: &Tensor, epsilon: f32) -> Result<Tensor> {
    let out = with_values([x, weight, bias], |[x, weight, bias]| {
        Arch::new().dispatch(LayerNormKernel {
            rows: x.to_vec(),
            weight,
            bias,
            epsilon,
        })
    })?;
    record(
        [x, weight, bias],
        out,
        x.shape(),
        move |[x, weight, _], gradient| layer_norm_backward(x, weight, epsilon, gradient),
    )
}

struct LayerNormKernel<'a> {
    rows: Vec<f32>,
    weight: &'a [f32],
    bias: &'a [f32],
    epsilon: f32,
}

impl WithSimd for LayerNormKernel<'_> {
    type Output = Vec<f32>;

    #[inline(always)]
    fn with_simd<S: Simd>(mut self, simd: S) -> Vec<f32> {
        kernels::layer_norm(simd, &mut self.rows, self.weight, self.bias, self.epsilon);
        self.rows
    }
}

/// The gradients of the input, the weight and the bias.
fn layer_norm_backward(x: &[f32], weight: &[f32], epsilon: f32, gradient: &[f32]) -> Gradients<3> {
    let width = weight.len();
    let ones = vec![1.0; width];
    let mean_product = |a: &[f32], b: &[f32]| dot(a, b) / width as f32;
    let mut x_gradient = gradient.to_vec();
    let mut weight_gradient = vec![0.0; width];
    let mut normalized = vec![0.0; width];

    for (row, row_gradient) in x
        .chunks_exact(width)
        .zip(x_gradient.chunks_exact_mut(width))
    {
        let mean = mean_product(row, &ones);
        for (centred, value) in normalized.iter_mut().zip(row) {
            *centred = value - mean;
        }
        let scale = (mean_product(&normalized, &normalized) + epsilon)
            .sqrt()
            .recip();
        for column in 0..width {
            normalized[column] *= scale;
            weight_gradient[column] += row_gradient[column] * normalized[column];
            row_gradient[column] *= weight[column];
        }
        // Shifting or stretching a row changes no output, so those two directions have no gradient.
        let shift = mean_product(row_gradient, &ones);
        let stretch = mean_product(row_gradient, &normalized);
        for (gradient, normalized) in row_gradient.iter_mut().zip(&normalized) {
            *gradient = scale * (*gradient - shift - stretch * normalized);
        }
    }
    [x_gradient, weight_gradient, column_sums(gradient, width)]
}

/// The exact GELU.
pub fn gelu(x: &Tensor) -> Result<Tensor> {
    let out = with_values([x], |[x]| {
        Arch::new().dispatch(GeluKernel::<false>(x.to_vec()))
    })?;
    record([x], out, x.shape(), |[x], gradient| {
        let mut x_gradient = Arch::new().dispatch(GeluKernel::<true>(x.to_vec()));
        for (derivative, gradient) in x_gradient.iter_mut().zip(gradient) {
            *derivative *= gradient;
        }
        [x_gradient]
    })
}

struct GeluKernel<const DERIVATIVE: bool>(Vec<f32>);

impl<const DERIVATIVE: bool> WithSimd for GeluKernel<DERIVATIVE> {
    type Output = Vec<f32>;

    #[inline(always)]
    fn with_simd<S: Simd>(mut self, simd: S) -> Vec<f32> {
        kernels::gelu_all::<S, DERIVATIVE>(simd, &mut self.0);
        self.0
    }
}

pub(super) fn column_sums(values: &[f32], width: usize) -> Vec<f32> {
    let mut sums = vec![0.0; width];
    for row in values.chunks_exact(width) {
        add_to(&mut sums, row);
    }
    sums
}
