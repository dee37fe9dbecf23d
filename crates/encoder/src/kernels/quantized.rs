//! Matrix products in integers: on rten-gemm's kernels for AVX-512 VNNI and Arm or its portable one, and on our own
//! for other x86 processors. All give the same sums.
//!
//! Each output's weights have a scale of their own, and each token's activations a range of their own, so
//! batching changes no result.

use pulp::{Arch, Simd};
use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix};
use rten_tensor::Matrix;

use super::{Finish, gelu_all};

/// Without VNNI, the products of so many inputs are summed in two 16-bit halves, which take turns pair by pair.
pub(super) const RUN: usize = 16;
/// Neither the positive weights of such a half nor its negative ones sum to more, or 255 times them would overflow.
const LARGEST_SUM: f32 = 127.0;
/// The widest panel of any kernel. Outputs are padded to it, and inputs to a run.
const PANEL: usize = 32;
/// Few enough for their sums to be finished while they are in cache.
const ROW_BLOCK: usize = 64;
/// Adding this rounds to an integer, and leaves it in the low bits.
const ROUNDER: f32 = 8_388_608.0;

type Gemm = GemmExecutor<u8, i8, i32>;

/// A layer's weights.
pub(crate) struct Quantized {
    factor: Factor,
    inputs: usize,
    /// For each output, the value of one step of its weights, and their sum.
    steps: Vec<f32>,
    totals: Vec<f32>,
}

enum Factor {
    Library(PackedBMatrix<i8>),
    #[cfg(target_arch = "x86_64")]
    X86(super::x86::Panels),
}

#[derive(Default)]
pub(crate) struct QuantizedScratch {
    levels: Vec<u8>,
    sums: Vec<i32>,
}

impl Factor {
    #[cfg_attr(not(target_arch = "x86_64"), allow(unused_variables))]
    fn new(arch: Arch, levels: &[i8], depth: usize) -> Self {
        #[cfg(target_arch = "x86_64")]
        if let Some(panels) = super::x86::Panels::new(arch, levels, depth) {
            return Self::X86(panels);
        }
        Self::Library(
            Gemm::default()
                .prepack_b(Matrix::from_data([levels.len() / depth, depth], levels).transposed()),
        )
    }

    fn multiply(&self, levels: &[u8], depth: usize, sums: &mut [i32]) {
        match self {
            Self::Library(packed) => {
                let levels =
                    GemmInputA::Unpacked(Matrix::from_data([levels.len() / depth, depth], levels));
                let done = Gemm::default().gemm(
                    sums,
                    levels,
                    GemmInputB::Packed(packed),
                    GemmOptions::default(),
                );
                done.expect("the shapes agree");
            }
            #[cfg(target_arch = "x86_64")]
            Self::X86(panels) => panels.multiply(levels, sums),
        }
    }
}

impl Quantized {
    /// From a row of `inputs` weights for each output.
    pub fn new(arch: Arch, weights: &[f32], inputs: usize) -> Self {
        let (depth, outputs) = (inputs.next_multiple_of(RUN), weights.len() / inputs);
        let (mut levels, mut steps, mut totals) = (
            vec![0; depth * outputs.next_multiple_of(PANEL)],
            Vec::new(),
            Vec::new(),
        );
        for (row, levels) in weights
            .chunks_exact(inputs)
            .zip(levels.chunks_exact_mut(depth))
        {
            let step = quantize_weights(row, levels);
            totals.push(step * levels.iter().map(|&level| i32::from(level)).sum::<i32>() as f32);
            steps.push(step);
        }
        Self {
            factor: Factor::new(arch, &levels, depth),
            inputs,
            steps,
            totals,
        }
    }

    /// `out = finish(input × weights + bias)` for `rows` rows.
    #[inline(always)]
    pub fn apply<S: Simd>(
        &self,
        simd: S,
        (input, rows): (&[f32], usize),
        (bias, finish): (&[f32], Finish),
        scratch: &mut QuantizedScratch,
        out: &mut [f32],
    ) {
        let (inputs, outputs) = (self.inputs, bias.len());
        let (depth, width) = (
            inputs.next_multiple_of(RUN),
            outputs.next_multiple_of(PANEL),
        );
        scratch
            .levels
            .resize(scratch.levels.len().max(ROW_BLOCK * depth), 0);
        scratch
            .sums
            .resize(scratch.sums.len().max(ROW_BLOCK * width), 0);
        let mut ranges = [(0.0, 0.0); ROW_BLOCK];
        for (input, out) in input[..rows * inputs]
            .chunks(ROW_BLOCK * inputs)
            .zip(out.chunks_mut(ROW_BLOCK * outputs))
        {
            let rows = input.len() / inputs;
            let (levels, sums) = (
                &mut scratch.levels[..rows * depth],
                &mut scratch.sums[..rows * width],
            );
            for ((row, levels), range) in input
                .chunks_exact(inputs)
                .zip(levels.chunks_exact_mut(depth))
                .zip(&mut ranges)
            {
                *range = quantize(simd, row, levels);
            }
            self.factor.multiply(levels, depth, sums);
            for ((sums, out), &range) in sums
                .chunks_exact(width)
                .zip(out.chunks_exact_mut(outputs))
                .zip(&ranges)
            {
                self.finish(simd, (sums, range), (bias, finish), out);
            }
        }
    }

    #[inline(always)]
    fn finish<S: Simd>(
        &self,
        simd: S,
        (sums, (lowest, step)): (&[i32], (f32, f32)),
        (bias, finish): (&[f32], Finish),
        out: &mut [f32],
    ) {
        let (steps, totals, bias, sums) = (
            &self.steps[..out.len()],
            &self.totals[..out.len()],
            &bias[..out.len()],
            &sums[..out.len()],
        );
        for (column, out) in out.iter_mut().enumerate() {
            let value =
                sums[column] as f32 * step * steps[column] + lowest * totals[column] + bias[column];
            *out = if finish == Finish::Add {
                *out + value
            } else {
                value
            };
        }
        if finish == Finish::Gelu {
            gelu_all::<S, false>(simd, out);
        }
    }
}

/// Rounds one output's weights as finely as [`LARGEST_SUM`] allows, and returns the value of one step.
fn quantize_weights(row: &[f32], levels: &mut [i8]) -> f32 {
    let mut step = largest_sum(row).max(1e-20) / LARGEST_SUM;
    loop {
        let round = |weight: &f32| (weight / step + 1.5 * ROUNDER).to_bits() as i8;
        levels
            .iter_mut()
            .zip(row)
            .for_each(|(level, weight)| *level = round(weight));
        // Rounding up can pass the bound. Weights that are no numbers might never fit.
        if largest_sum(levels) <= LARGEST_SUM || !row.iter().all(|weight| weight.is_finite()) {
            return step;
        }
        step *= 1.02;
    }
}

fn largest_sum<T: Copy + Into<f32>>(row: &[T]) -> f32 {
    let sums = row.chunks(RUN).flat_map(|run| {
        let mut sums = [0.0; 4];
        for (place, &weight) in run.iter().enumerate() {
            let weight: f32 = weight.into();
            sums[place & 2 | usize::from(weight < 0.0)] += weight.abs();
        }
        sums
    });
    sums.fold(0.0, f32::max)
}

/// Spreads a row over 256 levels, and returns its lowest value and the value of one step.
#[inline(always)]
fn quantize<S: Simd>(simd: S, row: &[f32], levels: &mut [u8]) -> (f32, f32) {
    let (whole, rest) = S::as_simd_f32s(row);
    // The range always holds zero, so a partial vector's padding does no harm.
    let rest = simd.partial_load_f32s(rest);
    let (mut low, mut high) = (
        simd.min_f32s(rest, simd.splat_f32s(0.0)),
        simd.max_f32s(rest, simd.splat_f32s(0.0)),
    );
    for &value in whole {
        (low, high) = (simd.min_f32s(low, value), simd.max_f32s(high, value));
    }
    let lowest = simd.reduce_min_f32s(low);
    let step = (simd.reduce_max_f32s(high) - lowest).max(1e-20) / 255.0;
    let inverse = step.recip();
    for (level, value) in levels.iter_mut().zip(row) {
        *level = ((value - lowest) * inverse + ROUNDER).to_bits() as u8;
    }
    (lowest, step)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tests::instruction_sets;

    #[test]
    fn every_kernel_gives_the_exact_sums_even_of_the_largest_inputs() {
        let (mut rng, depth) = (fastrand::Rng::with_seed(8), 3 * RUN);
        let mut weights = vec![0; 2 * PANEL * depth];
        for (output, levels) in weights.chunks_exact_mut(depth).enumerate() {
            // All positive, all negative, and mixed.
            let shift = [0.0, 1.0, 0.5][output % 3];
            quantize_weights(
                &Vec::from_iter((0..depth).map(|_| rng.f32() - shift)),
                levels,
            );
            assert!((120.0..=LARGEST_SUM).contains(&largest_sum(levels)));
        }
        let inputs = Vec::from_iter(
            (0..11 * depth).map(|place| if place < depth { 255 } else { rng.u8(..) }),
        );
        let dot = |a: &[u8], b: &[i8]| {
            a.iter()
                .zip(b)
                .map(|(&a, &b)| i32::from(a) * i32::from(b))
                .sum::<i32>()
        };
        let exact = Vec::from_iter(
            inputs
                .chunks(depth)
                .flat_map(|a| weights.chunks(depth).map(move |b| dot(a, b))),
        );
        for arch in instruction_sets() {
            let mut sums = vec![0; exact.len()];
            Factor::new(arch, &weights, depth).multiply(&inputs, depth, &mut sums);
            assert_eq!(sums, exact, "{arch:?}");
        }
    }
}
