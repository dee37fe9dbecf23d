//! GELU, softmax and layer normalisation.

use std::f32::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E};

use pulp::Simd;

/// Horner's rule, from the highest power's coefficient.
#[inline(always)]
fn polynomial<S: Simd, const N: usize>(simd: S, x: S::f32s, coefficients: [f32; N]) -> S::f32s {
    let mut sum = simd.splat_f32s(coefficients[0]);
    for &coefficient in &coefficients[1..] {
        sum = simd.mul_add_e_f32s(sum, x, simd.splat_f32s(coefficient));
    }
    sum
}

/// `e^x` for `x <= 0`, as `2^n × e^r` with a small `r`; the absolute error is about 2e-7.
/// The result stays above e^-60, so that later products are never slow subnormal numbers.
#[inline(always)]
fn exp<S: Simd>(simd: S, x: S::f32s) -> S::f32s {
    // Adding this rounds to an integer, and leaves that integer plus the exponent's bias in the low bits.
    let shift = simd.splat_f32s(12_582_912.0 + 127.0);
    let x = simd.max_f32s(x, simd.splat_f32s(-60.0));
    let shifted = simd.mul_add_e_f32s(x, simd.splat_f32s(LOG2_E), shift);
    let r = simd.mul_add_e_f32s(simd.sub_f32s(shifted, shift), simd.splat_f32s(-LN_2), x);
    let series = polynomial(
        simd,
        r,
        [
            1.0 / 720.0,
            1.0 / 120.0,
            1.0 / 24.0,
            1.0 / 6.0,
            0.5,
            1.0,
            1.0,
        ],
    );
    let power = simd.wrapping_dyn_shl_u32s(simd.transmute_u32s_f32s(shifted), simd.splat_u32s(23));
    simd.mul_f32s(series, simd.transmute_f32s_u32s(power))
}

/// `Φ(-|x|)`, from Abramowitz and Stegun 7.1.26 (error below 1.5e-7), and `exp(-x²/2)`.
#[inline(always)]
fn normal_tail<S: Simd>(simd: S, x: S::f32s) -> (S::f32s, S::f32s) {
    let (one, size) = (simd.splat_f32s(1.0), simd.abs_f32s(x));
    let t = simd.div_f32s(
        one,
        simd.mul_add_e_f32s(size, simd.splat_f32s(0.327_591_1 * FRAC_1_SQRT_2), one),
    );
    let series = polynomial(
        simd,
        t,
        [
            1.061_405_4,
            -1.453_152,
            1.421_413_8,
            -0.284_496_72,
            0.254_829_6,
            0.0,
        ],
    );
    let bell = exp(
        simd,
        simd.mul_f32s(simd.mul_f32s(x, x), simd.splat_f32s(-0.5)),
    );
    (
        simd.mul_f32s(simd.mul_f32s(series, bell), simd.splat_f32s(0.5)),
        bell,
    )
}

/// The exact form, `x Φ(x)`.
#[inline(always)]
pub(super) fn gelu<S: Simd>(simd: S, x: S::f32s) -> S::f32s {
    simd.mul_add_e_f32s(
        simd.neg_f32s(simd.abs_f32s(x)),
        normal_tail(simd, x).0,
        simd.max_f32s(x, simd.splat_f32s(0.0)),
    )
}

/// Its derivative, `Φ(x) + x φ(x)`.
#[inline(always)]
fn gelu_slope<S: Simd>(simd: S, x: S::f32s) -> S::f32s {
    let (tail, bell) = normal_tail(simd, x);
    let below = simd.select_f32s(
        simd.less_than_f32s(x, simd.splat_f32s(0.0)),
        tail,
        simd.sub_f32s(simd.splat_f32s(1.0), tail),
    );
    simd.mul_add_e_f32s(simd.mul_f32s(x, simd.splat_f32s(0.398_942_3)), bell, below)
}

/// Replaces values by their GELU, or by its slope.
#[inline(always)]
pub(crate) fn gelu_all<S: Simd, const SLOPE: bool>(simd: S, values: &mut [f32]) {
    let (whole, rest) = S::as_mut_simd_f32s(values);
    let mut last = [simd.partial_load_f32s(rest)];
    for vectors in [whole, &mut last] {
        for value in vectors {
            *value = if SLOPE {
                gelu_slope(simd, *value)
            } else {
                gelu(simd, *value)
            };
        }
    }
    simd.partial_store_f32s(rest, last[0]);
}

/// Replaces the first `length` of `row` by the softmax of `scale` times them. The row is a whole
/// number of vectors long, and the rest of it is overwritten.
#[inline(always)]
pub(crate) fn softmax<S: Simd>(simd: S, row: &mut [f32], length: usize, scale: f32) {
    row[length..].fill(f32::MIN);
    let row = S::as_mut_simd_f32s(row).0;
    let mut largest = simd.splat_f32s(f32::MIN);
    for &value in row.iter() {
        largest = simd.max_f32s(largest, value);
    }
    let (largest, scale) = (
        simd.splat_f32s(simd.reduce_max_f32s(largest)),
        simd.splat_f32s(scale),
    );
    let mut sum = simd.splat_f32s(0.0);
    for value in row.iter_mut() {
        *value = exp(simd, simd.mul_f32s(simd.sub_f32s(*value, largest), scale));
        sum = simd.add_f32s(sum, *value);
    }
    let inverse = simd.splat_f32s(1.0 / simd.reduce_sum_f32s(sum));
    for value in row {
        *value = simd.mul_f32s(*value, inverse);
    }
}

/// Normalises each row of `weight.len()` values in place.
#[inline(always)]
pub(crate) fn layer_norm<S: Simd>(
    simd: S,
    rows: &mut [f32],
    weight: &[f32],
    bias: &[f32],
    epsilon: f32,
) {
    let width = weight.len() as f32;
    for row in rows.chunks_exact_mut(weight.len()) {
        let (whole, rest) = S::as_simd_f32s(row);
        let mut sum = simd.partial_load_f32s(rest);
        for &value in whole {
            sum = simd.add_f32s(sum, value);
        }
        let mean = simd.reduce_sum_f32s(sum) / width;
        for value in row.iter_mut() {
            *value -= mean;
        }

        let (whole, rest) = S::as_simd_f32s(row);
        let rest = simd.partial_load_f32s(rest);
        let mut squares = simd.mul_f32s(rest, rest);
        for &value in whole {
            squares = simd.mul_add_e_f32s(value, value, squares);
        }
        let scale = 1.0 / (simd.reduce_sum_f32s(squares) / width + epsilon).sqrt();
        for ((value, weight), bias) in row.iter_mut().zip(weight).zip(bias) {
            *value = *value * scale * weight + bias;
        }
    }
}
