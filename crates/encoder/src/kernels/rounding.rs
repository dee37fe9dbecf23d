//! Rounds weights and activations to bytes. A byte is called a level, and a step is the value between
//! two neighbouring levels.

use pulp::Simd;

/// Without VNNI, the products of this many inputs are summed in two 16-bit sums, or halves:
/// inputs 0, 1, 4, 5 and so on in one, and 2, 3, 6, 7 and so on in the other.
pub(super) const RUN: usize = 16;
/// Neither the positive weights of such a half nor its negative ones sum to more, or 255 times them would overflow.
pub(super) const LARGEST_SUM: f32 = 127.0;
/// Adding 2²³ to a positive float rounds it to an integer, and leaves that in the low bits.
const ROUNDER: f32 = 8_388_608.0;
/// The same for a float of either sign.
const SIGNED_ROUNDER: f32 = 1.5 * ROUNDER;
/// Keeps the step of a row of zeros above zero.
const SMALLEST_RANGE: f32 = 1e-20;
/// A step that is too fine grows by this factor until the weights fit.
const STEP_GROWTH: f32 = 1.02;

/// What the levels of a row of activations stand for: `lowest + level × step`.
#[derive(Clone, Copy, Default)]
pub(super) struct RowScale {
    pub lowest: f32,
    pub step: f32,
}

/// Rounds one output's weights as finely as [`LARGEST_SUM`] allows, and returns the step.
pub(super) fn quantize_weights(row: &[f32], levels: &mut [i8]) -> f32 {
    let mut step = largest_sum(row).max(SMALLEST_RANGE) / LARGEST_SUM;
    loop {
        for (level, weight) in levels.iter_mut().zip(row) {
            *level = (weight / step + SIGNED_ROUNDER).to_bits() as i8;
        }
        // Rounding up can pass the bound. Weights that are not finite might never fit.
        if largest_sum(levels) <= LARGEST_SUM || !row.iter().all(|weight| weight.is_finite()) {
            return step;
        }
        step *= STEP_GROWTH;
    }
}

/// The largest sum of the weights of one sign in one half of a run.
pub(super) fn largest_sum<T: Copy + Into<f32>>(row: &[T]) -> f32 {
    let mut largest = 0.0_f32;
    for run in row.chunks(RUN) {
        let mut sums = [[0.0; 2]; 2];
        for (index, &weight) in run.iter().enumerate() {
            let weight: f32 = weight.into();
            let half = index / 2 % 2;
            let sign = usize::from(weight < 0.0);
            sums[half][sign] += weight.abs();
        }
        for &sum in sums.as_flattened() {
            largest = largest.max(sum);
        }
    }
    largest
}

/// Spreads a row of activations over the 256 levels.
#[inline(always)]
pub(super) fn quantize_activations<S: Simd>(simd: S, row: &[f32], levels: &mut [u8]) -> RowScale {
    let (whole, rest) = S::as_simd_f32s(row);
    // The range always holds zero, so a partial vector's padding does no harm.
    let rest = simd.partial_load_f32s(rest);
    let mut low = simd.min_f32s(rest, simd.splat_f32s(0.0));
    let mut high = simd.max_f32s(rest, simd.splat_f32s(0.0));
    for &value in whole {
        low = simd.min_f32s(low, value);
        high = simd.max_f32s(high, value);
    }
    let lowest = simd.reduce_min_f32s(low);
    let highest = simd.reduce_max_f32s(high);
    let step = (highest - lowest).max(SMALLEST_RANGE) / f32::from(u8::MAX);
    let inverse = step.recip();
    for (level, value) in levels.iter_mut().zip(row) {
        *level = ((value - lowest) * inverse + ROUNDER).to_bits() as u8;
    }
    RowScale { lowest, step }
}
