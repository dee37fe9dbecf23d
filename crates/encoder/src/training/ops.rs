//! Operations on single rows, and how an operation's gradients are handed to candle.

use std::sync::Mutex;

use candle_core::{
    CpuStorage, CustomOp3, Error, InplaceOp1, Layout, Result, Shape, Storage, Tensor,
};
use pulp::{Arch, Simd, WithSimd};

use super::product::{View, times, times_transposed, transposed_times};
use crate::kernels;

/// The gradients of up to three inputs. One that is empty is not passed on.
pub type Gradients<const N: usize> = [Vec<f32>; N];

/// Lends the values of tensors, in row-major order.
pub fn with_values<const N: usize, T>(
    tensors: [&Tensor; N],
    read: impl FnOnce([&[f32]; N]) -> T,
) -> Result<T> {
    let tensors = tensors
        .iter()
        .map(|tensor| tensor.contiguous())
        .collect::<Result<Vec<_>>>()?;
    let held: Vec<_> = tensors.iter().map(Tensor::storage_and_layout).collect();
    let mut values = [&[][..]; N];
    for (values, (storage, layout)) in values.iter_mut().zip(&held) {
        let Storage::Cpu(storage) = &**storage else {
            return Err(Error::msg("training runs on the CPU"));
        };
        *values = &storage.as_slice()?[layout.start_offset()..][..layout.shape().elem_count()];
    }
    Ok(read(values))
}

/// Changes a variable's values in place.
pub fn update(tensor: &Tensor, change: impl FnOnce(&mut [f32])) -> Result<()> {
    struct Update<F>(Mutex<Option<F>>);
    impl<F: FnOnce(&mut [f32])> InplaceOp1 for Update<F> {
        fn name(&self) -> &'static str {
            "update"
        }

        fn cpu_fwd(&self, storage: &mut CpuStorage, _: &Layout) -> Result<()> {
            let (CpuStorage::F32(values), Ok(Some(change))) =
                (storage, self.0.lock().map(|mut change| change.take()))
            else {
                return Err(Error::msg("a variable is not in single precision"));
            };
            change(values);
            Ok(())
        }
    }
    tensor.inplace_op1(&Update(Mutex::new(Some(change))))
}

struct Recorded<F, const N: usize> {
    output: Mutex<Vec<f32>>,
    shape: Shape,
    backward: F,
}

impl<F: Fn([&[f32]; N], &[f32]) -> Gradients<N>, const N: usize> CustomOp3 for Recorded<F, N> {
    fn name(&self) -> &'static str {
        "recorded"
    }

    fn cpu_fwd(
        &self,
        _: &CpuStorage,
        _: &Layout,
        _: &CpuStorage,
        _: &Layout,
        _: &CpuStorage,
        _: &Layout,
    ) -> Result<(CpuStorage, Shape)> {
        Ok((
            CpuStorage::F32(std::mem::take(
                &mut self.output.lock().expect("no thread panicked"),
            )),
            self.shape.clone(),
        ))
    }

    fn bwd(
        &self,
        a: &Tensor,
        b: &Tensor,
        c: &Tensor,
        _: &Tensor,
        gradient: &Tensor,
    ) -> Result<(Option<Tensor>, Option<Tensor>, Option<Tensor>)> {
        let found = with_values([a, b, c, gradient], |values| {
            (self.backward)(std::array::from_fn(|index| values[index]), values[3])
        })?;
        let mut found = found.into_iter().zip([a, b, c]).map(|(values, input)| {
            (input.track_op() && !values.is_empty())
                .then(|| Tensor::from_vec(values, input.shape(), input.device()))
                .transpose()
        });
        let mut next = || found.next().unwrap_or(Ok(None));
        Ok((next()?, next()?, next()?))
    }
}

/// Makes `output` a function of one to three inputs. `backward` gets their values and the output's gradient.
pub fn record<const N: usize>(
    inputs: [&Tensor; N],
    (output, shape): (Vec<f32>, impl Into<Shape>),
    backward: impl Fn([&[f32]; N], &[f32]) -> Gradients<N> + Send + Sync + 'static,
) -> Result<Tensor> {
    let input = |index: usize| inputs[index.min(N - 1)];
    input(0).apply_op3(
        input(1),
        input(2),
        Recorded {
            output: Mutex::new(output),
            shape: shape.into(),
            backward,
        },
    )
}

fn column_sums(values: &[f32], width: usize) -> Vec<f32> {
    let mut sums = vec![0.0; width];
    values.chunks_exact(width).for_each(|row| {
        sums.iter_mut()
            .zip(row)
            .for_each(|(sum, value)| *sum += value)
    });
    sums
}

/// `x weightᵀ + bias`.
pub fn linear(x: &Tensor, weight: &Tensor, bias: &Tensor) -> Result<Tensor> {
    let ((rows, _), (outputs, inputs)) = (x.dims2()?, weight.dims2()?);
    if x.dim(1)? != inputs || bias.dims1()? != outputs {
        return Err(Error::msg(format!(
            "a layer of {outputs} by {inputs} does not fit its input {:?}",
            x.dims()
        )));
    }
    let (mut out, wanted) = (vec![0.0; rows * outputs], [x, weight].map(Tensor::track_op));
    with_values([x, weight, bias], |[x, weight, bias]| {
        times_transposed(
            View::whole(x, inputs),
            View::whole(weight, inputs),
            bias,
            (&mut out, outputs),
        )
    })?;
    record(
        [x, weight, bias],
        (out, (rows, outputs)),
        move |[x, weight, _], gradient| {
            let [mut of_x, mut of_weight] = [(x, wanted[0]), (weight, wanted[1])]
                .map(|(values, wanted)| vec![0.0; values.len() * usize::from(wanted)]);
            if wanted[0] {
                times(
                    View::whole(gradient, outputs),
                    View::whole(weight, inputs),
                    (&mut of_x, inputs),
                );
            }
            if wanted[1] {
                transposed_times(
                    View::whole(gradient, outputs),
                    View::whole(x, inputs),
                    (&mut of_weight, inputs),
                );
            }
            [of_x, of_weight, column_sums(gradient, outputs)]
        },
    )
}

/// Normalises each row.
pub fn layer_norm(x: &Tensor, weight: &Tensor, bias: &Tensor, epsilon: f32) -> Result<Tensor> {
    struct Normalise<'a>(&'a mut [f32], &'a [f32], &'a [f32], f32);
    impl WithSimd for Normalise<'_> {
        type Output = ();

        #[inline(always)]
        fn with_simd<S: Simd>(self, simd: S) {
            kernels::layer_norm(simd, self.0, self.1, self.2, self.3);
        }
    }
    let out = with_values([x, weight, bias], |[x, weight, bias]| {
        let mut out = x.to_vec();
        Arch::new().dispatch(Normalise(&mut out, weight, bias, epsilon));
        out
    })?;
    record(
        [x, weight, bias],
        (out, x.shape()),
        move |[x, weight, _], gradient| {
            let (width, ones) = (weight.len(), vec![1.0; weight.len()]);
            let mean = |a: &[f32], b: &[f32]| litlabel_core::dot(a, b) / width as f32;
            let (mut of_x, mut of_weight, mut normal) =
                (gradient.to_vec(), vec![0.0; width], vec![0.0; width]);
            for (row, slope) in x.chunks_exact(width).zip(of_x.chunks_exact_mut(width)) {
                let centre = mean(row, &ones);
                normal
                    .iter_mut()
                    .zip(row)
                    .for_each(|(normal, value)| *normal = value - centre);
                let scale = (mean(&normal, &normal) + epsilon).sqrt().recip();
                for ((normal, slope), (sum, weight)) in normal
                    .iter_mut()
                    .zip(&mut *slope)
                    .zip(of_weight.iter_mut().zip(weight))
                {
                    *normal *= scale;
                    *sum += *slope * *normal;
                    *slope *= weight;
                }
                let (level, along) = (mean(slope, &ones), mean(slope, &normal));
                slope
                    .iter_mut()
                    .zip(&normal)
                    .for_each(|(slope, normal)| *slope = scale * (*slope - level - along * normal));
            }
            [of_x, of_weight, column_sums(gradient, width)]
        },
    )
}

/// The exact GELU.
pub fn gelu(x: &Tensor) -> Result<Tensor> {
    struct Apply<const SLOPE: bool>(Vec<f32>);
    impl<const SLOPE: bool> WithSimd for Apply<SLOPE> {
        type Output = Vec<f32>;

        #[inline(always)]
        fn with_simd<S: Simd>(mut self, simd: S) -> Vec<f32> {
            kernels::gelu_all::<S, SLOPE>(simd, &mut self.0);
            self.0
        }
    }
    let out = with_values([x], |[x]| Arch::new().dispatch(Apply::<false>(x.to_vec())))?;
    record([x], (out, x.shape()), |[x], gradient| {
        let mut slopes = Arch::new().dispatch(Apply::<true>(x.to_vec()));
        slopes
            .iter_mut()
            .zip(gradient)
            .for_each(|(slope, gradient)| *slope *= gradient);
        [slopes]
    })
}

/// Seeded dropout. Each use takes the next seed, and a mask is made again from its seed, not stored.
#[derive(Debug)]
pub struct Dropout {
    pub(super) rate: f32,
    seeds: fastrand::Rng,
}

#[derive(Clone, Copy)]
pub(super) struct Mask {
    rate: f32,
    pub seed: u32,
}

impl Dropout {
    /// A rate of 0 drops nothing.
    pub fn new(rate: f32, seed: u64) -> Self {
        Self {
            rate,
            seeds: fastrand::Rng::with_seed(seed),
        }
    }

    pub(super) fn mask(&mut self) -> Mask {
        Mask {
            rate: self.rate,
            seed: self.seeds.u32(..),
        }
    }

    /// Drops some of `x`, and scales the rest up.
    pub fn apply(&mut self, x: &Tensor) -> Result<Tensor> {
        let mask = self.mask();
        if mask.rate == 0.0 {
            return Ok(x.clone());
        }
        let masked = move |values: &[f32]| {
            let mut values = values.to_vec();
            mask.apply(&mut values, 0);
            values
        };
        record(
            [x],
            (with_values([x], |[x]| masked(x))?, x.shape()),
            move |_, gradient| [masked(gradient)],
        )
    }
}

impl Mask {
    /// `values` are those from the place `start` on.
    pub fn apply(self, values: &mut [f32], start: usize) {
        let (limit, scale) = (
            (f64::from(self.rate) * 2_f64.powi(32)) as u32,
            1.0 / (1.0 - self.rate),
        );
        let start = self.seed.wrapping_add(start as u32);
        if limit > 0 {
            Arch::new().dispatch(
                #[inline(always)]
                || {
                    for (place, value) in values.iter_mut().enumerate() {
                        // Two rounds of multiplying and folding make neighbouring places independent.
                        let hash = start.wrapping_add(place as u32).wrapping_mul(0x9e37_79b1);
                        let hash = (hash ^ (hash >> 16)).wrapping_mul(0x85eb_ca6b);
                        let hash = (hash ^ (hash >> 13)).wrapping_mul(0xc2b2_ae35);
                        *value *= if hash < limit { 0.0 } else { scale };
                    }
                },
            );
        }
    }
}
