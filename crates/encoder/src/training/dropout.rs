//! Seeded dropout. Each use takes the next seed, and a mask is made again from its seed, not stored.

use std::{borrow::Cow, sync::Mutex};

use candle_core::{Result, Tensor};
use pulp::Arch;

use super::autograd::{record, with_values};

/// A rate, and the source of the masks' seeds.
#[derive(Debug)]
pub struct Dropout {
    rate: f32,
    seeds: fastrand::Rng,
}

impl Dropout {
    /// Drops this share of the values.
    pub fn new(rate: f32, seed: u64) -> Self {
        Self {
            rate,
            seeds: fastrand::Rng::with_seed(seed),
        }
    }

    /// Drops nothing.
    pub fn none() -> Self {
        Self::new(0.0, 0)
    }

    /// The same rate with masks of its own, for another thread.
    pub(super) fn fork(&mut self) -> Self {
        Self::new(self.rate, self.seeds.u64(..))
    }

    pub(super) fn next_mask(&mut self) -> DropoutMask {
        DropoutMask {
            rate: self.rate,
            seed: self.seeds.u32(..),
        }
    }

    /// Drops some of `x`, and scales the rest up.
    pub fn apply(&mut self, x: &Tensor) -> Result<Tensor> {
        let mask = self.next_mask();
        if mask.rate == 0.0 {
            return Ok(x.clone());
        }
        if !x.device().is_cpu() {
            return mask.apply_on_gpu(x);
        }
        let out = with_values([x], |[x]| mask.applied_to(x).into_owned())?;
        record([x], out, x.shape(), move |_, gradient| {
            [mask.applied_to(gradient).into_owned()]
        })
    }
}

/// One choice of values to drop.
#[derive(Clone, Copy)]
pub(super) struct DropoutMask {
    rate: f32,
    seed: u32,
}

impl DropoutMask {
    pub fn applied_to(self, values: &[f32]) -> Cow<'_, [f32]> {
        let mut values = Cow::Borrowed(values);
        if self.rate > 0.0 {
            self.apply(values.to_mut());
        }
        values
    }

    pub fn apply(self, values: &mut [f32]) {
        let dropped_below = (f64::from(self.rate) * 2_f64.powi(32)) as u32;
        if dropped_below == 0 {
            return;
        }
        let scale = 1.0 / (1.0 - self.rate);
        Arch::new().dispatch(
            #[inline(always)]
            || {
                let mut counter = self.seed;
                for value in values.iter_mut() {
                    *value *= if hash(counter) < dropped_below {
                        0.0
                    } else {
                        scale
                    };
                    counter = counter.wrapping_add(1);
                }
            },
        );
    }

    /// A GPU draws its own mask. It has one generator, so no other thread may come between seeding and drawing.
    fn apply_on_gpu(self, x: &Tensor) -> Result<Tensor> {
        static GENERATOR: Mutex<()> = Mutex::new(());
        let _guard = GENERATOR.lock();
        x.device().set_seed(self.seed.into())?;
        let uniform = Tensor::rand(0_f32, 1.0, x.shape(), x.device())?;
        let kept = uniform.ge(self.rate)?.to_dtype(x.dtype())?;
        x * (kept / f64::from(1.0 - self.rate))?
    }
}

/// Makes neighbouring counters independent: a Fibonacci hash, and then the mixing steps of MurmurHash3.
#[inline(always)]
fn hash(counter: u32) -> u32 {
    let hash = counter.wrapping_mul(0x9e37_79b1);
    let hash = (hash ^ (hash >> 16)).wrapping_mul(0x85eb_ca6b);
    (hash ^ (hash >> 13)).wrapping_mul(0xc2b2_ae35)
}
