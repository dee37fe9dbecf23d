//! Products of bytes for x86 processors without VNNI.
//!
//! There, a library needs three instructions for each vector of products: multiply pairs, widen, add. The weights
//! are scaled so that a run of products cannot overflow 16 bits, so this widens once a run, and needs 2.25.

use std::arch::x86_64::{__m256i, __m512i};

use pulp::{
    Arch, Simd, WithSimd,
    bytemuck::{Pod, Zeroable, cast, cast_slice, cast_slice_mut},
    x86::{V3, V4},
};

use super::{Aligned, quantized::RUN};

/// A 32-bit lane holds four inputs of one output, so a run takes so many vectors.
const STEPS: usize = RUN / 4;
/// Vectors across a tile, and its rows.
const ACROSS: usize = 2;
const ROWS: usize = 4;

/// Weights in panels as wide as a tile. Rows of inputs, and of outputs, must fill whole runs and panels.
pub(super) struct Panels {
    wide: Option<V4>,
    narrow: V3,
    bytes: Aligned,
    inputs: usize,
    outputs: usize,
}

impl Panels {
    /// From a row of `inputs` levels for each output. None where the library's kernel is as good.
    pub fn new(arch: Arch, levels: &[i8], inputs: usize) -> Option<Self> {
        let (wide, narrow, lanes) = match arch {
            Arch::V4(_) if is_x86_feature_detected!("avx512vnni") => return None,
            Arch::V4(simd) => (Some(simd), *simd, V4::F32_LANES),
            Arch::V3(simd) => (None, simd, V3::F32_LANES),
            _ => return None,
        };
        let (mut bytes, width, depth) = (Aligned::default(), ACROSS * lanes, inputs / 4);
        let (source, target) = (
            levels.as_chunks::<4>().0,
            cast_slice_mut::<_, [i8; 4]>(bytes.sized(levels.len() / 4)),
        );
        for (source, panel) in source
            .chunks_exact(width * depth)
            .zip(target.chunks_exact_mut(width * depth))
        {
            for (output, row) in source.chunks_exact(depth).enumerate() {
                row.iter()
                    .zip(panel[output..].iter_mut().step_by(width))
                    .for_each(|(from, to)| *to = *from);
            }
        }
        Some(Self {
            wide,
            narrow,
            bytes,
            inputs,
            outputs: levels.len() / inputs,
        })
    }

    pub fn multiply(&self, levels: &[u8], sums: &mut [i32]) {
        match self.wide {
            Some(simd) => Simd::vectorize(simd, Multiply(simd, self, levels, sums)),
            None => Simd::vectorize(self.narrow, Multiply(self.narrow, self, levels, sums)),
        }
    }
}

trait Bytes: Simd {
    type Vector: Pod;

    /// Four inputs times each lane's weights, summed in pairs.
    fn pairs(self, inputs: [u8; 4], weights: Self::Vector) -> Self::Vector;
    fn add_pairs(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    /// Adds both halves of each lane of `pairs` to its sum.
    fn widen(self, sums: Self::Vector, pairs: Self::Vector) -> Self::Vector;
}

impl Bytes for V4 {
    type Vector = __m512i;

    #[inline(always)]
    fn pairs(self, inputs: [u8; 4], weights: __m512i) -> __m512i {
        self.avx512bw
            ._mm512_maddubs_epi16(self.avx512f._mm512_set1_epi32(cast(inputs)), weights)
    }

    #[inline(always)]
    fn add_pairs(self, a: __m512i, b: __m512i) -> __m512i {
        self.avx512bw._mm512_add_epi16(a, b)
    }

    #[inline(always)]
    fn widen(self, sums: __m512i, pairs: __m512i) -> __m512i {
        self.avx512f._mm512_add_epi32(
            sums,
            self.avx512bw._mm512_madd_epi16(pairs, cast([1_i16; 32])),
        )
    }
}

impl Bytes for V3 {
    type Vector = __m256i;

    #[inline(always)]
    fn pairs(self, inputs: [u8; 4], weights: __m256i) -> __m256i {
        self.avx2
            ._mm256_maddubs_epi16(self.avx._mm256_set1_epi32(cast(inputs)), weights)
    }

    #[inline(always)]
    fn add_pairs(self, a: __m256i, b: __m256i) -> __m256i {
        self.avx2._mm256_add_epi16(a, b)
    }

    #[inline(always)]
    fn widen(self, sums: __m256i, pairs: __m256i) -> __m256i {
        self.avx2
            ._mm256_add_epi32(sums, self.avx2._mm256_madd_epi16(pairs, cast([1_i16; 16])))
    }
}

struct Multiply<'a, B>(B, &'a Panels, &'a [u8], &'a mut [i32]);

impl<B: Bytes> WithSimd for Multiply<'_, B> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, _: S) {
        let Self(
            simd,
            &Panels {
                ref bytes,
                inputs,
                outputs,
                ..
            },
            levels,
            out,
        ) = self;
        let (rows, runs, width) = (levels.len() / inputs, inputs / RUN, ACROSS * B::F32_LANES);
        let levels = cast_slice::<_, [[u8; 4]; STEPS]>(levels);
        let panels =
            cast_slice::<_, [[B::Vector; ACROSS]; STEPS]>(&bytes.values()[..inputs * outputs / 4]);
        for (panel, column) in panels.chunks_exact(runs).zip((0..).step_by(width)) {
            for first in (0..rows).step_by(ROWS) {
                // A short tile repeats its last row.
                let places = [0, 1, 2, 3].map(|row| (first + row).min(rows - 1));
                let [a, b, c, d] = places.map(|row| &levels[row * runs..][..runs]);
                let mut sums = [[B::Vector::zeroed(); ACROSS]; ROWS];
                for ((((weights, a), b), c), d) in panel.iter().zip(a).zip(b).zip(c).zip(d) {
                    // Written out, since the compiler would not unroll a loop, and the sums would leave the registers.
                    add_run(simd, a, weights, &mut sums[0]);
                    add_run(simd, b, weights, &mut sums[1]);
                    add_run(simd, c, weights, &mut sums[2]);
                    add_run(simd, d, weights, &mut sums[3]);
                }
                for (row, sums) in places.into_iter().zip(sums) {
                    out[row * outputs + column..][..width].copy_from_slice(cast_slice(&sums));
                }
            }
        }
    }
}

#[inline(always)]
fn add_run<B: Bytes>(
    simd: B,
    inputs: &[[u8; 4]; STEPS],
    weights: &[[B::Vector; ACROSS]; STEPS],
    sums: &mut [B::Vector; ACROSS],
) {
    for vector in 0..ACROSS {
        let mut pairs = simd.pairs(inputs[0], weights[0][vector]);
        for step in 1..STEPS {
            pairs = simd.add_pairs(pairs, simd.pairs(inputs[step], weights[step][vector]));
        }
        sums[vector] = simd.widen(sums[vector], pairs);
    }
}
