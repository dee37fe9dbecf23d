//! Lets an operation that is written over plain slices take part in candle's graph of gradients.

use std::sync::Mutex;

use candle_core::{
    CpuStorage, CustomOp3, Error, InplaceOp1, Layout, Result, Shape, Storage, Tensor,
};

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
    let locked: Vec<_> = tensors.iter().map(Tensor::storage_and_layout).collect();
    let mut slices: [&[f32]; N] = [&[]; N];
    for (slice, (storage, layout)) in slices.iter_mut().zip(&locked) {
        let Storage::Cpu(storage) = &**storage else {
            return Err(Error::msg("training runs on the CPU"));
        };
        *slice = &storage.as_slice()?[layout.start_offset()..][..layout.shape().elem_count()];
    }
    Ok(read(slices))
}

/// Changes a variable's values in place.
pub fn update(tensor: &Tensor, change: impl FnOnce(&mut [f32])) -> Result<()> {
    tensor.inplace_op1(&Update(Mutex::new(Some(change))))
}

/// candle calls an operation through a shared reference, so the closure is taken out of a mutex.
struct Update<F>(Mutex<Option<F>>);

impl<F: FnOnce(&mut [f32])> InplaceOp1 for Update<F> {
    fn name(&self) -> &'static str {
        "update"
    }

    fn cpu_fwd(&self, storage: &mut CpuStorage, _: &Layout) -> Result<()> {
        let CpuStorage::F32(values) = storage else {
            return Err(Error::msg("a variable is not in single precision"));
        };
        let change = self.0.lock().expect("no thread panicked").take();
        change.expect("candle applies an operation once")(values);
        Ok(())
    }
}

/// Makes `output` a function of one to three inputs. `backward` gets their values and the output's gradient.
pub fn record<const N: usize>(
    inputs: [&Tensor; N],
    output: Vec<f32>,
    shape: impl Into<Shape>,
    backward: impl Fn([&[f32]; N], &[f32]) -> Gradients<N> + Send + Sync + 'static,
) -> Result<Tensor> {
    let operation = Recorded {
        output: Mutex::new(output),
        shape: shape.into(),
        backward,
    };
    // The operation always has three inputs for candle, so the last one is repeated.
    let input = |index: usize| inputs[index.min(N - 1)];
    input(0).apply_op3(input(1), input(2), operation)
}

/// An operation whose output has been computed already.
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
        let output = std::mem::take(&mut *self.output.lock().expect("no thread panicked"));
        Ok((CpuStorage::F32(output), self.shape.clone()))
    }

    fn bwd(
        &self,
        a: &Tensor,
        b: &Tensor,
        c: &Tensor,
        _: &Tensor,
        gradient: &Tensor,
    ) -> Result<(Option<Tensor>, Option<Tensor>, Option<Tensor>)> {
        let gradients = with_values([a, b, c, gradient], |[inputs @ .., gradient]| {
            (self.backward)(std::array::from_fn(|index| inputs[index]), gradient)
        })?;
        let mut tensors = [None, None, None];
        for (index, values) in gradients.into_iter().enumerate() {
            let input = [a, b, c][index];
            if input.track_op() && !values.is_empty() {
                tensors[index] = Some(Tensor::from_vec(values, input.shape(), input.device())?);
            }
        }
        Ok(tensors.into())
    }
}
