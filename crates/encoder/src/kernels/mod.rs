//! The arithmetic of the forward pass, written once over `pulp`'s vector types.
//!
//! Every function here is inlined into one entry point per instruction set, and the processor's is
//! chosen at run time. For the same reason they use plain loops: a closure that is not inlined would
//! be compiled without those instructions.

mod elementwise;
mod matmul;
mod quantized;
#[cfg(target_arch = "x86_64")]
mod x86;

pub(crate) use elementwise::{gelu_all, layer_norm, softmax};
pub(crate) use matmul::{Finish, Matrix, Packed, matmul};
pub(crate) use quantized::{Quantized, QuantizedScratch};

/// A buffer that starts on a cache line, so that no vector load straddles two.
#[derive(Debug, Default)]
pub(crate) struct Aligned(Vec<f32>);

impl Aligned {
    const LINE: usize = 16;

    /// The first `length` values, after growing if need be. What they hold after growing is arbitrary.
    pub fn sized(&mut self, length: usize) -> &mut [f32] {
        if self.0.len() < length + Self::LINE {
            self.0 = vec![0.0; length + Self::LINE];
        }
        let start = self.start();
        &mut self.0[start..start + length]
    }

    pub fn values(&self) -> &[f32] {
        &self.0[self.start()..]
    }

    fn start(&self) -> usize {
        self.0.as_ptr().addr().wrapping_neg() / size_of::<f32>() % Self::LINE
    }
}
