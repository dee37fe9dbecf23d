//! Prints the cores' peak for `bench/embedding.py`, in GFLOP/s: multiply-adds that never leave the registers.

use std::{hint::black_box, time::Instant};

use pulp::{Arch, Simd, WithSimd};

const STEPS: usize = 20_000_000;
/// Enough independent sums to hide an instruction's latency.
const SUMS: usize = 12;

struct Spin;

impl WithSimd for Spin {
    type Output = usize;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> usize {
        let (half, mut sums) = (
            black_box(simd.splat_f32s(0.5)),
            black_box([simd.splat_f32s(1.0); SUMS]),
        );
        macro_rules! step { ($($sum:literal)*) => { $(sums[$sum] = simd.mul_add_e_f32s(sums[$sum], half, half);)* }; }
        let mut left = STEPS;
        while left > 0 {
            step!(0 1 2 3 4 5 6 7 8 9 10 11);
            left -= 1;
        }
        black_box(sums);
        2 * STEPS * SUMS * S::F32_LANES
    }
}

fn main() {
    let rates = (0..10).map(|_| {
        let start = Instant::now();
        rayon::broadcast(|_| Arch::new().dispatch(Spin))
            .iter()
            .sum::<usize>() as f64
            / start.elapsed().as_secs_f64()
    });
    println!("{}", rates.fold(0.0, f64::max) / 1e9);
}
