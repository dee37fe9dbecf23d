//! Matrix products in integers, on rten-gemm's kernels for AVX2, AVX-512 VNNI and Arm, or its portable one.
//!
//! Each output's weights have a scale of their own, and each token's activations a range of their own, so
//! batching changes no result. Weights keep seven bits: AVX2 adds pairs of products in 16 bits, which eight
//! would overflow, and with seven everywhere all processors give the same sums.

use pulp::Simd;
use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix};
use rten_tensor::Matrix;

use super::{Finish, elementwise::gelu};

const LARGEST_WEIGHT: f32 = 63.0;
/// Few enough for their sums to be finished while they are in cache.
const ROW_BLOCK: usize = 132;
/// Adding this rounds to an integer, and leaves it in the low bits.
const ROUNDER: f32 = 8_388_608.0;

type Gemm = GemmExecutor<u8, i8, i32>;

/// A layer's weights.
pub(crate) struct Quantized {
    packed: PackedBMatrix<i8>,
    inputs: usize,
    /// For each output, the value of one step of its weights, and their sum.
    steps: Vec<f32>,
    totals: Vec<f32>,
}

#[derive(Default)]
pub(crate) struct QuantizedScratch {
    levels: Vec<u8>,
    sums: Vec<i32>,
}

impl Quantized {
    /// From a row of `inputs` weights for each output.
    pub fn new(weights: &[f32], inputs: usize) -> Self {
        let (mut levels, mut steps, mut totals) = (Vec::with_capacity(weights.len()), Vec::new(), Vec::new());
        for row in weights.chunks_exact(inputs) {
            let step = row.iter().fold(1e-20_f32, |largest, weight| largest.max(weight.abs())) / LARGEST_WEIGHT;
            levels.extend(row.iter().map(|weight| (weight / step + 1.5 * ROUNDER).to_bits() as i8));
            totals
                .push(step * levels[levels.len() - inputs..].iter().map(|&level| i32::from(level)).sum::<i32>() as f32);
            steps.push(step);
        }
        let packed = Gemm::default().prepack_b(Matrix::from_data([steps.len(), inputs], &levels[..]).transposed());
        Self { packed, inputs, steps, totals }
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
        let (inputs, outputs, gemm) = (self.inputs, bias.len(), Gemm::default());
        scratch.levels.resize(scratch.levels.len().max(ROW_BLOCK * inputs), 0);
        scratch.sums.resize(scratch.sums.len().max(ROW_BLOCK * outputs), 0);
        let mut ranges = [(0.0, 0.0); ROW_BLOCK];
        for (input, out) in input[..rows * inputs].chunks(ROW_BLOCK * inputs).zip(out.chunks_mut(ROW_BLOCK * outputs)) {
            let rows = input.len() / inputs;
            let (levels, sums) = (&mut scratch.levels[..input.len()], &mut scratch.sums[..rows * outputs]);
            for ((row, levels), range) in
                input.chunks_exact(inputs).zip(levels.chunks_exact_mut(inputs)).zip(&mut ranges)
            {
                *range = quantize(simd, row, levels);
            }
            let levels = GemmInputA::Unpacked(Matrix::from_data([rows, inputs], &*levels));
            gemm.gemm(sums, levels, GemmInputB::Packed(&self.packed), GemmOptions::default())
                .expect("the shapes agree");
            for ((sums, out), &range) in sums.chunks_exact(outputs).zip(out.chunks_exact_mut(outputs)).zip(&ranges) {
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
        let (steps, totals, bias, sums) =
            (&self.steps[..out.len()], &self.totals[..out.len()], &bias[..out.len()], &sums[..out.len()]);
        for (column, out) in out.iter_mut().enumerate() {
            let value = sums[column] as f32 * step * steps[column] + lowest * totals[column] + bias[column];
            *out = if finish == Finish::Add { *out + value } else { value };
        }
        if finish == Finish::Gelu {
            let (whole, rest) = S::as_mut_simd_f32s(out);
            for value in whole {
                *value = gelu(simd, *value);
            }
            if !rest.is_empty() {
                let last = gelu(simd, simd.partial_load_f32s(rest));
                simd.partial_store_f32s(rest, last);
            }
        }
    }
}

/// Spreads a row over 256 levels, and returns its lowest value and the value of one step.
#[inline(always)]
fn quantize<S: Simd>(simd: S, row: &[f32], levels: &mut [u8]) -> (f32, f32) {
    let (whole, rest) = S::as_simd_f32s(row);
    // The range always holds zero, so a partial vector's padding does no harm.
    let rest = simd.partial_load_f32s(rest);
    let (mut low, mut high) = (simd.min_f32s(rest, simd.splat_f32s(0.0)), simd.max_f32s(rest, simd.splat_f32s(0.0)));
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
